#include "net/transport/key_file.h"

#include <thread>

#include "core/fail.h"
#include "core/file.h"
#include "core/files/file_set.h"
#include "karst/net/transport.h"
#include "net/transport/tls.h"

namespace karst::net::transport {
namespace {

namespace fs = std::filesystem;

/// Replaces a staged file, which others may have opened already, by one that they never could open.
std::error_code make_private(const fs::path& staged, const fs::path& target) {
    std::error_code error;
    // A file system that has no permissions may refuse these, and then nothing can be done.
    std::error_code ignored;
    permissions(staged.parent_path(), fs::perms::owner_all, ignored);
    remove(staged, error);
    if (error) return error;
    const FileFlags created(staged, true, error);
    // This keeps the owner, so that a server can still read the file after root has changed it.
    copy_permissions(target, staged);
    permissions(staged, fs::perms::owner_read | fs::perms::owner_write, ignored);
    return error;
}

Result<> write_keys(const fs::path& path, const Keys& keys, const FileSet::Check& check = {}) {
    const std::string text = encode_keys(keys);
    FileSet files;
    const Result<fs::path> staged = files.reserve(path);
    if (!staged) return pass_on(staged);
    std::error_code error = make_private(*staged, path);
    if (!error) {
        OpenFile file(std::fopen(staged->string().c_str(), "r+b"));
        if (!file || std::fwrite(text.data(), text.size(), 1, file.get()) != 1 ||
            std::fclose(file.release()) != 0)
            error = last_error();
    }
    if (error) return fail_on(path, code_of(error), "cannot write: {}", error.message());
    return files.commit(check);
}

/// The lock is a flag on the file itself. Whoever raises it and sees no other has it, unless the file has
/// been replaced meanwhile. Two that see each other both step back, for a random time.
Result<std::unique_ptr<FileFlags>> lock_keys(const fs::path& path) {
    constexpr int changing = 0;
    const Clock::time_point deadline = Clock::now() + std::chrono::seconds(20);
    while (Clock::now() < deadline) {
        std::error_code error;
        auto lock = std::make_unique<FileFlags>(path, false, error);
        if (error) return fail_on(path, code_of(error), "cannot read: {}", error.message());
        const bool has_locks = lock->set(changing);
        if (!has_locks || (!lock->raised_by_others(changing) && lock->is_at(path))) return lock;
        lock.reset();
        std::array<std::uint8_t, 1> random{};
        fill_randomly(random);
        std::this_thread::sleep_for(std::chrono::microseconds(500 + 40 * random[0]));
    }
    return fail_on(path, ErrorCode::busy, "another program is changing it");
}

Invitation listed(const Keys& keys, const Digest& fingerprint, const Grant& grant) {
    return {grant.number, grant.access, to_text(Credentials{keys.address, fingerprint, grant.secret})};
}

}  // namespace

Result<Keys> read_keys(const fs::path& path) {
    const Result<std::vector<std::uint8_t>> bytes = read_file(path, Keys::most_file_bytes);
    if (!bytes) return pass_on(bytes);
    Result<Keys> keys = decode_keys(std::string(bytes->begin(), bytes->end()));
    if (!keys) return tl::unexpected(in_file(path, keys.error()));
    return keys;
}

Result<Keys> change_keys(const fs::path& path, const std::function<void(Keys&)>& change) {
    return guarded([&] {
        must(read_keys(path));  // This refuses a pipe, which would hang the lock.
        const std::unique_ptr<FileFlags> lock = must(lock_keys(path));
        const Keys before = must(read_keys(path));
        Keys keys = before;
        change(keys);
        if (keys != before) must(write_keys(path, keys));
        return keys;
    });
}

Result<> replace_keys(const fs::path& path, const Keys& keys) {
    if (!file_id(path)) return guarded([&] { return write_keys(path, keys, refuse_replacing); });
    return change_keys(path, [&](Keys& held) { held = keys; }).map([](const Keys&) {});
}

Result<> create_keys(const fs::path& path, const Endpoint& address) {
    if (file_id(path)) return {};
    const Result<> made =
        guarded([&] { return write_keys(path, Keys::generate(address), refuse_replacing); });
    return file_id(path) ? Result<>() : made;  // Another process may have been quicker.
}

}  // namespace karst::net::transport

namespace karst::net {

Result<std::vector<Invitation>> list_invitations(const std::filesystem::path& keys) {
    return guarded([&] {
        const transport::Keys read = must(transport::read_keys(keys));
        const transport::Digest fingerprint = transport::fingerprint_of(read.key);
        std::vector<Invitation> invitations;
        invitations.reserve(read.grants.size());
        for (const transport::Grant& grant : read.grants)
            invitations.push_back(transport::listed(read, fingerprint, grant));
        return invitations;
    });
}

Result<Invitation> add_invitation(const std::filesystem::path& keys, Access access) {
    return guarded([&] {
        const transport::Keys now =
            must(transport::change_keys(keys, [&](transport::Keys& k) { k.add(access); }));
        return transport::listed(now, transport::fingerprint_of(now.key), now.grants.back());
    });
}

Result<> revoke_invitation(const std::filesystem::path& keys, std::string_view which) {
    return guarded([&] { must(transport::change_keys(keys, [&](transport::Keys& k) { k.revoke(which); })); });
}

}  // namespace karst::net

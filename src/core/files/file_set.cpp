// Replaces files atomically. New files are written in a staging folder on the same disk, synced, and renamed
// into place. One file takes one rename. For several, all the old ones are moved away before any new one
// appears, and a failure rolls the renames back.
#include "core/files/file_set.h"

#include <ranges>
#include <tuple>
#include <utility>

#include "core/fail.h"

namespace karst {
namespace {

namespace fs = std::filesystem;

tl::unexpected<Error> cannot_write(const fs::path& path, std::error_code cause) {
    return fail_on(path, code_of(cause), "cannot write: {}", cause.message());
}

Result<> check_replaceable(const fs::path& path) {
    std::error_code ignored;
    const fs::file_status status = fs::status(path, ignored);
    if (exists(status) && !is_regular_file(status))
        return fail_on(path, ErrorCode::io, "cannot write: it is not a regular file");
    if (is_read_only(path)) return fail_on(path, ErrorCode::denied, "cannot write: it is read-only");
    return {};
}

}  // namespace

fs::path real_path(const fs::path& path) {
    constexpr int most_links = 40;
    std::error_code error;
    fs::path target = absolute(path, error);
    // `weakly_canonical` stops at a link whose target does not exist yet.
    for (int link = 0; link < most_links && is_symlink(target, error); ++link)
        target = target.parent_path() / read_symlink(target, error);
    const fs::path real = weakly_canonical(target, error);
    return error ? target : real;
}

Result<StagedFile> StagedFile::scratch(const fs::path& path) {
    return FileSet().create(path);  // The set takes the file's name with it.
}

void StagedFile::write_bytes(std::span<const std::byte> bytes) {
    if (error_ || bytes.empty()) return;
    if (std::fwrite(bytes.data(), bytes.size(), 1, file_.get()) != 1) error_ = last_error();
}

void StagedFile::read_bytes(std::span<std::byte> bytes) {
    if (error_ || bytes.empty()) return;
    if (std::fread(bytes.data(), bytes.size(), 1, file_.get()) != 1)
        error_ = std::make_error_code(std::errc::io_error);
}

void StagedFile::seek(std::uint64_t offset) {
    if (!std::in_range<long>(offset)) error_ = std::make_error_code(std::errc::file_too_large);
    if (!error_ && std::fseek(file_.get(), static_cast<long>(offset), SEEK_SET) != 0) error_ = last_error();
}

Result<> StagedFile::status() const {
    if (error_) return cannot_write(path_, error_);
    return {};
}

Result<> StagedFile::close() {
    if (file_ && std::fclose(file_.release()) != 0 && !error_) error_ = last_error();
    return status();
}

Result<FileSet::Entry> FileSet::entry_for(const fs::path& path, bool is_new) {
    if (const Result<> replaceable = check_replaceable(path); !replaceable) return pass_on(replaceable);
    const fs::path target = real_path(path);
    const fs::path folder = target.parent_path();
    if (!stagings_.contains(folder)) {
        std::error_code error;
        std::unique_ptr<Staging> staging = Staging::create(folder, error);
        if (!staging) return cannot_write(path, error);
        stagings_[folder] = std::move(staging);
    }
    return Entry{path, target, stagings_[folder].get(), is_new};
}

Result<fs::path> FileSet::reserve(const fs::path& path) {
    const Result<Entry> entry = entry_for(path, true);
    if (!entry) return pass_on(entry);
    fs::path staged = entry->staging->new_file(entry->target);
    const auto uninterrupted = Staging::hold_off_interrupts();
    if (!OpenFile(std::fopen(staged.string().c_str(), "wbx"))) return cannot_write(path, last_error());
    copy_permissions(entry->target, staged);
    entries_.push_back(*entry);
    return staged;
}

Result<StagedFile> FileSet::create(const fs::path& path) {
    const Result<fs::path> staged = reserve(path);
    if (!staged) return pass_on(staged);
    StagedFile file;
    file.path_ = path;
    file.file_.reset(std::fopen(staged->string().c_str(), "r+b"));
    if (!file.file_) return cannot_write(path, last_error());
    return file;
}

Result<> FileSet::add(const fs::path& path, std::span<const std::byte> bytes) {
    Result<StagedFile> file = create(path);
    if (!file) return pass_on(file);
    file->write(bytes);
    return file->close();
}

Result<> FileSet::remove(const fs::path& path) {
    return entry_for(path, false).map([&](const Entry& entry) { entries_.push_back(entry); });
}

/// Does all that can fail before any name changes.
Result<> FileSet::prepare(const Check& check) {
    for (const Entry& entry : entries_) {
        if (!entry.is_new) continue;
        if (const std::error_code error = sync_to_disk(entry.staging->new_file(entry.target)))
            return cannot_write(entry.name, error);
    }
    for (Entry& entry : entries_) {
        entry.replaces = file_id(entry.target).has_value();
        if (!entry.replaces) continue;
        Result<> allowed = check_replaceable(entry.name);
        if (allowed && check) allowed = check(entry.name);
        if (!allowed) return allowed;
    }
    return {};
}

/// One rename replaces a file, so its name never stands empty.
Result<> FileSet::swap_one() {
    Entry& entry = entries_[0];
    const fs::path staged = entry.staging->new_file(entry.target);
    std::error_code error;
    if (entry.replaces) {
        // The second name is only for taking the rename back, so a file system without links does without.
        create_hard_link(entry.target, entry.staging->spare_file(), error);
        const bool kept = !error;
        rename(staged, entry.target, error);
        if (kept && !error) entry.old = entry.staging->spare_file();
    } else {
        error = rename_to_free_name(staged, entry.target);
    }
    if (error) return cannot_write(entry.name, error);
    entry.placed = true;
    // What cannot be taken back has happened, and must not be reported as a failure.
    const Result<> synced = sync_folders();
    return entry.replaces && entry.old.empty() ? Result<>() : synced;
}

/// No call renames several files at once. So all the old ones go before any new one comes.
Result<> FileSet::swap_all() {
    std::error_code error;
    for (Entry& entry : entries_) {
        if (!entry.replaces) continue;
        rename(entry.target, entry.staging->old_file(entry.target), error);
        if (error) return cannot_write(entry.name, error);
        entry.old = entry.staging->old_file(entry.target);
    }
    if (Result<> synced = sync_folders(); !synced) return synced;
    for (const auto& [folder, staging] : stagings_) {
        error = staging->set_ready(true);
        if (error) return cannot_write(entries_[0].name, error);
    }
    for (Entry& entry : entries_ | std::views::reverse) {
        if (!entry.is_new) continue;
        error = rename_to_free_name(entry.staging->new_file(entry.target), entry.target);
        if (error) return cannot_write(entry.name, error);
        entry.placed = true;
    }
    return sync_folders();
}

Result<> FileSet::sync_folders() const {
    for (const auto& [folder, staging] : stagings_) {
        if (const std::error_code error = sync_to_disk(folder)) return cannot_write(entries_[0].name, error);
    }
    return {};
}

/// Undoes a swap that failed, in the opposite order. False if that fails too.
bool FileSet::roll_back() {
    std::error_code error;
    for (const Entry& entry : entries_) {
        const bool overwritten_below = entry.old == entry.staging->spare_file();
        if (entry.placed && !overwritten_below)
            rename(entry.target, entry.staging->new_file(entry.target), error);
        if (error) return false;
    }
    // If this fails, the old files still come back below.
    for (const auto& [folder, staging] : stagings_) std::ignore = staging->set_ready(false);
    for (const Entry& entry : entries_ | std::views::reverse) {
        if (!entry.old.empty()) rename(entry.old, entry.target, error);
        if (error) return false;
    }
    return true;
}

Result<> FileSet::commit(const Check& check) {
    Result<> done = prepare(check);
    if (done && !entries_.empty()) {
        const auto uninterrupted = Staging::hold_off_interrupts();
        done = entries_.size() == 1 && entries_[0].is_new ? swap_one() : swap_all();
        if (done || roll_back()) {
            for (const auto& [folder, staging] : stagings_) staging->settle();
        } else {
            done.error().message += "; the earlier files could not be put back";
        }
    }
    entries_.clear();
    stagings_.clear();
    return done;
}

Result<> write_file(const fs::path& path, std::span<const std::uint8_t> bytes, const FileSet::Check& check) {
    FileSet files;
    return files.add(path, std::as_bytes(bytes)).and_then([&] { return files.commit(check); });
}

Result<> check_writable(const fs::path& path) {
    if (const Result<fs::path> staged = FileSet().reserve(path); !staged) return pass_on(staged);
    return {};
}

Result<> refuse_replacing(const fs::path& path) {
    return fail_on(path, ErrorCode::already_exists, "it already exists");
}

}  // namespace karst

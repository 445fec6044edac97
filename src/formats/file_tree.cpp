#include "formats/file_tree.h"

#include <zip.h>

#include <algorithm>

#include "core/file.h"
#include "formats/bad_file.h"
#include "formats/text.h"

namespace karst {

namespace fs = std::filesystem;

namespace {

bool stays_in_tree(const std::string& name) {
    const fs::path relative(name);
    return !relative.has_root_path() && name.find('\0') == std::string::npos &&
           std::ranges::find(relative, fs::path("..")) == relative.end();
}

}  // namespace

FileTree::FileTree(const fs::path& path, Links links) : links_(links) {
    std::error_code error;
    path_ = fs::canonical(path, error);
    if (error) throw_error(code_of(error), "{}", error.message());
    if (is_directory(path_, error)) return;
    if (!is_regular_file(path_, error))
        throw_error(ErrorCode::wrong_format, "it is neither a folder nor a zip");
    int code = 0;
    zip_t* const opened = zip_open(path_.string().c_str(), ZIP_RDONLY, &code);
    if (opened == nullptr) {
        zip_error_t cause;
        zip_error_init_with_code(&cause, code);
        const std::string message = lower_case(zip_error_strerror(&cause));
        zip_error_fini(&cause);
        refuse("it cannot be read as a zip, and may be cut short: {}", message);
    }
    archive_.reset(opened, zip_discard);
    for (zip_int64_t index = 0; index < zip_get_num_entries(opened, 0); ++index) {
        zip_stat_t entry;
        if (zip_stat_index(opened, index, 0, &entry) != 0) continue;
        std::string name = entry.name;
        // Some of Windows' tools write its own separator.
        std::ranges::replace(name, '\\', '/');
        if (name.starts_with("./")) name.erase(0, 2);
        if (!name.empty() && !name.ends_with('/') && stays_in_tree(name))
            entries_[name] = {entry.index, {entry.size, entry.crc}};
    }
}

fs::path FileTree::on_disk(const std::string& name) const {
    if (!stays_in_tree(name)) return {};
    const fs::path relative(name);
    if (links_ == Links::anywhere) return path_ / relative;
    std::error_code error;
    const fs::path real = fs::canonical(path_ / relative, error);
    const bool is_inside = std::ranges::mismatch(path_, real).in1 == path_.end();
    return is_inside ? real : fs::path();
}

std::vector<std::string> FileTree::list(const std::string& folder) const {
    std::vector<std::string> names;
    if (is_zip()) {
        const std::string prefix = folder.empty() || folder.ends_with('/') ? folder : folder + '/';
        auto entry = entries_.lower_bound(prefix);
        while (entry != entries_.end() && entry->first.starts_with(prefix)) {
            const std::size_t slash = entry->first.find('/', prefix.size());
            names.push_back(entry->first.substr(0, slash).substr(prefix.size()));
            // '0' follows '/', so this skips all that is in that folder.
            entry = slash == std::string::npos ? std::next(entry)
                                               : entries_.lower_bound(prefix + names.back() + '0');
        }
    } else {
        std::error_code error;
        for (fs::directory_iterator entry(on_disk(folder), error), end; entry != end; entry.increment(error))
            names.push_back(entry->path().filename().string());
        if (error == std::errc::permission_denied)
            throw_error(ErrorCode::denied, "its folder '{}' may not be read", excerpt(folder));
    }
    std::ranges::sort(names);
    return names;
}

std::optional<FileTree::Status> FileTree::status(const std::string& name) const {
    if (is_zip()) {
        const auto found = entries_.find(name);
        return found == entries_.end() ? std::nullopt : std::optional(found->second.status);
    }
    const fs::path file = on_disk(name);
    std::error_code error;
    const std::uint64_t size = file_size(file, error);
    if (error) return std::nullopt;
    return Status{size, static_cast<std::uint64_t>(last_write_time(file, error).time_since_epoch().count())};
}

std::vector<std::uint8_t> FileTree::read(const std::string& name, std::size_t limit) const {
    const std::optional<Status> found = status(name);
    if (!found) throw_error(ErrorCode::not_found, "it has no file '{}'", excerpt(name));
    if (!is_zip()) return must(read_file(on_disk(name), limit));
    const std::scoped_lock lock(mutex_);
    const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(
        zip_fopen_index(archive_.get(), entries_.at(name).index, 0), zip_fclose);
    if (!file) refuse("'{}' cannot be unpacked: {}", excerpt(name), lower_case(zip_strerror(archive_.get())));
    // Asking for a byte more than there is makes libzip reach the end, where it tests the checksum.
    std::vector<std::uint8_t> bytes(found->size < limit ? found->size + 1 : limit);
    const zip_int64_t count = zip_fread(file.get(), bytes.data(), bytes.size());
    std::uint8_t beyond = 0;
    if (count < 0 ||
        (static_cast<std::size_t>(count) < bytes.size() && zip_fread(file.get(), &beyond, 1) < 0))
        refuse("'{}' cannot be unpacked: {}", excerpt(name), lower_case(zip_file_strerror(file.get())));
    bytes.resize(count);
    return bytes;
}

}  // namespace karst

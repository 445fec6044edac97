// Linux's calls for syncing, renaming, permissions and locks. Flags are open file description locks, which
// unlike POSIX locks are not lost when the process closes another descriptor of the file.
#include "core/files/system.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "karst/core/files.h"

namespace karst {
namespace {

namespace fs = std::filesystem;

/// A flag is a shared lock on one byte. SQLite locks the 512 bytes from 2^30, so these lie past them.
constexpr off_t first_flag_byte = (1 << 30) + 4096;

struct flock lock_on(int flag, short type, off_t count = 1) {
    struct flock lock{};
    lock.l_type = type;
    lock.l_whence = SEEK_SET;
    lock.l_start = first_flag_byte + flag;
    lock.l_len = count;
    return lock;
}

/// Linux's limit, for a file's list of extended attributes and for each value.
constexpr std::size_t most_attribute_bytes = 1 << 16;
constexpr const char* note_attribute = "user.karst.note";

/// Copies keep their attributes, so a note starts with the number of the file that it is for.
std::string note_prefix(int descriptor) {
    struct stat status{};
    fstat(descriptor, &status);
    return std::to_string(status.st_ino) + ' ';
}

/// Access control lists are among them, as are a file manager's tags.
void copy_extended_attributes(const fs::path& from, const fs::path& to) {
    std::vector<char> names(most_attribute_bytes);
    std::vector<char> value(most_attribute_bytes);
    const ssize_t end = listxattr(from.c_str(), names.data(), names.size());
    for (ssize_t at = 0; at < end; at += static_cast<ssize_t>(std::strlen(&names[at])) + 1) {
        const ssize_t size = getxattr(from.c_str(), &names[at], value.data(), value.size());
        if (size >= 0) setxattr(to.c_str(), &names[at], value.data(), size, 0);
    }
}

fs::path xdg_folder(const char* variable, const char* in_home) {
    const char* const given = std::getenv(variable);
    if (given != nullptr && *given == '/') return fs::path(given) / "karst";
    const char* const home = std::getenv("HOME");
    std::error_code ignored;
    return fs::absolute(home != nullptr ? home : ".", ignored) / in_home / "karst";
}

}  // namespace

fs::path user_folder() {
    return xdg_folder("XDG_CONFIG_HOME", ".config");
}

fs::path user_cache_folder() {
    return xdg_folder("XDG_CACHE_HOME", ".cache");
}

std::error_code last_error() {
    return {errno, std::generic_category()};
}

std::optional<FileId> file_id(const fs::path& path) {
    struct stat status{};
    if (stat(path.c_str(), &status) != 0) return std::nullopt;
    return FileId{status.st_dev, status.st_ino};
}

std::error_code sync_to_disk(const fs::path& path) {
    const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    // A folder that may be written but not listed cannot be synced, and nor can those of some file systems.
    if (descriptor < 0) return errno == EACCES ? std::error_code() : last_error();
    const std::error_code error =
        fsync(descriptor) == 0 || errno == EINVAL ? std::error_code() : last_error();
    close(descriptor);
    return error;
}

std::error_code rename_to_free_name(const fs::path& from, const fs::path& to) {
#ifdef RENAME_NOREPLACE
    if (renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0) return {};
    if (errno != EINVAL && errno != ENOSYS) return last_error();
#endif
    std::error_code error;
    if (exists(symlink_status(to, error))) return std::make_error_code(std::errc::file_exists);
    rename(from, to, error);
    return error;
}

bool is_read_only(const fs::path& path) {
    struct stat status{};
    if (stat(path.c_str(), &status) != 0) return false;
    return (status.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) == 0 ||
           faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) != 0;
}

bool is_own_folder(const fs::path& path) {
    struct stat status{};
    return lstat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid();
}

void copy_permissions(const fs::path& from, const fs::path& to) {
    struct stat status{};
    if (stat(from.c_str(), &status) != 0) return;
    // Only root may give a file away, but any member of its group may keep that.
    for (const uid_t owner : {status.st_uid, static_cast<uid_t>(-1)}) {
        if (chown(to.c_str(), owner, status.st_gid) == 0) break;
    }
    chmod(to.c_str(), status.st_mode & (S_IRWXU | S_IRWXG | S_IRWXO));
    copy_extended_attributes(from, to);
}

FileFlags::FileFlags(const fs::path& path, bool create, std::error_code& error)
    : descriptor_(open(path.c_str(), O_RDONLY | O_CLOEXEC | (create ? O_CREAT | O_NOFOLLOW | O_NONBLOCK : 0),
                       S_IRUSR | S_IWUSR)) {
    error = descriptor_ < 0 ? last_error() : std::error_code();
}

FileFlags::~FileFlags() {
    if (descriptor_ < 0) return;
    // Closing alone would leave them raised while a forked child has the descriptor.
    struct flock all = lock_on(0, F_UNLCK, 0);
    fcntl(descriptor_, F_OFD_SETLK, &all);
    close(descriptor_);
}

bool FileFlags::set(int flag, bool raised) const {
    struct flock lock = lock_on(flag, raised ? F_RDLCK : F_UNLCK);
    return fcntl(descriptor_, F_OFD_SETLK, &lock) == 0;
}

bool FileFlags::raised_by_others(int flag) const {
    struct flock lock = lock_on(flag, F_WRLCK);
    return fcntl(descriptor_, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

void FileFlags::set_note(const std::string& text) const {
    const std::string value = note_prefix(descriptor_) + text;
    if (text.empty()) {
        fremovexattr(descriptor_, note_attribute);
    } else {
        fsetxattr(descriptor_, note_attribute, value.data(), value.size(), 0);
    }
}

std::string FileFlags::note() const {
    std::string value(most_attribute_bytes, '\0');
    value.resize(std::max<ssize_t>(fgetxattr(descriptor_, note_attribute, value.data(), value.size()), 0));
    const std::string prefix = note_prefix(descriptor_);
    return value.starts_with(prefix) ? value.substr(prefix.size()) : "";
}

bool FileFlags::is_at(const fs::path& path) const {
    struct stat status{};
    return fstat(descriptor_, &status) == 0 && file_id(path) == FileId{status.st_dev, status.st_ino};
}

}  // namespace karst

// The calls for files that the standard library lacks. They need Linux.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <system_error>

namespace karst {

/// The value of `errno`.
[[nodiscard]] std::error_code last_error();

/// The same for all names and links of one file.
struct FileId {
    std::uint64_t device = 0, number = 0;
    friend auto operator<=>(FileId, FileId) = default;
};
/// Nothing if there is no such file.
[[nodiscard]] std::optional<FileId> file_id(const std::filesystem::path& path);

/// Waits until a file's contents, or the names in a folder, would survive a power cut.
[[nodiscard]] std::error_code sync_to_disk(const std::filesystem::path& path);

/// Fails with `std::errc::file_exists` where `rename` would replace a file.
[[nodiscard]] std::error_code rename_to_free_name(const std::filesystem::path& from,
                                                  const std::filesystem::path& to);

/// Whether the file exists and must not be changed. One that nobody may write is read-only for root too.
[[nodiscard]] bool is_read_only(const std::filesystem::path& path);

/// Whether it is a folder, and not a link to one, that belongs to this process's user.
[[nodiscard]] bool is_own_folder(const std::filesystem::path& path);

/// Gives `to` the permissions of `from`, and its owner, group and extended attributes as far as this user
/// may.
void copy_permissions(const std::filesystem::path& from, const std::filesystem::path& to);

/// Numbered flags on a file, which every process sees by any of the file's names. They need no right to write
/// it, and are lowered when this object goes or its process dies. Two objects in one process count as others.
class FileFlags {
public:
    /// With `create`, a missing file is made. If it cannot be opened, `error` says why.
    FileFlags(const std::filesystem::path& path, bool create, std::error_code& error);
    FileFlags(const FileFlags&) = delete;
    FileFlags& operator=(const FileFlags&) = delete;
    ~FileFlags();

    /// False if the file system has no locks.
    bool set(int flag, bool raised = true) const;  // NOLINT(modernize-use-nodiscard): some flags are hints.
    [[nodiscard]] bool raised_by_others(int flag) const;
    /// A text that stays with this very file, outside its contents, where the file system and the user's
    /// rights allow. A copy does not have it. An empty text removes it.
    void set_note(const std::string& text) const;
    [[nodiscard]] std::string note() const;
    /// Whether the path still leads to this file.
    [[nodiscard]] bool is_at(const std::filesystem::path& path) const;

private:
    int descriptor_;
};

}  // namespace karst

// The files of a folder or of a zip archive, read alike. It never writes.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

struct zip;

namespace karst {

/// A name is a path from the tree's top, with `/` between its parts. One with `..` in it, or that starts at
/// the root, names nothing. Any thread may use it. Failures throw.
class FileTree {
public:
    /// Whether a symbolic link may lead out of a folder. Where it may not, such a file counts as missing.
    enum class Links : std::uint8_t { anywhere, inside };

    /// Fails unless it is a folder or a zip archive.
    FileTree(const std::filesystem::path& path, Links links);

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }
    [[nodiscard]] bool is_zip() const { return archive_ != nullptr; }

    /// The files and folders directly in a folder, sorted, by the last part of their names.
    [[nodiscard]] std::vector<std::string> list(const std::string& folder) const;

    struct Status {
        std::uint64_t size = 0;
        std::uint64_t stamp = 0;  ///< It changes when the file does: a time, or a checksum.
    };
    /// Nothing unless it is a regular file.
    [[nodiscard]] std::optional<Status> status(const std::string& name) const;

    /// The first `limit` bytes of a file.
    [[nodiscard]] std::vector<std::uint8_t> read(const std::string& name, std::size_t limit) const;

private:
    struct Entry {
        std::uint64_t index = 0;
        Status status;
    };

    /// Empty if the name leads out of the folder.
    [[nodiscard]] std::filesystem::path on_disk(const std::string& name) const;

    std::filesystem::path path_;
    Links links_;
    std::shared_ptr<zip> archive_;
    std::map<std::string, Entry> entries_;
    mutable std::mutex mutex_;  // libzip serves one thread at a time.
};

}  // namespace karst

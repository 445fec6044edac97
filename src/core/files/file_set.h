// Writing files that appear whole or not at all. Every error starts with the name of a file.
#pragma once

#include <cstdio>
#include <functional>
#include <map>
#include <span>
#include <vector>

#include "core/files/staging.h"
#include "karst/core/result.h"

namespace karst {

struct CloseFile {
    void operator()(std::FILE* file) const { std::fclose(file); }
};
using OpenFile = std::unique_ptr<std::FILE, CloseFile>;

/// A file that is being written out of sight. After a read or write has failed the others do nothing, and
/// `status` tells why.
class StagedFile {
public:
    /// One for intermediate results, on the disk that `path` is on. It has no name, so it leaves nothing
    /// behind.
    [[nodiscard]] static Result<StagedFile> scratch(const std::filesystem::path& path);

    /// The first two work at the present offset, and advance it. Call `seek` between a write and a read.
    template <class Values>
    void write(const Values& values) {
        write_bytes(std::as_bytes(std::span(values)));
    }
    template <class Values>
    void read(Values& values) {
        read_bytes(std::as_writable_bytes(std::span(values)));
    }
    void seek(std::uint64_t offset);

    [[nodiscard]] Result<> status() const;
    /// Ends the writing, and returns the status.
    [[nodiscard]] Result<> close();

private:
    friend class FileSet;

    void write_bytes(std::span<const std::byte> bytes);
    void read_bytes(std::span<std::byte> bytes);

    std::filesystem::path path_;
    OpenFile file_;
    std::error_code error_;
};

/// Files that belong together, such as a mesh and its textures, and take their places together.
///
/// Whatever happens, a power cut included, each file is whole, and files of this set never stand beside those
/// that they replace. The one that was added first is the main file: whoever sees it finds all the others.
/// A read-only file is never replaced, and a symbolic link stays and leads to the new file.
class FileSet {
public:
    /// Says whether the file at a path may be replaced.
    using Check = std::function<Result<>(const std::filesystem::path&)>;

    /// Makes an empty file that will take the place of `path`, and returns where it is until then.
    [[nodiscard]] Result<std::filesystem::path> reserve(const std::filesystem::path& path);
    /// The same, opened. It must be closed before the commit.
    [[nodiscard]] Result<StagedFile> create(const std::filesystem::path& path);
    /// The same, with these contents.
    [[nodiscard]] Result<> add(const std::filesystem::path& path, std::span<const std::byte> bytes);
    /// Has the commit delete a file that belongs to the set which this one replaces.
    [[nodiscard]] Result<> remove(const std::filesystem::path& path);

    /// Puts the files in place, and on the disk, if `check` allows each replacement. After a failure all is
    /// as it was before. Either way the set is empty afterwards.
    [[nodiscard]] Result<> commit(const Check& check = {});

private:
    struct Entry {
        std::filesystem::path name, target;  // As it was given, and with its links followed.
        Staging* staging;
        bool is_new;  // False for a removal.
        bool replaces = false, placed = false;
        std::filesystem::path old{};  // Where the replaced file is, once it has left its name.
    };

    [[nodiscard]] Result<Entry> entry_for(const std::filesystem::path& path, bool is_new);
    [[nodiscard]] Result<> prepare(const Check& check);
    [[nodiscard]] Result<> swap_one();
    [[nodiscard]] Result<> swap_all();
    [[nodiscard]] Result<> sync_folders() const;
    [[nodiscard]] bool roll_back();

    std::map<std::filesystem::path, std::unique_ptr<Staging>> stagings_;  // By folder.
    std::vector<Entry> entries_;
};

/// A set of one file.
[[nodiscard]] Result<> write_file(const std::filesystem::path& path, std::span<const std::uint8_t> bytes,
                                  const FileSet::Check& check = {});

/// Fails if `write_file` could not write `path`. It also tidies up after a run that was killed in that
/// folder.
[[nodiscard]] Result<> check_writable(const std::filesystem::path& path);

/// A `FileSet::Check` that allows nothing.
[[nodiscard]] Result<> refuse_replacing(const std::filesystem::path& path);

/// The absolute path of the file that `path` stands for, with all links followed. It need not exist.
[[nodiscard]] std::filesystem::path real_path(const std::filesystem::path& path);

}  // namespace karst

// Reads, and writes that appear whole or not at all. Every error starts with the file's name.
#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <limits>
#include <memory>
#include <span>
#include <vector>

#include "core/nameless_file.h"
#include "karst/core/result.h"

namespace karst {

/// The first `limit` bytes of a regular file.
[[nodiscard]] Result<std::vector<std::uint8_t>> read_file(
    const std::filesystem::path& path, std::size_t limit = std::numeric_limits<std::size_t>::max());

/// A hidden file in the folder of its final name, which is removed unless it is committed. On Linux it has
/// no name until it is closed, so that an interrupted program leaves nothing behind.
/// After a read or write has failed the others do nothing, and `status` tells why.
class StagedFile {
public:
    [[nodiscard]] static Result<StagedFile> create(const std::filesystem::path& path);
    /// One that is never committed. It has no name, so not even a crash leaves it behind.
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
    /// Ends the writing. Only the renaming can fail after that.
    [[nodiscard]] Result<> close();
    /// Closes it, and gives it its final name.
    [[nodiscard]] Result<> commit();

private:
    struct Remove {
        void operator()(std::filesystem::path* path) const;
    };

    void write_bytes(std::span<const std::byte> bytes);
    void read_bytes(std::span<std::byte> bytes);

    std::filesystem::path path_;
    std::unique_ptr<std::filesystem::path, Remove> temporary_;
    OpenFile file_;
    std::error_code error_;
    bool nameless_ = false;
};

/// Through a `StagedFile`.
[[nodiscard]] Result<> write_file(const std::filesystem::path& path, std::span<const std::uint8_t> bytes);

/// Fails if `write_file` could not create `path`. Leaves nothing behind.
[[nodiscard]] Result<> check_writable(const std::filesystem::path& path);

}  // namespace karst

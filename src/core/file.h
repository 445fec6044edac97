// Whole-file reads and writes. Every error starts with the file's name.
#pragma once

#include <cstdint>
#include <filesystem>
#include <limits>
#include <span>
#include <vector>

#include "karst/core/result.h"

namespace karst {

/// The first `limit` bytes of a regular file.
[[nodiscard]] Result<std::vector<std::uint8_t>> read_file(
    const std::filesystem::path& path, std::size_t limit = std::numeric_limits<std::size_t>::max());

/// Writes beside `path` and then renames, so that the file appears whole or not at all.
[[nodiscard]] Result<> write_file(const std::filesystem::path& path, std::span<const std::uint8_t> bytes);

/// Fails if `write_file` could not create `path`. Leaves nothing behind.
[[nodiscard]] Result<> check_writable(const std::filesystem::path& path);

}  // namespace karst

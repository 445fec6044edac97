// Reading a whole file. "files/file_set.h" has the calls that write.
#pragma once

#include <cstdint>
#include <filesystem>
#include <limits>
#include <vector>

#include "karst/core/result.h"

namespace karst {

/// The first `limit` bytes of a regular file. An error starts with the file's name.
[[nodiscard]] Result<std::vector<std::uint8_t>> read_file(
    const std::filesystem::path& path, std::size_t limit = std::numeric_limits<std::size_t>::max());

}  // namespace karst

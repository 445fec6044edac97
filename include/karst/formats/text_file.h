// Text files, read as Karst reads its own: scripts, palettes, OBJ and the rest. Any thread may call this.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

#include "karst/core/result.h"

namespace karst {

/// The file's text as UTF-8, with no byte order mark and a line feed for each line ending. A file that is not
/// valid UTF-8 is read as Latin-1. UTF-16 and UTF-32 fail as `unsupported`, and a file of more than
/// `max_bytes` as `too_large`.
[[nodiscard]] Result<std::string> read_text_file(const std::filesystem::path& path, std::size_t max_bytes);

}  // namespace karst

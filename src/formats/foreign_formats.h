// The formats that Karst knows of and does not read. Each call throws an error that names the format and says
// what to do, or returns if it knows of none. `start` is the start of a file of `size` bytes, and `extension`
// is in lower case with its dot.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace karst {

/// By a signature, or by a header whose numbers agree too well for any other file.
void refuse_foreign_content(std::span<const std::uint8_t> start, std::uint64_t size,
                            std::string_view extension);

/// By three sides that give the file's size. A file of another format can pass this by chance.
void refuse_foreign_grid(std::span<const std::uint8_t> start, std::uint64_t size);

void refuse_foreign_extension(std::string_view extension);

}  // namespace karst

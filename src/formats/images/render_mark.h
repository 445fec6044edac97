// The mark by which Karst knows its own renders: a checksum of a file, in a part of it that readers pass
// over. An encoder puts in a blank mark, and `fill_mark` completes it. docs/formats.md says where each format
// has it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string_view>
#include <vector>

namespace karst {

using FileBytes = std::vector<std::uint8_t>;

/// A frame is one of a numbered series, and goes when a shorter series replaces that. A normal map goes
/// with its sheet.
enum class Mark : std::uint8_t { none, picture, frame, normal_map };

/// Each ends in the ten digits of the checksum. PFM has only its scale to hold them, too far down to change
/// it.
inline constexpr std::string_view blank_mark = "Karst render 0000000000",
                                  blank_pfm_mark = "-1.00000000000000000000000000";

/// Stands for the rest of a file, of which only the start is in memory.
struct TailChecksum {
    std::uint32_t crc = 0;
    std::uint64_t bytes = 0;

    void add(std::span<const std::uint8_t> more);
};

/// The file has a blank mark, unless `mark` is `none`. A frame's mark holds only under the number in `name`,
/// so that a copy which the user gave another number is theirs.
void fill_mark(FileBytes& file, Mark mark, const std::filesystem::path& name = {}, TailChecksum tail = {});

/// `none` if the file has no mark, has changed since it got one, or cannot be read.
[[nodiscard]] Mark read_mark(const std::filesystem::path& path);

/// Adds a text chunk with a blank mark to a PNG file.
void add_blank_mark_to_png(FileBytes& png);

}  // namespace karst

// Checks what a file claims against the limits, before a reader allocates anything for it.
#include "formats/limits.h"

#include <algorithm>

#include "core/file.h"
#include "formats/bad_file.h"
#include "karst/core/coords.h"

namespace karst::limits {

void check_size(Size size) {
    const bool negative = std::min({size.x, size.y, size.z}) < 0;
    if (negative || std::max({size.x, size.y, size.z}) > side)
        throw_error(negative ? ErrorCode::damaged : ErrorCode::too_large,
                    "it claims a size of {}x{}x{}, but a side is from 0 to {}", size.x, size.y, size.z, side);
}

void request_memory(const ReadOptions& options, std::uint64_t bytes) {
    if (options.on_allocate) must(options.on_allocate(bytes));
}

std::vector<std::uint8_t> read_input(const ReadOptions& options, const std::filesystem::path& path,
                                     std::size_t limit) {
    if (options.on_read) options.on_read(path);
    std::error_code error;
    const std::uintmax_t size = file_size(path, error);
    if (!error) request_memory(options, std::min<std::uintmax_t>(size, limit));
    return must(read_file(path, limit));
}

void VoxelBudget::spend(std::uint64_t solid, Size size) {
    const Size cubes = (size + std::int64_t{section_side - 1}) / std::int64_t{section_side};
    voxels_ += solid;
    sections_ += std::min<std::uint64_t>(solid, cubes.x * cubes.y * cubes.z);
    if (voxels_ > voxels)
        throw_error(ErrorCode::too_large, "it is too large: it has more than {} solid voxels", voxels);
    if (sections_ > sections)
        throw_error(ErrorCode::too_large,
                    "it is too large: its voxels spread over more than {} cubes of {} a side", sections,
                    section_side);
}

}  // namespace karst::limits

// What a file may ask for, far above what real ones do. docs/formats.md lists them for users.
#pragma once

#include <cstddef>
#include <cstdint>
#include <glm/vec3.hpp>

#include "karst/formats/voxel_file.h"

namespace karst::limits {

inline constexpr std::size_t file_bytes = std::size_t{1} << 31;
inline constexpr std::size_t unpacked_bytes = std::size_t{1} << 29;
/// Deflate can do no better, so a file that claims more is damaged.
inline constexpr std::size_t deflate_ratio = 1032;
inline constexpr int nesting = 512;
inline constexpr std::size_t models = 1 << 20;
inline constexpr std::int64_t side = 1 << 20;
inline constexpr std::uint64_t voxels = std::uint64_t{1} << 31;
inline constexpr std::uint64_t sections = 1 << 22;
inline constexpr std::size_t pixels = 1 << 27;
inline constexpr std::size_t triangles = 1 << 24;

using Size = glm::vec<3, std::int64_t>;

/// Refuses a side that is negative or too long.
void check_size(Size size);

/// Asks `ReadOptions::on_allocate` for memory, and refuses if that does.
void request_memory(const ReadOptions& options, std::uint64_t bytes);

/// Reads up to `limit` bytes of a file, after telling `ReadOptions::on_read` and requesting the memory.
[[nodiscard]] std::vector<std::uint8_t> read_input(const ReadOptions& options,
                                                   const std::filesystem::path& path, std::size_t limit);

/// Adds up the models of a file before they are built, and refuses when they pass a limit.
class VoxelBudget {
public:
    /// For a model of a checked size with so many solid voxels.
    void spend(std::uint64_t solid, Size size);

private:
    std::uint64_t voxels_ = 0, sections_ = 0;
};

}  // namespace karst::limits

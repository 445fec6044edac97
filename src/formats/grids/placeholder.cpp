#include "formats/bad_file.h"
#include "formats/readers.h"

namespace karst {
VoxelFile decode_gox(std::span<const std::uint8_t>, const ReadOptions&) {
    refuse("unwritten");
}
VoxelFile decode_binvox(std::span<const std::uint8_t>, const ReadOptions&) {
    refuse("unwritten");
}
VoxelFile decode_ply(std::span<const std::uint8_t>, const ReadOptions&,
                     const std::optional<std::filesystem::path>&) {
    refuse("unwritten");
}
}  // namespace karst

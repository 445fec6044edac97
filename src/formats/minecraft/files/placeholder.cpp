#include "formats/bad_file.h"
#include "formats/readers.h"

namespace karst::minecraft {
VoxelFile decode_mts(std::span<const std::uint8_t>, const ReadOptions&) {
    refuse("unwritten");
}
VoxelFile decode_mcstructure(std::span<const std::uint8_t>, const ReadOptions&) {
    refuse("unwritten");
}
}  // namespace karst::minecraft

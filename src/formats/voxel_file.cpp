#include "karst/formats/voxel_file.h"

#include "core/fail.h"
#include "core/file.h"
#include "formats/vox_reader.h"

namespace karst {
namespace {

Result<> check_magic(std::span<const std::uint8_t> bytes) {
    if (bytes.empty()) return fail("the file is empty");
    if (bytes.size() >= vox_magic.size() && std::ranges::equal(bytes.first(vox_magic.size()), vox_magic))
        return {};
    return fail("not a MagicaVoxel file: it does not start with '{}'", vox_magic);
}

}  // namespace

Result<VoxelFile> decode_voxel_file(std::span<const std::uint8_t> bytes) {
    if (const Result<> known = check_magic(bytes); !known) return pass_on(known);
    return decode_vox(bytes);
}

Result<VoxelFile> read_voxel_file(const std::filesystem::path& path) {
    // The start alone turns away a foreign file, which may be huge.
    auto bytes = read_file(path, vox_magic.size());
    if (bytes && check_magic(*bytes)) bytes = read_file(path);
    if (!bytes) return pass_on(bytes);
    Result<VoxelFile> file = decode_voxel_file(*bytes);
    if (!file) return fail("{}: {}", path.string(), file.error().message);
    return file;
}

}  // namespace karst

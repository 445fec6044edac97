// The glTF extensions that Karst reads. docs/formats.md has the same lists.
#pragma once

#include <array>
#include <string_view>

#include "formats/triangles/gltf/json.h"
#include "karst/formats/voxel_file.h"

namespace karst::triangles::gltf {

inline constexpr auto supported_extensions = std::to_array<std::string_view>({
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_transform",
});

/// These change neither a model's shape at rest nor its base colours, so a file is read without them even if
/// it requires them. Blender marks its lights as required, for example.
inline constexpr auto dispensable_extensions = std::to_array<std::string_view>({
    "KHR_animation_pointer",
    "KHR_lights_punctual",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_diffuse_transmission",
    "KHR_materials_dispersion",
    "KHR_materials_iridescence",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_xmp_json_ld",
});

/// Throws if the file requires an extension that is in neither list. Those that it uses and that are not
/// supported are named in `file.left_out`.
void check_extensions(const Json& root, VoxelFile& file);

}  // namespace karst::triangles::gltf

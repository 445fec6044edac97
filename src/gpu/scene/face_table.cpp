// Packs each `FaceModel` as "gpu/shaders/common/face_records.glsl" reads it.
#include "gpu/scene/face_table.h"

#include <bit>
#include <utility>

#include "gpu/shaders/frame_data.h"

namespace karst::gpu {
namespace {

static_assert(faces_a_group == FaceModel::group_size);

struct FaceRecord {
    glm::vec4 height, across, up;  // As in `TracedFace`.
    glm::vec2 uv, uv_across, uv_up;
    float up_edge_z;
    int side_and_picture;  // The picture's number is above the side's three bits.
    glm::vec3 corner;
    float up_edge_x;
    glm::vec3 across_edge;
    float up_edge_y;
};

int packed_corner(glm::vec3 corner) {
    const glm::ivec3 steps(corner * static_cast<float>(shape_steps));
    return steps.x | steps.y << shape_corner_bits | steps.z << 2 * shape_corner_bits;
}

}  // namespace

glm::ivec4 texel_of_box(const ShapeBox& box) {
    return {packed_corner(box.min), packed_corner(box.max), 0, 0};
}

int FaceTable::texel_of(const std::shared_ptr<const FaceModel>& model, bool cut_out, Atlas& atlas) {
    for (const auto& [name, picture] : model->pictures()) atlas.number_of({picture.get(), cut_out});
    if (const auto known = entries_.find(model); known != entries_.end()) {
        known->second.is_used = true;
        return known->second.first_texel;
    }
    const auto first = static_cast<int>(texels_.size());
    for (const ShapeBox& group : model->groups()) texels_.push_back(texel_of_box(group));
    for (const TracedFace& face : model->faces()) {
        const FaceGeometry& own = face.geometry;
        const auto record = std::bit_cast<std::array<glm::ivec4, face_texels>>(
            FaceRecord{face.height, face.across, face.up, face.uv, face.uv_across, face.uv_up, own.up.z,
                       static_cast<int>(own.side()) | atlas.number_of({face.picture, cut_out}) << 3,
                       own.corner, own.up.x, own.across, own.up.y});
        texels_.insert(texels_.end(), record.begin(), record.end());
    }
    entries_.emplace(model, Entry{first});
    return first;
}

bool FaceTable::take_all_used() {
    bool all = true;
    for (auto& [model, entry] : entries_) all = std::exchange(entry.is_used, false) && all;
    return all;
}

}  // namespace karst::gpu

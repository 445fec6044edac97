// The faces of the materials' models, as texels for the device.
#pragma once

#include <unordered_map>

#include "gpu/scene/atlas.h"
#include "trace/shapes/face_model.h"

namespace karst::gpu {

/// The texel of a box, which must lie on the grid of `shape_steps`.
[[nodiscard]] glm::ivec4 texel_of_box(const ShapeBox& box);

/// It only grows, so a model is packed once however many are added after it.
class FaceTable {
public:
    /// The first texel of a model, which is added if it is new. It and its pictures count as used. The atlas
    /// must keep its numbers for as long as this lasts.
    int texel_of(const std::shared_ptr<const FaceModel>& model, bool cut_out, Atlas& atlas);
    /// Whether all were used since the last call.
    [[nodiscard]] bool take_all_used();

    [[nodiscard]] std::span<const glm::ivec4> texels() const { return texels_; }

private:
    struct Entry {
        int first_texel;
        bool is_used = true;
    };

    std::unordered_map<std::shared_ptr<const FaceModel>, Entry> entries_;
    std::vector<glm::ivec4> texels_;
};

}  // namespace karst::gpu

// Makes the shape, the pictures and the opacity of a material from a model's quads.
#pragma once

#include "formats/minecraft/packs/model_quads.h"

namespace karst::minecraft {

struct ModelLook {
    /// Only its colour, opacity, transmission, shape, boxes, textures and faces count.
    Material material;
    Textures pictures;  ///< Those that it names.
};

/// `tints` has a colour for each quad. Without `may_be_cross`, a cross becomes faces. Nothing if all of the
/// model is clear. Throws past the limits of `PackFiles`.
[[nodiscard]] std::optional<ModelLook> look_of_model(const BakedModel& model, std::span<const Srgb8> tints,
                                                     bool may_be_cross, PackPictures& pictures);

}  // namespace karst::minecraft

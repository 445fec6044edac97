// A small document as sprites see it: its voxels, its earlier stages, and the bitmaps that its materials are
// stamped with. Failures throw.
#pragma once

#include "sandbox/editing/document.h"

namespace karst::app::sandbox {

using Bitmaps = std::map<MaterialId, std::shared_ptr<const Image>>;

/// A copy, for any thread.
struct Drawing {
    Scene scene;  ///< For an asset, one with its materials and textures, and no models.
    Volume terrain{};
    std::shared_ptr<const ModelSet> asset{};

    /// The terrain, or the asset as one volume. As in a world, frames count from the first.
    [[nodiscard]] Volume voxels_at(int frame) const;
    [[nodiscard]] int frame_count() const {
        return asset ? asset->frame_count() : scene.models.frame_count();
    }
};

/// Nothing if the document is too large to be a sprite.
[[nodiscard]] std::optional<Drawing> drawing_of(Document& document);
/// Its voxels before each step that can be undone and has changed them, and as they are now.
[[nodiscard]] std::vector<Volume> stages_of(Document& document, const Drawing& drawing);

/// By the ids of the asset's materials, or else of the world's.
[[nodiscard]] Bitmaps bitmaps_of(Document& document);
/// For the material of that name. Null if it has none.
[[nodiscard]] std::shared_ptr<const Image> bitmap_named(const Document& document,
                                                        const std::string& material);
/// Null takes it away. It is part of the present step.
void set_bitmap(Document& document, const std::string& material, std::shared_ptr<const Image> bitmap);
/// Karst 0.1 kept only the paths of bitmaps. This takes in the pixels of those that can be read.
void embed_bitmaps(Document& document);

}  // namespace karst::app::sandbox

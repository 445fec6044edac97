// What an editor keeps in a world: an asset, and how its author wants it pictured. docs/files.md is the
// guide. Call these on the world's thread.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "karst/render/image_size.h"
#include "karst/world/world.h"

namespace karst::io {

struct Input;

/// A scene that is nothing but this asset: it has no terrain, and one plain instance at the origin. A world
/// of it gives the asset undo, a journal, a save and other players. An asset with no materials gets one.
[[nodiscard]] Result<Scene> scene_of_asset(ModelSet asset);
/// The asset of such a world, as it is now. Null for any other world. Transient instances do not count.
[[nodiscard]] Result<std::shared_ptr<const ModelSet>> asset_of(World& world);
/// If the input is such a world, this closes it, and gives the input the asset as its `file`. Returns whether
/// it did.
[[nodiscard]] Result<bool> unwrap_asset(Input& input);

/// All that a picture of a world needs beside its `Lighting`. Where a world has one, it takes the place of
/// the scene's exposure and finish.
struct PictureSetup {
    float exposure = 0;  ///< In stops.
    Finish finish{};
    std::optional<glm::vec3> floor{};  ///< The linear colour of a floor under the lowest voxel.
    std::vector<Camera> cameras{};     ///< Up to 1,000.
    /// The view that the author last rendered, with its lens.
    std::optional<Camera> camera{};
    ImageSize size{1920, 1080};
    int samples = 64;

    friend bool operator==(const PictureSetup&, const PictureSetup&) = default;
};

/// The key of its data. Unlike Karst's other keys, it is shared with a server's guests.
inline constexpr const char* picture_setup_key = "karst.picture";

/// Nothing if the world has none. Fails if it is damaged.
[[nodiscard]] Result<std::optional<PictureSetup>> picture_setup_of(World& world);
/// It is data by key, so a commit of nothing else is a step of undo only with `CommitOptions::undoable`.
/// Fails on a value out of range.
[[nodiscard]] Result<> set_picture_setup(Edit& edit, const PictureSetup& setup);

}  // namespace karst::io

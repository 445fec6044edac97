// Fitting a change to a world that may have moved on since the change was made. Failures are thrown.
#pragma once

#include <functional>

#include "world/store/contents.h"
#include "world/store/material_registry.h"

namespace karst {

enum class Merge : std::uint8_t {
    /// What the change sets is set, whatever is there now. This is for edits, and for changes from other
    /// worlds.
    overwrite,
    /// Only what still is as the change found it is set. This is for undo, which must leave later work alone.
    where_unchanged,
};

/// May throw, to refuse a change just before it is made. It is given what that will really do to data,
/// textures, models and instances, and the joints that it may add.
using CheckChange = std::function<void(const Change&)>;

/// The same change in this world's ids. Materials are matched by name, and those that the world lacks are
/// added to the registry. Models, instances and joints are matched by their global ids, and new ones are
/// given numbers.
[[nodiscard]] Change translated(Change change, WorldContents& contents, MaterialRegistry& registry);
/// The same for a change whose ids of materials are known to stand for these.
[[nodiscard]] Change translated(Change change, std::span<const MaterialId> ids, WorldContents& contents);
/// What `translated` would give now. It adds no material and takes no number.
[[nodiscard]] Change translation_of(Change change, const WorldContents& contents, MaterialRegistry& registry);

/// Does all of `wanted` that `contents` holds, or throws and does none of it. Notes what that changed in
/// `done`.
void merge_contents(const Change& wanted, Merge merge, WorldContents& contents, Change& done,
                    const CheckChange& check = {});
/// Moves what the log of the models holds to `done`, and removes the bodies of the instances that are gone.
void take_logged_changes(WorldContents& contents, Change& done);

}  // namespace karst

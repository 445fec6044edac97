// Making a world's contents what a server says, with no merging.
#pragma once

#include "world/store/contents.h"

namespace karst::net {

/// Throws `damaged` on what `mirror_contents` cannot take.
void check_contents(const Change& state, const MaterialTable& materials);

/// Sets all that `state` names to its side after, but for data and voxels, and joins what that changed to
/// `done`. It cannot fail: an instance or a joint that would stand on nothing is left out, and a model that
/// is still shown stays. Children of the instances that it removes are left to `remove_orphans`.
void mirror_contents(const Change& state, WorldContents& contents, Change& done);

/// Removes the children of the instances that `done` has removed.
void remove_orphans(WorldContents& contents, Change& done);

/// Drops the transitions whose sides are equal.
void drop_unchanged(Change& change);

}  // namespace karst::net

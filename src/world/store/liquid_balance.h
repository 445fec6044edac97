// Keeps an undo or a redo from making or destroying liquid that has flowed since its step.
#pragma once

#include "world/store/store.h"

namespace karst {

/// `chunks` is what merging has made of `wanted`. This changes them, and adds others, so that the amount of
/// each kind of liquid changes by as much as `wanted` says, or else by less. A surplus goes to the lowest
/// room nearby, and a deficit comes from the liquid that is joined to those voxels. A voxel whose liquid
/// finds no room keeps it. Endless liquids are left as they are. It only reads the store, and a chunk that it
/// cannot read is a wall.
void balance_liquids(const Change& wanted, Store& store, ChunkEdits& chunks);

}  // namespace karst

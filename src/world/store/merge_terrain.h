// As merge.h, for the voxels and the host's data. These only read the store, and note in `done` what will
// change.
#pragma once

#include "brush/edit_buffer.h"
#include "world/store/store.h"

namespace karst {

/// Returns the chunks that change.
[[nodiscard]] ChunkEdits merge_voxels(const Change& wanted, Merge merge, Store& store, Change& done);
/// The same for the cells that an edit has changed. Most often nothing else has touched its chunks, and they
/// are taken whole.
[[nodiscard]] ChunkEdits merge_voxels(const EditBuffer& edit, Store& store, Change& done);
/// `chunks` is what `merge_voxels` returned.
void merge_data(const Change& wanted, Merge merge, const ChunkEdits& chunks, Store& store, Change& done);

}  // namespace karst

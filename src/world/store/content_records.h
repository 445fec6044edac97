// Between what a world holds and the records that store it. Failures are thrown.
#pragma once

#include "karst/world/world.h"
#include "world/store/contents.h"
#include "world/store/terrain.h"

namespace karst {

/// Reads the record of what the world was made from.
[[nodiscard]] save::Origin load_origin(Terrain& terrain);
/// Reads all else but chunks and data into contents that have only their origin. Materials get the ids that
/// `host_materials` has for their names. What is still in format 1 is converted in memory, and reaches the
/// disk with the next work that does.
void load_contents(Terrain& terrain, const MaterialTable& host_materials, WorldContents& contents);

/// The present state of an instance and its body, or their removal.
void add_instance_records(Records::Changes& records, const WorldContents& contents, InstanceId id,
                          const Records& codes);
/// The records for a change that has been made to `contents`, but for those of its chunks and materials.
void add_records(Records::Changes& records, const Change& change, const WorldContents& contents,
                 const Records& codes);

}  // namespace karst

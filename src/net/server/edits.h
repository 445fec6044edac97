#pragma once

#include "world/store/store.h"

namespace karst::net {

/// Has a decoded change name its materials as the server does now. `ids` has the server's id for each.
void use_present_names(Change& change, const std::map<MaterialId, MaterialId>& ids,
                       const MaterialTable& table);

/// The change as the server would make it, in its ids, and with its own voxels as the side before. Throws if
/// it touches private data, or breaks off pieces of what someone else has broken meanwhile.
[[nodiscard]] Change judged_edit(const Change& requested, Store& store);

}  // namespace karst::net

#pragma once

#include "world/store/store.h"

namespace karst::net {

/// The server's id for a model of a decoded change. Null if it has none.
[[nodiscard]] ModelId own_id(const Change& requested, ModelId id, const WorldContents& contents);

/// Has a decoded change name its materials as the server does now. `ids` has the server's id for each.
void use_present_names(Change& change, const std::map<MaterialId, MaterialId>& ids,
                       const MaterialTable& table);

/// Throws if a decoded change makes something under a name that is not its to give. What it names and the
/// server lacks gets a name that nothing has, so that the server need not remember it.
void check_global_ids(Change& change, const WorldContents& contents);

/// The models to which a client has tried in vain to add a volume or a material. Until it hears of that, its
/// commits use the index that it meant to take, which may be another player's. All changes are as decoded.
class RefusedAdditions {
public:
    /// For a request that is refused.
    void note(const Change& requested, std::uint64_t request, const WorldContents& contents);
    /// For a request whose additions the server cannot see or has not made. It stands for all models.
    void note_any(std::uint64_t request) { any_request_ = request; }
    /// Throws if the client changed such a model when it had the answers only up to `answered`.
    void check(const Change& requested, std::uint64_t answered, const WorldContents& contents);

private:
    std::map<ModelId, std::uint64_t> requests_;
    std::uint64_t any_request_ = 0;
};

/// The change as the server would make it, in its ids, with its own voxels, data and models as the side
/// before, and with all the materials that it adds. Throws if those pass a limit, or it touches private data,
/// or breaks off pieces of what someone else has broken meanwhile.
[[nodiscard]] Change judged_edit(const Change& requested, Store& store);

/// An undo or a redo with the voxels, data and models that it would really change now. That leaves out what
/// others have changed since, and takes in the liquid that it moves nearby.
[[nodiscard]] Change judged_travel(Change wanted, Store& store);

}  // namespace karst::net

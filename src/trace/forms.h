// Trees know only cubes. A ray that stops at a voxel with a form is tested against that, and walks on if it
// misses, so the loops for cubes pay nothing for forms.
#pragma once

#include <map>
#include <span>

#include "karst/trace/snapshot.h"
#include "trace/block_form.h"

namespace karst {

/// By material id, as far as the last that has a form.
using FormTable = std::span<const std::shared_ptr<const BlockForm>>;

[[nodiscard]] inline const BlockForm* form_in(FormTable table, MaterialId id) {
    return id < table.size() ? table[id].get() : nullptr;
}

/// The forms of a snapshot's materials.
class Forms {
public:
    /// Null if all are plain cubes.
    [[nodiscard]] static std::shared_ptr<const Forms> of(const Snapshot& voxels,
                                                         const MaterialTable& materials,
                                                         const Textures& textures);

    /// That of a model, or else the terrain's. Empty for a table that it has not seen, or if `forms` is null.
    [[nodiscard]] static FormTable table(const Forms* forms, const PlacedVolume* model = nullptr);

private:
    struct Entry {
        std::vector<std::shared_ptr<const BlockForm>> forms;
        // So that the addresses in the key are not used again.
        std::shared_ptr<const MaterialTable> materials{};
        std::shared_ptr<const Textures> textures{};
    };
    using Key = std::pair<const MaterialTable*, const Textures*>;
    std::map<Key, Entry> tables_;
};

/// Turns a ray's answer among cubes into its answer among forms. `terrain` is the snapshot that `forest` is
/// the terrain of, or null for a model.
[[nodiscard]] Hit meet_forms(const Forest& forest, FormTable forms, const Ray& ray, Hit hit,
                             const Snapshot* terrain = nullptr);

/// Turns a ray's answer among the terrain's cubes into that of `Snapshot::trace`.
[[nodiscard]] Hit complete_hit(const Snapshot& voxels, const Ray& ray, Hit hit);

/// The rectangle that a ray hit. Its normal faces the ray.
[[nodiscard]] FacePatch patch_of(const Snapshot& voxels, const Ray& ray, const Hit& hit);

}  // namespace karst

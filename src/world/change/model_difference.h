// What differs between the two sides of a change to a model.
#pragma once

#include "karst/world/change.h"

namespace karst {

using SharedModel = std::shared_ptr<const ModelSet>;
using ModelChange = Transition<SharedModel>;
using VolumeChange = std::map<ChunkPos, std::vector<SectionChange>>;

/// The sections that two volumes do not share.
[[nodiscard]] VolumeChange volume_change(const Volume& before, const Volume& after);

/// By their pixels, since a picture that has been sent or loaded is another object. Either may be null.
[[nodiscard]] bool same_picture(const std::shared_ptr<const Image>& a, const std::shared_ptr<const Image>& b);
/// As `==`, but with `same_picture`. Either may be null.
[[nodiscard]] bool same_model(const SharedModel& a, const SharedModel& b);

/// Whether `after` gives some voxel a material from `first` up, which it does not have in `before`.
[[nodiscard]] bool writes_materials_from(std::size_t first, const ModelSet& before, const ModelSet& after);

/// For each of the first `count` volumes, whether a node of the model shows it.
[[nodiscard]] std::vector<bool> volumes_with_nodes(const ModelSet& model, std::size_t count);

enum class Grain : std::uint8_t {
    sections,  ///< The sections that differ are shared with the whole models, which suits memory.
    cells,     ///< Only the cells that differ are left, which suits sending.
};

/// The change without what both sides have in common. Its sides are valid models, but mean something only to
/// `merged_model`, which makes the same of them as of the whole ones. A change that adds or removes its model
/// stays as it is.
[[nodiscard]] ModelChange trimmed(const ModelChange& change, Grain grain);

/// The number of volumes and materials that it adds to models that were there before.
[[nodiscard]] std::size_t additions_to_models(const Change& change);

/// Heap bytes of both sides, without the sections and pictures that they share.
[[nodiscard]] std::size_t model_change_bytes(const ModelChange& change);

}  // namespace karst

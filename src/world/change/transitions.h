// Building changes, and the pieces of work on them that the store shares with `Change` itself.
#pragma once

#include "karst/world/change.h"
#include "voxel/graph/models_log.h"
#include "voxel/overlay.h"

namespace karst {

[[nodiscard]] inline ChunkSection before_of(const SectionChange& change) {
    return {change.ids.before, change.nearness.before, change.liquid.before, change.fill.before};
}
[[nodiscard]] inline ChunkSection after_of(const SectionChange& change) {
    return {change.ids.after, change.nearness.after, change.liquid.after, change.fill.after};
}
[[nodiscard]] inline SectionChange section_change(int index, const ChunkSection& before,
                                                  const ChunkSection& after) {
    return {index,
            {before.ids, after.ids},
            {before.nearness, after.nearness},
            {before.liquid, after.liquid},
            {before.fill, after.fill}};
}

/// Adds the sections that the two do not share. Returns whether there were any.
bool note_sections(Change& change, ChunkPos position, const Chunk& before, const Chunk& after);
/// Adds what the log has seen done to `models`.
void note_models(Change& change, const ModelsLog& log, const Models& models);

/// The chunk with the changed cells overwritten.
[[nodiscard]] Chunk overwritten(const Chunk& chunk, std::span<const SectionChange> sections);
/// The same, but only for cells that still hold what the change found there. Liquid that has flowed into a
/// cell since, or out of it, is no difference.
[[nodiscard]] Chunk overwritten_where_unchanged(const Chunk& chunk, std::span<const SectionChange> sections,
                                                const MaterialTable& materials);
/// With zero on both sides of each cell that it does not change, or that lies outside `box`. That is relative
/// to the section's corner.
[[nodiscard]] SectionChange masked(const SectionChange& change, const Box& box = Box::cube({}, section_side));

/// Drops the instances and joints that have no global id, and those instances' bodies.
void drop_transients(Change& change);
/// Those of its world that its voxels, its models, its instances and its changes to materials use.
[[nodiscard]] std::map<MaterialId, Material> used_materials(const Change& change);

/// Changes that have been joined. One that nothing has joined is shared, and not copied.
class JoinedChange {
public:
    /// An empty change if it has none.
    [[nodiscard]] const Change& get() const;
    [[nodiscard]] std::shared_ptr<const Change> take();
    [[nodiscard]] bool has_any() const { return only_ || joined_; }
    void add(const std::shared_ptr<const Change>& change);

private:
    // At most one is set.
    std::shared_ptr<const Change> only_;
    std::unique_ptr<Change> joined_;
};

}  // namespace karst

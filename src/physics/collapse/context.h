// What the parts of a collapse share: the world and its feed, the backlog, and the report for the host.
#pragma once

#include "karst/physics/collapse.h"
#include "physics/bodies/simulation.h"
#include "physics/collapse/backlog.h"
#include "physics/collapse/frozen_ground.h"

namespace karst::physics::collapse {

using VoxelCounts = std::map<MaterialId, std::int64_t>;

/// Failures throw.
class Context {
public:
    Context(Simulation& of, CollapseOptions with);

    /// What the changes on the feed are. Whoever lifts a piece tells the backlog of that.
    enum class Source : std::uint8_t { edits, own_edit, lifted_piece, settled_piece };
    /// Brings the simulation, the backlog and all frozen ground up to date with the world.
    void read_feed(Source source = Source::edits);
    /// For a change that the feed had before this followed it.
    void note_earlier(const Change& change);
    /// Commits an edit, and reads it from the feed.
    void commit(Edit& edit, const CommitOptions& how, Source source,
                const Simulation::ShapeHints& hints = {});
    /// Puts the backlog in the world's data, so that a save has it.
    void store_backlog();

    /// Takes voxels of its model out of a body, as `physics::chip` does, and adds that to the damage.
    void chip(const RigidBody& body, std::span<const VoxelPos> voxels);
    void report(CollapseEvent::Kind kind, InstanceId body, const Box& region, const VoxelCounts& counts);

    [[nodiscard]] const MaterialTable& materials() const { return world.scene().materials; }
    /// Null unless the simulation has it.
    [[nodiscard]] RigidBody* find_body(InstanceId id) const;

    Simulation& simulation;
    World& world;
    const CollapseOptions options;
    Authorship authors;
    Backlog backlog;
    std::vector<FrozenGround*> watchers;

    std::set<InstanceId> debris;   ///< The instances that have `debris_name`.
    std::set<InstanceId> parents;  ///< Those that have had a child.
    std::set<InstanceId> moved;    ///< Those that have moved since the last update.
    /// Where solids have been edited, liquid has gone or ground has loaded, since `Settling` last took it.
    std::map<ChunkPos, Box> disturbed;

    Damage damage;
    std::vector<CollapseEvent> events;

private:
    void note_instance(InstanceId id, const Instance* instance);
    using DrySection = std::pair<SectionPos, const Transition<Section>*>;
    /// The ids of the sections that changed in more than their liquid. It tells the watchers of new
    /// distances.
    [[nodiscard]] std::vector<DrySection> dry_sections_of(const Change& change);
    void disturb(SectionPos section);
    void note_disturbed(const Change& change);
    void note_terrain(const Change& change, Source source);

    ChangeCursor changes_;
    std::string stored_backlog_;
};

}  // namespace karst::physics::collapse

// A world with physics and a collapse, which keeps the books on its matter.
#pragma once

#include "karst/physics/collapse.h"
#include "physics/stage.h"
#include "voxel/cells.h"
#include "voxel/section_masks.h"

namespace karst::test {

using Counts = std::map<MaterialId, std::int64_t>;

inline const CollapseOptions only_falling{.strength = false, .impacts = false, .most_debris = std::nullopt};

/// The shapes, on endless stone whose top is at y = 0.
inline Scene on_ground(std::vector<field::Shape> shapes, bool smooth = false) {
    shapes.insert(shapes.begin(), field::plane(0).as(stone));
    return scene_of(field::union_of(shapes), smooth);
}

inline void add_counts(Counts& counts, const Volume& volume) {
    volume.for_each_section([&](VoxelPos /*corner*/, const Section& ids) {
        count_under(ids, ids.nonzero_masks(), [&](MaterialId id, int count) { counts[id] += count; });
    });
}

struct Quarry : Stage {
    explicit Quarry(Scene scene, const CollapseOptions& options = {})
        : Quarry(World::create(std::move(scene), {.trees = false}).value(), options) {}
    explicit Quarry(World made, const CollapseOptions& options = {})
        : Stage(std::move(made)), collapse(Collapse::create(physics, options).value()) {}

    /// For 320 voxels around y = 128.
    void load_tall() {
        ASSERT_TRUE(world.set_loader(loader, {{0, 128, 0}, 320, 10}));
        world.wait();
    }

    /// Its voxels count as `gone`.
    void dig(const field::Shape& shape, const CommitOptions& options = {}) {
        Edit edit = world.edit();
        const Tally tally = edit.carve(shape, {.except = {water}}).value();
        for (const auto& [id, count] : tally.removed) gone[id] += count;
        ASSERT_TRUE(ok(world.commit(edit, options)));
    }
    void dig(const Box& box, const CommitOptions& options = {}) { dig(block(box), options); }

    void update(std::span<const ContactEvent> contacts = {}) {
        const Damage damage = collapse.update(contacts).value();
        for (const auto& [id, count] : damage.carved) gone[id] += count;
        pieces.insert(pieces.end(), damage.pieces.begin(), damage.pieces.end());
        happened.insert(happened.end(), collapse.events().begin(), collapse.events().end());
    }

    /// Without physics. Returns the number of updates.
    int finish() {
        int updates = 0;
        for (; collapse.busy() && updates < 1000000; ++updates) update();
        EXPECT_FALSE(collapse.busy());
        return updates;
    }

    void play(double seconds) {
        for (auto steps = std::lround(seconds / tick); steps > 0; --steps)
            update(physics.update(tick).value());
    }

    /// The terrain in a box, all instances, and what is gone.
    [[nodiscard]] Counts census(const Box& box) {
        Counts counts = gone;
        add_counts(counts, world.volume(box).value());
        const std::vector<PlacedVolume> placed = world.models().at_frame(0).value();
        for (const PlacedVolume& each : placed) add_counts(counts, *each.volume);
        return counts;
    }

    [[nodiscard]] const Volume& voxels_of(InstanceId id) {
        return world.models().models().at(world.models().instances().at(id).model)->models[0];
    }

    [[nodiscard]] std::int64_t count_of(CollapseEvent::Kind kind) const {
        return std::ranges::count(happened, kind, &CollapseEvent::kind);
    }

    /// Of the chunks around the origin.
    [[nodiscard]] std::vector<std::uint64_t> hashes() {
        std::vector<std::uint64_t> all;
        for_each_voxel(Box::cube({-1, -1, -1}, 2),
                       [&](VoxelPos p) { all.push_back(world.chunk_hash(ChunkPos::from(p.vec())).value()); });
        return all;
    }

    Collapse collapse;
    Counts gone;
    std::vector<InstanceId> pieces;
    std::vector<CollapseEvent> happened;
};

/// The eight chunks around the origin.
inline constexpr Box yard = Box::cube({-64, -64, -64}, 128);

}  // namespace karst::test

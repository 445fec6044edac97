// Keeps a copy of the loaded chunks in step with a world, and tells the cache what has changed.
#include "karst/navigation/navigation.h"

#include <glm/common.hpp>

#include "core/ranges.h"
#include "navigation/ground/difference.h"
#include "navigation/ground/ground.h"
#include "voxel/cells.h"

namespace karst {

using navigation::Cache;
using navigation::Ground;
using navigation::Rules;
using navigation::SharedChunk;

class Navigation::State {
public:
    State(World& world, const Agent& agent, const NavigationOptions& options)
        : world_(world), agent_(agent), changes_(world.follow({.joined = true, .loading = true})) {
        ground_.rules = std::make_shared<const Rules>(agent, world.scene().materials,
                                                      world.scene().smooth && !options.as_blocks);
        ground_.cache = std::make_shared<Cache>(options.memory_bytes);
        if (options.read_on_demand) ground_.on_demand = world.reader();
        ground_.before_read = options.before_read;
    }

    [[nodiscard]] const Agent& agent() const { return agent_; }
    [[nodiscard]] const Ground& ground() const { return ground_; }

    std::shared_ptr<const Ground> view(ChunkPos around) {
        // It comes before the changes, which then have that material if the source has added it.
        const MaterialId awaited = ground_.cache->awaited_id;
        bool materials_changed = false;
        const std::vector<std::shared_ptr<const Change>> changes = changes_.read();
        for (const auto& change : changes)
            materials_changed = materials_changed || !change->materials.empty();
        if (materials_changed || world_.scene().materials.size() != ground_.rules->materials.size())
            take_materials();
        if (ground_.awaits_materials && awaited >= ground_.rules->materials.size()) stop_awaiting_materials();
        for (const auto& change : changes) {
            for (const auto& [position, sections] : change->voxels) take_chunk(position, sections);
            for (const ChunkPos position : change->reloaded) take_chunk(position, {});
        }
        discover(around);
        if (!update_.voxels.empty()) ground_.version = ground_.cache->advance(std::exchange(update_, {}));
        if (!shown_) {
            shown_ = std::make_shared<const Ground>(ground_);
            loaded_before_ = ground_.loaded;
        }
        return shown_;
    }

private:
    void take_materials() {
        const std::shared_ptr<const Rules> old = ground_.rules;
        ground_.rules = std::make_shared<const Rules>(agent_, world_.scene().materials, old->smooth);
        shown_.reset();
        const std::vector<navigation::MaterialRule>& now = ground_.rules->materials;
        if (now == old->materials) return;
        // From here on, earlier views add no tiles. So the flag has all that the cache can hold.
        ground_.version = ground_.cache->advance({.voxels = {Box::world()}, .outdated = {}});
        const bool only_added = std::ranges::mismatch(old->materials, now).in1 == old->materials.end();
        if (ground_.cache->met_unknown_material.exchange(false) || !only_added)
            ground_.version =
                ground_.cache->advance({.voxels = {}, .outdated = {}, .outdates_all_tiles = true});
    }

    void stop_awaiting_materials() {
        ground_.awaits_materials = false;
        take_materials();  // New rules make `find_path` ask again.
        ground_.version = ground_.cache->advance({.voxels = {}, .outdated = {}, .outdates_all_tiles = true});
    }

    /// Takes the world's present chunk, if it has one. `edited` are the sections that commits have touched.
    void take_chunk(ChunkPos position, std::span<const SectionChange> edited) {
        const SharedChunk old = ground_.loaded.find(position);
        const Chunk* const now = world_.current_chunk(position);
        const Box whole = ChunkKey{position}.box();
        if (old && now != nullptr) {
            if (old != loaded_before_.find(position)) return;  // It has been taken already.
            std::vector<Box> boxes;
            if (ground_.cache->has_tile_in(tiles_around(whole))) {
                add_differences(loaded_before_, world_, position, *ground_.rules, boxes);
            } else {
                boxes.push_back(whole);  // There is nothing to keep, so a distant flood costs no comparison.
            }
            for (const Box& box : boxes) outdate(box);
        } else if (ground_.on_demand) {
            // A copy that was read on demand would not follow later edits.
            update_.voxels.push_back(whole);
            update_.outdated.push_back({Cache::Kind::chunk, position.vec()});
            for (const SectionChange& section : edited) outdate(section_box(position, section.index));
            // A chunk that comes, goes or is made again may be from another source than its tiles are.
            if (old || now != nullptr || edited.empty()) outdate(whole);
        } else if (old || now != nullptr) {
            outdate(whole);
        } else {
            return;
        }
        if (old || now != nullptr)
            ground_.loaded.set(position, now != nullptr ? std::make_shared<const Chunk>(*now) : nullptr);
        if (!old && now != nullptr) unexplored_.push_back(position);
        shown_.reset();
    }

    /// A world does not list what it had loaded before its feed was followed. That is found by spreading from
    /// a known chunk, and from each that has come since.
    void discover(ChunkPos around) {
        const auto take_if_new = [&](ChunkPos position) {
            if (!ground_.loaded.find(position) && world_.current_chunk(position) != nullptr)
                take_chunk(position, {});
        };
        take_if_new(around);
        while (!unexplored_.empty()) {
            const ChunkPos center = unexplored_.back();
            unexplored_.pop_back();
            for (int face = 0; face < 6; ++face) take_if_new(center + normal_of(static_cast<Face>(face)));
        }
    }

    /// The positions of the tiles that depend on some voxels.
    [[nodiscard]] Box tiles_around(const Box& voxels) const {
        return navigation::TileGrid(*ground_.rules).meeting(ground_.rules->cells_around(voxels));
    }

    void outdate(const Box& voxels) {
        update_.voxels.push_back(voxels);
        for_each_voxel(tiles_around(voxels),
                       [&](VoxelPos tile) { update_.outdated.push_back({Cache::Kind::tile, tile.vec()}); });
    }

    World& world_;
    Agent agent_;
    ChangeCursor changes_;
    Ground ground_;
    std::shared_ptr<const Ground> shown_;   // A copy of `ground_`, or null if that has changed.
    navigation::ChunkTable loaded_before_;  // As the last view has them.
    Cache::Update update_;
    std::vector<ChunkPos> unexplored_;
};

Result<Navigation> Navigation::create(World& world, const Agent& agent, const NavigationOptions& options) {
    return navigation::check_agent(agent, world.scene().materials).map([&] {
        return Navigation(std::make_unique<State>(world, agent, options));
    });
}

Navigation::Navigation(std::unique_ptr<State> state) : state_(std::move(state)) {}
Navigation::Navigation(Navigation&&) noexcept = default;
Navigation& Navigation::operator=(Navigation&&) noexcept = default;
Navigation::~Navigation() = default;

Result<NavigationView> Navigation::view(glm::dvec3 around) {
    return Ranges()("a coordinate of the position", around, world_limit).result().map([&] {
        return NavigationView(state_->view(chunk_of(VoxelPos::from(glm::floor(around)))));
    });
}

Result<NavigationPath> Navigation::find_path(glm::dvec3 from, glm::dvec3 to, const SearchOptions& options) {
    // A generator may add materials while chunks are read on demand, and only a later view knows those.
    Result<NavigationPath> path;
    std::shared_ptr<const Rules> asked;
    for (;;) {
        const Result<NavigationView> now = view(from);
        if (!now) return tl::unexpected(now.error());
        if (std::exchange(asked, state_->ground().rules) == state_->ground().rules) return path;
        path = now->find_path(from, to, options);
    }
}

const Agent& Navigation::agent() const {
    return state_->agent();
}

NavigationStats Navigation::stats() const {
    return state_->ground().cache->stats();
}

}  // namespace karst

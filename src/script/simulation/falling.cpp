#include "script/simulation/falling.h"

#include <glm/geometric.hpp>

#include "core/fail.h"
#include "voxel/cells.h"

namespace karst::script {
namespace {

constexpr int cube_side = 2 * chunk_side;
constexpr std::size_t most_cubes = 1 << 14;
constexpr double loaded_cube_work = 1e7, awake_body_work = 5e4, resting_body_work = 200, collapse_work = 2e7;

}  // namespace

Falling::Loaders::~Loaders() {
    for (const auto& [corner, id] : ids_) std::ignore = world_.remove_loader(id);
}

std::size_t Falling::Loaders::keep(const Cubes& cubes) {
    std::erase_if(ids_, [&](const auto& entry) {
        return !cubes.contains(entry.first) && world_.remove_loader(entry.second);
    });
    const std::size_t kept = ids_.size();
    for (const VoxelPos corner : cubes) {
        if (ids_.contains(corner)) continue;
        const LoaderId id = must(world_.add_loader({glm::dvec3(corner.vec() + chunk_side), chunk_side, 2}));
        ids_[corner] = id;
    }
    if (ids_.size() == kept) return 0;
    world_.wait();
    for (const VoxelPos corner : cubes) {
        if (!world_.ready(Box::cube(corner, cube_side)))
            throw_error(ErrorCode::out_of_memory, "the ground to simulate does not fit in the memory budget");
    }
    return ids_.size() - kept;
}

Falling::Falling(World& world, const Change& edits, const std::set<InstanceId>& bodies,
                 std::function<void(double)> spend)
    : world_(world),
      spend_(std::move(spend)),
      loaders_(world),
      physics_(must(Physics::create(world))),
      collapse_(must(Collapse::create(physics_, {.work = 20'000}))) {
    // What stands on a changed place may be as tall as the largest piece.
    const glm::ivec3 reach(cube_side, CollapseOptions().largest_piece, cube_side);
    for (const Box& box : edits.boxes())
        add_cubes(disturbed_, {box.min - glm::ivec3(cube_side), box.max + reach});
    for (const auto& [id, body] : world.bodies()) {
        if (bodies.contains(id) || body.motion != Motion()) followed_.insert(id);
    }
    load_around_bodies();
    collapse_.follow(edits);
}

void Falling::add_cubes(Cubes& cubes, const Box& box) {
    for_each_cell(intersection(box, Box::world()), cube_side, [&](VoxelPos corner) {
        cubes.insert(corner);
        if (cubes.size() > most_cubes)
            throw_error(ErrorCode::too_large, "the changes are spread too widely to simulate at once");
    });
}

void Falling::load_around_bodies() {
    Cubes cubes = disturbed_;
    for (const InstanceId id : followed_) {
        const Result<BodyState> state = physics_.state(id);
        if (!state) continue;
        const Instance& instance = world_.models().instances().at(id);
        const std::optional<Solid>& solid = world_.bodies().at(id).options.shape;
        double across = solid ? glm::length(solid->size) : 0;
        if (!solid) {
            const Box bounds =
                must(world_.models().models().at(instance.model)->flatten(instance.frame)).bounds();
            across = glm::length(glm::dvec3(bounds.size()) * instance.pose.scale);
        }
        const VoxelPos center =
            VoxelPos::from(glm::clamp(state->center_of_mass, -1.0 * world_limit, 1.0 * world_limit));
        add_cubes(cubes, grown(Box::cube(center, 1), static_cast<int>(across) + chunk_side));
    }
    spend_(loaded_cube_work * static_cast<double>(loaders_.keep(cubes)));
}

bool Falling::advance(double seconds) {
    const Damage damage = must(collapse_.update(must(physics_.update(seconds))));
    followed_.insert(damage.pieces.begin(), damage.pieces.end());
    if (collapse_.busy()) spend_(collapse_work);
    bool at_rest = !collapse_.busy();
    bool lacks_ground = false;
    for (const InstanceId id : physics_.bodies()) {
        const BodyState state = must(physics_.state(id));
        const bool moves = !state.asleep && !state.held;
        if (moves) followed_.insert(id);
        lacks_ground = lacks_ground || (state.held && followed_.contains(id));
        at_rest = at_rest && !moves;
        spend_(moves ? awake_body_work : resting_body_work);
    }
    if (lacks_ground) load_around_bodies();
    return at_rest && !lacks_ground;
}

void Falling::finish() {
    must(physics_.store());
}

}  // namespace karst::script

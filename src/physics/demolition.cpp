#include "physics/demolition.h"

#include <algorithm>

#include "karst/world/world.h"
#include "physics/body_records.h"
#include "physics/islands.h"
#include "save/error.h"
#include "voxel/posing.h"

namespace karst::physics {
namespace {

field::Shape field_of(const Solid& shape, const Frame& frame) {
    const Vec size = shape.size;
    const Vec angles = degrees_of(frame.axes);
    field::Shape made = field::sphere(size.x / 2);
    if (shape.kind == Solid::Kind::box) made = field::box(size.x, size.y, size.z);
    if (shape.kind == Solid::Kind::capsule) made = field::capsule(size.x / 2, size.y);
    if (angles != Vec(0)) made = made.rotate(angles.x, angles.y, angles.z);
    return made.translate(frame.origin);
}

/// The voxels at some positions, moved by `-origin`.
template <class Get>
Volume volume_of(const Island& island, VoxelPos origin, Get get) {
    Volume volume;
    EditView view = volume.edit(Box::world());
    for (const VoxelPos p : island) view.set(p - origin.vec(), get(p));
    volume.commit(view);
    return volume;
}

/// One act of destruction. Failures throw.
class Demolition {
public:
    explicit Demolition(Simulation& simulation)
        : simulation_(simulation), world_(simulation.world), matter_(world_), edit_(world_.edit()) {}

    void carve_terrain(const Solid& shape, const Frame& frame, const CarveOptions& options) {
        Brush brush{.except = options.except};
        for (std::size_t id = 0; id < matter_.materials().size(); ++id) {
            if (matter_.liquid(static_cast<MaterialId>(id)))
                brush.except.push_back(static_cast<MaterialId>(id));
        }
        damage_.carved = must(edit_.carve(field_of(shape, frame), brush)).removed;
        if (!damage_.carved.empty()) loosen(must(collider_of(shape)).bounds().placed(frame).voxels());
    }

    void loosen(const Box& region) {
        const PhysicsOptions& options = simulation_.options;
        const auto solid = [&](VoxelPos p) { return matter_.solid(get(p)); };
        for (Island& island :
             islands_in(grown(region, 1), solid, options.largest_piece, options.most_piece_voxels))
            lift_out(std::move(island));
    }

    /// But not those that this act has made.
    void carve_bodies(const Solid& shape, const Frame& frame, const CarveOptions& options) {
        const Bounds reach = must(collider_of(shape)).bounds().placed(frame);
        std::vector<InstanceId> near;
        for (const auto& [id, body] : simulation_.bodies) {
            if (!body.options.shape && body.placed().bounds().meets(reach) &&
                std::ranges::count(damage_.pieces, id) == 0)
                near.push_back(id);
        }
        for (const InstanceId id : near) carve_body(id, shape, frame, options);
    }

    Damage commit(bool join_last) {
        if (simulation_.roster_changed) write_bodies(simulation_, false, edit_);
        must(world_.commit(edit_, {.join_last = join_last}));
        simulation_.roster_changed = false;
        return std::move(damage_);
    }

    /// Takes back what it has done to the bodies and their instances.
    void abandon() {
        world_.models() = models_before_;
        for (const InstanceId id : damage_.pieces) {
            if (simulation_.bodies.contains(id)) simulation_.remove(id);
        }
        for (RigidBody& body : bodies_before_) simulation_.put(std::move(body));
    }

private:
    MaterialId get(VoxelPos p) { return Box::world().contains(p) ? must(edit_.get(p)) : air; }

    /// Plants go with what they grow on.
    void lift_out(Island island) {
        Box box;
        for (std::size_t i = 0; i < island.size(); ++i) {
            const VoxelPos above = island[i] + glm::ivec3(0, 1, 0);
            box = enclosing(box, Box::cube(island[i], 1));
            const MaterialId id = get(above);
            if (id != air && matter_.material(id).state == MatterState::passable) island.push_back(above);
        }
        const ModelId model =
            world_.models().add(volume_of(island, box.min, [&](VoxelPos p) { return get(p); }));
        EditView view = must(edit_.view(box));
        for (const VoxelPos p : island) view.set(p, air, max_surface_distance);
        must(edit_.apply(view));
        const InstanceId id = must(world_.models().place({.model = model, .pose = {box.min.vec()}}));
        must(simulation_.add(id, {}, {}))->owns_model = true;
        damage_.pieces.push_back(id);
    }

    void carve_body(InstanceId id, const Solid& shape, const Frame& frame, const CarveOptions& options) {
        const RigidBody& body = simulation_.bodies.at(id);
        const bool of_world = !body.likeness.materials;
        const Frame in_shape = body.frame.seen_from(frame);
        Volume volume = must(simulation_.voxels_of(id));
        EditView view = volume.edit(Box::world());
        bool changed = false;
        volume.for_each_solid([&](VoxelPos p, MaterialId material) {
            if (!holds(shape, in_shape((Vec(p.vec()) + 0.5) * body.likeness.scale - body.figure.center)))
                return;
            if (of_world && (matter_.liquid(material) || std::ranges::count(options.except, material) > 0))
                return;
            changed = view.set(p, air);
            if (of_world) ++damage_.carved[material];
        });
        if (!changed) return;
        volume.commit(view);
        split(bodies_before_.emplace_back(body), volume);
    }

    /// What is left in one part each, the largest first. Any voxel holds on to any other, so none is lost.
    [[nodiscard]] static std::vector<Volume> parts_of(const Volume& volume) {
        std::vector<Island> islands = islands_of(volume);
        std::ranges::sort(islands, std::greater(),
                          [](const Island& each) { return std::pair(each.size(), each[0]); });
        std::vector<Volume> parts;
        parts.reserve(islands.size());
        for (const Island& island : islands)
            parts.push_back(volume_of(island, {}, [&](VoxelPos p) { return volume.get(p); }));
        return parts;
    }

    /// The body must be a copy, since the first part takes its place.
    void split(const RigidBody& whole, const Volume& left) {
        Models& models = world_.models();
        Instance instance = models.instances().at(whole.id);
        instance.pose = pose_of(whole);
        instance.materials = nullptr;
        const MaterialTable& materials =
            whole.likeness.materials ? *whole.likeness.materials : matter_.materials();
        const auto natural_mass = [&](const Volume& volume) {
            return figure_of(volume, materials, instance.pose.scale, simulation_.voxel_size())
                .map(&Figure::mass);
        };
        const double weighting =
            whole.figure.mass / must(natural_mass(must(simulation_.voxels_of(whole.id))));
        InstanceId id = whole.id;
        for (Volume& part : parts_of(left)) {
            const Result<double> mass = natural_mass(part);
            // A part with nothing solid cannot be a body, so it crumbles.
            if (!mass && !whole.likeness.materials)
                part.for_each_solid([&](VoxelPos /*p*/, MaterialId material) { ++damage_.carved[material]; });
            if (!mass) continue;
            instance.model = must(models.add(
                ModelSet::of(std::move(part), whole.likeness.materials ? materials : MaterialTable())));
            BodyOptions options = whole.options;
            if (options.mass) options.mass = std::max(*mass * weighting, 1e-6);
            if (id == whole.id) {
                must(models.set(id, instance));
            } else {
                options.fixed = false;
                damage_.pieces.push_back(id = must(models.place(instance)));
            }
            RigidBody& body = *must(simulation_.add(std::exchange(id, {}), options, whole.motion));
            body.motion.velocity = whole.velocity_at(body.frame.origin);
            body.owns_model = true;
        }
        if (id == whole.id) {
            simulation_.remove(id);
            must(models.remove(id));
        }
        if (whole.owns_model) static_cast<void>(models.remove(whole.likeness.id));
    }

    Simulation& simulation_;
    World& world_;
    const Voxels matter_;
    Edit edit_;
    Damage damage_;
    const Models models_before_ = world_.models();
    std::vector<RigidBody> bodies_before_;  // Those that it has cut.
};

/// All of an act, or none.
template <class Act>
Result<Damage> demolish(Simulation& simulation, bool join_last, Act act) {
    Demolition demolition(simulation);
    Result<Damage> done = guarded([&]() -> Result<Damage> {
        act(demolition);
        return demolition.commit(join_last);
    });
    if (!done) demolition.abandon();
    return done;
}

}  // namespace

Result<Damage> carve(Simulation& simulation, const Solid& shape, const Pose& pose,
                     const CarveOptions& options) {
    return demolish(simulation, options.join_last, [&](Demolition& demolition) {
        demolition.carve_terrain(shape, frame_of(pose), options);
        demolition.carve_bodies(shape, frame_of(pose), options);
    });
}

Result<Damage> loosen(Simulation& simulation, const Box& region) {
    return demolish(simulation, true, [&](Demolition& demolition) { demolition.loosen(region); });
}

void blast(Simulation& simulation, const Explosion& explosion) {
    const double reach = 3 * explosion.radius;
    for (auto& [id, body] : simulation.bodies) {
        const Bounds bounds = body.figure.collider.bounds();
        const Vec nearest =
            body.frame(glm::clamp(body.frame.local(explosion.center), bounds.min, bounds.max));
        const double nearness = 1 - glm::distance(nearest, explosion.center) / reach;
        if (nearness <= 0) continue;
        // A large body has less surface for its mass.
        const double speed = explosion.speed / simulation.voxel_size() * nearness *
                             std::min(0.5 * explosion.radius / body.figure.radius(), 1.0);
        const Vec away = body.frame.origin - explosion.center;
        const Vec direction = glm::length(away) > 1e-6 ? glm::normalize(away) : up;
        body.push(direction * (speed * body.figure.mass), glm::mix(body.frame.origin, nearest, 0.5));
    }
}

}  // namespace karst::physics

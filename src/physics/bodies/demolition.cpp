// Destruction carves the terrain and the bodies, finds the groups of voxels that no longer hold on to
// anything, and makes each of them a body.
#include "physics/bodies/demolition.h"

#include <algorithm>

#include "core/fail.h"
#include "karst/voxel/edit_view.h"
#include "karst/world/world.h"
#include "physics/bodies/islands.h"
#include "voxel/graph/posing.h"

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

std::shared_ptr<const VoxelData> shared_if_any(VoxelData data) {
    return data.empty() ? nullptr : std::make_shared<VoxelData>(std::move(data));
}

/// One act of destruction. All that it does goes into one edit, so the terrain, the pieces and their bodies
/// change together or not at all. Failures throw.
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
        Tally tally = must(edit_.carve(field_of(shape, frame), brush));
        damage_.carved = std::move(tally.removed);
        damage_.removed_data.assign(tally.removed_data.begin(), tally.removed_data.end());
        if (!damage_.carved.empty()) loosen(must(collider_of(shape)).bounds().placed(frame).voxels());
    }

    void loosen(const Box& region) {
        const PhysicsOptions& options = simulation_.options;
        const auto solid = [&](VoxelPos p) { return matter_.solid(get(p)); };
        for (Island& island :
             islands_in(grown(region, 1), solid, options.largest_piece, options.most_piece_voxels))
            lift_out(std::move(island));
    }

    void carve_bodies(const Solid& shape, const Frame& frame, const CarveOptions& options) {
        const Bounds reach = must(collider_of(shape)).bounds().placed(frame);
        for (const RigidBody* const body : simulation_.bodies_meeting(reach)) {
            if (body->voxels) carve_body(*body, shape, frame, options);
        }
    }

    Damage commit(const CommitOptions& options) {
        must(world_.commit(edit_, options));
        simulation_.catch_up(shapes_);
        return std::move(damage_);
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
        ModelSet piece = ModelSet::of(volume_of(island, box.min, [&](VoxelPos p) { return get(p); }));
        piece.disposable = true;
        EditView view = must(edit_.view(box));
        for (const VoxelPos p : island) view.set(p, air, max_surface_distance);
        VoxelData data;
        for (auto& [p, bytes] : must(edit_.apply(view)).removed_data)
            data[p - box.min.vec()] = std::move(bytes);

        Models& models = edit_.models();
        const InstanceId id = must(models.place({.model = must(models.add(std::move(piece))),
                                                 .pose = {box.min.vec()},
                                                 .data = shared_if_any(std::move(data))}));
        edit_.set_body(id, Body());
        damage_.pieces.push_back(id);
    }

    void carve_body(const RigidBody& body, const Solid& shape, const Frame& frame,
                    const CarveOptions& options) {
        const bool of_world = !body.shape_key.materials;
        const Frame in_shape = body.frame.seen_from(frame);
        const Vec scale = body.shape_key.scale;
        const Vec center = body.geometry.center;
        const Bounds reach = must(collider_of(shape)).bounds().placed(frame.seen_from(body.frame));
        const Box box = Bounds{(reach.min + center) / scale, (reach.max + center) / scale}.voxels();
        Volume volume = body.voxels->volume();
        EditView view = volume.edit(Box::world());
        bool changed = false;
        body.voxels->for_each_voxel_in(box, [&](VoxelPos p, MaterialId material) {
            if (!holds(shape, in_shape((Vec(p.vec()) + 0.5) * scale - center))) return;
            if (of_world && (matter_.liquid(material) || std::ranges::count(options.except, material) > 0))
                return;
            changed = view.set(p, air);
            if (of_world) ++damage_.carved[material];
        });
        if (!changed) return;
        volume.commit(view);
        split(body, volume);
    }

    /// Each piece is saved with its textures, so it takes only those that its voxels show.
    [[nodiscard]] static Textures textures_used_by(const VoxelShape& piece, const MaterialTable& materials,
                                                   const Textures& all) {
        Textures used;
        if (all.empty()) return used;
        for (const MaterialId id : piece.materials()) {
            if (id >= materials.size()) continue;
            for (const std::string& name : materials[id].textures) {
                if (const auto found = all.find(name); found != all.end()) used.insert(*found);
            }
        }
        return used;
    }

    /// Moves the data of a part's voxels out of `data`.
    [[nodiscard]] static VoxelData take_data(VoxelData& data, const Volume& part) {
        VoxelData taken;
        for (auto next = data.begin(); next != data.end();) {
            const auto entry = next++;
            if (part.get(entry->first) != air) taken.insert(data.extract(entry));
        }
        return taken;
    }

    /// The first part takes the body's place, and the others become new ones.
    void split(const RigidBody& whole, const Volume& left) {
        Models& models = edit_.models();
        if (!models.instances().contains(whole.id)) return;
        Instance instance = models.instances().at(whole.id);
        VoxelData data = instance.data ? *instance.data : VoxelData();
        instance.pose = pose_of(whole);
        instance.materials = nullptr;
        instance.models.clear();
        const Frame frame = frame_of(instance.pose);
        const std::shared_ptr<const MaterialTable>& own_materials = whole.shape_key.materials;
        const auto shape_of = [&](const Volume& volume, const std::shared_ptr<const VoxelShape>& earlier) {
            return must(VoxelShape::make(volume, own_materials ? *own_materials : matter_.materials(),
                                         {instance.pose.scale, simulation_.voxel_size()}, earlier));
        };
        const double weighting = whole.geometry.mass / whole.voxels->geometry()->mass;
        const std::shared_ptr<const VoxelShape> all_left = shape_of(left, whole.voxels);
        InstanceId id = whole.id;
        for (Volume& part : all_left->parts()) {
            const std::shared_ptr<const VoxelShape> voxels = shape_of(part, all_left);
            const Result<BodyShape>& shape = voxels->geometry();
            // A part with nothing solid cannot be a body, so it crumbles.
            if (!shape && !own_materials)
                part.for_each_solid([&](VoxelPos /*p*/, MaterialId material) { ++damage_.carved[material]; });
            if (!shape) continue;
            instance.data = shared_if_any(take_data(data, part));
            ModelSet piece = ModelSet::of(std::move(part), own_materials ? *own_materials : MaterialTable());
            piece.textures = textures_used_by(*voxels, piece.materials, whole.shape_key.model->textures);
            piece.disposable = true;
            instance.model = must(models.add(std::move(piece)));
            Body body{whole.options,
                      {glm::clamp(whole.velocity_at(frame(shape->center)), -Body::max_speed, Body::max_speed),
                       whole.motion.spin}};
            if (body.options.mass) body.options.mass = std::max(shape->mass * weighting, 1e-6);
            if (id == whole.id) {
                must(models.set(id, instance));
            } else {
                body.options.fixed = false;
                damage_.pieces.push_back(id = must(models.place(instance)));
            }
            shapes_[id] = voxels;
            edit_.set_body(std::exchange(id, {}), body);
        }
        if (id == whole.id) must(models.remove(id));
        for (auto& [p, bytes] : data) {
            const Vec center = frame((Vec(p.vec()) + 0.5) * instance.pose.scale);
            damage_.removed_data.emplace_back(Bounds{center, center}.voxels().min, std::move(bytes));
        }
    }

    Simulation& simulation_;
    World& world_;
    const Voxels matter_;
    Edit edit_;
    Damage damage_;
    Simulation::ShapeHints shapes_;  // Of the parts of bodies, so that they are not worked out twice.
};

}  // namespace

Result<Damage> carve(Simulation& simulation, const Solid& shape, const Pose& pose,
                     const CarveOptions& options) {
    return guarded([&] {
        Demolition demolition(simulation);
        demolition.carve_terrain(shape, frame_of(pose), options);
        demolition.carve_bodies(shape, frame_of(pose), options);
        return demolition.commit({.join_last = options.join_last, .author = options.author});
    });
}

Result<Damage> loosen(Simulation& simulation, const Box& region, AuthorId author) {
    return guarded([&] {
        Demolition demolition(simulation);
        demolition.loosen(region);
        return demolition.commit({.join_last = true, .author = author});
    });
}

void blast(Simulation& simulation, const Explosion& explosion) {
    const double reach = 3 * explosion.radius;
    for (RigidBody* const near :
         simulation.bodies_meeting(Bounds{explosion.center, explosion.center}.grown(reach))) {
        RigidBody& body = *near;
        const Bounds bounds = body.geometry.bounds();
        const Vec nearest =
            body.frame(glm::clamp(body.frame.local(explosion.center), bounds.min, bounds.max));
        const double nearness = 1 - glm::distance(nearest, explosion.center) / reach;
        if (nearness <= 0) continue;
        // A large body has less surface for its mass.
        const double speed = explosion.speed / simulation.voxel_size() * nearness *
                             std::min(0.5 * explosion.radius / body.geometry.radius(), 1.0);
        const Vec away = body.frame.origin - explosion.center;
        const Vec direction = glm::length(away) > 1e-6 ? glm::normalize(away) : up;
        simulation.push(body, direction * (speed * body.geometry.mass),
                        glm::mix(body.frame.origin, nearest, 0.5));
        simulation.show_motion(body);
    }
}

}  // namespace karst::physics

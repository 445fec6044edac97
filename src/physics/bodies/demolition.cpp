// Destruction carves the terrain and the bodies, finds the groups of voxels that no longer hold on to
// anything, and makes each of them a body.
#include "physics/bodies/demolition.h"

#include <algorithm>

#include "brush/tile.h"
#include "core/fail.h"
#include "karst/physics/collapse.h"
#include "karst/voxel/edit_view.h"
#include "physics/bodies/animated_cut.h"
#include "physics/bodies/islands.h"
#include "physics/bodies/piece_distances.h"
#include "voxel/graph/posing.h"
#include "voxel/nearness.h"
#include "voxel/texture_names.h"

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

/// Its ids and distances, moved by `offset`.
Volume shifted(const Volume& volume, glm::ivec3 offset) {
    Volume moved;
    EditView view = moved.edit(Box::world());
    volume.for_each_solid([&](VoxelPos p, MaterialId id) { view.set(p + offset, id); });
    for (const ChunkPos position : volume.chunk_positions()) {
        for (int s = 0; s < 64; ++s) {
            volume.chunk(position).nearness.section(s).for_each_nonzero(
                [&](int index, std::uint16_t nearness) {
                    const VoxelPos p = section_box(position, s).min + Section::offset_of(index) + offset;
                    view.set(p, view.get(p), max_surface_distance - nearness / nearness_steps_per_voxel);
                });
        }
    }
    moved.commit(view);
    return moved;
}

/// The voxels that `whole` has and `kept` lacks.
SparseBits voxels_missing(const Volume& whole, const Volume& kept) {
    SparseBits missing;
    whole.for_each_section([&](VoxelPos corner, const Section& ids) {
        const Section& left = ids_at(kept, section_of(corner));
        if (!left.shares(ids))
            add(missing, section_of(corner),
                SectionBits::of(ids.nonzero_masks()) - SectionBits::of(left.nonzero_masks()));
    });
    return missing;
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

    void chip(const RigidBody& body, std::span<const VoxelPos> voxels) {
        Volume volume = body.voxels->volume();
        EditView view = volume.edit(Box::world());
        for (const VoxelPos p : voxels) {
            const MaterialId material = view.get(p);
            if (material == air) continue;
            view.set(p, air);
            if (!body.shape_key.materials) ++damage_.carved[material];
        }
        volume.commit(view);
        split(body, volume);
    }

    /// Makes a body part of the change as it is, so that an undo puts it back.
    void list(InstanceId body) { edit_.set_body(body, world_.bodies().at(body)); }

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
        Volume piece;
        EditView copy = piece.edit(box);
        for (const VoxelPos p : island) copy.set(p, get(p));
        piece.commit(copy);
        if (matter_.smooth()) {
            const Volume whole = buffer_of(edit_).gather(grown(box, distance_margin + distance_reach));
            give_distances(piece, whole, voxels_missing(piece, {}), DistanceSplitter::Side::part,
                           matter_.materials());
        }
        VoxelData data;
        for (auto& [p, bytes] : must(edit_.data_in(box))) {
            if (piece.get(p) == air) continue;
            data[p - box.min.vec()] = std::move(bytes);
            must(edit_.set_data_at(p, {}));
        }
        EditView view = must(edit_.view(box));
        for (const VoxelPos p : island) {
            view.set(p, air, max_surface_distance);
            if (const Liquid shared = must(edit_.liquid(p))) view.set_liquid(p, shared, matter_.materials());
        }
        must(edit_.apply(view));
        damage_.pieces.push_back(
            place_piece(edit_, shifted(piece, -box.min.vec()), box.min, std::move(data)));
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
            for_each_texture_name(materials[id], [&](const std::string& name) {
                if (const auto found = all.find(name); found != all.end()) used.insert(*found);
            });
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

    /// The instance of one part of a body, but for its model and its data.
    [[nodiscard]] static Instance instance_for(const RigidBody& whole, Instance instance, bool replaces) {
        instance.pose = pose_of(whole);
        if (replaces && is_animated(*whole.shape_key.model, instance)) return instance;
        instance.materials = nullptr;
        instance.models.clear();
        if (!replaces && instance.name.empty()) instance.name = debris_name;
        return instance;
    }

    /// The model of one part of a body. That which takes the body's place keeps its animation.
    [[nodiscard]] ModelSet model_of(const VoxelShape& shape, Volume part, const RigidBody& whole,
                                    const Instance* replaced) const {
        const ShapeKey& key = whole.shape_key;
        const Volume& before = whole.voxels->volume();
        if (replaced != nullptr && is_animated(*key.model, *replaced))
            return without_voxels(*key.model, *replaced, voxels_missing(before, part));
        if (has_distances(before)) {
            // The distances are solved again only around the voxels that are named, so those are the fewer.
            const SparseBits named =
                replaced != nullptr ? voxels_missing(before, part) : voxels_missing(part, {});
            give_distances(part, before, named,
                           replaced != nullptr ? DistanceSplitter::Side::rest : DistanceSplitter::Side::part,
                           key.materials ? *key.materials : matter_.materials());
        }
        ModelSet model = ModelSet::of(std::move(part), key.materials ? *key.materials : MaterialTable());
        model.textures = textures_used_by(shape, model.materials, key.model->textures);
        return model;
    }

    /// The first part takes the body's place, and the others become new ones.
    void split(const RigidBody& whole, const Volume& left) {
        Models& models = edit_.models();
        if (!models.instances().contains(whole.id)) return;
        const Instance original = models.instances().at(whole.id);
        VoxelData data = original.data ? *original.data : VoxelData();
        const Pose pose = pose_of(whole);
        const Frame frame = frame_of(pose);
        const std::shared_ptr<const MaterialTable>& own_materials = whole.shape_key.materials;
        const auto shape_of = [&](const Volume& volume, const std::shared_ptr<const VoxelShape>& earlier) {
            return must(VoxelShape::make(volume, own_materials ? *own_materials : matter_.materials(),
                                         {pose.scale, simulation_.voxel_size()}, earlier));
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
            const bool replaces = id == whole.id;
            Instance instance = instance_for(whole, original, replaces);
            instance.data = shared_if_any(take_data(data, part));
            ModelSet piece = model_of(*voxels, std::move(part), whole, replaces ? &original : nullptr);
            piece.disposable = true;
            instance.model = must(models.add(std::move(piece)));
            Body body{whole.options,
                      {glm::clamp(whole.velocity_at(frame(shape->center)), -Body::max_speed, Body::max_speed),
                       whole.motion.spin}};
            if (body.options.mass) body.options.mass = std::max(shape->mass * weighting, 1e-6);
            if (replaces) {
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
            const Vec center = frame((Vec(p.vec()) + 0.5) * pose.scale);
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

struct BlastedBody {
    RigidBody* body;
    Vec nearest;      ///< Of its points, to the centre.
    double nearness;  ///< From 0 at the end of the blast's reach to 1 at its centre.
};

std::vector<BlastedBody> bodies_reached_by(const Explosion& explosion, const Simulation& simulation) {
    const double reach = 3 * explosion.radius;
    std::vector<BlastedBody> reached;
    for (RigidBody* const body :
         simulation.bodies_meeting(Bounds{explosion.center, explosion.center}.grown(reach))) {
        const Vec nearest = body->nearest_in_box(explosion.center);
        const double nearness = 1 - glm::distance(nearest, explosion.center) / reach;
        if (nearness > 0) reached.push_back({body, nearest, nearness});
    }
    return reached;
}

void blast(Simulation& simulation, const Explosion& explosion) {
    for (const auto& [body, nearest, nearness] : bodies_reached_by(explosion, simulation)) {
        // A large body has less surface for its mass.
        const double speed = explosion.speed / simulation.voxel_size() * nearness *
                             std::min(0.5 * explosion.radius / body->geometry.radius(), 1.0);
        const Vec away = body->frame.origin - explosion.center;
        const Vec direction = glm::length(away) > 1e-6 ? glm::normalize(away) : up;
        simulation.push(*body, direction * (speed * body->geometry.mass),
                        glm::mix(body->frame.origin, nearest, 0.5));
        simulation.show_motion(*body);
    }
}

}  // namespace

Result<Damage> explode(Simulation& simulation, const Explosion& explosion) {
    return guarded([&] {
        const Solid hole = Solid::sphere(explosion.radius);
        const Frame frame = frame_of({explosion.center});
        Demolition demolition(simulation);
        // The push may break a joint, which an undo can restore only if it puts the machine back.
        for (const BlastedBody& reached : bodies_reached_by(explosion, simulation)) {
            if (!reached.body->joints.empty() && !reached.body->options.fixed)
                demolition.list(reached.body->id);
        }
        demolition.carve_terrain(hole, frame, explosion.carve);
        demolition.carve_bodies(hole, frame, explosion.carve);
        Damage damage =
            demolition.commit({.join_last = explosion.carve.join_last, .author = explosion.carve.author});
        blast(simulation, explosion);
        return damage;
    });
}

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

Result<Damage> chip(Simulation& simulation, const RigidBody& body, std::span<const VoxelPos> voxels,
                    const CommitOptions& options) {
    return guarded([&] {
        Demolition demolition(simulation);
        demolition.chip(body, voxels);
        return demolition.commit(options);
    });
}

InstanceId place_piece(Edit& edit, Volume voxels, VoxelPos origin, VoxelData data) {
    ModelSet piece = ModelSet::of(std::move(voxels));
    piece.disposable = true;
    Models& models = edit.models();
    const InstanceId id = must(models.place({.model = must(models.add(std::move(piece))),
                                             .pose = {origin.vec()},
                                             .name = std::string(debris_name),
                                             .data = shared_if_any(std::move(data))}));
    edit.set_body(id, Body());
    return id;
}

}  // namespace karst::physics

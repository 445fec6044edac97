// The rubble is prepared while the piece is still a body, and one commit then exchanges the two.
#include "physics/collapse/settling.h"

#include "core/fail.h"
#include "physics/bodies/piece_distances.h"
#include "physics/collapse/displacement.h"
#include "physics/collapse/terrain_edit.h"

namespace karst::physics::collapse {

namespace {

/// A body is at rest if no point of it has moved further than this, in voxels, during so many of its moves.
constexpr double resting_shift = 0.5;
constexpr int resting_updates = 180;
/// Nor may any point be faster than this, in metres a second.
constexpr double resting_speed = 0.5;

}  // namespace

Settling::Stay& Settling::stay_of(const RigidBody& body) {
    Stay& stay = stays_.try_emplace(body.id, Stay{body.frame}).first->second;
    double turn = 0;
    for (int axis = 0; axis < 3; ++axis)
        turn = std::max(turn, glm::distance(stay.frame.axes[axis], body.frame.axes[axis]));
    if (glm::distance(stay.frame.origin, body.frame.origin) + turn * body.geometry.radius() > resting_shift) {
        stay = {body.frame};
        refused_.erase(body.id);
    }
    return stay;
}

void Settling::note_disturbed() {
    for (const auto& entry : std::exchange(context_.disturbed, {})) {
        const Box near = grown(entry.second, distance_margin);
        std::erase_if(refused_, [&](const auto& refused) { return meet(refused.second, near); });
    }
}

void Settling::note_moved() {
    note_disturbed();
    if (!context_.options.most_debris) return;
    const auto is_gone = [&](const auto& entry) { return !context_.debris.contains(entry.first); };
    if (stays_.size() > context_.debris.size()) std::erase_if(stays_, is_gone);
    if (refused_.size() > context_.debris.size()) std::erase_if(refused_, is_gone);
    for (const InstanceId id : context_.moved) {
        const RigidBody* const body = context_.debris.contains(id) ? context_.find_body(id) : nullptr;
        if (body == nullptr) continue;
        Stay& stay = stay_of(*body);
        stay.updates = std::min(stay.updates + 1, resting_updates);
    }
}

bool Settling::may_settle(const RigidBody& body) const {
    return context_.debris.contains(body.id) && body.voxels && !body.options.fixed && !body.held &&
           body.joints.empty() && !body.shape_key.materials && body.shape_key.scale == Vec(1) &&
           !context_.parents.contains(body.id) && !context_.authors.is_held_by_undo(body.id);
}

bool Settling::is_at_rest(const RigidBody& body) {
    Stay& stay = stay_of(body);
    if (body.asleep && !body.needs_waking) stay.updates = resting_updates;
    const double fastest =
        glm::length(body.motion.velocity) + glm::length(body.motion.spin) * body.geometry.radius();
    return stay.updates == resting_updates && fastest * context_.simulation.voxel_size() < resting_speed;
}

InstanceId Settling::next() {
    const std::optional<int>& most = context_.options.most_debris;
    if (!most || std::ssize(context_.debris) <= *most) return {};
    note_disturbed();
    InstanceId oldest;
    for (const InstanceId id : context_.debris) {
        const RigidBody* const body = context_.find_body(id);
        // Each that sleeps is noted now, since settling another may wake it.
        if (body == nullptr || (oldest != InstanceId() && !body->asleep) || !is_at_rest(*body)) continue;
        if (oldest == InstanceId() && !refused_.contains(id) && may_settle(*body)) oldest = id;
    }
    return oldest;
}

bool Settling::is_unchanged(const RestingPiece& piece, const VoxelShape* shape, const Box& region,
                            const FrozenGround& ground) {
    const RigidBody* const body = context_.find_body(piece.id);
    return body != nullptr && body->voxels.get() == shape && may_settle(*body) && is_at_rest(*body) &&
           glm::distance(frame_of(pose_of(*body)).origin, piece.frame.origin) < 2 &&
           context_.world.models().instances().at(piece.id).data == piece.data &&
           std::ranges::none_of(
               ground.changed, [&](SectionPos section) { return meet(box_of(section), region); });
}

Task Settling::settle(InstanceId id) {
    const RigidBody& body = context_.simulation.bodies.at(id);
    const std::shared_ptr<const VoxelShape> shape = body.voxels;
    RestingPiece piece;
    piece.id = id;
    piece.voxels = shape->volume();
    piece.frame = frame_of(pose_of(body));
    piece.data = context_.world.models().instances().at(id).data;
    refused_[id] = grown(body.placed().bounds().voxels(), 2);
    FrozenGround ground(context_.world, context_.watchers);
    co_yield 10 + std::ssize(context_.debris) / 4;

    Rubble rubble;
    co_await land(context_, ground, piece, rubble);
    if (rubble.is_complete && !rubble.is_grounded) {
        // On a corner, or on smooth ground, rounding can leave a layer of air under it.
        piece.frame.origin.y -= 0.75;
        rubble = Rubble();
        co_await land(context_, ground, piece, rubble);
    }
    if (!rubble.is_complete || !rubble.is_grounded) co_return;

    std::map<SectionPos, Transition<Section>> ids;
    for (const auto& [section, added] : rubble.ids) {
        Transition<Section>& sides = ids[section];
        sides.before = ground.ids(section);
        sides.after = merged(sides.before, Section(), added);
        co_yield 10;
    }
    std::map<SectionPos, Section> nearness;
    if (context_.world.scene().smooth) co_await blend_distances(context_, piece, rubble, nearness);

    const Box region = grown(bounds_of_all(rubble.voxels), distance_margin);
    Work work = 0;
    if (!is_unchanged(piece, shape.get(), region, ground)) {
        refused_.erase(id);
    } else if (Voxels(context_.world).loaded(region) && displace_liquid(context_, rubble.voxels, work)) {
        co_yield work + commit(piece, rubble, ids, nearness);
    } else {
        co_yield work + 500;
    }
}

Work Settling::commit(const RestingPiece& piece, const Rubble& rubble,
                      const std::map<SectionPos, Transition<Section>>& ids,
                      std::map<SectionPos, Section>& nearness) {
    TerrainEdit terrain(context_.world);
    VoxelCounts counts;
    for (const auto& [section, added] : rubble.ids) {
        ChunkSection cells = terrain.get(section);
        // Liquid may have flowed since the sections were prepared.
        const Transition<Section>& prepared = ids.at(section);
        cells.ids = cells.ids.shares(prepared.before) ? prepared.after : merged(cells.ids, Section(), added);
        terrain.set(section, std::move(cells));
        count_voxels(counts, added, rubble.voxels.at(section));
    }
    for (auto& [section, values] : nearness) terrain.set_nearness(section, std::move(values));
    terrain.finish();
    for (const auto& [p, bytes] : rubble.data) must(terrain.edit.set_data_at(p, bytes));
    must(terrain.edit.models().remove(piece.id));
    context_.commit(terrain.edit, context_.authors.options_to_settle(piece.id),
                    Context::Source::settled_piece);

    const Box region = bounds_of_all(rubble.voxels);
    context_.report(CollapseEvent::Kind::settled, piece.id, region, counts);
    for (const auto& [p, bytes] : piece.data ? *piece.data : VoxelData()) {
        if (piece.voxels.get(p) != air) continue;
        const Vec center = piece.frame(Vec(p.vec()) + 0.5);
        context_.damage.removed_data.emplace_back(Bounds{center, center}.voxels().min, bytes);
    }
    stays_.erase(piece.id);
    std::erase_if(refused_, [&](const auto& entry) { return meet(entry.second, region); });
    return 60 + 6 * std::ssize(ids);
}

}  // namespace karst::physics::collapse

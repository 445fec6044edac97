// The piece is copied from the present terrain, and not from the frozen one. Sections that change before it
// is ready are copied again, so that exactly the voxels that leave the terrain are in the body.
#include "physics/collapse/lift.h"

#include "brush/tile.h"
#include "physics/bodies/demolition.h"
#include "physics/bodies/piece_distances.h"
#include "physics/collapse/terrain_edit.h"

namespace karst::physics::collapse {
namespace {

constexpr glm::ivec3 one_up{0, 1, 0};

class Lift {
public:
    Lift(Context& context, FrozenGround& ground, const LoosePart& part)
        : context_(context), ground_(ground), part_(part), origin_(section_of(part.bounds.min)) {}

    Task run(bool& is_stale) {
        std::set<SectionPos> due;
        for (const auto& [section, voxels] : part_.voxels) due.insert(section);
        ground_.changed.clear();
        // The third round takes no pause, or else edits in every frame would keep the piece in the air.
        Work work = 0;
        for (int round = 0; !due.empty() && !is_outdated(); ++round) {
            if (round < 2) {
                co_await prepare(due);
            } else {
                work += prepare(due).finish();
            }
            due = take_changed();
        }
        if (is_outdated()) {
            is_stale = true;
        } else if (shape_ && shape_->geometry()) {
            co_yield work + commit();
        }
    }

private:
    [[nodiscard]] SectionPos in_model(SectionPos section) const { return section - origin_.vec(); }

    [[nodiscard]] bool is_outdated() const {
        return meet(ground_.stale, part_.voxels) || std::ranges::any_of(part_.voxels, [&](const auto& entry) {
                   return context_.world.current_chunk(chunk_holding(entry.first)) == nullptr;
               });
    }

    /// The sections that have changed and that the piece depends on.
    std::set<SectionPos> take_changed() {
        const Box near = grown(enclosing(part_.bounds, copied_), section_side);
        std::set<SectionPos> changed = std::exchange(ground_.changed, {});
        std::erase_if(changed, [&](SectionPos section) { return !meet(box_of(section), near); });
        return changed;
    }

    Task prepare(std::set<SectionPos>& due) {
        co_await copy_voxels(due);
        if (context_.world.scene().smooth) co_await split_distances();
        co_await build_shape();
    }

    /// Plants go with what they grow on, so a section that has changed makes the one above it due. That comes
    /// later in the set.
    Task copy_voxels(std::set<SectionPos>& due) {
        for (const SectionPos section : due) {
            const Chunk* const chunk = context_.world.current_chunk(chunk_holding(section));
            const Section ids = chunk != nullptr ? chunk->ids.section(index_in_chunk(section)) : Section();
            const SectionBits& loose = bits_at(part_.voxels, section);
            SectionBits voxels = loose & voxels_in_state(ids, MatterState::solid, context_.materials());
            was_dug_ = was_dug_ || voxels != loose;
            const SectionBits plants = voxels_in_state(ids, MatterState::passable, context_.materials());
            for (SectionBits more = plants; more.any(); voxels |= more)
                more = (voxels.raised(bits_at(voxels_, section - one_up)) & plants) - voxels;

            const SectionBits old = bits_at(voxels_, section);
            if (SectionBits().raised(voxels) != SectionBits().raised(old)) due.insert(section + one_up);
            subtract(voxels_, section, old);
            add(voxels_, section, voxels);
            copied_ = enclosing(copied_, voxels.bounds(section));
            if (context_.world.scene().smooth)
                add_sections_near(unsolved_, section, is_repeat_ ? SectionBits::all() : voxels);
            set_section(
                model_, &Chunk::ids, in_model(section),
                voxels == SectionBits::all() ? ids : ids.with((SectionBits::all() - voxels).mask(), air));
            co_yield 8;
        }
        is_repeat_ = true;
    }

    Task split_distances() {
        const Volume terrain = loaded_terrain(context_.world, grown(copied_, 3 * section_side));
        DistanceSplitter splitter(terrain, voxels_, context_.materials());
        const std::set<SectionPos> sections = std::exchange(unsolved_, {});
        for (const SectionPos section : sections) {
            if (!meet(box_of(section), grown(copied_, distance_margin))) continue;
            const std::int64_t solved = splitter.solved();
            set_section(model_, &Chunk::nearness, in_model(section),
                        splitter.nearness(section, DistanceSplitter::Side::part));
            left_behind_[section] = splitter.nearness(section, DistanceSplitter::Side::rest);
            co_yield 20 + (splitter.solved() - solved) / 32;
        }
    }

    Task build_shape() {
        const VoxelShape::Units units{Vec(1), context_.simulation.voxel_size()};
        Result<VoxelShape::Builder> builder =
            VoxelShape::Builder::begin(model_, context_.materials(), units, shape_);
        shape_ = nullptr;
        // Only plants can make it too large for a body, and then it stays.
        if (!builder) co_return;
        co_yield std::ssize(voxels_);
        while (builder->advance(context_.materials())) co_yield 40;
        shape_ = builder->finish(context_.materials());
        co_yield std::ssize(voxels_);
    }

    Work commit() {
        TerrainEdit terrain(context_.world);
        VoxelCounts counts;
        for (const auto& [section, voxels] : voxels_)
            count_voxels(counts, ids_at(model_, in_model(section)), voxels);
        VoxelData data;
        for (auto& [p, bytes] : terrain.clear(voxels_)) data[p - corner_of(origin_).vec()] = std::move(bytes);
        for (auto& [section, nearness] : left_behind_) {
            if (context_.world.current_chunk(chunk_holding(section)) != nullptr)
                terrain.set_nearness(section, std::move(nearness));
        }
        terrain.finish();
        const InstanceId id =
            place_piece(terrain.edit, std::move(model_), corner_of(origin_), std::move(data));
        Simulation::ShapeHints hints;
        hints[id] = shape_;
        context_.commit(terrain.edit, context_.authors.options_for(part_.cause, voxels_),
                        Context::Source::lifted_piece, hints);
        for (const auto& [section, voxels] : part_.voxels)
            context_.backlog.note_lifted(section, *ground_.solid(section), voxels, part_.cause);
        context_.damage.pieces.push_back(id);
        context_.report(CollapseEvent::Kind::fell, id, copied_, counts);
        const RigidBody* const body = context_.find_body(id);
        if (was_dug_ && body != nullptr && shape_->parts().size() > 1) context_.chip(*body, {});
        return 60 + 6 * std::ssize(voxels_);
    }

    Context& context_;
    FrozenGround& ground_;
    const LoosePart& part_;
    SectionPos
        origin_;  // Of the model, in the world. It lies on a section's corner, so the two share sections.

    SparseBits voxels_;  // What is to leave the terrain.
    Box copied_;         // Around all that has been in it.
    Volume model_;
    std::shared_ptr<const VoxelShape> shape_;
    std::set<SectionPos> unsolved_;              // Their distances are out of date.
    std::map<SectionPos, Section> left_behind_;  // The terrain's distances without the piece.
    bool was_dug_ = false;                       // Since it was found, so that it may be in several parts.
    bool is_repeat_ = false;                     // The sections that are due are those that an edit changed.
};

Task run_lift(Context& context, FrozenGround& ground, const LoosePart& part, bool& is_stale) {
    Lift work(context, ground, part);
    co_await work.run(is_stale);
}

}  // namespace

Task lift(Context& context, FrozenGround& ground, const LoosePart& part, bool& is_stale) {
    return run_lift(context, ground, part, is_stale);
}

}  // namespace karst::physics::collapse

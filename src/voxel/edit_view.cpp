#include "karst/voxel/edit_view.h"

#include <bitset>
#include <map>
#include <optional>

#include "voxel/cells.h"
#include "voxel/liquid_cells.h"
#include "voxel/nearness.h"

namespace karst {
namespace {

/// What a view wrote to one section: nothing, one value throughout, or single voxels.
class SectionDraft {
public:
    [[nodiscard]] std::optional<std::uint16_t> get(int index) const {
        return voxels_ && voxels_->written[index] ? voxels_->values[index] : fill_;
    }

    void set(int index, std::uint16_t value) {
        if (!voxels_) voxels_ = std::make_unique<Voxels>();
        voxels_->values[index] = value;
        voxels_->written[index] = true;
    }

    void fill(std::uint16_t value) {
        fill_ = value;
        voxels_.reset();
    }

    void apply_to(Section& section) const {
        if (fill_) section = Section(*fill_);
        if (!voxels_) return;
        if (section.is(0)) {
            section = Section(voxels_->values);
            return;
        }
        Section::Values merged;
        section.unpack(merged);
        for (int i = 0; i < Section::voxel_count; ++i) {
            if (voxels_->written[i]) merged[i] = voxels_->values[i];
        }
        section = Section(merged);
    }

    /// Sets to 0 what it has written.
    void clear_in(Section& section) const {
        if (fill_) section = Section();
        if (!voxels_ || section.is(0)) return;
        Section::Values values;
        section.unpack(values);
        for (int i = 0; i < Section::voxel_count; ++i) {
            if (voxels_->written[i]) values[i] = 0;
        }
        section = Section(values);
    }

private:
    struct Voxels {
        Section::Values values{};  // Zero where not written.
        std::bitset<Section::voxel_count> written;
    };

    std::optional<std::uint16_t> fill_;  // Under `voxels_`.
    std::unique_ptr<Voxels> voxels_;
};

class ChannelDraft {
public:
    SectionDraft& section(VoxelPos p) { return sections_[child_index(p.x, p.y, p.z, 4)]; }
    void set(VoxelPos p, std::uint16_t value) { section(p).set(Section::index_of(p.x, p.y, p.z), value); }

    [[nodiscard]] std::uint16_t get(VoxelPos p, const Channel& original) const {
        const auto written = sections_[child_index(p.x, p.y, p.z, 4)].get(Section::index_of(p.x, p.y, p.z));
        return written ? *written : original.get(local_of(p));
    }

    [[nodiscard]] Channel applied_to(const Channel& channel) const {
        Channel::Sections merged = channel.sections();
        for (int s = 0; s < 64; ++s) sections_[s].apply_to(merged[s]);
        return Channel(std::move(merged));
    }

    [[nodiscard]] Channel cleared_in(const Channel& channel) const {
        if (channel.is(0)) return channel;
        Channel::Sections cleared = channel.sections();
        for (int s = 0; s < 64; ++s) sections_[s].clear_in(cleared[s]);
        return Channel(std::move(cleared));
    }

private:
    std::array<SectionDraft, 64> sections_;
};

struct ChunkDraft {
    struct Liquids {
        ChannelDraft liquid, fill;
    };

    ChannelDraft ids, nearness;
    std::unique_ptr<Liquids> liquids;  ///< Null until a liquid is set. Only written along with `ids`.

    void set(VoxelPos p, LiquidCell cell) {
        ids.set(p, cell.id);
        if (!liquids && cell == LiquidCell{cell.id}) return;
        if (!liquids) liquids = std::make_unique<Liquids>();
        liquids->liquid.set(p, cell.liquid);
        liquids->fill.set(p, cell.fill);
    }

    [[nodiscard]] Chunk applied_to(const Chunk& old) const {
        Chunk chunk{ids.applied_to(old.ids), nearness.applied_to(old.nearness), ids.cleared_in(old.liquid),
                    ids.cleared_in(old.fill)};
        if (liquids) {
            chunk.liquid = liquids->liquid.applied_to(chunk.liquid);
            chunk.fill = liquids->fill.applied_to(chunk.fill);
        }
        return chunk;
    }
};

}  // namespace

struct EditView::Drafts {
    std::map<ChunkPos, ChunkDraft> chunks;
    std::pair<const ChunkPos, ChunkDraft>* last = nullptr;  // Writes come in runs.

    ChunkDraft& at(VoxelPos p) {
        if (last == nullptr || last->first != chunk_of(p)) last = &*chunks.try_emplace(chunk_of(p)).first;
        return last->second;
    }
};

EditView::EditView(const Box& box, Volume original)
    : box_(box), original_(std::move(original)), drafts_(std::make_unique<Drafts>()) {}
EditView::EditView(EditView&&) noexcept = default;
EditView& EditView::operator=(EditView&&) noexcept = default;
EditView::~EditView() = default;

MaterialId EditView::get(VoxelPos p) const {
    if (!box_.contains(p)) return air;
    const auto draft = drafts_->chunks.find(chunk_of(p));
    if (draft == drafts_->chunks.end()) return original_.get(p);
    return draft->second.ids.get(p, original_.chunk(chunk_of(p)).ids);
}

float EditView::distance(VoxelPos p, const MaterialTable& materials) const {
    if (!box_.contains(p)) return max_surface_distance;
    const auto draft = drafts_->chunks.find(chunk_of(p));
    if (draft == drafts_->chunks.end()) return original_.distance(p, materials);
    return signed_distance(draft->second.nearness.get(p, original_.chunk(chunk_of(p)).nearness), get(p),
                           materials);
}

bool EditView::set(VoxelPos p, MaterialId id) {
    if (!box_.contains(p)) return false;
    drafts_->at(p).set(p, {id});
    return true;
}

bool EditView::set(VoxelPos p, MaterialId id, float distance) {
    if (!set(p, id)) return false;
    drafts_->at(p).nearness.set(p, nearness_of(distance));
    return true;
}

bool EditView::set_liquid(VoxelPos p, Liquid liquid, const MaterialTable& materials) {
    if (!box_.contains(p) || !check_liquid(get(p), liquid, materials)) return false;
    drafts_->at(p).set(p, LiquidCell::of(get(p), liquid, materials));
    return true;
}

void EditView::fill(const Box& region, MaterialId id) {
    const Box inside = intersection(region, box_);
    for_each_cell(inside, section_side, [&](VoxelPos corner) {
        ChunkDraft& draft = drafts_->at(corner);
        const Box whole = Box::cube(corner, section_side);
        const Box part = intersection(inside, whole);
        if (part == whole && !draft.liquids) {
            draft.ids.section(corner).fill(id);
        } else {
            for_each_voxel(part, [&](VoxelPos p) { draft.set(p, {id}); });
        }
    });
}

EditView Volume::edit(const Box& box) const {
    const Box inside = intersection(box, Box::world());
    // The view keeps the chunks of its box, or all of them if that is less work.
    const glm::dvec3 across = glm::dvec3(inside.size()) / double{chunk_side} + 1.0;
    if (across.x * across.y * across.z > static_cast<double>(chunks_.slots().size())) return {inside, *this};
    Volume part;
    for_each_cell(inside, chunk_side,
                  [&](VoxelPos corner) { part.set_chunk(chunk_of(corner), chunk(chunk_of(corner))); });
    return {inside, std::move(part)};
}

void Volume::commit(const EditView& view) {
    // All allocation comes first, so that running out of memory changes nothing.
    std::vector<std::pair<ChunkPos, Chunk>> changed;
    std::size_t added = 0;
    for (const auto& [position, draft] : view.drafts_->chunks) {
        const Chunk& old = chunk(position);
        changed.emplace_back(position, draft.applied_to(old));
        if (old.empty()) ++added;
    }
    chunks_.reserve_more(added);
    for (auto& [position, replacement] : changed) set_chunk(position, std::move(replacement));
}

}  // namespace karst

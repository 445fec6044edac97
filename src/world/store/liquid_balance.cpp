// Each voxel is owed the difference between what the change would do to its liquid and what merging has done.
// Voxels that touch settle their sum together, so that each pond gets its own water back.
#include "world/store/liquid_balance.h"

#include <bitset>
#include <queue>
#include <set>

#include "voxel/cells.h"
#include "voxel/liquid_rules.h"
#include "voxel/section_masks.h"

namespace karst {
namespace {

/// The searches of one undo end after so many steps that move nothing, and some more for each voxel that is
/// owed. To read a chunk counts as many steps.
constexpr std::int64_t least_idle_steps = 1 << 19, idle_steps_per_voxel = 32, steps_per_chunk = 4096;
/// Liquid that has run off an edge leaves dry ground behind it. The search for it crosses so many voxels.
constexpr int most_dry_steps = 8;

/// The voxels as the change leaves them. A section is unpacked only once it is written to.
class LiquidDraft {
public:
    LiquidDraft(Store& store, ChunkEdits& chunks) : store_(store), chunks_(chunks) {}

    [[nodiscard]] LiquidCell get(VoxelPos p) {
        const Tile& own = tile(p);
        const int i = index(p);
        if (own.changed) return own.changed->get(i);
        return {own.merged.ids.get(i), own.merged.liquid.get(i), own.merged.fill.get(i)};
    }
    /// Whether it lies outside the world, or in a chunk that cannot be read. It must then be left alone.
    [[nodiscard]] bool is_wall(VoxelPos p) { return !Box::world().contains(p) || tile(p).is_wall; }
    /// As the store has it, for a voxel that has been read.
    [[nodiscard]] LiquidCell before(VoxelPos p) const {
        return liquid_cell(chunks_.at(chunk_of(p)).before, local_of(p));
    }
    void set(VoxelPos p, LiquidCell cell) {
        Tile& own = tile(p);
        if (!own.changed) own.changed = std::make_unique<LiquidCells>(own.merged.matter());
        own.changed->set(index(p), cell);
    }
    /// Takes back all that the change does to a voxel.
    void restore(VoxelPos p) {
        ChunkEdit& edit = chunks_.at(chunk_of(p));
        set(p, before(p));
        edit.after.nearness.set(local_of(p), edit.before.nearness.get(local_of(p)));
    }
    [[nodiscard]] std::int64_t chunks_read() const { return chunks_read_; }

    void set_owed(VoxelPos p, std::int16_t amount) {
        std::vector<std::int16_t>& owed = tile(p).owed;
        owed.resize(Section::voxel_count);
        owed[index(p)] = amount;
    }
    /// Leaves 0 in its place.
    int take_owed(VoxelPos p) {
        const auto found = tiles_.find(corner_of(p));
        return found == tiles_.end() || found->second.owed.empty()
                   ? 0
                   : std::exchange(found->second.owed[index(p)], 0);
    }

    /// Forgets which voxels have been reached.
    void begin_search() { ++search_; }
    [[nodiscard]] bool is_reached(VoxelPos p) {
        const Tile& own = tile(p);
        return own.search == search_ && own.reached[index(p)];
    }
    /// True only the first time in each search.
    bool reach(VoxelPos p) {
        if (is_reached(p)) return false;
        Tile& own = tile(p);
        if (std::exchange(own.search, search_) != search_) own.reached.reset();
        own.reached.set(index(p));
        return true;
    }

    void finish() {
        for (const auto& [corner, own] : tiles_) {
            if (!own.changed) continue;
            Chunk& chunk = chunks_.at(chunk_of(corner)).after;
            const int s = child_index(corner.x, corner.y, corner.z, 4);
            ChunkSections sections(chunk);
            ChunkSection section = sections.get(s);
            section.set_matter(*own.changed);
            sections.set(s, std::move(section));
            chunk = sections.finish();
        }
    }

private:
    struct Tile {
        ChunkSection merged;
        std::unique_ptr<LiquidCells> changed;
        std::vector<std::int16_t> owed;  ///< Empty if no voxel has been owed anything.
        std::int64_t search = 0;         ///< The one that `reached` is of.
        std::bitset<Section::voxel_count> reached;
        bool is_wall = false;
    };

    static int index(VoxelPos p) { return Section::index_of(p.x, p.y, p.z); }
    static VoxelPos corner_of(VoxelPos p) { return VoxelPos::from(p.vec() & -section_side); }

    Tile& tile(VoxelPos p) {
        const VoxelPos corner = corner_of(p);
        if (last_ != nullptr && corner == last_corner_) return *last_;
        const auto [entry, is_new] = tiles_.try_emplace(corner);
        if (is_new) load(corner, entry->second);
        last_corner_ = corner;
        last_ = &entry->second;
        return *last_;
    }

    void load(VoxelPos corner, Tile& own) {
        const ChunkPos position = chunk_of(corner);
        if (!chunks_.contains(position) && !unreadable_.contains(position)) {
            ++chunks_read_;
            const Result<Chunk> chunk = guarded([&]() -> Chunk { return store_.read({&position, 1})[0]; });
            if (chunk) {
                chunks_[position] = {*chunk, *chunk};
            } else {
                unreadable_.insert(position);
            }
        }
        own.is_wall = unreadable_.contains(position);
        if (own.is_wall) return;
        own.merged =
            ChunkSection::of(chunks_.at(position).after, child_index(corner.x, corner.y, corner.z, 4));
    }

    Store& store_;
    ChunkEdits& chunks_;
    std::map<VoxelPos, Tile> tiles_;
    std::set<ChunkPos> unreadable_;
    Tile* last_ = nullptr;
    VoxelPos last_corner_{};
    std::int64_t chunks_read_ = 0, search_ = 0;
};

/// The voxels that a search has yet to visit: by rank, then by height if it gives one, then the oldest.
class Frontier {
public:
    struct Step {
        int rank, height;
        std::int64_t order;
        VoxelPos voxel;
        friend auto operator<=>(const Step&, const Step&) = default;
    };

    void add(VoxelPos p, int rank, int height = 0) { steps_.push({rank, height, ++added_, p}); }
    [[nodiscard]] bool empty() const { return steps_.empty(); }
    Step take() {
        const Step next = steps_.top();
        steps_.pop();
        return next;
    }

private:
    std::priority_queue<Step, std::vector<Step>, std::greater<>> steps_;
    std::int64_t added_ = 0;
};

/// What a voxel is owed of one kind of liquid.
struct LiquidDebt {
    VoxelPos voxel;
    std::int16_t amount;  ///< More than 0 where merging has left less than the change wanted.
    MaterialId material;  ///< The one of that kind which it should have, or else had.
};

class LiquidBalance {
public:
    LiquidBalance(const Change& wanted, Store& store, ChunkEdits& chunks, LiquidKinds& kinds)
        : wanted_(wanted),
          chunks_(chunks),
          materials_(store.scene().materials),
          smooth_(store.scene().smooth),
          kinds_(kinds),
          draft_(store, chunks) {}

    void settle(MaterialId kind, std::span<const LiquidDebt> debts) {
        kind_ = kind;
        idle_steps_ += idle_steps_per_voxel * std::ssize(debts);
        for (const LiquidDebt& debt : debts) draft_.set_owed(debt.voxel, debt.amount);
        std::vector<Group> deficits;
        std::vector<Group> surpluses;
        for (const LiquidDebt& debt : debts) {
            Group group = take_group(debt);
            if (group.owed != 0) (group.owed < 0 ? deficits : surpluses).push_back(std::move(group));
        }
        // Draining comes first, since it makes room. Only what a group cannot settle by itself is set against
        // the others, which keeps the total right.
        std::int64_t missing = 0;
        for (Group& group : deficits) {
            const std::int64_t left = hold_back(group.voxels, -1, drain(group.voxels, -group.owed));
            group.drained = -group.owed - left;
            missing += left;
        }
        std::int64_t spare = 0;
        for (const Group& group : surpluses) {
            const std::int64_t withheld = std::min(missing, group.owed);
            missing -= withheld;
            spare += hold_back(group.voxels, 1, pour(group, group.owed - withheld));
        }
        for (const Group& group : deficits) {
            const std::int64_t returned = std::min(spare, group.drained);
            if (returned > 0) spare -= returned - pour(group, returned);
        }
        hold_back_anywhere(-1, missing);
        hold_back_anywhere(1, spare);
    }

    void finish() { draft_.finish(); }

private:
    struct Group {
        std::vector<VoxelPos> voxels;
        std::int64_t owed = 0, drained = 0;
        MaterialId material = air;  ///< For the dry voxels that it fills.
    };

    template <class Visit>
    static void for_each_neighbour(VoxelPos p, const Visit& visit) {
        for (int face = 0; face < 6; ++face) {
            const VoxelPos next = p + normal_of(static_cast<Face>(face));
            if (Box::world().contains(next)) visit(next);
        }
    }

    /// The voxels that are still owed something and are joined to this one by faces.
    Group take_group(const LiquidDebt& start) {
        Group group;
        group.material = start.material;
        const auto take = [&](VoxelPos p) {
            const int owed = draft_.take_owed(p);
            group.owed += owed;
            if (owed != 0) group.voxels.push_back(p);
        };
        take(start.voxel);
        // NOLINTNEXTLINE(modernize-loop-convert): the list grows meanwhile.
        for (std::size_t i = 0; i < group.voxels.size(); ++i) for_each_neighbour(group.voxels[i], take);
        return group;
    }

    [[nodiscard]] bool may_search() const { return idle_steps_ > steps_per_chunk * draft_.chunks_read(); }

    bool has_room(VoxelPos p) { return has_room_for_liquid(draft_.get(p).id, materials_); }

    bool is_open(MaterialId id, int face) {
        if (id >= materials_.size()) return false;
        closed_.resize(materials_.size(), -1);
        if (closed_[id] < 0) closed_[id] = closed_faces(materials_[id], smooth_);
        return (closed_[id] >> face & 1) == 0;
    }

    /// Whether the voxel beyond a face of this one lets liquid in from here.
    bool can_enter(VoxelPos p, int face) {
        const VoxelPos beyond = p + normal_of(static_cast<Face>(face));
        return !draft_.is_wall(beyond) && is_open(draft_.get(beyond).id, face ^ 1);
    }

    bool can_pass(VoxelPos p, int face) { return is_open(draft_.get(p).id, face) && can_enter(p, face); }
    bool is_closed(VoxelPos p, Face face) { return !can_pass(p, static_cast<int>(face)); }

    /// The neighbours that liquid can flow to.
    template <class Visit>
    void for_each_joined(VoxelPos p, const Visit& visit) {
        for (int face = 0; face < 6; ++face) {
            if (can_pass(p, face)) visit(p + normal_of(static_cast<Face>(face)));
        }
    }

    /// The neighbours that it could flow to until this voxel was filled, or the change closed a face of it.
    template <class Visit>
    void for_each_cut_off(VoxelPos p, const Visit& visit) {
        for (int face = 0; face < 6; ++face) {
            if (is_open(draft_.get(p).id, face)) continue;
            if ((!has_room(p) || is_open(draft_.before(p).id, face)) && can_enter(p, face))
                visit(p + normal_of(static_cast<Face>(face)));
        }
    }

    int amount_in(LiquidCell cell) {
        const Liquid held = cell.held(materials_);
        return kinds_.kind_of(held.material) == kind_ ? held.amount : 0;
    }
    int amount_at(VoxelPos p) { return amount_in(draft_.get(p)); }

    /// Adds up to so much to a voxel, or with a negative amount takes it. Returns how much that moved. As in
    /// the flow, a voxel keeps its own material, and only a dry one takes the one that is given.
    int change(VoxelPos p, std::int64_t amount, MaterialId material = air) {
        const LiquidCell cell = draft_.get(p);
        const Liquid held = cell.held(materials_);
        if (held && kinds_.kind_of(held.material) != kind_) return 0;
        const auto now = static_cast<int>(std::clamp<std::int64_t>(held.amount + amount, 0, Liquid::full));
        if (now == held.amount) return 0;
        draft_.set(p,
                   LiquidCell::of(cell.id, now > 0 ? Liquid{held ? held.material : material, now} : Liquid(),
                                  materials_));
        return std::abs(now - held.amount);
    }

    /// Fills the lowest room that it finds, and returns what is left. It keeps to the surface for as long as
    /// that has room, so a deep lake costs little.
    std::int64_t pour(const Group& group, std::int64_t amount) {
        Frontier frontier;  // Detours rank last.
        draft_.begin_search();
        const auto add = [&](VoxelPos p, bool is_detour = false) {
            if (!draft_.is_reached(p) && has_room(p)) frontier.add(p, is_detour ? 1 : 0, p.y);
        };
        for (const VoxelPos p : group.voxels) {
            add(p);
            for_each_cut_off(p, add);
        }
        while (amount > 0 && !frontier.empty() && may_search()) {
            const VoxelPos p = frontier.take().voxel;
            if (!draft_.reach(p)) continue;
            const int poured = change(p, amount, group.material);
            amount -= poured;
            if (poured == 0) --idle_steps_;
            const bool is_roofed = is_closed(p, Face::pos_y);
            for_each_joined(p, [&](VoxelPos next) {
                add(next, next.y < p.y || (next.y == p.y && poured == 0 && !is_roofed));
            });
        }
        return amount;
    }

    /// Takes the nearest liquid, and returns what it did not find. It goes where liquid could have gone:
    /// through that liquid, down, and last a little way over dry ground.
    std::int64_t drain(std::span<const VoxelPos> sources, std::int64_t amount) {
        Frontier frontier;  // Ranked by the dry steps sideways since the last liquid.
        draft_.begin_search();
        const auto add = [&](VoxelPos p, int dry_steps) {
            if (!draft_.is_reached(p) && has_room(p)) frontier.add(p, amount_at(p) > 0 ? 0 : dry_steps);
        };
        for (const VoxelPos p : sources) {
            add(p, 0);
            for_each_cut_off(p, [&](VoxelPos next) { add(next, 1); });
        }
        while (amount > 0 && !frontier.empty() && may_search()) {
            const Frontier::Step step = frontier.take();
            const VoxelPos p = step.voxel;
            if (!draft_.reach(p)) continue;
            const int taken = change(p, -amount);
            amount -= taken;
            if (taken == 0) --idle_steps_;
            const bool spreads = step.rank < most_dry_steps && (taken > 0 || is_closed(p, Face::neg_y));
            for_each_joined(p, [&](VoxelPos next) {
                if (next.y < p.y || amount_at(next) > 0) {
                    add(next, step.rank);
                } else if (next.y == p.y && spreads) {
                    add(next, step.rank + 1);
                }
            });
        }
        return amount;
    }

    /// Settles a surplus (`sign` 1) or a deficit (-1) by doing less to these voxels: the lowest keep their
    /// liquid, or the highest get none. Returns what is left.
    std::int64_t hold_back(std::vector<VoxelPos> voxels, int sign, std::int64_t left) {
        if (left == 0) return 0;
        std::ranges::stable_sort(voxels, {}, [&](VoxelPos p) { return sign * p.y; });
        for (const VoxelPos p : voxels) {
            if (left == 0) break;
            const LiquidCell before = draft_.before(p);
            const std::int64_t part = std::min(std::int64_t{sign} * (amount_in(before) - amount_at(p)), left);
            if (part <= 0) continue;
            if (sign > 0 && !has_room(p)) {
                draft_.restore(p);
                change(p, -Liquid::full);
            }
            left -= change(p, sign * part, before.held(materials_).material);
        }
        return left;
    }

    /// The voxels of a section from which merging has taken liquid (`sign` 1), or to which it has added some.
    std::vector<VoxelPos> merged_voxels(VoxelPos corner, int sign) {
        const ChunkEdit& edit = chunks_.at(chunk_of(corner));
        const int s = child_index(corner.x, corner.y, corner.z, 4);
        const ChunkSection fuller = ChunkSection::of(sign > 0 ? edit.before : edit.after, s);
        const auto is_of_kind = [&](MaterialId id) { return kinds_.kind_of(id) == kind_; };
        if (!any_value(fuller.ids, is_of_kind) && !any_value(fuller.liquid, is_of_kind)) return {};
        const LiquidCells more = fuller.matter();
        const LiquidCells less(sign > 0 ? edit.after : edit.before, s);
        std::vector<VoxelPos> voxels;
        for (int i = 0; i < Section::voxel_count; ++i) {
            if (amount_in(more.get(i)) > amount_in(less.get(i)))
                voxels.push_back(corner + Section::offset_of(i));
        }
        return voxels;
    }

    /// As `hold_back`, for all of the change. It unpacks a section at a time, and no more than it needs.
    void hold_back_anywhere(int sign, std::int64_t left) {
        if (left == 0) return;
        std::vector<VoxelPos> corners;
        for (const auto& [position, sections] : wanted_.voxels) {
            for (const SectionChange& section : sections)
                corners.push_back(section_box(position, section.index).min);
        }
        std::ranges::stable_sort(corners, {}, [&](VoxelPos p) { return sign * p.y; });
        for (const VoxelPos corner : corners) {
            if (left > 0) left = hold_back(merged_voxels(corner, sign), sign, left);
        }
    }

    const Change& wanted_;
    const ChunkEdits& chunks_;
    const MaterialTable& materials_;
    bool smooth_;
    std::vector<int> closed_;  // The `closed_faces` of each material, or -1 until they are needed.
    LiquidKinds& kinds_;
    LiquidDraft draft_;
    MaterialId kind_ = air;
    std::int64_t idle_steps_ = least_idle_steps;
};

void add_to_accounts(const SectionChange& wanted, const ChunkEdit& edit, VoxelPos corner,
                     const MaterialTable& materials, LiquidKinds& kinds,
                     std::map<MaterialId, std::vector<LiquidDebt>>& accounts) {
    const std::array sides{before_of(wanted).matter(), after_of(wanted).matter(),
                           LiquidCells(edit.before, wanted.index), LiquidCells(edit.after, wanted.index)};
    for (int i = 0; i < Section::voxel_count; ++i) {
        if (sides[0].get(i) == sides[1].get(i)) continue;
        std::array<Liquid, 4> held;
        std::ranges::transform(sides, held.begin(),
                               [&](const auto& side) { return side.get(i).held(materials); });
        const auto kind_of = [&](const Liquid& liquid) { return kinds.kind_of(liquid.material); };
        for (const Liquid& next : held) {
            const MaterialId kind = kind_of(next);
            const bool is_counted = &*std::ranges::find(held, kind, kind_of) != &next;
            if (!next || is_counted || materials[kind].endless) continue;
            const auto amount = [&](int side) { return kind_of(held[side]) == kind ? held[side].amount : 0; };
            const int merged = amount(3) - amount(2);
            const auto owed = static_cast<std::int16_t>(amount(1) - amount(0) - merged);
            const VoxelPos p = corner + Section::offset_of(i);
            const Liquid& own = amount(2) > 0 ? held[2] : next;
            if (owed != 0) accounts[kind].push_back({p, owed, (amount(1) > 0 ? held[1] : own).material});
        }
    }
}

/// If so, none of its voxels is owed anything.
bool is_as_wanted(const SectionChange& wanted, const ChunkEdit& edit) {
    return ChunkSection::of(edit.before, wanted.index).shares_matter(before_of(wanted)) &&
           ChunkSection::of(edit.after, wanted.index).shares_matter(after_of(wanted));
}

}  // namespace

void balance_liquids(const Change& wanted, Store& store, ChunkEdits& chunks) {
    LiquidKinds kinds(store.scene().materials);
    std::map<MaterialId, std::vector<LiquidDebt>> accounts;
    for (const auto& [position, sections] : wanted.voxels) {
        const ChunkEdit& edit = chunks.at(position);
        for (const SectionChange& section : sections) {
            if (is_as_wanted(section, edit)) continue;
            add_to_accounts(section, edit, section_box(position, section.index).min, store.scene().materials,
                            kinds, accounts);
        }
    }
    LiquidBalance balance(wanted, store, chunks, kinds);
    for (const auto& [kind, debts] : accounts) balance.settle(kind, debts);
    balance.finish();
}

}  // namespace karst

// Reads the feed, runs the automaton and the pools in steps, and commits what they did.
#include "karst/liquid/liquids.h"

#include "brush/edit_buffer.h"
#include "core/ranges.h"
#include "liquid/automaton.h"
#include "liquid/pools/pools.h"
#include "liquid/wake_list.h"
#include "voxel/section_masks.h"
#include "world/change/transitions.h"
#include "world/world_state.h"

namespace karst {

using namespace liquid;

namespace {

/// The box of the voxels that differ in a section. It calls `lose(id, voxel)` with what each of them held.
template <class Lose>
Box compare(const ChunkSection& before, const ChunkSection& after, VoxelPos corner, const Lose& lose) {
    const LiquidCells from = before.matter();
    const LiquidCells to = after.matter();
    Box changed;
    for (int i = 0; i < Section::voxel_count; ++i) {
        if (from.get(i) == to.get(i)) continue;
        const Box voxel = Box::cube(corner + Section::offset_of(i), 1);
        changed = enclosing(changed, voxel);
        lose(from.liquid[i] != air ? from.liquid[i] : from.ids[i], voxel);
    }
    return changed;
}

}  // namespace

class Liquids::State {
public:
    State(World& world, const LiquidOptions& options, std::string record)
        : world_(world),
          options_(options),
          changes_(world.follow({.joined = true, .loading = true})),
          grid_(world, options),
          wake_list_(std::move(record)) {}

    std::span<const LiquidContact> update(double seconds, const CommitOptions& how) {
        contacts_.clear();
        try {
            catch_up();
            owed_ = std::min(owed_ + seconds, (options_.most_steps + 0.5) * options_.step);
            // The margin keeps rounding from dropping a step.
            for (; owed_ >= options_.step * (1 - 1e-9); owed_ -= options_.step) {
                if (!asleep()) step();
            }
            commit(how);
        } catch (...) {
            start_over();
            throw;
        }
        return contacts_;
    }

    void wake(const Box& region) {
        std::ignore = chunks_in(region);
        catch_up();
        wake_list_.add(grid_, region);
        may_be_busy_ = true;
    }

    [[nodiscard]] bool asleep() const {
        return wake_list_.empty() && !grid_.has_awake() && seeds_.empty() && !survey_ && !pools_.is_busy();
    }

private:
    void catch_up() {
        for (const std::shared_ptr<const Change>& change : changes_.read()) {
            if (!change->materials.empty() && grid_.refresh_materials()) start_over();
            for (const ChunkPos position : change->reloaded) grid_.refresh(position);
            for (const auto& [position, sections] : change->voxels) grid_.refresh(position);
            for (const ChunkPos position : change->reloaded) wake_list_.note_reloaded(grid_, position);
            follow_edits(*change);
        }
    }

    /// The first sections of an edit are compared voxel by voxel, and the rest are taken whole.
    void follow_edits(const Change& change) {
        int comparisons_left = options_.most_voxels / Section::voxel_count * 4;
        std::map<MaterialId, Box> displaced;
        for (const auto& [position, sections] : change.voxels) {
            for (const SectionChange& section : sections) {
                const ChunkSection before = before_of(section);
                const ChunkSection after = after_of(section);
                const Box whole = section_box(position, section.index);
                if (before.shares_matter(after) ||
                    !(grid_.has_liquid(before) || grid_.may_be_near_liquid(whole.min)))
                    continue;
                const auto displace = [&](MaterialId id, const Box& box) {
                    const MaterialId kind = grid_.traits().kind_of(id);
                    if (kind != air) displaced[kind] = enclosing(displaced[kind], box);
                };
                if (comparisons_left-- > 0) {
                    wake_list_.add(grid_, compare(before, after, whole.min, displace));
                    continue;
                }
                wake_list_.add(grid_, whole);
                for (const Section* channel : {&before.ids, &before.liquid})
                    for_each_value(*channel, [&](MaterialId id) { displace(id, whole); });
            }
        }
        for (const auto& [liquid, box] : displaced) {
            pools_.cut(box, liquid);
            if (survey_) cuts_.emplace_back(box, liquid);
        }
        if (!displaced.empty()) pools_.seed_unfinished(seeds_);
    }

    void step() {
        may_be_busy_ = true;
        const int budget = options_.most_voxels;
        // A survey takes its last seeds first, and those should be where the flow is now.
        if (!survey_) pools_.forget_seeds();
        wake_list_.wake_some(grid_, budget / 2, seeds_);
        const std::span<const Place> changed = automaton_.step(budget, contacts_);
        for (const Place place : changed) {
            if (const std::optional<Run> run = run_with_surface_at(grid_, place))
                pools_.note(grid_, *run, seeds_);
        }
        // The search keeps pace with the flow, and yet costs no more beside a large lake than a small one. It
        // hurries if all else waits for it.
        constexpr int least_surveyed = 512;
        const int activity = static_cast<int>(changed.size()) / 16 + levelled_ / 2;
        const bool is_awaited = changed.empty() && levelled_ == 0;
        advance_survey(std::min(least_surveyed * (is_awaited ? 4 : 1) + activity, budget / 16));
        levelled_ = pools_.level(grid_, budget / 16, seeds_);
        for (const auto& [p, awaited] : grid_.take_blocked())
            wake_list_.add_when_loaded(awaited, Box::cube(p, 1));
        ++steps_since_trim_;
    }

    void advance_survey(int budget) {
        if (!survey_) {
            if (seeds_.empty()) return;
            survey_.emplace(std::exchange(seeds_, {}));
            pools_.forget_seeds();
        }
        if (!survey_->advance(grid_, budget)) return;
        std::vector<VoxelPos> older = survey_->seeds_left();
        pools_.seed_unfinished(older);
        seeds_.insert(seeds_.begin(), older.begin(), older.end());
        pools_ = Pools(survey_->take_findings());
        for (const auto& [box, liquid] : cuts_) pools_.cut(box, liquid);
        if (!std::exchange(cuts_, {}).empty()) pools_.seed_unfinished(seeds_);
        survey_.reset();
    }

    void commit(const CommitOptions& how) {
        for (const Tile* const tile : grid_.dirty_tiles()) wake_list_.note_unsettled(tile->corner);
        const bool comes_to_rest = may_be_busy_ && asleep();
        if (comes_to_rest) wake_list_.note_rest();
        std::optional<std::string> record = wake_list_.take_record();
        if (record || !grid_.dirty_tiles().empty()) {
            Edit edit = world_.edit();
            grid_.write(edit);
            if (record) edit.set_data(unsettled_key, std::move(*record));
            must(world_.commit(edit, how));
            // All that the feed has is this commit, and any materials that the source has added.
            for (const std::shared_ptr<const Change>& own : changes_.read()) {
                if (!own->materials.empty()) grid_.refresh_materials();
            }
        }
        constexpr int steps_between_trims = 64;
        if (asleep()) {
            may_be_busy_ = false;
            grid_.clear();
            pools_ = {};
        } else if (steps_since_trim_ >= steps_between_trims) {
            steps_since_trim_ = 0;
            grid_.trim();
            wake_list_.forget_idle(grid_);
            for (const VoxelPos seed : seeds_) wake_list_.note_unsettled(seed);
        }
    }

    /// Drops all that is not in the world, and wakes what was moving.
    void start_over() {
        grid_.clear();
        pools_ = {};
        survey_.reset();
        seeds_.clear();
        cuts_.clear();
        wake_list_.add_unsettled();
        wake_list_.forget_record();
    }

    World& world_;
    const LiquidOptions options_;
    ChangeCursor changes_;
    Grid grid_;
    WakeList wake_list_;
    Automaton automaton_{grid_};
    std::vector<VoxelPos> seeds_;  // Cells of the runs that have been disturbed since the survey began.
    std::optional<Survey> survey_;
    std::vector<std::pair<Box, MaterialId>> cuts_;  // The liquid that edits have displaced since then.
    Pools pools_;                                   // From the last survey that ended.
    std::vector<LiquidContact> contacts_;
    double owed_ = 0;   // Seconds.
    int levelled_ = 0;  // The runs that the pools changed in the last step.
    int steps_since_trim_ = 0;
    bool may_be_busy_ = false;
};

Liquids::Liquids(std::unique_ptr<State> state) : state_(std::move(state)) {}
Liquids::Liquids(Liquids&&) noexcept = default;
Liquids& Liquids::operator=(Liquids&&) noexcept = default;
Liquids::~Liquids() = default;

Result<Liquids> Liquids::create(World& world, const LiquidOptions& options) {
    Ranges ranges;
    ranges("the step", options.step, 0.001, 1)("most_steps", options.most_steps, 1, 1000);
    ranges("most_voxels", options.most_voxels, 1024, 1 << 30);
    if (const Result<> checked = ranges.result(); !checked) return pass_on(checked);
    Result<std::string> record = world.data(unsettled_key);
    if (!record) return pass_on(record);
    WorldParts::store(world).let_liquids_flow();
    return Liquids(std::make_unique<State>(world, options, std::move(*record)));
}

Result<std::span<const LiquidContact>> Liquids::update(double seconds, const CommitOptions& commit) {
    if (const Result<> checked = check_range("the time", seconds, 0, std::numeric_limits<double>::max());
        !checked)
        return pass_on(checked);
    return guarded([&] { return state_->update(seconds, commit); });
}

Result<> Liquids::wake(const Box& region) {
    return guarded([&] { state_->wake(region); });
}

bool Liquids::asleep() const {
    return state_->asleep();
}

}  // namespace karst

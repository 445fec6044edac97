#include "physics/collapse/authorship.h"

namespace karst::physics::collapse {
namespace {

/// In a `Cause`: the step that is its author's last at the time.
constexpr std::uint64_t whichever_step = std::numeric_limits<std::uint64_t>::max();

constexpr CommitOptions as_simulation{.undoable = false};

CommitOptions joining(AuthorId author) {
    return {.join_last = true, .author = author, .undoable = true};
}

}  // namespace

Authorship::Authorship(const World& world) : world_(world) {
    for (const Change* const step : world.history()) note(*step, false);
}

Cause Authorship::note(const Change& change, bool changes_terrain) {
    for (const auto& [id, instance] : change.instances) {
        if (!instance.after) {
            makers_.erase(id);
        } else if (change.undoable) {
            makers_.try_emplace(id, change.author);
        }
    }
    may_be_redo_ = false;
    if (!change.undoable) {
        if (changes_terrain) last_simulated_terrain_ = change.revision;
        return {.revision = change.revision};
    }
    Author& author = authors_[latest_ = change.author];
    if (changes_terrain) author.last_terrain = change.revision;
    if (change.is_inverse) {
        const auto& instances = world_.scene().models.instances();
        author.step = 0;
        ++author.undone;
        author.held_up_to = instances.empty() ? InstanceId() : instances.rbegin()->first;
    } else if (!change.joins_last || author.step == 0) {
        author.step = ++steps_;
        author.held_up_to = {};
        may_be_redo_ = author.undone > 0;
        if (may_be_redo_) --author.undone;
    }
    return {change.author, author.step, change.revision};
}

bool Authorship::others_came_between(AuthorId author) const {
    const std::vector<const Change*> steps = world_.history(author);
    const std::uint64_t since = steps.empty() ? 0 : steps.back()->revision;
    return last_simulated_terrain_ > since || std::ranges::any_of(authors_, [&](const auto& other) {
               return other.first != author && other.second.last_terrain > since;
           });
}

Cause Authorship::last_step_of(AuthorId author) {
    const auto [entry, is_new] = authors_.try_emplace(author);
    if (is_new) entry->second.step = ++steps_;
    return {author, entry->second.step, world_.revision()};
}

Cause Authorship::cause_from(InstanceId body) const {
    const auto maker = makers_.find(body);
    return maker != makers_.end() ? Cause{maker->second, whichever_step} : Cause();
}

bool Authorship::is_open(const Cause& cause) const {
    if (cause.step == whichever_step) return true;
    if (cause.step == 0 || authors_.at(cause.author).step != cause.step) return false;
    // A brush that met nothing is a step, but is not on the feed.
    const std::vector<const Change*> steps = world_.history(cause.author);
    return !steps.empty() && !steps.back()->empty();
}

CommitOptions Authorship::options_for(const Cause& cause, const SparseBits& voxels) const {
    if (const std::optional<AuthorId> owner = rubble_.owner_of_any(voxels)) return joining(*owner);
    return is_open(cause) ? joining(cause.author) : as_simulation;
}

CommitOptions Authorship::options_for(InstanceId body) const {
    const auto maker = makers_.find(body);
    return maker != makers_.end() ? joining(maker->second) : as_simulation;
}

CommitOptions Authorship::options_to_settle(InstanceId body) const {
    if (makers_.contains(body)) return options_for(body);
    const auto author = authors_.find(latest_);
    const bool has_step = author != authors_.end() && author->second.step != 0;
    return has_step && !world_.history(latest_).empty() ? joining(latest_) : as_simulation;
}

void Authorship::note_built(const Change& change, SectionPos section, const Section& ids,
                            const SectionBits& voxels, bool is_rubble) {
    if (!voxels.any()) return;
    const RubbleLayers::Layer layer{change.author, change.revision, ids, voxels, is_rubble};
    if (change.undoable) {
        rubble_.add(section, layer, may_be_redo_);
    } else {
        rubble_.forget(section, voxels);
    }
}

bool Authorship::is_held_by_undo(InstanceId body) const {
    const auto maker = makers_.find(body);
    return maker != makers_.end() && body <= authors_.at(maker->second).held_up_to;
}

}  // namespace karst::physics::collapse

#include "world/change/history.h"

#include <ranges>

#include "world/change/model_difference.h"

namespace karst {
namespace {

/// Null if it replaces no model.
std::shared_ptr<const Change> with_trimmed_models(const Change& change) {
    const auto replaces = [](const ModelChange& sides) { return sides.before && sides.after; };
    if (std::ranges::none_of(std::views::values(change.models), replaces)) return nullptr;
    const auto result = std::make_shared<Change>(change);
    for (auto& [id, sides] : result->models) sides = trimmed(sides, Grain::sections);
    return result;
}

/// Whether the change does something to the nodes or the canvases of the volumes from `first` up.
bool arranges_volumes_from(std::size_t first, const ModelSet& before, const ModelSet& after) {
    const auto nodes = [&](const ModelSet& model) {
        std::vector<Instance> found;
        for (const Instance& node : model.nodes) {
            if (std::ranges::any_of(node.models, [&](const auto& key) { return key.value >= first; }))
                found.push_back(node);
        }
        return found;
    };
    const auto canvases = [&](const ModelSet& model) {
        return std::span(model.canvases).subspan(std::min(first, model.canvases.size()));
    };
    return nodes(before) != nodes(after) || !std::ranges::equal(canvases(before), canvases(after));
}

/// Whether a step to redo adds the volume of that index, or one to undo brings it back.
bool brings_back_volume(const Change& step, ModelId id, std::size_t index) {
    const auto found = step.models.find(id);
    if (found == step.models.end() || !found->second.before || !found->second.after) return false;
    return found->second.before->models.size() > std::max(index, found->second.after->models.size());
}

}  // namespace

void History::measure(Step& step) {
    step.measured_bytes = step.bytes = sizeof(Step) + sizeof(Change) + step.change.get().memory_bytes();
}

void History::trim(Step& step) {
    if (step.is_trimmed) return;
    const std::shared_ptr<const Change> smaller = with_trimmed_models(step.change.get());
    step.is_trimmed = true;
    if (!smaller) return;
    step.change = {};
    step.change.add(smaller);
    bytes_ -= step.bytes;
    measure(step);
    bytes_ += step.bytes;
}

void History::extend(Step& step, const std::shared_ptr<const Change>& change) {
    step.is_trimmed = step.is_trimmed && change->models.empty();
    bytes_ -= step.bytes;
    step.bytes += change->memory_bytes();
    step.change.add(change);
    // A flood changes the same sections again and again, and the step keeps only the first and the last.
    if (step.bytes >= step.measured_bytes + step.measured_bytes / 4) measure(step);
    bytes_ += step.bytes;
}

void History::keep_to_budget() {
    const auto age = [](const auto& entry) {
        const Stacks& stacks = entry.second;
        if (!stacks.undo.empty()) return stacks.undo.front().serial;
        return stacks.redo.empty() ? std::numeric_limits<std::uint64_t>::max() : stacks.redo.back().serial;
    };
    while (bytes_ > budget_) {
        Stacks& oldest = std::ranges::min_element(authors_, {}, age)->second;
        // Of the steps to redo the furthest goes first, since the others do not depend on it.
        std::deque<Step>& steps = oldest.undo.empty() ? oldest.redo : oldest.undo;
        assert(!steps.empty());
        bytes_ -= steps.front().bytes;
        steps.pop_front();
        if (oldest.undo.empty() && oldest.last == Last::open) oldest.last = Last::forgotten;
    }
}

void History::forget_volumes(Step& step, ModelId id, std::size_t first) {
    const auto found = step.change.get().models.find(id);
    if (found == step.change.get().models.end() || !found->second.before || !found->second.after) return;
    const ModelSet& before = *found->second.before;
    const std::size_t common = std::min(before.models.size(), found->second.after->models.size());
    if (first >= common) return;
    ModelSet after = *found->second.after;
    bool loses_strokes = false;
    for (std::size_t i = first; i < common; ++i) {
        loses_strokes = loses_strokes || after.models[i] != before.models[i];
        after.models[i] = before.models[i];
    }
    // What is left must not take away voxels that the step had moved to those volumes.
    const bool is_void = arranges_volumes_from(first, before, after) ||
                         (loses_strokes && writes_materials_from(1, before, after));
    const auto rest = std::make_shared<Change>(step.change.get());
    rest->models[id].after = is_void ? found->second.before : std::make_shared<ModelSet>(std::move(after));
    step.change = {};
    step.change.add(rest);
}

void History::note_new_volumes(const Change& change) {
    for (const auto& [id, sides] : change.models) {
        if (!sides.before || !sides.after || sides.after->models.size() <= sides.before->models.size())
            continue;
        const std::size_t first = sides.before->models.size();
        for (auto& [author, stacks] : authors_) {
            const auto note = [&](Step& step) {
                step.has_lost_index = step.has_lost_index || brings_back_volume(step.change.get(), id, first);
                // An author's own steps are taken in order, so they never meet the wrong volume.
                if (author != change.author || !change.undoable) forget_volumes(step, id, first);
            };
            std::ranges::for_each(stacks.undo, note);
            std::ranges::for_each(stacks.redo, note);
        }
    }
}

void History::push(const std::shared_ptr<const Change>& change) {
    note_new_volumes(*change);
    Stacks& stacks = authors_[change->author];
    if (change->joins_last && stacks.last == Last::forgotten) return;
    // What was undone still fits the world after a step that changed nothing.
    for (; !change->empty() && !stacks.redo.empty(); stacks.redo.pop_back())
        bytes_ -= stacks.redo.back().bytes;
    if (!change->joins_last || stacks.last == Last::closed) {
        if (!stacks.undo.empty()) trim(stacks.undo.back());
        ++serial_;
        stacks.undo.push_back({serial_, serial_});
    }
    extend(stacks.undo.back(), change);
    stacks.last = Last::open;
    // Whole models may be too much for the budget where their difference is not.
    if (stacks.undo.back().bytes > budget_ / 8) trim(stacks.undo.back());
    keep_to_budget();
}

void History::note_broken(JointId id, std::deque<Step>& steps) {
    for (Step& step : std::views::reverse(steps)) {
        const Change& change = step.change.get();
        const auto listed = change.joints.find(id);
        if (listed == change.joints.end()) continue;
        const std::optional<Joint>& joint = listed->second.after;
        if (!joint || !change.bodies.contains(joint->ends[0].body)) continue;
        const auto removal = std::make_shared<Change>(Change{.revision = change.revision});
        removal->joints[id].before = joint;
        step.change.add(removal);
        return;
    }
}

void History::note_broken_joints(const Change& change) {
    for (const auto& [id, joint] : change.joints) {
        if (joint.after) continue;
        for (auto& [author, stacks] : authors_) {
            note_broken(id, stacks.undo);
            note_broken(id, stacks.redo);
        }
    }
}

void History::close_step(AuthorId author) {
    if (const auto found = authors_.find(author); found != authors_.end()) found->second.last = Last::closed;
}

const Change* History::next(AuthorId author, Direction direction) const {
    const auto found = authors_.find(author);
    if (found == authors_.end() || found->second.of(direction).empty()) return nullptr;
    return &found->second.of(direction).back().change.get();
}

void History::turn(AuthorId author, Direction direction, const std::shared_ptr<const Change>& done) {
    Stacks& stacks = authors_.at(author);
    std::deque<Step>& from = stacks.of(direction);
    assert(!from.empty());
    if (from.back().has_lost_index) note_new_volumes(*done);
    trim(from.back());
    // It keeps its age and its size, so that undoing never makes the history forget.
    Step step{.serial = from.back().serial, .label = from.back().label, .bytes = from.back().bytes};
    const std::shared_ptr<const Change> smaller = with_trimmed_models(*done);
    step.change.add(smaller ? smaller : done);
    from.pop_back();
    (direction == Direction::undo ? stacks.redo : stacks.undo).push_back(std::move(step));
    stacks.last = Last::closed;
}

std::uint64_t History::next_label(AuthorId author, Direction direction) const {
    return next(author, direction) == nullptr ? 0 : authors_.at(author).of(direction).back().label;
}

void History::set_label(AuthorId author, std::uint64_t label) {
    if (next(author, Direction::undo) != nullptr) authors_.at(author).undo.back().label = label;
}

bool History::raise(AuthorId author, Direction direction, std::uint64_t label) {
    if (next(author, direction) == nullptr) return false;
    Stacks& stacks = authors_.at(author);
    const auto steps = std::views::reverse(stacks.of(direction));
    const auto found = std::ranges::find(steps, label, &Step::label);
    if (found == steps.end()) return false;
    std::rotate(steps.begin(), found, std::next(found));
    if (direction == Direction::undo) stacks.last = Last::open;
    return true;
}

std::vector<const Change*> History::steps(AuthorId author) const {
    std::vector<const Change*> changes;
    if (const auto found = authors_.find(author); found != authors_.end()) {
        for (const Step& step : found->second.undo) changes.push_back(&step.change.get());
    }
    return changes;
}

std::size_t History::count(Direction direction) const {
    std::size_t steps = 0;
    for (const auto& [author, stacks] : authors_) steps += stacks.of(direction).size();
    return steps;
}

}  // namespace karst

// The public calls. An update spends its work on impacts first, then on the survey, and last on settling.
#include "karst/physics/collapse.h"

#include "core/ranges.h"
#include "physics/collapse/impacts.h"
#include "physics/collapse/settling.h"
#include "physics/collapse/survey.h"

namespace karst {

struct Collapse::State {
    State(physics::Simulation& simulation, const CollapseOptions& options) : context(simulation, options) {}

    /// Does the most urgent piece of work. Nothing if there is none.
    std::optional<physics::collapse::Work> advance() {
        if (impacts.has_work()) return impacts.break_next();
        if (!surveying.running() && context.backlog.has_work()) {
            // A survey that has failed has left its sites behind.
            context.backlog.end_survey();
            surveying = physics::collapse::survey(context);
        }
        if (surveying.running()) return surveying.advance();
        if (!landing.running()) {
            const InstanceId id = settling.next();
            if (id == InstanceId()) return std::nullopt;
            landing = settling.settle(id);
        }
        return landing.advance();
    }

    physics::collapse::Context context;
    physics::collapse::Impacts impacts{context};
    physics::collapse::Settling settling{context};
    physics::collapse::Task surveying, landing;
};

Collapse::Collapse(std::unique_ptr<State> state) : state_(std::move(state)) {}
Collapse::Collapse(Collapse&&) noexcept = default;
Collapse& Collapse::operator=(Collapse&&) noexcept = default;
Collapse::~Collapse() = default;

Result<Collapse> Collapse::create(Physics& physics, const CollapseOptions& options) {
    constexpr double any = std::numeric_limits<int>::max();
    Ranges ranges;
    ranges("work", options.work, 1, any);
    ranges("largest_piece", options.largest_piece, 1, 1000);
    ranges("most_piece_voxels", options.most_piece_voxels, 1, any);
    ranges("most_debris", options.most_debris.value_or(0), 0, any);
    if (const Result<> checked = ranges.result(); !checked) return pass_on(checked);
    return guarded([&] { return Collapse(std::make_unique<State>(simulation_of(physics), options)); });
}

Result<Damage> Collapse::update(std::span<const ContactEvent> contacts) {
    Ranges ranges;
    for (const ContactEvent& contact : contacts) {
        ranges("a contact's speed", contact.speed, 0, 1e12);
        ranges("a contact's point", contact.touch.point, 2.0 * world_limit);
        ranges("a contact's normal", contact.touch.normal, 2);
    }
    if (const Result<> checked = ranges.result(); !checked) return pass_on(checked);
    return guarded([&] {
        physics::collapse::Context& context = state_->context;
        context.events.clear();
        context.read_feed();
        if (context.options.impacts) state_->impacts.note(contacts);
        state_->settling.note_moved();
        context.moved.clear();
        for (physics::collapse::Work left = context.options.work; left > 0;)
            left -= state_->advance().value_or(left);
        context.store_backlog();
        return std::exchange(context.damage, {});
    });
}

std::span<const CollapseEvent> Collapse::events() const {
    return state_->context.events;
}

bool Collapse::busy() const {
    State& state = *state_;
    state.context.read_feed();
    return state.impacts.has_work() || state.surveying.running() || state.context.backlog.has_work() ||
           state.landing.running() || state.settling.next() != InstanceId();
}

Result<> Collapse::examine(const Box& region, AuthorId author) {
    if (intersection(region, Box::world()) != region) return fail("the region leaves the world");
    return Ranges()("the size of the region", glm::dvec3(region.size()), physics::collapse::widest_region)
        .result()
        .map([&] {
            physics::collapse::Context& context = state_->context;
            context.read_feed();
            if (!region.empty()) context.backlog.note_region(region, context.authors.last_step_of(author));
        });
}

void Collapse::follow(const Change& earlier) {
    catch_up();
    state_->context.note_earlier(earlier);
}

void Collapse::catch_up() {
    state_->context.read_feed();
}

}  // namespace karst

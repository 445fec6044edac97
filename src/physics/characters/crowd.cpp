// The ground is divided into columns of four colours, as on a chessboard of squares of 2x2, which are so wide
// that no two characters in different columns of one colour can meet in a step. The colours take turns. In a
// turn each column is a task, which moves its characters one after another and changes nothing else. What
// they do to the simulation is applied between the turns, in order. So the result is the same on any number
// of threads.
#include "physics/characters/crowd.h"

#include <algorithm>
#include <utility>

#include "core/fail.h"
#include "physics/characters/walker.h"

namespace karst::physics {
namespace {

void push_body(Simulation& simulation, Character& character, const BodyPush& push) {
    RigidBody& body = simulation.bodies.at(push.body);
    // A loose body slides best when it is pushed at its centre, but a door needs the lever.
    const Vec point = body.joints.empty()
                          ? body.frame.origin
                          : body.nearest_in_box(bounds_of(character, simulation.voxel_size()).center());
    const double lag = push.speed - glm::dot(body.velocity_at(point), push.into);
    if (lag <= 0) return;
    if (!body.options.fixed) {
        const Vec direction = glm::length(push.into) > 1e-9 ? glm::normalize(push.into) : up;
        simulation.push(
            body, push.into * std::min(lag / body.inverse_mass_at(point, direction), push.impulse), point);
    }
    // It keeps up with what gives way.
    character.velocity +=
        push.into * std::max(glm::dot(body.velocity_at(point) - character.velocity, push.into), 0.0);
}

class Crowd {
public:
    /// Those that were not added are guests for as long as it lasts, unless there is only one.
    Crowd(Simulation& simulation, std::span<Character> characters, std::span<const Intent> intents)
        : simulation_(simulation), all_(simulation.characters) {
        members_.reserve(characters.size());
        for (std::size_t i = 0; i < characters.size(); ++i) {
            Character& character = characters[i];
            Presence* presence = all_.find(character.id);
            character.landing_speed = 0;
            if (presence != nullptr) {
                all_.bring_up_to_date(character, *presence);
            } else if (characters.size() > 1) {
                presence = &all_.add(character, true);
            }
            members_.push_back({&character, &intents[i], presence});
        }
    }
    Crowd(const Crowd&) = delete;
    Crowd& operator=(const Crowd&) = delete;
    ~Crowd() {
        for (const Member& member : members_) {
            if (member.presence != nullptr && member.presence->guest) all_.remove(*member.presence);
        }
    }

    void step(double seconds, JobSystem* jobs) {
        if (members_.size() == 1) {
            walk_column(members_, 0, seconds);
            apply(members_[0]);
            return;
        }
        sort_into_columns(seconds);
        for (std::span<Member> rest = members_; !rest.empty();) {
            const std::vector<std::span<Member>> columns = take_colour(rest);
            parallel_for(jobs, columns.size(),
                         [&](std::size_t i) { walk_column(columns[i], i + 1, seconds); });
            for (const std::span<Member> column : columns) {
                for (Member& member : column) apply(member);
            }
        }
    }

private:
    struct Member {
        Character* character;
        const Intent* intent;
        Presence* presence;                   ///< Null only for one that moves alone.
        std::array<std::int64_t, 3> place{};  ///< Its column's colour, X and Z.
        std::optional<BodyPush> push{};
    };

    void sort_into_columns(double seconds) {
        double reach = 0;
        for (const Member& member : members_) {
            const CharacterOptions& o = member.character->options;
            const double gain = std::min(std::max(o.acceleration, o.air_acceleration) * seconds,
                                         std::max({o.walk_speed, o.run_speed, o.crouch_speed, o.swim_speed}));
            const double speed =
                glm::length(level(member.presence->velocity)) + gain / simulation_.voxel_size();
            reach = std::max(reach, member.presence->size.x + speed * seconds);
        }
        for (Member& member : members_) {
            const glm::vec<3, std::int64_t> cell(glm::floor(member.presence->position / (4 * reach)));
            member.place = {(cell.x & 1) + 2 * (cell.z & 1), cell.x, cell.z};
        }
        std::ranges::sort(members_, [](const Member& a, const Member& b) {
            return std::tie(a.place, a.character) < std::tie(b.place, b.character);
        });
    }

    /// Takes the columns of the first colour off the front, and marks their characters.
    static std::vector<std::span<Member>> take_colour(std::span<Member>& rest) {
        std::vector<std::span<Member>> columns;
        for (const std::int64_t colour = rest[0].place[0]; !rest.empty() && rest[0].place[0] == colour;) {
            std::size_t count = 0;
            for (; count < rest.size() && rest[count].place == rest[0].place; ++count) {
                rest[count].presence->column = columns.size() + 1;
                rest[count].presence->stepped = rest[count].presence->bounds();
            }
            columns.push_back(rest.first(count));
            rest = rest.subspan(count);
        }
        return columns;
    }

    /// `number` is 0 for one that moves alone.
    void walk_column(std::span<Member> column, std::size_t number, double seconds) const {
        double furthest = 0;  // That any of them has moved from where the tree has it.
        for (Member& member : column) {
            const auto neighbours = [&](const Bounds& reach) {
                std::vector<CharacterBox> found;
                for (const Presence* const other : all_.near(reach.grown(furthest))) {
                    if (other == member.presence || !layers_meet(*other, member.character->options)) continue;
                    const Bounds bounds =
                        number != 0 && other->column == number ? other->stepped : other->bounds();
                    if (bounds.meets(reach)) found.push_back({other->id, bounds});
                }
                return found;
            };
            member.push = walk(*member.character, *member.intent, seconds, simulation_, std::ref(neighbours));
            if (number == 0) continue;
            const Bounds stepped = bounds_of(*member.character, simulation_.voxel_size());
            Bounds& known = member.presence->stepped;
            furthest = std::max({furthest, most(known.min - stepped.min), most(stepped.max - known.max)});
            known = stepped;
        }
    }

    void apply(Member& member) {
        if (member.push) push_body(simulation_, *member.character, *member.push);
        if (member.presence == nullptr) return;
        Presence& presence = *member.presence;
        const Vec way = member.character->position - presence.position;
        presence.column = 0;
        all_.note_moved(*member.character, presence);
        if (!presence.guest) simulation_.triggers.check(presence, way);
    }

    Simulation& simulation_;
    Characters& all_;
    std::vector<Member> members_;
};

}  // namespace

Result<> move_characters(Simulation& simulation, std::span<Character> characters,
                         std::span<const Intent> intents, double seconds, JobSystem* jobs) {
    const std::uint64_t this_move = ++simulation.characters.crowd_moves;
    for (const Character& character : characters) {
        if (character.id == CharacterId()) continue;
        Presence* const presence = simulation.characters.find(character.id);
        if (presence == nullptr)
            return fail(ErrorCode::not_found, "there is no character number {}", character.id.number);
        if (std::exchange(presence->moved_in, this_move) == this_move)
            return fail("character {} is in the list twice", character.id.number);
    }
    Crowd crowd(simulation, characters, intents);
    const auto steps = static_cast<int>(std::ceil(seconds / simulation.options.step - 1e-6));
    for (int i = 0; i < steps; ++i) crowd.step(seconds / steps, jobs);
    return {};
}

}  // namespace karst::physics

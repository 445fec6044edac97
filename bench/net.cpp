// A server's time for each client, and the cost of joining, over links in memory.
#include "benchmarks.h"
#include "net/party.h"

namespace karst::bench {
namespace {

using test::Guest;
using test::Party;

World rolling_world() {
    Scene scene;
    scene.shape =
        field::heightfield(field::noise2({.size = 80}) * 6).as(must(scene.materials.add({.name = "rock"})));
    return must(World::create(scene, {.trees = false}));
}

/// Players who walk in circles 2,000 voxels apart, and dig or build twice a second.
class Crowd {
public:
    explicit Crowd(int count) {
        for (int i = 0; i < count; ++i) {
            const glm::dvec3 home(2000 * (i % 8) + 32, 12, 2000 * (i / 8) + 32);
            const Guest& guest = party_.join({.position = home, .view_distance = 200, .chunks_across = 4});
            must(guest.client().set_character(home));
        }
        party_.simulate = [this](double seconds) { must(party_.physics().update(seconds)); };
        std::ignore = play(2 * 60);
    }

    /// The server's processor time for each client and second, with its physics and its world's upkeep.
    double play(int frames) {
        double seconds = 0;
        for (const int end = frame_ + frames; frame_ < end; ++frame_) {
            int index = 0;
            for (Guest& guest : party_.guests) act(guest, frame_ + 7 * index++);
            party_.step_clients();
            seconds += thread_seconds_for([&] { party_.step_server(); });
        }
        require(party_.server().players().size() == party_.guests.size(), "a client has dropped out");
        return seconds / static_cast<double>(party_.guests.size()) / (frames * Party::frame);
    }

private:
    static void act(Guest& guest, int frame) {
        const double angle = frame / 200.0;
        must(guest.client().move(guest.physics(), {.walk = {std::cos(angle), std::sin(angle)}, .jump = true},
                                 Party::frame));
        if (frame % 30 != 0) return;
        const field::Shape ball =
            field::sphere(2).translate(guest.client().character()->position + glm::dvec3(0, -1, 5));
        Edit edit = guest.world().edit();
        must(frame % 60 == 0 ? edit.carve(ball) : edit.add(ball.as(1)));
        must(guest.world().commit(edit));
    }

    Party party_{rolling_world()};
    int frame_ = 0;
};

/// 200 edits around the origin, and so many beyond the view.
std::unique_ptr<Party> edited_party(int elsewhere) {
    auto party = std::make_unique<Party>(rolling_world());
    std::mt19937 random(1);
    for (int i = 0; i < 200 + elsewhere; ++i) {
        const double reach = i < 200 ? 200 : 2000;
        std::uniform_real_distribution<double> across(-reach, reach);
        Edit edit = party->world().edit();
        must(edit.carve(
            field::sphere(5).translate(across(random) + (i < 200 ? 0 : 10'000), -4, across(random))));
        must(party->world().commit(edit));
    }
    party->run(1);
    return party;
}

struct JoinCosts {
    std::array<Timing, 2> times;
    std::array<double, 2> bytes;
};

const JoinCosts& join_costs() {
    static const JoinCosts costs = [] {
        const std::array parties{edited_party(2000), edited_party(200)};
        JoinCosts result{};
        const auto join = [&](std::size_t i) {
            Guest& guest = parties[i]->join({.view_distance = 800, .chunks_across = 8});
            result.bytes[i] = static_cast<double>(guest.client().traffic().received);
            require(must(guest.world().chunk_hash({0, -1, 0})) ==
                        must(parties[i]->world().chunk_hash({0, -1, 0})),
                    "the client differs from the server");
            guest.own_client.reset();
        };
        std::ranges::copy(race({[&] { join(0); }, [&] { join(1); }}), result.times.begin());
        return result;
    }();
    return costs;
}

}  // namespace

Row net_clients() {
    Crowd many(64);
    Crowd few(8);
    std::array<std::vector<double>, 2> rounds;
    for (int round = 0; round < 9; ++round) {
        rounds[0].push_back(many.play(60));
        rounds[1].push_back(few.play(60));
    }
    return time_row(in_ms, Timing::of(rounds[0]), "among 8", Timing::of(rounds[1]));
}

Row net_join() {
    return time_row(in_ms, join_costs().times[0], "a tenth of the edits elsewhere", join_costs().times[1]);
}

Row net_join_bytes() {
    const auto [ours, theirs] = join_costs().bytes;
    return {ours / 1000, "kB", "a tenth of the edits elsewhere", theirs / 1000, theirs / ours};
}

}  // namespace karst::bench

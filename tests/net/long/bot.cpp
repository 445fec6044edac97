// The clients of the long runs, which long_runs.py starts. They use only the public API.
//   karst-bot storm INVITATION SEED STEPS    takes that many steps, and then prints its hash each second
//   karst-bot crowd INVITATION SEED SECONDS  16 bots walk and edit; it prints the bytes a second of one
//   karst-bot hash WORLD.karst               the hash that the clients of a storm should have
#include <fmt/core.h>

#include <glm/geometric.hpp>
#include <random>
#include <thread>

#include "karst/net/client.h"
#include "karst/net/transport.h"

namespace karst::test {
namespace {

using BotClock = std::chrono::steady_clock;

/// A storm's edits are within this many voxels of the origin, and the crowd walks within four times that.
constexpr double storm_reach = 40;
/// The chunks that a storm's floods and debris may reach, which its clients' loaders cover.
constexpr Box storm_chunks{{-3, -3, -3}, {3, 3, 3}};

std::uint64_t storm_hash(const std::function<Result<std::uint64_t>(ChunkPos)>& hash_of) {
    std::uint64_t hash = 0;
    for_each_voxel(storm_chunks,
                   [&](VoxelPos p) { hash = hash * 1099511628211u + must(hash_of({p.x, p.y, p.z})); });
    return hash;
}

/// Paces a loop at 60 frames a second.
class Frames {
public:
    /// Waits for the next frame, and returns the seconds since the last.
    double next() {
        std::this_thread::sleep_until(last_ + std::chrono::microseconds(16'667));
        const BotClock::time_point now = BotClock::now();
        return std::chrono::duration<double>(now - std::exchange(last_, now)).count();
    }

private:
    BotClock::time_point last_ = BotClock::now();
};

class Bot {
public:
    Bot(const std::string& invitation, int seed, int chunks_across)
        : client(must(
              net::Client::join(must(net::connector(invitation)),
                                {.name = fmt::format("Bot {}", seed),
                                 .world = {.cache_bytes = 4 << 20, .trees = false, .undo_bytes = 4 << 20}}))),
          random_(seed),
          loader_{.view_distance = chunks_across * chunk_side / 2, .chunks_across = chunks_across} {}

    /// Returns whether it has a world yet.
    bool update(double seconds) {
        for (const net::Event& event : must(client.update(seconds))) {
            using Kind = net::Event::Kind;
            refused += event.kind == Kind::refused ? 1 : 0;
            mended += event.kind == Kind::mended ? 1 : 0;
            dropped += event.kind == Kind::disconnected ? 1 : 0;
            if (event.error) fmt::print(stderr, "{}\n", event.error->message);
        }
        World* const world = client.world();
        if (world == nullptr) return false;
        if (!physics_) {
            physics_ = std::make_unique<Physics>(must(Physics::create(*world)));
            loader_id_ = must(world->add_loader(loader_));
        }
        world->update();
        return true;
    }

    [[nodiscard]] bool is_settled() {
        return client.connected() && client.caught_up() && client.last_confirmed() == client.last_request() &&
               client.world()->stats().awaited == 0;
    }

    double between(double least, double most) { return std::uniform_real_distribution(least, most)(random_); }

    /// An edit, an undo, a redo, a blast or a flood.
    void storm() {
        World& world = *client.world();
        const glm::dvec3 place(between(-storm_reach, storm_reach), between(-10, 6),
                               between(-storm_reach, storm_reach));
        const double choice = between(0, 100);
        if (choice < 15) {
            must(world.undo());
        } else if (choice < 20) {
            must(world.redo());
        } else if (choice < 26) {
            must(physics_->explode({.center = place, .radius = between(2, 5)}));
        } else if (choice < 32) {
            brush(place, 2, "water");
        } else {
            brush(place, between(1.5, 5), choice < 66 ? "brick" : "air");
        }
    }

    /// Walks towards one place after another, and about every three seconds digs or builds beside itself.
    void play(double seconds) {
        const auto somewhere = [&] { return 4 * storm_reach * glm::dvec2(between(-1, 1), between(-1, 1)); };
        if (client.character() == nullptr) {
            goal_ = somewhere();
            must(client.set_character(glm::dvec3(goal_.x, 14, goal_.y)));
        }
        const glm::dvec3 feet = client.character()->position;
        if (glm::distance(goal_, {feet.x, feet.z}) < 2 || between(0, 10) < seconds) goal_ = somewhere();
        const glm::dvec2 way = glm::normalize(goal_ - glm::dvec2(feet.x, feet.z));
        must(client.move(*physics_, {.walk = way, .jump = between(0, 1) < seconds}, std::min(seconds, 0.25)));
        must(client.set_viewpoint(feet + glm::dvec3(0, 1.6, 0), glm::vec3(way.x, 0, way.y)));
        must(client.world()->move_loader(loader_id_, feet));
        if (between(0, 3) < seconds)
            brush({feet.x - 4 * way.y, 0, feet.z + 4 * way.x}, 1.5, between(0, 2) < 1 ? "brick" : "air");
    }

    net::Client client;
    int refused = 0, mended = 0, dropped = 0;

private:
    void brush(glm::dvec3 place, double radius, const std::string& material) {
        World& world = *client.world();
        const field::Shape ball = field::sphere(radius).translate(place.x, place.y, place.z);
        const MaterialId id = world.scene().materials.find(material).value_or(air);
        Edit edit = world.edit();
        must(id == air ? edit.carve(ball) : edit.add(ball.as(id)));
        must(world.commit(edit));
    }

    std::mt19937 random_;
    Loader loader_;
    LoaderId loader_id_;
    std::unique_ptr<Physics> physics_;
    glm::dvec2 goal_{0};
};

/// It goes on until it is killed.
[[noreturn]] void run_storm(const std::string& invitation, int seed, int steps) {
    constexpr double seconds_between_steps = 0.05;
    Bot bot(invitation, seed, 8);
    Frames frames;
    while (!bot.update(frames.next()) || !bot.is_settled()) {
    }
    for (double waited = 0;;) {
        const double seconds = frames.next();
        bot.update(seconds);
        waited += seconds;
        if (steps > 0 && waited > seconds_between_steps) {
            bot.storm();
            --steps;
            waited = 0;
        } else if (steps == 0 && waited > 1 && bot.is_settled()) {
            fmt::print("{:016x} {} {} {} {}\n",
                       storm_hash([&](ChunkPos p) { return bot.client.chunk_hash(p); }),
                       bot.client.last_confirmed(), bot.refused, bot.mended, bot.dropped);
            std::fflush(stdout);
            waited = 0;
        }
    }
}

void run_crowd(const std::string& invitation, int seed, double duration) {
    constexpr int count = 16;
    std::vector<std::unique_ptr<Bot>> bots;
    Frames frames;
    // One joins after another, and stands still until all are there.
    while (std::ssize(bots) < count) {
        bots.push_back(std::make_unique<Bot>(invitation, seed * count + static_cast<int>(bots.size()), 4));
        for (bool has_joined = false; !has_joined;) {
            const double seconds = frames.next();
            for (const auto& bot : bots) has_joined = bot->update(seconds) && bot->is_settled();
        }
    }
    const auto total = [&](auto of) {
        double sum = 0;
        for (const auto& bot : bots) sum += static_cast<double>(of(*bot));
        return sum;
    };
    const auto sent = [&] { return total([](const Bot& bot) { return bot.client.traffic().sent; }); };
    const auto received = [&] { return total([](const Bot& bot) { return bot.client.traffic().received; }); };
    const double sent_before = sent();
    const double received_before = received();
    std::puts("joined");
    std::fflush(stdout);
    double elapsed = 0;
    int frame_count = 0;
    for (; elapsed < duration; ++frame_count) {
        const double seconds = frames.next();
        elapsed += seconds;
        for (const auto& bot : bots) {
            bot->update(seconds);
            bot->play(seconds);
        }
    }
    fmt::print("{:.0f} {:.0f} {:.0f} {} {} {}\n", (sent() - sent_before) / count / elapsed,
               (received() - received_before) / count / elapsed, frame_count / elapsed,
               total([](const Bot& bot) { return bot.refused; }),
               total([](const Bot& bot) { return bot.mended; }),
               total([](const Bot& bot) { return bot.dropped; }));
}

void run_bot(const std::vector<std::string>& words) {
    if (words.size() == 4 && words[0] == "storm")
        run_storm(words[1], std::stoi(words[2]), std::stoi(words[3]));
    if (words.size() == 4 && words[0] == "crowd") {
        run_crowd(words[1], std::stoi(words[2]), std::stod(words[3]));
    } else if (words.size() == 2 && words[0] == "hash") {
        World world = must(World::open(words[1], {.read_only = true}));
        fmt::print("{:016x} {}\n", storm_hash([&](ChunkPos p) { return world.chunk_hash(p); }),
                   world.revision());
    } else {
        throw std::runtime_error("the top of tests/net/long/bot.cpp says how to run it");
    }
}

}  // namespace
}  // namespace karst::test

int main(int argc, char** argv) {
    try {
        karst::test::run_bot({argv + 1, argv + argc});
        return 0;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "karst-bot: %s\n", error.what());
        return 1;
    }
}

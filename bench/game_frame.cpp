// What a world takes of a game's frame, on the game's own thread, while a player digs, flies and saves.
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <thread>

#include "benchmarks.h"
#include "demo.h"
#include "support/scratch_folder.h"

namespace karst::bench {
namespace {

constexpr Loader small_loader{.view_distance = 2048, .chunks_across = 8};
constexpr const char* small_loader_in_words = "8 chunks across, and a view of 2,048";

/// The processor time of the calling thread, or the time by the clock on the wall if it had to wait for
/// another.
double held_seconds_for(const std::function<void()>& work) {
    const auto waits = [] {
        rusage usage{};
        getrusage(RUSAGE_THREAD, &usage);
        return usage.ru_nvcsw;
    };
    const auto before = waits();
    double own = 0;
    const double wall = seconds_for([&] { own = thread_seconds_for(work); });
    return waits() > before ? wall : own;
}

/// A player in the demo, who takes one voxel out of the ground in each frame, wherever that has been loaded.
class Digger {
public:
    explicit Digger(const Loader& loader) : demo_(loader), shown_(demo_.snapshot()) {}

    /// Plays frames at 60 a second, and moves by `step` voxels down the valley in each. Like a renderer, it
    /// holds each snapshot until it has the next.
    void play(int frames, double step) {
        constexpr std::chrono::microseconds frame_time{16'667};
        for (int frame = 0; frame < frames; ++frame) {
            const auto end = std::chrono::steady_clock::now() + frame_time;
            seconds_.push_back(play_frame(step));
            std::this_thread::sleep_until(end);
        }
        demo_.world.wait();  // The other player then has the processors to itself.
        demo_.world.update();
        shown_ = demo_.snapshot();
    }

    [[nodiscard]] const std::vector<double>& seconds() const { return seconds_; }
    [[nodiscard]] std::size_t holes_seen() const { return holes_seen_; }

private:
    double play_frame(double step) {
        constexpr double above_all = 4000;
        glm::dvec3& eye = demo_.loader.position;
        eye.z -= step;
        const auto aside = static_cast<double>(seconds_.size() % 32);
        const Hit ground = shown_.trace({{eye.x + aside, above_all, eye.z}, {0, -1, 0}});
        require(static_cast<bool>(ground), "the demo has no ground");
        // It follows the ground at a distance, so that both loaders have the finest level where it digs.
        eye.y = std::clamp(eye.y, ground.voxel.y + 8.0, ground.voxel.y + 120.0);
        World& world = demo_.world;
        const double moving = thread_seconds_for([&] { must(world.move_loader(demo_.id, eye)); });
        const bool digs = world.get(ground.voxel).value_or(air) != air;
        const double seconds = moving + thread_seconds_for([&] {
                                   if (digs) {
                                       Edit edit = world.edit();
                                       must(edit.set(ground.voxel, air));
                                       must(world.commit(edit));
                                   }
                                   world.update();
                                   shown_ = demo_.snapshot();
                               });
        require(!digs || shown_.get(ground.voxel) == air, "a hole does not show");
        holes_seen_ += digs ? 1 : 0;
        return seconds;
    }

    LoadedDemo demo_;
    Snapshot shown_;
    std::vector<double> seconds_;
    std::size_t holes_seen_ = 0;
};

/// The times of all frames, with the default loader and with the small one. They take turns.
std::array<std::vector<double>, 2> race_diggers(int turns, double step) {
    constexpr int frames_a_turn = 100;
    Digger usual({});
    Digger small(small_loader);
    for (int turn = 0; turn < turns; ++turn) {
        usual.play(frames_a_turn, step);
        small.play(frames_a_turn, step);
    }
    for (const Digger* digger : {&usual, &small})
        require(digger->holes_seen() > digger->seconds().size() / 4,
                "loading does not keep up with the player");
    return {usual.seconds(), small.seconds()};
}

}  // namespace

Row frame_dig() {
    const auto [usual, small] = race_diggers(3, 0);
    return time_row(in_ms, Timing::of(usual), small_loader_in_words, Timing::of(small));
}

Row frame_flight() {
    const auto [usual, small] = race_diggers(5, 3);
    return time_row(in_ms, {quantile(usual, 0.99)}, small_loader_in_words, {quantile(small, 0.99)});
}

Row frame_save() {
    const test::ScratchFolder folder;
    LoadedDemo demo(small_loader);
    World& world = demo.world;
    must(world.save_as(folder / "demo.karst"));
    int edits = 0;
    const auto hold_after = [&](int count) {
        VoxelPos last;
        MaterialId id = air;
        for (int i = 0; i < count; ++i, ++edits) {
            last = VoxelPos::from(demo.camera.eye) + glm::ivec3(edits % 37, -1, edits / 37) * chunk_side;
            Edit edit = world.edit();
            id = must(edit.get(last)) == air ? 1 : air;
            must(edit.set(last, id));
            must(world.commit(edit));
        }
        std::shared_future<Result<>> saved;
        const double seconds = held_seconds_for([&] { saved = world.save_in_background(); });
        must(saved.get());
        World copy = must(World::open(folder / "demo.karst", {.read_only = true}));
        require(!world.unsaved() && must(copy.edit().get(last)) == id, "an edit was not saved");
        return seconds;
    };
    std::vector<double> many;
    std::vector<double> one;
    for (int round = 0; round < 11; ++round) {
        many.push_back(hold_after(100));
        one.push_back(hold_after(1));
    }
    return time_row(in_ms, Timing::of(many), "after one edit", Timing::of(one));
}

}  // namespace karst::bench

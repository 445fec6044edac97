// A flight over the demo, with the calls and the settings of the sandbox, but for its panels and its window.
#include "benchmarks.h"
#include "demo.h"
#include "light_lab.h"

namespace karst::bench {
namespace {

class Flight {
public:
    Flight(Mesher mesher, int size)
        : device_(must(GpuDevice::open())),
          demo_(loader_for(mesher), scene_for(mesher)),
          renderer_(must(Renderer::create(device_, settings_for(mesher, size)))) {
        // The flight starts far above the scene's camera, where chunks that have yet to load would block the
        // light.
        move();
        demo_.world.wait();
        do {
            draw();
        } while (renderer_.stats().awaited_chunks > 0 || renderer_.stats().frames < 4);
    }

    /// It waits for the picture, so that all of a frame's work is in its own time.
    void fly_a_frame() {
        move();
        draw();
    }

private:
    static Scene scene_for(Mesher mesher) {
        Scene scene = demo_scene();
        scene.smooth = mesher == Mesher::smooth;
        return scene;
    }

    [[nodiscard]] Loader loader_for(Mesher mesher) const {
        const bool traced = mesher == Mesher::none;
        if (device_.is_software())
            return {.view_distance = 16384, .chunks_across = traced ? 8 : 6, .mesher = mesher};
        return {.chunks_across = traced ? 16 : 12, .mesher = mesher};
    }

    [[nodiscard]] RenderSettings settings_for(Mesher mesher, int size) const {
        return {.size = size_for(size, device_.is_software() ? ImageSize{256, 144} : ImageSize{608, 342}),
                .method = mesher == Mesher::none ? RenderMethod::traced : RenderMethod::meshes,
                .quality = device_.is_software() ? Quality::low : Quality::high};
    }

    /// Down the valley, and above the trees.
    void move() {
        constexpr double step = 6;
        constexpr double lowest = 220;
        constexpr double clearance = 80;
        constexpr double above_all = 4000;
        glm::dvec3& eye = demo_.loader.position;
        eye.z -= step;
        const Hit ground = demo_.snapshot().trace({{eye.x, above_all, eye.z}, {0, -1, 0}});
        eye.y = std::max({eye.y, lowest, above_all - ground.distance + clearance});
        demo_.camera.eye = eye;
        demo_.camera.target = eye + glm::dvec3(0, -10, -100);
        must(demo_.world.set_loader(demo_.id, demo_.loader));
    }

    void draw() {
        demo_.world.update();
        const Meshes meshes = demo_.world.meshes(demo_.id).value_or(Meshes());
        must(renderer_.draw({.voxels = demo_.snapshot(),
                             .scene = demo_.world.scene(),
                             .camera = demo_.camera,
                             .meshes = &meshes}));
        require(mean_luminance(must(renderer_.picture())) > 0.02, "a frame is dark");
    }

    GpuDevice device_;
    LoadedDemo demo_;
    Renderer renderer_;
};

Row slowest_frames(Mesher mesher) {
    constexpr std::size_t most_frames = 400;
    constexpr double most_seconds = 30;
    Flight flight(mesher, 1);
    std::vector<double> frames;
    for (double spent = 0; frames.size() < most_frames && spent < most_seconds; spent += frames.back())
        frames.push_back(seconds_for([&] { flight.fly_a_frame(); }));
    return time_row(in_ms, {quantile(frames, 0.99)}, "the median frame", Timing::of(frames));
}

}  // namespace

void add_frames(Benchmarks& all) {
    for (const auto& renderer : {std::pair("traced", Mesher::none), std::pair("blocks", Mesher::blocks),
                                 std::pair("smooth", Mesher::smooth)}) {
        const std::string name = std::string("job/frame/") + renderer.first;
        const Mesher mesher = renderer.second;
        add_job(all, name, [=](int size) {
            return Job{[flight = std::make_shared<Flight>(mesher, size)] { flight->fly_a_frame(); }};
        });
        all.emplace_back(name + "/p99", [=] { return slowest_frames(mesher); });
    }
}

}  // namespace karst::bench

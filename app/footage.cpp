#include "footage.h"

#include <fmt/core.h>

#include <glm/common.hpp>
#include <numeric>

#include "command.h"
#include "staging.h"
#include "terminal.h"

namespace karst::app {
namespace {

constexpr std::int64_t largest_whole_side = 2048;
constexpr int most_frames = 10000;
// What an endless scene is framed by, if it has no camera.
constexpr Box around_origin = Box::cube({-64, -64, -64}, 128);
// Sprites have no levels of detail.
constexpr int farthest_sprites = 256;

bool fits_whole(World& world) {
    // With nothing generated it costs what its voxels do, however far apart they are.
    if (const std::optional<Box> generated = world.scene().shape.bounds();
        generated && generated->empty() && must(world.bounds()))
        return true;
    const std::optional<Box> bounds = must(world.bounds());
    return bounds && std::max({bounds->size().x, bounds->size().y, bounds->size().z}) <= largest_whole_side;
}

std::vector<int> frames_of(const Input& input, const RenderOptions& options) {
    if (!options.animates()) return {options.input.frame};
    int count = input.file ? input.file->content.frame_count() : 1;
    for (const auto& [id, model] : input.scene.models.models()) count = std::max(count, model->frame_count());
    if (count > most_frames)
        throw std::runtime_error(fmt::format("{}: it has {} frames, but at most {} can be rendered at once",
                                             options.input.path, count, most_frames));
    if (count == 1 && options.motion.animate) warn(options.input.path + ": it has only one frame");
    std::vector<int> frames(count);
    std::iota(frames.begin(), frames.end(), 0);
    return frames;
}

Volume part_for_sprites(World& world, const RenderOptions& options) {
    Box region = around_origin;
    if (!needs_framing(options.view, world.scene())) {
        if (options.turns() > 1)
            throw UsageError("a turntable of sprites of so large a world needs --region");
        const glm::dvec3 eye = options.view.eye.value_or(world.scene().camera.value_or(Camera()).eye);
        const int reach = std::min(options.view.view_distance, farthest_sprites);
        const double limit = world_limit - reach;
        region = Box::cube(VoxelPos::from(glm::clamp(eye, -limit, limit)) - glm::ivec3(reach), 2 * reach);
    }
    warn(fmt::format("{}: sprites show only a part of so large a world, --region {},{},{},{},{},{}",
                     options.input.path, region.min.x, region.min.y, region.min.z, region.max.x, region.max.y,
                     region.max.z));
    Volume part = must(world.volume(region, {.skip_damaged = true}));
    warn_of_problems(world);
    return part;
}

std::vector<Volume> file_frames(const ModelSet& content, std::span<const int> frames,
                                const InputOptions& options) {
    std::vector<Volume> volumes;
    volumes.reserve(frames.size());
    for (const int frame : frames) {
        const Volume whole = must(content.flatten(frame), options.path + ": ");
        volumes.push_back(options.region ? whole.cropped(*options.region) : whole);
    }
    return volumes;
}

}  // namespace

Footage load_footage(const RenderOptions& options, JobSystem* jobs) {
    Footage footage{load_input(options.input, jobs), {}};
    Input& input = footage.input;
    footage.frames = frames_of(input, options);
    if (input.world && !options.input.region && !fits_whole(*input.world)) {
        footage.streamed = !options.draws_sprites();
        footage.terrain.emplace_back();
        if (options.draws_sprites()) {
            footage.terrain[0] = part_for_sprites(*input.world, options);
        } else if (needs_framing(options.view, input.scene)) {
            footage.terrain[0] = must(input.world->volume(around_origin, {.skip_damaged = true}));
        }
    } else if (input.file && footage.frames.size() > 1) {
        footage.terrain = file_frames(input.file->content, footage.frames, options.input);
    } else {
        footage.terrain = {input.volume(options.input)};
    }
    restyle(input.scene, std::span(footage.terrain).first(footage.streamed ? 0 : footage.terrain.size()),
            options.restyling);
    return footage;
}

}  // namespace karst::app

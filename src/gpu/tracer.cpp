// Answers batches of ray queries on the GPU. The host starts each ray, because that takes doubles, and a
// shader walks it to the first voxel. A dispatch has a bounded number of steps, so unfinished rays go round
// again. Block shapes, the levels of liquids and models are then tested on the host.
#include "karst/gpu/tracer.h"

#include "gpu/shaders/frame_data.h"
#include "gpu/shaders/rays/walk_data.h"
#include "gpu/spirv/trace_rays.comp.h"
#include "gpu/vulkan/pass_runner.h"
#include "trace/shapes/block_shapes.h"
#include "trace/walk.h"

namespace karst {

using gpu::Buffer;
using gpu::WalkState;

namespace {

constexpr std::size_t walks_per_batch = std::size_t{1} << 18;

const gpu::Pass ray_pass{"rays", gpu::trace_rays_comp};

WalkState state_of(const Walk& walk, MaterialId medium, std::size_t ray) {
    return {.start = walk.start,
            .octant = walk.octant,
            .fraction = walk.fraction,
            .limit = walk.limit,
            .speed = walk.speed,
            .medium = medium,
            .cell = walk.start,
            .axis = walk.axis,
            .travelled = 0,
            .found = gpu::walk_going,
            .skipped = walk.skipped,
            .ray = static_cast<int>(ray)};
}

gpu::SharedBuffer upload_trees(gpu::Commands& commands, const Accel& accel) {
    std::unique_lock<std::mutex> lock;
    if (accel.pool_mutex != nullptr) lock = std::unique_lock(*accel.pool_mutex);
    gpu::SharedBuffer trees =
        gpu::make_buffer(commands.context(), accel.words.size_bytes(), Buffer::Kind::words);
    commands.begin();
    commands.upload(trees, 0, std::as_bytes(accel.words));
    commands.submit();
    return trees;
}

Hit hit_of(const Accel& accel, const WalkState& state) {
    if (state.found == gpu::walk_missed) return {};
    return walk_hit(accel, {.octant = state.octant, .skipped = state.skipped}, state.cell, state.axis,
                    state.travelled, state.found);
}

}  // namespace

struct GpuTracer::State {
    State(std::shared_ptr<gpu::Context> device, Snapshot voxels)
        : context(std::move(device)),
          snapshot(std::move(voxels)),
          walks(gpu::make_buffer(*context, walks_per_batch * sizeof(WalkState), Buffer::Kind::storage)),
          staging(gpu::make_buffer(*context, walks->size(), Buffer::Kind::staging)),
          commands(*context) {
        runner.bind(0, upload_trees(commands, accel_of(snapshot)));
        runner.bind(1, walks);
    }

    /// Runs the shader once on the first `count` walks of `staging`.
    void advance(int count) {
        const Accel& accel = accel_of(snapshot);
        const int groups = (count + gpu::walks_per_group - 1) / gpu::walks_per_group;
        commands.begin();
        commands.copy(staging, walks, count * sizeof(WalkState));
        runner.begin(commands);
        runner.run(ray_pass, {groups * gpu::group_side, 1},
                   {accel.grid, accel.grid_shift, accel.cell_shift, count});
        runner.flush();
        commands.barrier();
        commands.copy(walks, staging, count * sizeof(WalkState));
        commands.submit();
        commands.wait();
    }

    void trace_batch(std::span<const Ray> rays, std::span<Hit> hits) {
        const Accel& accel = accel_of(snapshot);
        const std::span<WalkState> states = staging->mapped<WalkState>();
        int going = 0;
        for (std::size_t i = 0; i < rays.size(); ++i) {
            const std::optional<Walk> walk = begin_walk(accel, rays[i]);
            if (walk) {
                states[going++] = state_of(*walk, rays[i].medium, i);
            } else {
                hits[i] = answer_without_walk(rays[i]);
            }
        }
        while (going > 0) {
            const glm::ivec3 before = states[0].cell;
            advance(going);
            if (states[0].found == gpu::walk_going && states[0].cell == before)
                throw_error(ErrorCode::device, "{} did not run the shader for rays", context->name());
            for (const WalkState& state : states.first(std::exchange(going, 0))) {
                if (state.found == gpu::walk_going) {
                    states[going++] = state;
                } else {
                    hits[state.ray] = hit_of(accel, state);
                }
            }
        }
        for (std::size_t i = 0; i < rays.size(); ++i) hits[i] = complete_hit(snapshot, rays[i], hits[i]);
    }

    std::shared_ptr<gpu::Context> context;
    Snapshot snapshot;
    gpu::SharedBuffer walks, staging;
    gpu::PassRunner runner;
    gpu::Commands commands;
};

Result<GpuTracer> GpuTracer::create(const GpuDevice& device, const Snapshot& snapshot) {
    const std::size_t words = accel_of(snapshot).words.size();
    const std::size_t limit = device.context_->limits().maxTexelBufferElements;
    if (words > limit) {
        return fail(ErrorCode::too_large, "the voxels need {} MiB of trees, and {} can read only {}",
                    words >> 18, device.name(), limit >> 18);
    }
    return guarded(
        [&]() -> Result<GpuTracer> { return GpuTracer(std::make_shared<State>(device.context_, snapshot)); });
}

Result<> GpuTracer::trace(std::span<const Ray> rays, std::span<Hit> hits) {
    if (rays.size() != hits.size())
        return fail("there are {} rays but room for {} hits", rays.size(), hits.size());
    return guarded([&]() -> Result<> {
        for (std::size_t first = 0; first < rays.size(); first += walks_per_batch) {
            const std::size_t count = std::min(walks_per_batch, rays.size() - first);
            state_->trace_batch(rays.subspan(first, count), hits.subspan(first, count));
        }
        return {};
    });
}

}  // namespace karst

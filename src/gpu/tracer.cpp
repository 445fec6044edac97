// The host starts each ray, which takes doubles, and the shader walks it.
#include "karst/gpu/tracer.h"

#include "gpu/buffer.h"
#include "gpu/compute_pass.h"
#include "gpu/shaders/walk_data.h"
#include "trace/model_layer.h"
#include "trace/walk.h"

namespace karst {

using gpu::Buffer;
using gpu::WalkState;

namespace {

// NOLINTNEXTLINE(modernize-avoid-c-arrays): the included words give its length.
constexpr std::uint32_t trace_rays_spirv[] = {
#include "trace_rays.spv.inc"
};

constexpr std::size_t walks_per_batch = std::size_t{1} << 18;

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

Buffer upload_trees(gpu::Context& context, const Forest& forest) {
    std::unique_lock<std::mutex> lock;
    if (forest.pool_mutex != nullptr) lock = std::unique_lock(*forest.pool_mutex);
    return gpu::upload(context, std::as_bytes(forest.words), VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT);
}

Hit hit_of(const Forest& forest, const WalkState& state) {
    if (state.found == gpu::walk_missed) return {};
    return walk_hit(forest, {.octant = state.octant, .skipped = state.skipped}, state.cell, state.axis,
                    state.travelled, static_cast<MaterialId>(state.found));
}

}  // namespace

struct GpuTracer::State {
    State(std::shared_ptr<gpu::Context> device, Snapshot voxels)
        : context(std::move(device)),
          snapshot(std::move(voxels)),
          trees(upload_trees(*context, snapshot.forest())),
          texels(gpu::create(context->device(), vkCreateBufferView, vkDestroyBufferView,
                             {.sType = VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO,
                              .buffer = trees.handle(),
                              .format = VK_FORMAT_R32_SINT,
                              .range = VK_WHOLE_SIZE},
                             "view the trees")),
          walks(*context, walks_per_batch * sizeof(WalkState), Buffer::Place::device,
                VK_BUFFER_USAGE_STORAGE_BUFFER_BIT),
          staging(*context, walks_per_batch * sizeof(WalkState), Buffer::Place::host),
          pass(*context, trace_rays_spirv, {texels.get(), walks.handle()}, sizeof(gpu::WalkConstants)) {}

    /// Runs the shader once on the first `count` walks of `staging`.
    void advance(int count) const {
        const gpu::WalkConstants constants{snapshot.forest().grid, snapshot.forest().grid_shift,
                                           snapshot.forest().cell_shift, count};
        context->run([&](VkCommandBuffer commands) {
            gpu::copy(commands, staging, walks, count * sizeof(WalkState));
            gpu::full_barrier(commands);
            pass.dispatch(commands, (count + gpu::walks_per_group - 1) / gpu::walks_per_group, &constants);
            gpu::full_barrier(commands);
            gpu::copy(commands, walks, staging, count * sizeof(WalkState));
        });
    }

    void trace_batch(std::span<const Ray> rays, std::span<Hit> hits) const {
        const Forest& forest = snapshot.forest();
        const std::span<WalkState> states = staging.mapped<WalkState>();
        int going = 0;
        for (std::size_t i = 0; i < rays.size(); ++i) {
            const std::optional<Walk> walk = begin_walk(forest, rays[i]);
            if (walk) {
                states[going++] = state_of(*walk, rays[i].medium, i);
            } else {
                hits[i] = answer_without_walk(rays[i]);
            }
        }
        while (going > 0) {
            advance(going);
            for (const WalkState& state : states.first(std::exchange(going, 0))) {
                if (state.found == gpu::walk_going) {
                    states[going++] = state;
                } else {
                    hits[state.ray] = hit_of(forest, state);
                }
            }
        }
        if (snapshot.model_layer() == nullptr) return;
        for (std::size_t i = 0; i < rays.size(); ++i)
            hits[i] = snapshot.model_layer()->trace(rays[i], hits[i], forest);
    }

    std::shared_ptr<gpu::Context> context;
    Snapshot snapshot;
    Buffer trees;
    gpu::Owned<VkBufferView> texels;
    Buffer walks, staging;
    gpu::ComputePass pass;
};

Result<GpuTracer> GpuTracer::create(const GpuDevice& device, const Snapshot& snapshot) {
    const std::size_t words = snapshot.forest().words.size();
    const std::size_t limit = device.context_->limits().maxTexelBufferElements;
    if (words > limit) {
        return fail("the voxels need {} MiB of trees, and {} can read only {}", words >> 18, device.name(),
                    limit >> 18);
    }
    return gpu::guarded(
        [&]() -> Result<GpuTracer> { return GpuTracer(std::make_shared<State>(device.context_, snapshot)); });
}

Result<> GpuTracer::trace(std::span<const Ray> rays, std::span<Hit> hits) {
    if (rays.size() != hits.size())
        return fail("there are {} rays but room for {} hits", rays.size(), hits.size());
    return gpu::guarded([&]() -> Result<> {
        for (std::size_t first = 0; first < rays.size(); first += walks_per_batch) {
            const std::size_t count = std::min(walks_per_batch, rays.size() - first);
            state_->trace_batch(rays.subspan(first, count), hits.subspan(first, count));
        }
        return {};
    });
}

}  // namespace karst

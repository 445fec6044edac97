#include "gpu/raster/smooth_mesher.h"

#include <cstdlib>
#include <cstring>
#include <glm/geometric.hpp>

#include "karst/gpu/device.h"
#include "karst/mesh/light.h"
#include "mesh/smooth/gpu_samples.h"
#include "support/drivers.h"
#include "support/smooth_fields.h"
#include "validation.h"

namespace karst::test {
namespace {

using namespace smooth_ids;

struct Sample {
    SmoothMesh expected;
    SmoothSamples samples;

    [[nodiscard]] VkDeviceSize bytes() const {
        return (samples.vertex_count * sizeof(SmoothVertex) + samples.index_count * sizeof(std::uint32_t) +
                15) /
               16 * 16;
    }
};

void add_samples(const Chunks& chunks, std::vector<Sample>& all) {
    SkyAbove sky;
    for (Columns& columns : sky) columns.fill(~std::uint64_t{0});
    for (const Surroundings::Entry& entry : chunks) {
        const Surroundings surroundings = surroundings_of(entry.key, chunks);
        const ChunkLight light(surroundings, sky, smooth_types());
        all.push_back({mesh_smooth(surroundings, smooth_types(), {&light}),
                       sample_smooth(surroundings, smooth_types(), {&light})});
    }
}

void expect_mesh(const Sample& sample, std::span<const std::byte> bytes) {
    const SmoothMesh& expected = sample.expected;
    ASSERT_EQ(sample.samples.vertex_count, expected.vertices.size());
    ASSERT_EQ(sample.samples.index_count, expected.indices.size());
    ASSERT_EQ(sample.samples.first_liquid, expected.first_liquid);
    for (std::size_t i = 0; i < expected.vertices.size(); ++i) {
        SmoothVertex made{};
        std::memcpy(&made, &bytes[i * sizeof(made)], sizeof(made));
        for (int axis = 0; axis < 3; ++axis) {
            ASSERT_NEAR(made.normal[axis], expected.vertices[i].normal[axis], 1) << i;
            made.normal[axis] = expected.vertices[i].normal[axis];
        }
        ASSERT_EQ(made, expected.vertices[i]) << i;
    }
    const std::span indices = std::as_bytes(std::span(expected.indices));
    EXPECT_TRUE(std::ranges::equal(
        indices, bytes.subspan(expected.vertices.size() * sizeof(SmoothVertex), indices.size())));
}

/// Any message from the validation layer fails the test.
class SmoothOnGpu : public testing::Test {
protected:
    void SetUp() override {
        const GpuOptions options = validated_options();
        if (const auto opened = GpuDevice::open(options); !opened) {
            ASSERT_TRUE(may_skip_for_want_of(Driver::vulkan)) << opened.error().message;
            GTEST_SKIP() << opened.error().message;
        }
        context_ = std::make_unique<gpu::Context>(options);
    }

    /// Meshes each list in a submission of its own, all in flight together.
    void expect_same_meshes(const std::vector<std::vector<const Sample*>>& frames) {
        gpu::SmoothMesher mesher;
        std::vector<std::unique_ptr<gpu::Commands>> submissions;
        std::vector<gpu::SharedBuffer> results;
        for (const auto& frame : frames) {
            VkDeviceSize size = 0;
            for (const Sample* sample : frame) size += sample->bytes();
            const auto pool = gpu::make_buffer(*context_, size, gpu::Buffer::Kind::meshes);
            std::vector<gpu::SmoothMesher::Job> jobs;
            VkDeviceSize offset = 0;
            for (const Sample* sample : frame) {
                jobs.push_back({&sample->samples, pool, offset});
                offset += sample->bytes();
            }
            gpu::Commands& commands = *submissions.emplace_back(std::make_unique<gpu::Commands>(*context_));
            commands.begin();
            mesher.mesh(commands, jobs);
            commands.copy(pool,
                          results.emplace_back(gpu::make_buffer(*context_, size, gpu::Buffer::Kind::staging)),
                          size);
            commands.submit();
        }
        for (std::size_t i = 0; i < frames.size(); ++i) {
            submissions[i]->wait();
            std::span<const std::byte> bytes = results[i]->mapped<std::byte>();
            for (const Sample* sample : frames[i]) {
                expect_mesh(*sample, bytes);
                bytes = bytes.subspan(sample->bytes());
            }
        }
    }

private:
    std::unique_ptr<gpu::Context> context_;
};

TEST_F(SmoothOnGpu, MakesTheSameMeshes) {
    std::vector<Sample> samples;
    const Box region = Box::cube({-12, -12, -12}, 24);
    for (const int coarse : {0, 0x69})
        add_samples(make_chunks(keys_round_origin(coarse), region,
                                random_cells(coarse, {air, air, rock, soil, 40'000, water})),
                    samples);
    const auto ball = [](glm::dvec3 p, int width) { return from_distance(glm::length(p) - 30.3, width); };
    add_samples(make_chunks(keys_round_origin(0x03), Box::cube({-40, -40, -40}, 80), ball), samples);
    // Blocks with no distances, liquid alone, and nothing.
    add_samples(make_chunks(keys_round_origin(0), region,
                            [](glm::dvec3 p, int) { return CellValues{glm::length(p) < 11 ? rock : air}; }),
                samples);
    add_samples(make_chunks(keys_round_origin(0), Box::cube({3, 3, 3}, 5), random_cells(1, {water})),
                samples);
    std::vector<std::vector<const Sample*>> frames(2);
    for (std::size_t i = 0; i < samples.size(); ++i) frames[i % 2].push_back(&samples[i]);
    expect_same_meshes(frames);
}

TEST_F(SmoothOnGpu, PartsALargeJobIntoBatches) {
    std::vector<Sample> samples;
    add_samples(make_chunks(std::array<ChunkKey, 1>{}, Box::cube({}, 64), random_cells(2, {air, rock})),
                samples);
    const std::vector<const Sample*> copies((64 << 20) / samples[0].bytes() + 1, samples.data());
    expect_same_meshes({copies});
}

}  // namespace
}  // namespace karst::test

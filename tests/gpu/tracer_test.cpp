#include "karst/gpu/tracer.h"

#include <cstdlib>

#include "support/drivers.h"
#include "support/helpers.h"
#include "support/ray_checks.h"
#include "validation.h"

namespace karst::test {
namespace {

/// Any message from the validation layer fails the test.
class GpuRays : public testing::Test {
protected:
    void SetUp() override {
        const auto opened = GpuDevice::open(validated_options());
        if (opened) {
            trace = [device = *opened](const Snapshot& snapshot, const std::vector<Ray>& rays) {
                std::vector<Hit> hits(rays.size());
                GpuTracer tracer = GpuTracer::create(device, snapshot).value();
                EXPECT_TRUE(tracer.trace(rays, hits));
                return hits;
            };
            return;
        }
        ASSERT_TRUE(may_skip_for_want_of(Driver::vulkan)) << opened.error().message;
        GTEST_SKIP() << opened.error().message;
    }

    TraceAll trace;
};

TEST_F(GpuRays, AgreeWithDda) {
    expect_agreement_with_dda(trace);
}

TEST_F(GpuRays, CrossWideScenes) {
    expect_wide_scenes_work(trace);
}

TEST_F(GpuRays, TakeTheFinestLevel) {
    expect_finest_level_is_traced(trace);
}

TEST_F(GpuRays, NeverLeak) {
    expect_no_leaks(trace);
}

TEST_F(GpuRays, HaveDocumentedEdgeCases) {
    expect_documented_edge_cases(trace);
}

TEST_F(GpuRays, SpanSeveralBatches) {
    Volume volume;
    volume.set({0, 0, 0}, 1);
    volume.set({0, 0, 60}, 1);
    std::vector<Ray> rays(600'000, {{0.5, 0.5, 0}, {0, 0, -1}});
    for (std::size_t i = 0; i < rays.size(); ++i) rays[i].origin.z = static_cast<double>(2 + i % 97 % 50);
    const std::vector<Hit> hits = trace(Snapshot::build(volume).value(), rays);
    EXPECT_TRUE(std::ranges::equal(rays, hits, [](const Ray& ray, const Hit& hit) {
        return std::abs(hit.distance - (ray.origin.z - 1)) < 1e-3;
    }));
}

}  // namespace
}  // namespace karst::test

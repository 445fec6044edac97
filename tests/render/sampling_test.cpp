// Each sampler against its own density, by integrating both ways.
#include <cmath>
#include <set>

#include "render/lights/emitter_tree.h"
#include "render/path/bounce_lanes.h"
#include "render/path/sampler.h"
#include "render/shading/random.h"
#include "render/shading/surface.h"
#include "render/studio.h"
#include "support/simd_targets.h"

namespace karst::test {
namespace {

using shading::mix_bits;
using shading::sobol_pair;

constexpr unsigned points = 1 << 16;

template <class Function>
double integrate_over_sphere(Function function) {
    double sum = 0;
    for (unsigned i = 0; i < points; ++i)
        sum += function(shading::cap_direction(sobol_pair(i, mix_bits(9)), 2));
    return sum * 4 * shading::pi / points;
}

TEST(Sampling, SobolPairsFillEveryGrid) {
    for (unsigned seed = 1; seed < 20; ++seed) {
        for (int columns = 1; columns <= 256; columns *= 2) {
            std::set<std::pair<int, int>> cells;
            for (unsigned i = 0; i < 256; ++i) {
                const glm::ivec2 cell(sobol_pair(i, mix_bits(seed)) * glm::vec2(columns, 256 / columns));
                cells.emplace(cell.x, cell.y);
            }
            ASSERT_EQ(cells.size(), 256) << seed << " " << columns;
        }
    }
}

TEST(Sampling, OneSobolPointIsUniformOverSeeds) {
    for (const unsigned index : {0, 5}) {
        std::array<double, 64> counts{};
        for (unsigned seed = 0; seed < 64'000; ++seed) {
            const glm::ivec2 cell(sobol_pair(index, mix_bits(seed)) * 8.0f);
            ++counts[cell.x * 8 + cell.y];
        }
        double chi_squared = 0;
        for (const double count : counts) chi_squared += (count - 1000) * (count - 1000) / 1000;
        EXPECT_LT(chi_squared, 110);  // The 99.98th percentile, with 63 degrees of freedom.
    }
}

TEST(Sampling, BatchesEqualSingleDrawsOnEveryTarget) {
    for_each_simd_target([] {
        constexpr int count = 37;
        BatchSampler sampler;
        for (int i = 0; i < count; ++i) {
            sampler.seed[i] = mix_bits(i);
            sampler.sample[i] = 1000 * i;
            sampler.vertex[i] = i % 5;
            sampler.evenly[i] = i % 2;
        }
        Vec2Column pairs;
        sampler.draw(Use::sun, count, pairs);
        for (int i = 0; i < count; ++i) {
            const std::uint32_t sequence = sequence_for(mix_bits(i), i % 5, Use::sun);
            EXPECT_EQ(pairs[i], (i % 2 != 0 ? sobol_pair : shading::random_pair)(1000 * i, sequence));
        }
    });
}

TEST(Sampling, MattBatchesScatterAsTheyRespondOnEveryTarget) {
    for_each_simd_target([] {
        constexpr int count = 101;
        BounceSurfaces surfaces;
        Vec2Column pairs;
        for (int i = 0; i < count; ++i) {
            const glm::vec3 turned = shading::cap_direction(sobol_pair(i, mix_bits(2)), 2);
            surfaces.normal.set(i, i < 6 ? glm::vec3(normal_of(static_cast<Face>(i))) : turned);
            surfaces.color.set(i, glm::vec3(0.5f));
            pairs.x[i] = sobol_pair(i, mix_bits(3)).x;
            pairs.y[i] = sobol_pair(i, mix_bits(3)).y;
        }
        BsdfSamples scattered;
        scatter_matt(surfaces, pairs, count, scattered);
        LightSamples lights;
        lights.direction = scattered.direction;
        BsdfValues values;
        evaluate_matt(surfaces, lights, count, values);
        for (int i = 0; i < count; ++i) {
            EXPECT_NEAR(glm::length(scattered.direction[i]), 1, 1e-5);
            EXPECT_NEAR(glm::dot(scattered.direction[i], surfaces.normal[i]), std::sqrt(1 - pairs.x[i]),
                        1e-5);
            EXPECT_NEAR(values.density[i], scattered.density[i], 1e-5);
            EXPECT_NEAR(values.value[i].g, scattered.weight[i].g * scattered.density[i], 1e-5);
        }
    });
}

TEST(Sampling, TheCircleIsRound) {
    for (int i = 0; i < 1000; ++i) {
        const float u = static_cast<float>(i) / 1000;
        EXPECT_LT(glm::distance(shading::on_circle(u),
                                -glm::vec2(std::cos(2 * shading::pi * u), std::sin(2 * shading::pi * u))),
                  5e-6);
    }
}

TEST(Sampling, MetalScattersAsItResponds) {
    const glm::vec3 color(0.7f);
    for (const float slope : {0.15f, 0.5f, 1.0f}) {
        const glm::vec3 view = glm::normalize(glm::vec3(0.8f, 0.3f, slope));
        const auto probe = [](glm::vec3 light) { return 2 + light.x + light.z * light.y; };
        double sampled = 0;
        for (unsigned i = 0; i < points; ++i) {
            const shading::BsdfSample scatter =
                shading::scatter_metal(color, slope, view, sobol_pair(i, mix_bits(1)));
            sampled += scatter.weight.r * probe(scatter.direction) / points;
        }
        const double integrated = integrate_over_sphere([&](glm::vec3 light) {
            return light.z > 0 ? shading::evaluate_metal(color, slope, view, light).value.r * probe(light)
                               : 0;
        });
        EXPECT_NEAR(sampled, integrated, integrated / 200);
    }
}

TEST(Sampling, EnvironmentSamplesMatchLookups) {
    Random random(1);
    const auto panorama = std::make_shared<Image>(12, 7);
    for (glm::vec4& pixel : panorama->pixels())
        pixel = glm::vec4(static_cast<float>(std::pow(random.real(), 6)));
    const Environment environment({panorama, 1, -130});
    const auto probe = [](const LightSample& light) { return light.radiance.r * (1.1 + light.direction.x); };
    double sampled = 0;
    for (unsigned i = 0; i < points; ++i) {
        const LightSample light = environment.sample(sobol_pair(i, mix_bits(1)));
        sampled += probe(light) / light.density / points;
    }
    EXPECT_NEAR(integrate_over_sphere([&](glm::vec3 v) { return environment.towards(v).density; }), 1, 0.005);
    EXPECT_NEAR(integrate_over_sphere([&](glm::vec3 v) { return probe(environment.towards(v)); }), sampled,
                sampled / 200);
}

/// The light that a tree's samples bring to a receiver, and how many of their densities it cannot find again.
std::pair<double, int> sample_emitters(const Snapshot& voxels, const EmitterTree& tree,
                                       const Receiver& receiver) {
    const std::vector<Receiver> receivers(batch_capacity, receiver);
    Vec2Column choices;
    Vec2Column places;
    LightSamples lights;
    BatchColumn<const EmitterFace*> faces{};
    double sum = 0;
    int mismatched = 0;
    for (unsigned first = 0; first < points; first += batch_capacity) {
        for (int i = 0; i < batch_capacity; ++i) {
            choices.x[i] = (static_cast<float>(first + i) + 0.5f) / points;
            places.x[i] = sobol_pair(first + i, mix_bits(1)).x;
            places.y[i] = sobol_pair(first + i, mix_bits(1)).y;
        }
        tree.sample(receivers, choices, places, lights, faces);
        for (int i = 0; i < batch_capacity; ++i) {
            const Ray ray{receiver.position, lights.direction[i]};
            const Hit hit = voxels.trace(ray);
            if (lights.density[i] == 0 || !faces[i]->is_met_by(hit)) continue;
            const float cosine = std::max(glm::dot(ray.direction, receiver.normal), 0.0f);
            sum += lights.radiance[i].r * cosine / lights.density[i] / points;
            const float density = tree.density(receiver, hit, ray.at(hit.distance));
            mismatched += std::abs(density / lights.density[i] - 1) > 1e-3f ? 1 : 0;
        }
    }
    return {sum, mismatched};
}

TEST(Sampling, EmitterSamplesFindAllThatRaysSee) {
    Studio studio;
    Random random(1);
    for (int i = 0; i < 60; ++i) {
        studio.add(Box::cube(random.voxel({{-9, 1, -9}, {9, 9, 9}}), 1 + i % 2),
                   {.emission = glm::vec3(static_cast<float>(i % 7))});
    }
    const ModelId model = studio.models.add(studio.volume);
    ASSERT_TRUE(studio.models.place({model, {{-20, 4, 3}, rotation_from_degrees(20, 50, 5), {1, 0.5, 0.7}}}));
    ASSERT_TRUE(studio.models.place({model, {{2, 3, 19}, rotation_from_degrees(70, 0, 35), {-0.8, 1, 1}}}));
    studio.add(Box::cube({16, 0, 0}, 16), {.emission = glm::vec3(3)});
    const Snapshot snapshot = Snapshot::build(studio.volume).value().with_models(studio.models).value();
    const OpticsTable optics(studio.materials, {}, snapshot);
    const EmitterTree tree(snapshot, optics);
    for (const Receiver& receiver :
         {Receiver{{0.3, -1, 0.6}, {0, 1, 0}}, Receiver{{-12.5, -2, 12.2}, {-0.48f, 0.8f, 0.36f}}}) {
        const double seen = integrate_over_sphere([&](glm::vec3 v) {
            return optics[snapshot.trace({receiver.position, v})].emission.r *
                   std::max(glm::dot(v, receiver.normal), 0.0f);
        });
        for_each_simd_target([&] {
            const auto [sampled, mismatched] = sample_emitters(snapshot, tree, receiver);
            EXPECT_NEAR(sampled, seen, seen / 100);
            EXPECT_LT(mismatched, 10);
        });
    }
}

TEST(EmitterFaces, BeyondTheirLimitAreTheNearest) {
    MaterialTable materials;
    const MaterialId lamp = materials.add({.name = "lamp", .emission = {1, 1, 1}}).value();
    Volume volume;
    Random random(1);
    for (int i = 0; i < 500; ++i) volume.set(random.voxel(Box::cube({-90, -90, -90}, 180)), lamp);
    const Snapshot snapshot = Snapshot::build(volume).value();
    const OpticsTable optics(materials, {}, snapshot);
    const glm::dvec3 eye(20, -5, 7);
    const auto distances = [&](std::size_t most) {
        std::vector<double> all;
        for (const EmitterFace& face : find_emitter_faces(snapshot, optics, eye, most))
            all.push_back(glm::distance(face.center(), eye));
        std::ranges::sort(all);
        return all;
    };
    std::vector<double> nearest = distances(1 << 20);
    ASSERT_GT(nearest.size(), 2900);
    nearest.resize(100);
    EXPECT_EQ(distances(100), nearest);
}

}  // namespace
}  // namespace karst::test

#include "karst/field/generator.h"

#include "field/eval/chunk_builder.h"
#include "field/eval/tape.h"
#include "field/noise.h"
#include "field/unpruned.h"
#include "support/chunk_hash.h"
#include "support/helpers.h"
#include "support/simd_targets.h"

namespace karst::test {
namespace {

using namespace field;

class ShapeMaker {
public:
    explicit ShapeMaker(unsigned seed) : random_(seed) {}

    Field field() {
        const Noise noise{.size = size(4, 300),
                          .octaves = random_.integer(1, 4),
                          .cellular = random_.integer(0, 6) == 0,
                          .ridged = random_.integer(0, 3) == 0,
                          .seed = static_cast<std::uint32_t>(random_.integer(0, 99))};
        switch (random_.integer(0, 5)) {
            case 0: return noise2(noise);
            case 1: return sin(x() / size(2, 30) + y() / size(2, 30));
            case 2: return clamp(floor(z() / 9) / (y() + 0.25), -1, 1);
            default: return noise3(noise);
        }
    }

    Shape shape(int depth) {
        for (;;) {
            // Some functions refuse a stamp.
            if (Shape made = any_shape(depth); made.error().empty()) return made;
        }
    }

    Shape any_shape(int depth) {
        const auto id = static_cast<MaterialId>(random_.integer(1, 6));
        const std::array n{size(3, 30), size(3, 30), size(3, 30)};
        if (depth == 0) {
            Volume model;
            fill(model, Box::cube({-3, -9, 2}, 22), id);
            model.set({5, 5, 5}, 6);
            const std::array leaves{
                sphere(n[0]).as(id),         box(n[0], n[1], 2 * n[2]).as(id),   torus(n[0], n[1] / 3).as(id),
                cone(n[0], 2 * n[1]).as(id), heightfield(field() * n[0]).as(id), stamp(model)};
            return leaves[random_.integer(0, 6)].translate(n[1], n[2], n[0]);
        }
        const Shape a = shape(depth - 1);
        const Shape b = shape(depth / 2);
        const Field amount = field() * (n[0] / 2);
        switch (random_.integer(0, 13)) {
            case 0: return subtract(a, b);
            case 1: return union_of({intersect(a, b.scale(2)), b.shell(2)});
            case 2: return smooth_union(a, b, n[0]);
            case 3: return smooth_subtract(a, b, n[0]);
            case 4: return a.rotate(n[0], -n[1], n[2]);
            case 5: return a.scale(n[0] / 10, -n[1] / 10, 1).translate(0, 30, 0);
            case 6: return union_of({a, sphere(n[2] / 4).as(id).tile(n[0] + 9, 0, n[1] + 9)});
            case 7: return a.displace(amount);
            case 8: return a.warp(amount, field() * 3, 0);
            case 9: return a.paint(id, {.depth = 3, .flatter_than = 50});
            case 10:
                return union_of(
                    {a, scatter(cone(4, 20).as(id),
                                {.ground = b, .spacing = 14, .chance = amount, .max_scale = 1.3})});
            default: return union_of({a, b.paint(id, {.where = amount})});
        }
    }

private:
    double size(double low, double high) { return random_.real(low, high); }
    Random random_;
};

MaterialTable some_materials() {
    MaterialTable materials;
    EXPECT_TRUE(materials.add({.name = "rock"}) &&
                materials.add({.name = "water", .state = MatterState::liquid}));
    return materials;
}

TEST(Generator, PruningChangesNothing) {
    int mixed = 0;
    for (unsigned seed = 0; seed < 60; ++seed) {
        const Shape shape = ShapeMaker(seed).shape(3);
        const ChunkKey key{{0, 0, seed % 7 == 0 ? -1 : 0}, seed % 4 == 0 ? 2 : 0};
        const Generator generator =
            must(Generator::create(shape, some_materials(), {.smooth = seed % 5 == 0, .seed = seed}));
        const Chunk pruned = generator(key);
        ASSERT_EQ(hash_of(pruned), hash_of(unpruned(generator)(key))) << "seed " << seed;
        mixed += pruned.ids.uniform() ? 0 : 1;
    }
    EXPECT_GT(mixed, 40);
}

TEST(Raster, ItsMasksHoldTheSameVoxelsAsItsChunks) {
    const MaterialTable materials = some_materials();
    int mixed = 0;
    for (unsigned seed = 0; seed < 20; ++seed) {
        const Shape shape = ShapeMaker(seed).shape(2);
        const Field id = if_negative(shape.distance(), data_of(shape).material, 0);
        Raster raster = must(Raster::create(id, {0, seed, &materials}));
        Channel::Sections sections;
        raster.for_each_mask({}, [&](int section, std::uint16_t value, const VoxelMask& mask) {
            sections[section] = sections[section].with(mask, value);
        });
        const Chunk whole{raster({})};
        ASSERT_EQ(hash_of(Chunk{Channel(std::move(sections))}), hash_of(whole)) << "seed " << seed;
        mixed += whole.ids.uniform() ? 0 : 1;
    }
    EXPECT_GT(mixed, 10);
}

Shape landscape() {
    const Shape ground =
        heightfield(30 + 25 * noise2({.size = 90, .octaves = 3, .ridged = true}) * sin(z() / 40));
    const Shape caves =
        implicit(noise3({.size = 20, .cellular = true}) - 0.3 + 0.1 * noise2({.size = 9, .cellular = true}));
    const Shape rough = ground.displace(6 * noise3({.size = 17, .octaves = 2})).paint(3, {.depth = 2});
    return union_of({plane(25).as(2), subtract(rough, caves),
                     scatter(box(3, 20, 7).rotate(10, 0, 0).as(4), {.ground = ground})});
}

TEST(Generator, GivesPinnedBitsOnEveryTarget) {
    for_each_simd_target([] {
        const Generator blocks = Generator::create(landscape(), some_materials()).value();
        EXPECT_EQ(hash_of(blocks({{-1, 0, 15'000'000}})), 0x23ee4ec04523da7cu);
        EXPECT_EQ(hash_of(blocks({{3, 0, -2}, 2})), 0xbb3bda957e908f69u);
        EXPECT_EQ(
            hash_of(
                Generator::create(landscape(), some_materials(), {.smooth = true, .seed = 5}).value()({})),
            0x3eccab3b1101f1bcu);
    });
}

TEST(Generator, AFarSceneHasTheSameVoxels) {
    constexpr int away = 1'000'000'037;
    const Box region{{-30, 0, -30}, {30, 60, 30}};
    const glm::ivec3 offset(away, -away, away);
    const Volume near = Generator::create(landscape(), {}).value().volume(region).value();
    const Volume far = Generator::create(landscape().translate(away, -away, away), {})
                           .value()
                           .volume({region.min + offset, region.max + offset})
                           .value();
    int different = 0;
    for_each_voxel(region, [&](VoxelPos p) { different += near.get(p) != far.get(p + offset) ? 1 : 0; });
    EXPECT_EQ(different, 0);
    EXPECT_FALSE(near.bounds().empty());
}

TEST(Generator, FoldedConstantsRoundAsPlainArithmeticDoes) {
    // Each is zero but for rounding, so its sign shows the last bit.
    const auto check = [](auto formula) {
        const Chunk chunk = Generator::create(implicit(formula(x(), y(), z())), {}).value()({});
        int different = 0;
        int solid = 0;
        for_each_voxel(Box::cube({}, chunk_side), [&](VoxelPos p) {
            const bool inside = formula(p.x + 0.5, p.y + 0.5, p.z + 0.5) < 0;
            solid += inside ? 1 : 0;
            different += inside != (chunk.ids.get(local_of(p)) != air) ? 1 : 0;
        });
        EXPECT_EQ(different, 0);
        EXPECT_GT(solid, 1000);
    };
    check([](const auto& a, const auto&, const auto&) { return (a * 0.1 + 0.7) - (a + 7) * 0.1; });
    check([](const auto&, const auto& b, const auto&) { return (0.7 - 0.1 * b) + (b - 7) * 0.1; });
    check([](const auto& a, const auto& b, const auto& c) {
        return (a * 0.3 - c * 0.3 - 0.6) - (a - c - 2) * 0.3 * (b / b);
    });
}

TEST(Generator, SharedLatticeWorkEqualsSingleSamples) {
    // A y that only seems to vary with x takes the other kernel.
    const Field noise = noise3({.size = 7.3, .octaves = 2});
    const auto hash = [](const Field& field) {
        return hash_of(unpruned(must(Generator::create(implicit(field), {})))({{-1, 2, 0}}));
    };
    EXPECT_EQ(hash(noise), hash(noise.at(x(), y() + (x() - x()), z())));
}

TEST(Noise, StaysWithinItsBounds) {
    Random random(1);
    for (const Op op : {Op::gradient2, Op::gradient3, Op::cellular2, Op::cellular3}) {
        for (std::uint32_t round = 0; round < 2000; ++round) {
            Ranges3 box{};
            for (int a = 0; a < arity(op); ++a) {
                box[a].low = random.real(-99, 99);
                box[a].high = box[a].low + std::pow(random.real(), 3) * 0.6;
            }
            const Range range = bound({.op = op, .seed = round}, box);
            for (int i = 0; i < 20; ++i) {
                const glm::dvec3 p{random.real(box[0].low, box[0].high), random.real(box[1].low, box[1].high),
                                   random.real(box[2].low, box[2].high)};
                const double value =
                    dispatch(op, [&]<Op known>() { return apply<known>(p.x, p.y, p.z, round); });
                ASSERT_TRUE(value >= range.low && value <= range.high) << round;
            }
        }
    }
}

TEST(Noise, IsCentredAndUncorrelatedBetweenCellsAndSeeds) {
    Random random(1);
    constexpr int count = 40'000;
    std::array<double, 6> sums{};
    for (int i = 0; i < count; ++i) {
        const glm::dvec3 p = random.point(Box::cube({-500, -500, -500}, 1000));
        const auto at = [&](glm::dvec3 q, std::uint32_t seed) {
            return noise::gradient(q.x, q.y, q.z, noise::mix_seed(seed, 0));
        };
        const double value = at(p, 0);
        const std::array others{1.0,
                                value,
                                at(p + glm::dvec3(2, 0, 0), 0),
                                at(p + glm::dvec3(0, 2, 0), 0),
                                at(p + glm::dvec3(0, 0, 2), 0),
                                at(p, 1)};
        for (std::size_t k = 0; k < sums.size(); ++k) sums[k] += value * others[k] / count;
    }
    EXPECT_NEAR(sums[0], 0, 0.005);
    EXPECT_NEAR(std::sqrt(sums[1]), 0.28, 0.05);
    for (std::size_t k = 2; k < sums.size(); ++k) EXPECT_NEAR(sums[k] / sums[1], 0, 0.03) << k;
}

TEST(Noise, IsAsSmoothFarAway) {
    const Generator generator = Generator::create(heightfield(40 * noise2({.size = 100}) + 64), {}).value();
    for (const int start : {0, 1'000'000'037}) {
        const Volume volume = generator.volume({{start, 0, start}, {start + 500, 128, start + 1}}).value();
        const auto height = [&](int i) {
            return volume.cropped({{start + i, 0, start}, {start + i + 1, 128, start + 1}}).bounds().max.y;
        };
        int steps = 0;
        for (int i = 0; i < 499; i += 3) {
            const int step = std::abs(height(i + 1) - height(i));
            ASSERT_LE(step, 1);
            steps += step;
        }
        EXPECT_GT(steps, 10);
    }
}

}  // namespace
}  // namespace karst::test

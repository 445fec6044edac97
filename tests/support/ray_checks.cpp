#include "support/ray_checks.h"

#include <cmath>
#include <glm/common.hpp>
#include <set>

#include "support/helpers.h"
#include "trace/tree_pool.h"

namespace karst::test {
namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();
constexpr MaterialId glass = 2;

/// Amanatides and Woo's walk, a voxel at a time, until the ray has left `bounds` for good.
template <class Voxels>
Hit dda(const Voxels& volume, const Box& bounds, const Ray& ray) {
    const glm::dvec3 direction = glm::normalize(glm::dvec3(ray.direction));
    const glm::ivec3 step(glm::sign(direction));
    glm::ivec3 voxel(glm::floor(ray.origin));
    Face face = Face::none;
    for (double distance = 0; distance < ray.max_distance;) {
        const MaterialId material = volume.get(VoxelPos::from(voxel));
        if (material != ray.medium)
            return {static_cast<float>(distance), VoxelPos::from(voxel), material, face};
        int axis = 0;
        distance = infinity;
        for (int a = 0; a < 3; ++a) {
            if (step[a] > 0 ? voxel[a] >= bounds.max.vec()[a] : voxel[a] < bounds.min.vec()[a]) return {};
            const double exit = (voxel[a] + (step[a] > 0 ? 1 : 0) - ray.origin[a]) / direction[a];
            if (step[a] == 0 || exit >= distance) continue;
            distance = exit;
            axis = a;
        }
        voxel[axis] += step[axis];
        face = static_cast<Face>(2 * axis + (step[axis] < 0 ? 1 : 0));
    }
    return {};
}

template <class Voxels>
void expect_agreement(const std::vector<Hit>& hits, const Voxels& volume, const std::vector<Ray>& rays) {
    const Box bounds = volume.bounds();
    std::size_t wrong = 0;
    std::size_t found = 0;
    std::size_t example = 0;
    for (std::size_t i = 0; i < rays.size(); ++i) {
        const Hit truth = dda(volume, bounds, rays[i]);
        const Hit& hit = hits[i];
        found += truth ? 1 : 0;
        const bool same = truth ? std::abs(hit.distance - truth.distance) <= 0.01f &&
                                      hit.voxel == truth.voxel && hit.face == truth.face &&
                                      hit.material == truth.material
                                : !hit;
        if (!same && wrong++ == 0) example = i;
    }
    EXPECT_GT(found, rays.size() / 10);
    EXPECT_LE(wrong * 1'000'000, 50 * rays.size()) << wrong << " are wrong; the first is ray " << example;
}

/// Boxes of all sizes, dust, thin sheets, and a patch with hundreds of materials.
Volume clutter(const Box& box, Random& random) {
    Volume volume;
    EditView view = volume.edit(box);
    view.fill(Box::cube(box.min + glm::ivec3(10), 70), glass);
    for (int i = 0; i < 150; ++i) {
        const VoxelPos corner = random.voxel(box);
        const glm::ivec3 size{random.integer(1, 24), random.integer(1, 1 + 1 + i % 20),
                              random.integer(1, 24)};
        view.fill({corner, corner + size}, static_cast<MaterialId>(random.integer(0, 6)));
    }
    for (int i = 0; i < 1500; ++i) view.set(random.voxel(box), 65535);
    for_each_voxel(Box::cube(box.max - glm::ivec3(24), 24), [&](VoxelPos p) {
        if (random.integer(0, 4) == 0) view.set(p, static_cast<MaterialId>(random.integer(1, 900)));
    });
    volume.commit(view);
    return volume;
}

/// 64 rays as a camera makes them, from one point or in parallel.
void add_tile(glm::dvec3 eye, glm::dvec3 target, Random& random, std::vector<Ray>& rays) {
    const double spread = std::exp2(random.real(-6, 0));
    const bool parallel = random.integer(0, 3) == 0;
    const float limit = random.integer(0, 4) == 0 ? static_cast<float>(random.real(1, 200)) : infinity;
    for (int i = 0; i < 64; ++i) {
        const glm::dvec3 offset = glm::dvec3(random.direction()) * spread * 4.0;
        const glm::dvec3 origin = parallel ? eye + offset : eye;
        rays.push_back({origin, target + offset - origin, limit});
    }
}

/// Unrelated voxels at each of four levels, of which a random half of the chunks have arrived.
class Levels {
public:
    explicit Levels(Random& random) {
        for (int level = 0; level < 4; ++level) {
            cells_[level] = clutter(Box::cube({-64, -64, -64}, 128), random);
            if (level == 1) fill(cells_[level], Box::cube({}, 64), glass);
            for_each_voxel(Box::cube({-1, -1, -1}, 2), [&](VoxelPos p) {
                if (random.integer(0, 2) == 0) arrived_.insert({ChunkPos::from(p.vec()), level});
            });
        }
    }

    [[nodiscard]] static Box bounds() { return Box::cube({-512, -512, -512}, 1024); }

    [[nodiscard]] MaterialId get(VoxelPos p) const {
        for (int level = 0; level < 4; ++level) {
            if (arrived_.contains(ChunkKey::holding(p, level)))
                return cells_[level].get(VoxelPos::from(p.vec() >> level));
        }
        return air;
    }

    [[nodiscard]] Snapshot snapshot() const {
        const auto pool = std::make_shared<TreePool>();
        std::vector<PooledTree> trees;
        std::vector<const PooledTree*> pointers;
        trees.reserve(arrived_.size());
        pointers.reserve(arrived_.size());
        for (const ChunkKey key : arrived_)
            pointers.push_back(
                &trees.emplace_back(pool->add(key, cells_[key.level].chunk(key.position).ids)));
        return pool->snapshot(pointers, {}).value();
    }

private:
    std::array<Volume, 4> cells_;
    std::set<ChunkKey> arrived_;
};

}  // namespace

void expect_finest_level_is_traced(const TraceAll& trace) {
    for (unsigned seed = 0; seed < 3; ++seed) {
        Random random(seed);
        const Levels levels(random);
        const Box box = Box::cube({-150, -150, -150}, 300);
        std::vector<Ray> rays;
        for (int tile = 0; tile < 50; ++tile) add_tile(random.point(box), random.point(box), random, rays);
        for (int i = 0; i < 4000; ++i) {
            const glm::dvec3 origin = random.point(box);
            rays.push_back(
                {origin, random.direction(), infinity, levels.get(VoxelPos::from(glm::floor(origin)))});
        }
        expect_agreement(trace(levels.snapshot(), rays), levels, rays);
    }
}

Hit trace_by_dda(const Volume& volume, const Box& bounds, const Ray& ray) {
    return dda(volume, bounds, ray);
}

void expect_agreement_with_dda(const TraceAll& trace) {
    // The second box needs a larger grid than the first.
    for (const Box box :
         {Box{{-70, -90, -60}, {90, 50, 100}},
          Box{{world_limit - 500, -world_limit + 99, 7}, {world_limit - 200, -world_limit + 200, 120}}}) {
        Random random(box.min.z);
        const Volume volume = clutter(box, random);
        const Box around{box.min - glm::ivec3(40), box.max + glm::ivec3(40)};
        std::vector<Ray> rays;
        for (int tile = 0; tile < 1000; ++tile)
            add_tile(random.point(around), random.point(box), random, rays);
        // Rays that start among the voxels that their neighbours hit.
        for (int tile = 0; tile < 500; ++tile) {
            const glm::dvec3 eye = random.point(Box::cube(box.max - glm::ivec3(26), 26));
            const glm::vec3 direction = random.direction();
            for (int i = 0; i < 64; ++i) rays.push_back({eye + glm::dvec3(random.direction()), direction});
        }
        for (int i = 0; i < 100'003; ++i) {
            Ray ray{random.point(i % 4 == 0 ? around : box),
                    random.direction() * static_cast<float>(random.real(0.1, 9))};
            if (i % 3 == 0) ray.max_distance = static_cast<float>(random.real(0, 60));
            if (i % 11 == 0) ray.direction[i % 3] = 0;
            if (i % 5 != 0) ray.medium = volume.get(VoxelPos::from(glm::floor(ray.origin)));
            rays.push_back(ray);
        }
        expect_agreement(trace(Snapshot::build(volume).value(), rays), volume, rays);
    }
}

void expect_wide_scenes_work(const TraceAll& trace) {
    for (const int gap : {1500, 9000, 1'000'000, 16'000'000}) {
        Volume volume;
        fill(volume, Box::cube({-gap / 2, 0, 0}, 3), 1);
        fill(volume, Box::cube({gap / 2, 0, 0}, 3), 7);
        volume.set({0, gap / 4, -gap / 2}, 3);
        std::vector<Ray> rays(64, {{4.5 - gap / 2.0, 1.5, 1.5}, {1, 0, 0}});
        rays.push_back({{0.5, gap / 4.0 + 0.5, 100}, {0, 0, -1}});
        rays.push_back({{0.5, 1.5, 1.5}, {1, 1, -1}});
        const std::vector<Hit> hits = trace(Snapshot::build(volume).value(), rays);
        EXPECT_EQ(hits[9].voxel, (VoxelPos{gap / 2, 1, 1}));
        EXPECT_FLOAT_EQ(hits[9].distance, static_cast<float>(gap - 4.5));
        EXPECT_EQ(hits[9].material, 7);
        EXPECT_EQ(hits[64].material, 3);
        EXPECT_FALSE(hits[65]);
    }
    Volume tunnel;
    fill(tunnel, {{0, 0, 0}, {80'001, 3, 3}}, 1);
    fill(tunnel, {{0, 1, 1}, {80'000, 2, 2}}, air);
    const std::vector<Ray> rays{{{0.5, 1.5, 1.5}, {1, 0, 0}}};
    EXPECT_EQ(trace(Snapshot::build(tunnel).value(), rays)[0].distance, 79'999.5f);
}

void expect_no_leaks(const TraceAll& trace) {
    constexpr int radius = 37;
    const auto steps_from_center = [](VoxelPos p) { return std::abs(p.x) + std::abs(p.y) + std::abs(p.z); };
    Volume volume;
    EditView view = volume.edit(Box::world());
    for_each_voxel(Box::cube({-radius, -radius, -radius}, 2 * radius + 1), [&](VoxelPos p) {
        if (steps_from_center(p) == radius) view.set(p, 1);
    });
    volume.commit(view);
    Random random(3);
    std::vector<Ray> rays;
    for (int group = 0; group < 3000; ++group) {
        const Box middle = Box::cube({-9, -9, -9}, 18);
        const glm::dvec3 origin = group % 3 == 0
                                      ? random.point(middle)
                                      : glm::dvec3(random.voxel(middle).vec()) / (1.0 * (group % 3));
        const glm::dvec3 aim = glm::round(glm::dvec3(random.direction()) * 30.0);
        for (int i = 0; i < 64; ++i) {
            const glm::dvec3 corner =
                aim + glm::dvec3(random.voxel(Box::cube({}, group % 2 == 0 ? 2 : 30)).vec());
            if (corner != origin) rays.push_back({origin, corner - origin});
        }
    }
    const std::vector<Hit> hits = trace(Snapshot::build(volume).value(), rays);
    const auto from_inside = [&](const Hit& hit) {
        return hit && steps_from_center(hit.voxel) == radius &&
               steps_from_center(hit.voxel + normal_of(hit.face)) == radius - 1;
    };
    EXPECT_EQ(std::ranges::count_if(hits, from_inside), std::ssize(hits));
}

void expect_documented_edge_cases(const TraceAll& trace) {
    Volume volume;
    fill(volume, Box::cube({0, 0, 0}, 2), 1);
    fill(volume, Box::cube({62, 62, 62}, 2), glass);
    fill(volume, Box::cube({10, 10, 10}, 2), 3);
    constexpr float nan = std::numeric_limits<float>::quiet_NaN();
    const Hit miss;
    const std::vector<std::pair<Ray, Hit>> cases{
        {{{0.5, 0.5, 0.5}, {1, 0, 0}}, {0, {0, 0, 0}, 1, Face::none}},
        {{{0, 0.5, 0.5}, {1, 0, 0}}, {0, {0, 0, 0}, 1, Face::none}},
        {{{0, 0.5, 0.5}, {-1, 0, 0}}, miss},
        {{{12, 10.5, 10.5}, {-1, 0, 0}}, {0, {11, 10, 10}, 3, Face::none}},
        {{{12, 10.5, 10.5}, {1, 0, 0}}, miss},
        {{{5, 10, 10}, {1, -0.0f, 0}}, {5, {10, 10, 10}, 3, Face::neg_x}},
        {{{5, 12, 10}, {1, 0, 0}}, miss},
        {{{-3, 0, 0}, {1, 0, 0}}, {3, {0, 0, 0}, 1, Face::neg_x}},
        {{{-3, 0, 0}, {1, 0, 0}, 3}, miss},
        {{{5, 10, 10}, {1, 0, 0}, 5}, miss},
        {{{0.5, 1e9, 0.5}, {0, -1e-9f, 0}}, {1e9f, {0, 1, 0}, 1, Face::pos_y}},
        {{{62.5, 63, 63}, {1, 0, 0}, infinity, glass}, {1.5f, {64, 63, 63}, air, Face::neg_x}},
        {{{1.5, 1, 1}, {-1, 0, 0}, infinity, 1}, {1.5f, {-1, 1, 1}, air, Face::pos_x}},
        {{{-5.5, 1, 1}, {1, 0, 0}, infinity, glass}, {0, {-6, 1, 1}, air, Face::none}},
        {{{0.5, 0.5, 0.5}, {0, 0, 0}}, miss},
        {{{0.5, 0.5, 0.5}, {1, nan, 0}}, miss},
        {{{0.5, 0.5, 0.5}, {infinity, 0, 0}}, miss},
        {{{0.5, nan, 0.5}, {1, 0, 0}}, miss},
        {{{-infinity, 0.5, 0.5}, {1, 0, 0}}, miss},
        {{{0.5, 0.5, 0.5}, {1, 0, 0}, nan}, miss},
        {{{0.5, 0.5, 0.5}, {1, 0, 0}, 0}, miss},
        {{{0.5, 0.5, 0.5}, {nan, 0, 0}, infinity, glass}, miss},
    };
    std::vector<Ray> rays;
    for (const std::size_t copies : {1, 64}) {  // Copies of a ray go as a beam.
        rays.clear();
        for (const auto& pair : cases) rays.insert(rays.end(), copies, pair.first);
        const std::vector<Hit> hits = trace(Snapshot::build(volume).value(), rays);
        for (std::size_t i = 0; i < hits.size(); ++i) {
            const Hit& expected = cases[i / copies].second;
            ASSERT_FLOAT_EQ(hits[i].distance, expected.distance) << "case " << i / copies;
            ASSERT_EQ(std::tuple(hits[i].voxel, hits[i].material, hits[i].face),
                      std::tuple(expected.voxel, expected.material, expected.face))
                << "case " << i / copies;
        }
    }
    EXPECT_FALSE(trace(Snapshot(), rays)[0]);
    EXPECT_TRUE(trace(Snapshot(), {}).empty());
}

}  // namespace karst::test

// Rays among shaped blocks, against every triangle of their meshes.
#include <glm/common.hpp>
#include <glm/matrix.hpp>

#include "karst/mesh/blocks.h"
#include "support/shaped_blocks.h"
#include "support/simd_targets.h"
#include "support/worlds.h"
#include "trace/shapes/block_shapes.h"

namespace karst::test {
namespace {

struct Found {
    double distance = std::numeric_limits<double>::infinity();
    VoxelPos voxel{};
    glm::dvec3 normal{0};
};

class MeshedBlocks {
public:
    MeshedBlocks(const ShapedBlocks& blocks, const Volume& volume) : blocks_(blocks), volume_(volume) {
        for (std::size_t id = 0; id < blocks.materials.size(); ++id) {
            Material material = blocks.materials[static_cast<MaterialId>(id)];
            material.name = "one";
            MaterialTable table;
            EXPECT_TRUE(table.add(material.shape == BlockShape::cube ? of_boxes({{}}, material) : material));
            unpack(BlockTypes(table)[1].faces, meshes_.emplace_back());
        }
        volume.for_each_solid([&](VoxelPos p, MaterialId id) { solids_.emplace_back(p, id); });
    }

    /// Front faces only, by the method of Moller and Trumbore.
    [[nodiscard]] Found trace(glm::dvec3 origin, glm::dvec3 direction) const {
        Found best;
        for (const auto& [p, id] : solids_) {
            const glm::dvec3 from = origin - glm::dvec3(p.vec());
            if (glm::length(glm::cross(from - 0.5, direction)) > glm::length(direction)) continue;
            const Triangles& mesh = meshes_[id];
            for (std::size_t i = 0; i < mesh.indices.size(); i += 3) {
                const MeshVertex& a = mesh.vertices[mesh.indices[i]];
                const MeshVertex& b = mesh.vertices[mesh.indices[i + 1]];
                const MeshVertex& c = mesh.vertices[mesh.indices[i + 2]];
                if (glm::dot(glm::dvec3(a.normal), direction) >= 0) continue;
                const glm::dvec3 s =
                    glm::inverse(glm::dmat3(b.position - a.position, c.position - a.position, -direction)) *
                    (from - glm::dvec3(a.position));
                if (s.x < 0 || s.y < 0 || s.x + s.y > 1 || s.z <= 0 || s.z >= best.distance) continue;
                const glm::dvec2 uv =
                    glm::dvec2(a.uv) + s.x * glm::dvec2(b.uv - a.uv) + s.y * glm::dvec2(c.uv - a.uv);
                if (shows(p, blocks_.materials[id], a.normal, uv)) best = {s.z, p, a.normal};
            }
        }
        return best;
    }

private:
    [[nodiscard]] bool shows(VoxelPos p, const Material& material, glm::vec3 normal, glm::dvec2 uv) const {
        if (material.opacity != Opacity::cut_out) return true;
        if (material.shape == BlockShape::cube && material.hides_own_faces &&
            volume_.get(p + glm::ivec3(normal)) == volume_.get(p))
            return false;
        int face = 0;
        while (face < 5 && glm::vec3(normal_of(static_cast<Face>(face))) != normal) ++face;
        const std::array<glm::dvec2, 6> corners{
            {{p.z, -p.y}, {-p.z, -p.y}, {p.x, -p.z}, {p.x, p.z}, {-p.x, -p.y}, {p.x, -p.y}}};
        const double size = material.texture_span;
        const glm::dvec2 place = glm::fract((glm::mod(corners[face], size) + uv) / size);
        const Image& picture = *blocks_.textures.at(material.textures[face]);
        return picture
                   .at(static_cast<int>(place.x * picture.width()),
                       static_cast<int>(place.y * picture.height()))
                   .a > 0;
    }

    const ShapedBlocks& blocks_;
    const Volume& volume_;
    std::vector<Triangles> meshes_;
    std::vector<std::pair<VoxelPos, MaterialId>> solids_;
};

/// One in three has a limit. None starts in a voxel that has an inside.
std::vector<Ray> rays_among(const ShapedBlocks& blocks, const Volume& volume, const Box& box,
                            Random& random) {
    std::vector<Ray> rays;
    while (rays.size() < 1500) {
        const glm::dvec3 origin = random.point({box.min - glm::ivec3(1), box.max + glm::ivec3(1)});
        const Material& at_start = blocks.materials[volume.get(VoxelPos::from(glm::floor(origin)))];
        if (at_start.opacity == Opacity::opaque && at_start.shape != BlockShape::cross) continue;
        Ray& ray = rays.emplace_back(Ray{origin, random.direction()});
        if (rays.size() % 3 == 0) ray.max_distance = static_cast<float>(random.real(0, 4));
        if (rays.size() % 7 == 0) ray.direction[random.integer(0, 3)] = 0;
    }
    return rays;
}

void expect_as_found(const Snapshot& snapshot, const Ray& ray, const Hit& hit, bool blocked,
                     const Found& expected) {
    const bool meets = expected.distance < ray.max_distance;
    ASSERT_EQ(blocked, meets);
    ASSERT_EQ(static_cast<bool>(hit), meets);
    if (!meets) return;
    ASSERT_NEAR(hit.distance, expected.distance, 1e-3);
    ASSERT_EQ(hit.voxel, expected.voxel);
    ASSERT_GT(glm::dot(glm::dvec3(snapshot.normal(hit)), expected.normal), 0.9999);
}

/// In all four ways of asking, and on each SIMD target. The mesh is in a space that `placed` puts into the
/// world.
void expect_as_meshed(const Snapshot& snapshot, const MeshedBlocks& mesh, std::vector<Ray> rays,
                      const PlacedVolume& placed = {}) {
    const glm::dmat3 inverse = glm::inverse(placed.axes);
    std::vector<Found> expected;
    for (Ray& ray : rays) {
        ray.origin = placed.axes * ray.origin + placed.origin;
        Found found = mesh.trace(inverse * (ray.origin - placed.origin),
                                 inverse * glm::normalize(glm::dvec3(ray.direction)));
        found.normal = glm::normalize(found.normal * inverse);
        ASSERT_NO_FATAL_FAILURE(
            expect_as_found(snapshot, ray, snapshot.trace(ray), snapshot.occluded(ray), found))
            << expected.size();
        expected.push_back(found);
    }
    for_each_simd_target([&] {
        std::vector<Hit> hits(rays.size());
        std::vector<std::uint8_t> blocked(rays.size());
        snapshot.trace(rays, hits);
        snapshot.occluded(rays, blocked);
        for (std::size_t i = 0; i < rays.size(); ++i)
            ASSERT_NO_FATAL_FAILURE(expect_as_found(snapshot, rays[i], hits[i], blocked[i] != 0, expected[i]))
                << i;
        EXPECT_GT(std::ranges::count_if(hits, [](const Hit& hit) { return hit.part != 0; }),
                  std::ssize(rays) / 6);
    });
}

TEST(Shapes, AreHitAsTheyAreMeshed) {
    const ShapedBlocks blocks;
    Random random(1);
    for (const auto& [corner, share] : {std::pair(-4, 0.3), {60, 0.8}, {world_limit - 20, 0.4}}) {
        const Box box = Box::cube({corner, -corner, corner}, 8);
        const Volume volume = blocks.jumble(box, share, random);
        expect_as_meshed(Snapshot::build(volume).value().with_shapes(blocks.materials, blocks.textures),
                         MeshedBlocks(blocks, volume), rays_among(blocks, volume, box, random));
    }
}

TEST(Shapes, OfModelsComeFromTheirOwnTablesOrTheWorlds) {
    const ShapedBlocks blocks;
    Random random(2);
    const Box box = Box::cube({-5, -2, 3}, 8);
    const Volume volume = blocks.jumble(box, 0.4, random);
    for (const bool own : {true, false}) {
        Models models;
        ASSERT_TRUE(
            models.place({.model = models.add(volume),
                          .pose = {{70, -9, 3}, rotation_from_degrees(10, 35, 60), {0.5, -1.5, 2}},
                          .materials = own ? std::make_shared<MaterialTable>(blocks.materials) : nullptr}));
        const Snapshot snapshot = Snapshot().with_models(models).value().with_shapes(
            own ? MaterialTable() : blocks.materials, blocks.textures);
        // Posing them again keeps their shapes.
        expect_as_meshed(snapshot.with_models(models).value(), MeshedBlocks(blocks, volume),
                         rays_among(blocks, volume, box, random), snapshot.model(1));
    }
}

TEST(Shapes, PlainCubesNeedNone) {
    MaterialTable materials;
    ASSERT_TRUE(materials.add({.name = "glass", .opacity = Opacity::translucent}));
    ASSERT_TRUE(materials.add(cut_by("unknown", {.name = "leaves"})));
    EXPECT_FALSE(BlockShapes::any_in(shapes_of(Snapshot().with_shapes(materials))));
}

TEST(Shapes, GiveAFaceToBuildOn) {
    MaterialTable materials;
    Volume volume;
    volume.set({0, 0, 0}, materials.add(of_boxes({{{0, 0, 0}, {1, 0.5f, 1}}}, {.name = "slab"})).value());
    volume.set({5, 0, 0}, materials.add({.name = "plant", .shape = BlockShape::cross}).value());
    const Snapshot snapshot = Snapshot::build(volume).value().with_shapes(materials);
    EXPECT_EQ(snapshot.trace({{-0.5, 1, 0.5}, {1, -0.5, 0}}).face, Face::pos_y);
    EXPECT_EQ(snapshot.trace({{5.5, 1.1, 0.1}, {0.5, -1, 0}}).face, Face::pos_y);
    EXPECT_EQ(snapshot.trace({{5.3, 0.5, 0.1}, {0, 0, 1}}).face, Face::neg_z);
    // On a box's face, a ray is in what it points into.
    EXPECT_FALSE(snapshot.trace({{0.5, 0.5, 0.5}, {0.1f, 1, 0}}));
    const Hit within = snapshot.trace({{0.5, 0.5, 0.5}, {0.1f, -1, 0}});
    EXPECT_EQ(within.distance, 0);
    EXPECT_EQ(within.face, Face::none);
}

TEST(Shapes, RaysStopWhereTheirMediumEnds) {
    MaterialTable materials;
    const Material clear{.name = "clear", .opacity = Opacity::translucent};
    ASSERT_TRUE(materials.add(of_boxes({{{0, 0.5f, 0}, {1, 1, 0.5f}}, {{0, 0, 0}, {1, 0.5f, 1}}}, clear)));
    ASSERT_TRUE(materials.add(of_boxes({{{0.25f, 0, 0}, {0.75f, 1, 1}}}, {.name = "wall"})));
    ASSERT_TRUE(materials.add({.name = "water", .opacity = Opacity::translucent}));
    Random random(3);
    const Box box = Box::cube({-3, -3, -3}, 6);
    Volume volume;
    for_each_voxel(box,
                   [&](VoxelPos p) { volume.set(p, static_cast<MaterialId>(random.integer(0, 6) % 4)); });
    const Snapshot snapshot = Snapshot::build(volume).value().with_shapes(materials);
    const auto material_at = [&](glm::dvec3 point) {
        const MaterialId id = volume.get(VoxelPos::from(glm::floor(point)));
        const glm::dvec3 p = glm::fract(point);
        return (id == 1 && p.y > 0.5 && p.z > 0.5) || (id == 2 && std::abs(p.x - 0.5) > 0.25) ? air : id;
    };
    std::vector<Ray> rays(1500);
    for (Ray& ray : rays) {
        ray = {random.point(box), random.direction()};
        ray.medium = material_at(ray.origin);
    }
    std::vector<Hit> hits(rays.size());
    snapshot.trace(rays, hits);
    for (std::size_t i = 0; i < rays.size(); ++i) {
        const auto along = [&](double distance) {
            return material_at(rays[i].origin + glm::dvec3(rays[i].direction) * distance);
        };
        const double end = hits[i] ? hits[i].distance : 12;
        for (int step = 1; step <= 50; ++step)
            ASSERT_EQ(along((end - 3e-6) * step / 50), rays[i].medium) << i;
        ASSERT_EQ(along(end + 3e-6), hits[i].material) << i;
        if (!hits[i]) continue;
        ASSERT_NE(hits[i].material, rays[i].medium) << i;
        ASSERT_LT(glm::dot(snapshot.normal(hits[i]), rays[i].direction), 0) << i;
    }
}

TEST(Shapes, AWorldsCoarseCellsAreCubesOrAir) {
    World world =
        World::create(scene_of(field::union_of({field::plane(64).as(clay), field::plane(0).as(stone)})))
            .value();
    const LoaderId loader = world.add_loader({{0, 70, 0}, 2000}).value();
    world.wait();
    const auto depth_at = [&](double x) {
        return world.snapshot(loader).value().trace({{x, 70, 0.3}, {0, -1, 0}}).distance;
    };
    EXPECT_EQ(depth_at(0.5), 6);
    ASSERT_TRUE(world.set_material(clay, of_boxes({{{0, 0, 0}, {1, 0.5f, 1}}}, {.name = "clay"})));
    EXPECT_EQ(depth_at(0.5), 6.5);
    EXPECT_EQ(depth_at(1500.5), 6);
    ASSERT_TRUE(world.set_material(clay, of_boxes({{{0, 0, 0}, {1, 0.125f, 1}}}, {.name = "clay"})));
    EXPECT_EQ(depth_at(0.5), 6.875);
    EXPECT_EQ(depth_at(1500.5), 70);
}

}  // namespace
}  // namespace karst::test

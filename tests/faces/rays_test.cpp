// Rays among `Material::faces`, against brute force.
#include "faces/face_models.h"
#include "render/smooth_color.h"
#include "support/simd_targets.h"
#include "support/wet_volumes.h"
#include "trace/shapes/block_shapes.h"

namespace karst::test {
namespace {

/// The first are nearly parallel, so that they go as beams.
std::vector<Ray> rays_through(const Box& box, Random& random) {
    std::vector<Ray> rays;
    for (int beam = 0; beam < 4; ++beam) {
        const glm::vec3 direction = random.direction();
        const glm::dvec3 eye = random.point(box) - 20.0 * glm::dvec3(direction);
        for (int i = 0; i < 64; ++i)
            rays.push_back({eye, glm::normalize(direction + 0.02f * random.direction())});
    }
    while (rays.size() < 1200) rays.push_back({random.point(grown(box, glm::ivec3(1))), random.direction()});
    return rays;
}

void expect_contact(const FaceContact& expected, const Snapshot& voxels, const OpticsTable& optics,
                    const Ray& ray, const Hit& hit) {
    ASSERT_EQ(static_cast<bool>(hit), std::isfinite(expected.distance));
    if (!hit) return;
    ASSERT_NEAR(hit.distance, expected.distance, 3e-4);
    ASSERT_EQ(hit.voxel, expected.voxel);
    ASSERT_LT(glm::distance(voxels.shading_normal(ray, hit), expected.normal), 1e-3);
    ASSERT_LT(glm::distance(color_of_hit(optics, voxels, ray, hit), expected.color), 1e-5);
}

void expect_as_brute_force(const FaceJumble& jumble, const Snapshot& cubes, std::span<const Ray> all) {
    const Snapshot voxels = cubes.with_shapes(jumble.materials, jumble.textures);
    const OpticsTable optics(jumble.materials, jumble.textures, voxels);
    std::vector<FaceContact> expected;
    for (const Ray& ray : all) expected.push_back(jumble.first_contact(ray));
    const auto is_met = [](const FaceContact& one) {
        return !one.is_doubtful && std::isfinite(one.distance);
    };
    ASSERT_GT(std::ranges::count_if(expected, is_met), std::ssize(all) / 4);
    for_each_simd_target([&] {
        std::vector<Hit> hits(all.size());
        std::vector<std::uint8_t> blocked(all.size());
        voxels.trace(all, hits);
        voxels.occluded(all, blocked);
        for (std::size_t i = 0; i < all.size() && !testing::Test::HasFailure(); ++i) {
            if (expected[i].is_doubtful) continue;
            SCOPED_TRACE(i);
            expect_contact(expected[i], voxels, optics, all[i], voxels.trace(all[i]));
            expect_contact(expected[i], voxels, optics, all[i], hits[i]);
            EXPECT_EQ(blocked[i] != 0, is_met(expected[i]));
        }
    });
}

TEST(FaceRays, MeetThemInTheTerrainNearAndFar) {
    for (const int start : {-3, 1'000'000'000}) {
        Random random(1);
        const Box box = Box::cube({start, start, start}, 6);
        const FaceJumble jumble(box, 0.4, random);
        expect_as_brute_force(jumble, must(Snapshot::build(jumble.volume)), rays_through(box, random));
    }
}

TEST(FaceRays, MeetThemInAModel) {
    Random random(2);
    const Box box = Box::cube({-3, -3, -3}, 6);
    const FaceJumble jumble(box, 0.4, random);
    Models models;
    must(models.place({models.add(jumble.volume)}));
    expect_as_brute_force(jumble, must(Snapshot().with_models(models)), rays_through(box, random));
}

TEST(FaceRays, MeetPassableOnesInASmoothTerrain) {
    Random random(3);
    const Box box = Box::cube({-3, -3, -3}, 6);
    const FaceJumble jumble(box, 0.4, random, MatterState::passable);
    expect_as_brute_force(jumble, must(Snapshot::build_smooth(jumble.volume, jumble.materials)),
                          rays_through(box, random));
}

TEST(FaceRays, MeetThemUnderWater) {
    Random random(4);
    const Box box = Box::cube({-3, -3, -3}, 6);
    FaceJumble jumble(box, 0.7, random);
    const MaterialId water = must(jumble.materials.add(
        {.name = "water", .opacity = Opacity::translucent, .state = MatterState::liquid}));
    const Volume dry = jumble.volume;
    write_cells(jumble.volume, grown(box, glm::ivec3(2)), [&](VoxelPos p) {
        return dry.get(p) == air ? LiquidCell{water} : LiquidCell{dry.get(p), water};
    });
    std::vector<Ray> rays;
    while (rays.size() < 600) {
        const Ray ray{.origin = random.point(box), .direction = random.direction(), .medium = water};
        if (std::isfinite(jumble.first_contact(ray).distance)) rays.push_back(ray);
    }
    expect_as_brute_force(jumble, must(Snapshot::build(jumble.volume)), rays);
}

TEST(FaceRays, TellApartTheMostFacesThatPointOneWay) {
    Faces faces;
    for (int i = 0; i < 1024; ++i) {
        const int row = i / 32;
        const glm::vec3 corner = glm::vec3(i % 32, row, 16) / 32.0f;
        faces.push_back({corner, glm::vec3(1, 0, i / 4096.0) / 32.0f, glm::vec3(0, 1, 0) / 32.0f});
    }
    MaterialTable materials;
    Volume volume;
    volume.set({}, must(materials.add(of_faces(faces, {.name = "scales"}))));
    const Snapshot voxels = must(Snapshot::build(volume)).with_shapes(materials);
    for (const ShapeFace& face : faces) {
        const glm::vec3 above = face.corner + (face.across + face.up) / 2.0f + glm::vec3(0, 0, 2);
        const glm::vec3 normal = voxels.normal(voxels.trace({above, {0, 0, -1}}));
        ASSERT_LT(glm::distance(normal, glm::normalize(glm::cross(face.across, face.up))), 1e-4);
    }
}

TEST(FaceRays, DoNotSlipBetweenTheFacesOfATurnedBox) {
    Random random(5);
    const Faces faces = turned(box_faces({glm::vec3(0.3f), glm::vec3(0.7f)}), 37, {1, 2, 3});
    MaterialTable materials;
    Volume volume;
    volume.set({}, must(materials.add(of_faces(faces, {.name = "die"}))));
    const Snapshot voxels = must(Snapshot::build(volume)).with_shapes(materials);
    for (int i = 0; i < 3000; ++i) {
        const ShapeFace& face = faces[i % 6];
        const glm::dvec3 outwards = glm::dvec3(face.corner) + random.real() * glm::dvec3(face.across) - 0.5;
        ASSERT_TRUE(voxels.trace({0.5 + 9.0 * outwards, -outwards})) << i;
    }
}

TEST(FaceRays, ShapesAreMadeAgainOnlyWhereFacesOrPicturesChange) {
    Random random(6);
    FaceJumble jumble({}, 0, random);
    const Snapshot first = Snapshot().with_shapes(jumble.materials, jumble.textures);
    must(jumble.materials.add(of_faces(cross_faces("solid"), {.name = "later"})));
    must(jumble.materials.replace(3, of_faces(box_faces({}), {.name = "3"})));
    jumble.textures["holes"] = confetti(2, 2, 0.5, random);
    const Snapshot second = first.with_shapes(jumble.materials, jumble.textures);
    const auto is_kept = [&](MaterialId id) {
        return BlockShapes::table(shapes_of(first))[id]->faces ==
               BlockShapes::table(shapes_of(second))[id]->faces;
    };
    EXPECT_TRUE(is_kept(1));
    EXPECT_FALSE(is_kept(2));
    EXPECT_FALSE(is_kept(3));
}

TEST(FaceMaterials, AreChecked) {
    const auto added = [](Faces faces) {
        return MaterialTable().add(of_faces(std::move(faces), {.name = "lever"}));
    };
    const float infinity = std::numeric_limits<float>::infinity();
    EXPECT_TRUE(fails_with(added({{.corner = {0, std::nanf(""), 0}}}), "a face's corner"));
    EXPECT_TRUE(fails_with(added({{.up = {0, 0, 17}}}), "a face's edge"));
    EXPECT_TRUE(fails_with(added({{.uv_up = {0, infinity}}}), "a face's uv"));
    EXPECT_TRUE(fails_with(added(Faces(max_shape_faces + 1)), "the number of faces is 1025"));
    EXPECT_TRUE(fails_with(MaterialTable().add({.name = "cube", .faces = Faces(1)}), "must be boxes"));
    EXPECT_TRUE(added({{.across = glm::vec3(0)}}));
}

}  // namespace
}  // namespace karst::test

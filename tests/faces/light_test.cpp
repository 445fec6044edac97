// Path traced pictures of `Material::faces`, and of liquids that join.
#include <numbers>

#include "faces/face_models.h"
#include "faces/mixed_sea.h"
#include "render/studio.h"

namespace karst::test {
namespace {

double mean_gap(const Image& a, const Image& b) {
    double sum = 0;
    for (std::size_t i = 0; i < a.pixels().size(); ++i) sum += glm::distance(a.pixels()[i], b.pixels()[i]);
    return sum / static_cast<double>(a.pixels().size());
}

Image picture_of_row(const Material& material) {
    Random random(1);
    Studio studio;
    studio.options = {.size = {32, 24}, .samples = 256};
    studio.options.textures = {{"solid", confetti(4, 4, 0, random)}, {"holes", confetti(4, 4, 0.4, random)}};
    studio.lighting = {{.direction = {0.5f, 0.7f, 0.4f}, .irradiance = glm::vec3(2)},
                       UniformSky{glm::vec3(0.3f)}};
    studio.add({{-9, -1, -9}, {9, 0, 9}}, {});
    studio.add({{-1, 0, 0}, {1, 1, 1}}, material);
    studio.camera = {{1.5, 2, 3}, {0, 0.4, 0.5}, 30};
    return studio.picture();
}

TEST(FaceLight, AModelOfABoxOrACrossLooksAsThatShapeDoes) {
    const ShapeBox box{{0.125f, 0, 0.25f}, {1, 0.75f, 0.875f}};
    Material painted{.color = glm::vec3(0.9f)};
    painted.textures.fill("solid");
    const Material cut = cut_by("holes", painted);
    Material plant = cut;
    plant.shape = BlockShape::cross;
    const Material plain_cut{.color = cut.color, .opacity = Opacity::cut_out};
    const Image boxed = picture_of_row(of_boxes({box}, painted));
    EXPECT_LT(mean_gap(boxed, picture_of_row(of_faces(box_faces(box, "solid"), {.color = painted.color}))),
              0.003);
    EXPECT_LT(mean_gap(picture_of_row(of_boxes({box}, cut)),
                       picture_of_row(of_faces(box_faces(box, "holes"), plain_cut))),
              0.003);
    EXPECT_LT(mean_gap(picture_of_row(plant), picture_of_row(of_faces(cross_faces("holes"), plain_cut))),
              0.003);
    EXPECT_GT(mean_gap(boxed, picture_of_row(plant)), 0.05);
}

/// Lambert's formula, for a polygon over the origin of a floor.
double share_of_sky(const std::vector<glm::dvec3>& corners) {
    double sum = 0;
    for (std::size_t i = 0; i < corners.size(); ++i) {
        const glm::dvec3 a = glm::normalize(corners[i]);
        const glm::dvec3 b = glm::normalize(corners[(i + 1) % corners.size()]);
        sum += std::acos(glm::dot(a, b)) * glm::normalize(glm::cross(a, b)).y;
    }
    return std::abs(sum) / (2 * std::numbers::pi);
}

TEST(FaceLight, ATiltedFaceShinesFromItsFrontAndFromWithinItsVoxel) {
    const auto light_from = [](const ShapeFace& face) {
        Studio studio;
        studio.look_at_floor(1);
        studio.options.samples = 512;
        studio.add(Box::cube({1, 0, 0}, 1),
                   of_faces({face}, {.color = glm::vec3(0), .emission = glm::vec3(1)}));
        return studio.mean().g;
    };
    // Its upper half is above the voxel.
    const ShapeFace face{{0.6f, 0.2f, 0.1f}, {0, 0, 0.5f}, {-0.6f, 1.6f, 0.4f}};
    const double expected = share_of_sky({{1.6, 0.2, 0.1}, {1.6, 0.2, 0.6}, {1.3, 1, 0.8}, {1.3, 1, 0.3}});
    EXPECT_NEAR(light_from(face), expected, expected / 50);
    EXPECT_EQ(light_from(back_of(face)), 0);
}

TEST(FaceLight, WhiteModelsVanishUnderAUniformSky) {
    const Material white{.color = glm::vec3(1)};
    for (const bool as_model : {false, true}) {
        Studio studio;
        const int far = as_model ? 0 : 1'000'000'000;
        const Faces die = turned(box_faces({glm::vec3(0.25f), glm::vec3(0.75f)}), 37, {1, 2, 3});
        studio.add({{far, far, far}, {far + 3, far + 1, far + 3}}, of_faces(box_faces({}), white));
        studio.add({{far, far + 1, far}, {far + 3, far + 2, far + 2}}, of_faces(die, white));
        studio.add({{far, far + 1, far + 2}, {far + 3, far + 2, far + 3}},
                   of_faces(turned(cross_faces(""), 20, {1, 0, 1}), white));
        if (as_model)
            must(studio.models.place({studio.models.add(std::exchange(studio.volume, {})),
                                      {{}, rotation_from_degrees(5, 10, 0)}}));
        studio.lighting.sky = UniformSky{glm::vec3(1)};
        studio.camera = {glm::dvec3(far) + glm::dvec3(4, 5, 6), glm::dvec3(far) + 1.5, 25};
        EXPECT_NEAR(studio.mean().g, 1, 0.01) << as_model;
    }
}

TEST(FaceLight, ATranslucentFaceTintsTheSunAndTheViewOnceEach) {
    const auto floor_under = [](const Faces& faces) {
        Studio studio;
        studio.look_at_floor(0.01f);
        studio.camera.eye = {0.3, 5, 0.2};
        studio.lighting.sun = {.direction = {0, 1, 0}, .irradiance = glm::vec3(100)};
        const Material glass{.color = {1, 0.5f, 0.25f}, .opacity = Opacity::translucent, .tint_depth = 1};
        if (!faces.empty()) studio.add({{-9, 2, -9}, {9, 3, 9}}, of_faces(faces, glass));
        return glm::dvec3(studio.mean());
    };
    const ShapeFace top{{0, 0.5f, 1}, {1, 0, 0}, {0, 0, -1}};
    const glm::dvec3 passed = floor_under({top, back_of(top)}) / floor_under({});
    EXPECT_LT(glm::distance(passed, glm::dvec3(1, 0.25, 0.0625)), 0.01);
}

TEST(JoinedLiquids, LookToThePathTracerAsOneDoes) {
    const auto mean_of = [](int waters, glm::dvec3 eye) {
        Studio studio;
        // A surface of this water is half matt and glows, so any that lay inside the sea would show.
        const MaterialId first = add_sea_materials(
            studio.materials,
            {.color = {0.4f, 0.7f, 0.9f}, .emission = glm::vec3(0.1f), .transmission = 0.5f, .ior = 1.33f});
        studio.add({{-9, -1, -9}, {9, 0, 9}}, {});
        pour_sea(studio.volume, {{-5, 0, -5}, {5, 4, 5}}, first, waters, true);
        studio.lighting = {{.direction = {0.3f, 0.9f, 0.2f}, .irradiance = glm::vec3(2)},
                           UniformSky{glm::vec3(0.5f)}};
        studio.camera = {eye, {0, 0, 0}, 50};
        studio.options.samples = 128;
        return studio.mean().b;
    };
    for (const glm::dvec3 eye : {glm::dvec3(4, 9, 5), glm::dvec3(3.5, 2.7, 4.4)})
        EXPECT_NEAR(mean_of(3, eye) / mean_of(1, eye), 1, 0.025) << eye.y;
}

}  // namespace
}  // namespace karst::test

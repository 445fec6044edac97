// The modelling view, against single rays and closed forms.
#include "karst/render/modelling_view.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <glm/trigonometric.hpp>
#include <random>

#include "karst/core/color.h"
#include "karst/field/generator.h"
#include "karst/voxel/edit_view.h"

namespace karst {
namespace {

constexpr ImageSize picture_size{161, 123};  // Not whole tiles or bands.
constexpr glm::ivec3 orange(240, 150, 60), blue(60, 110, 230), white(250, 250, 250);

glm::vec3 linear(glm::ivec3 color) {
    const glm::u8vec3 bytes(color);
    return to_linear({bytes.r, bytes.g, bytes.b});
}

Volume filled(const Box& box, MaterialId id, Volume volume = {}) {
    for_each_voxel(box, [&](VoxelPos p) { volume.set(p, id); });
    return volume;
}

glm::ivec3 color_at(const Image& picture, glm::ivec2 pixel) {
    return picture.srgb8()[pixel.y * picture.width() + pixel.x];
}

int difference(glm::ivec3 a, glm::ivec3 b) {
    const glm::ivec3 apart = glm::abs(a - b);
    return std::max({apart.r, apart.g, apart.b});
}

class Modelling : public testing::Test {
public:
    MaterialId add(Material material) {
        material.name = std::to_string(scene.materials.size());
        return must(scene.materials.add(std::move(material)));
    }
    MaterialId add_color(glm::ivec3 color) { return add({.color = linear(color)}); }
    void place(Volume volume, const Pose& pose = {}) {
        must(scene.models.place({scene.models.add(std::move(volume)), pose}));
    }
    [[nodiscard]] Snapshot placed() const { return must(Snapshot().with_models(scene.models)); }
    [[nodiscard]] Image draw(const Snapshot& voxels) const {
        return must(draw_modelling_view(voxels, scene, camera, options));
    }

    /// Ten pixels to a voxel, with the target in the middle of the middle pixel.
    void look_along(glm::dvec3 direction, glm::dvec3 target) {
        const double distance = picture_size.height / 20.0 / std::tan(glm::radians(15.0));
        camera = {target - direction * distance, target, 30, Projection::orthographic};
    }

    [[nodiscard]] Ray ray_through(glm::dvec2 point) const {
        return camera.ray_through(point, {picture_size.width, picture_size.height});
    }

    [[nodiscard]] glm::ivec2 pixel_of(glm::dvec3 point) const {
        const Camera::Axes axes = camera.axes();
        const glm::dvec3 offset = point - camera.eye;
        const double depth = glm::dot(
            camera.projection == Projection::perspective ? offset : camera.target - camera.eye, axes.forward);
        const double scale = picture_size.height / (2 * depth * std::tan(glm::radians(camera.fov_deg / 2)));
        return {picture_size.width / 2.0 + scale * glm::dot(offset, axes.right),
                picture_size.height / 2.0 - scale * glm::dot(offset, axes.up)};
    }
    [[nodiscard]] glm::ivec3 seen_at(const Image& picture, glm::dvec3 point) const {
        return color_at(picture, pixel_of(point));
    }

    /// The hit in a pixel's middle, if the pixels around it have the same material and normal, or all miss.
    [[nodiscard]] std::optional<Hit> plain_hit(const Snapshot& voxels, glm::ivec2 pixel) const {
        const Hit hit = voxels.trace(ray_through(glm::dvec2(pixel) + 0.5));
        for (int i = 0; i < 9; ++i) {
            const Hit other = voxels.trace(ray_through(glm::dvec2(pixel + glm::ivec2(i % 3, i / 3)) - 0.5));
            if (other.material != hit.material || other.model != hit.model ||
                glm::distance(voxels.normal(other), voxels.normal(hit)) > 0.3f)
                return std::nullopt;
        }
        return hit;
    }

    /// Expects a shade of the colour that a single ray finds, in each pixel that no edge is near.
    void expect_colors_of_rays(const Snapshot& voxels, int least_hits) const {
        const Image picture = draw(voxels);
        const Image empty = draw({});
        const Snapshot shaped = voxels.with_shapes(scene.materials);
        int hits = 0;
        for (int i = 0; i < picture_size.width * picture_size.height; i += 3) {
            const glm::ivec2 pixel(i % picture_size.width, i / picture_size.width);
            const std::optional<Hit> hit = plain_hit(shaped, pixel);
            if (!hit) continue;
            const glm::vec3 seen = color_at(picture, pixel);
            if (!*hit) {
                ASSERT_EQ(difference(seen, color_at(empty, pixel)), 0) << pixel.x << ", " << pixel.y;
                continue;
            }
            const MaterialTable* const own =
                hit->model != 0 ? voxels.model(hit->model).materials.get() : nullptr;
            const Srgb8 bytes = to_srgb8((own != nullptr ? *own : scene.materials)[hit->material].color);
            const glm::vec3 color(bytes.r, bytes.g, bytes.b);
            const float shade = glm::dot(seen, color) / glm::dot(color, color);
            ASSERT_TRUE(shade > 0.25f && shade < 1.01f && glm::distance(seen, color * shade) < 4)
                << pixel.x << ", " << pixel.y;
            ++hits;
        }
        EXPECT_GE(hits, least_hits);
    }

    Scene scene;
    Camera camera{{14, 13, 18}, {2, 2, 2}};
    ModellingOptions options{.size = picture_size};
};

TEST_F(Modelling, TheTopHasThePalettesColourAndTheSidesDifferFromItAndEachOther) {
    for (int value = 0; value < 256; value += 5) {
        const glm::ivec3 color(value, value * 2 / 3, value / 4 + value % 2);
        const Image picture = draw(must(Snapshot::build(filled(Box::cube({}, 4), add_color(color)))));
        const glm::ivec3 across_x = seen_at(picture, {4, 2, 2});
        const glm::ivec3 across_z = seen_at(picture, {2, 2, 4});
        EXPECT_EQ(difference(seen_at(picture, {2, 4, 2}), color), 0) << value;
        EXPECT_GE(std::min({difference(across_x, color), difference(across_z, color),
                            difference(across_x, across_z)}),
                  5)
            << value;
    }
}

TEST_F(Modelling, AViewAlongAnAxisShowsTrueColours) {
    place(filled(Box::cube({}, 4), add_color(orange)));
    for (int face = 0; face < 6; ++face) {
        look_along(normal_of(static_cast<Face>(face)), {2, 2, 2});
        EXPECT_EQ(difference(seen_at(draw(placed()), {2, 2, 2}), orange), 0) << face;
    }
}

TEST_F(Modelling, AModelIsShadedByTheAxesOfTheWorld) {
    const Volume cube = filled(Box::cube({-2, -2, -2}, 4), add_color(orange));
    camera.target = {0, 0, 0};
    const Image terrain = draw(must(Snapshot::build(cube)));
    place(cube, {.rotation = rotation_from_degrees(90, 0, 90), .scale = {-1, 1, 1}});
    const Image model = draw(placed());
    for (const glm::dvec3 point : {glm::dvec3(2, 0, 0), glm::dvec3(0, 2, 0), glm::dvec3(0, 0, 2)})
        EXPECT_EQ(difference(seen_at(model, point), seen_at(terrain, point)), 0);
}

TEST_F(Modelling, PixelsShowWhatSingleRaysMeet) {
    const glm::dvec3 remote(1e8, -2e7, 3e8);
    const VoxelPos corner = VoxelPos::from(remote);
    const MaterialId slab =
        add({.color = linear(white), .shape = BlockShape::boxes, .boxes = {{{0, 0, 0}, {1, 0.5f, 1}}}});
    ModelSet set;
    const MaterialId own = must(set.materials.add({.name = "own", .color = linear({40, 220, 90})}));
    set = ModelSet::of(filled({{0, 0, 0}, {2, 3, 1}}, own), set.materials);
    const ModelId model = must(scene.models.add(set));
    std::mt19937 random(1);
    const auto any = [&](double most) { return most * (static_cast<double>(random() % 2001) / 1000 - 1); };
    for (int i = 0; i < 8; ++i) {
        const glm::dvec3 position{any(6), 2 + any(1), any(6)};
        must(scene.models.place(
            {model,
             {remote + position, rotation_from_degrees(37 * i, 61 * i, 0), {i % 2 == 0 ? 1 : -1.5, 1, 2}}}));
    }
    place(filled({{0, 0, 0}, {5, 3, 1}}, slab), {remote + glm::dvec3(0, 1, 7)});
    const Volume ground =
        filled({corner + glm::ivec3(-8, -1, -8), corner + glm::ivec3(8, 0, 8)}, add_color(blue));
    const Snapshot voxels = must(must(Snapshot::build(ground)).with_models(scene.models));
    for (const glm::dvec3 eye : {glm::dvec3(14, 17, 22), glm::dvec3(-3, 7, 1), glm::dvec3(-20, -9, 3)}) {
        for (const Projection projection : {Projection::perspective, Projection::orthographic}) {
            const bool parallel = projection == Projection::orthographic;
            camera = {remote + eye * (parallel ? 3.0 : 1.0), remote + glm::dvec3(2, 0, 0),
                      parallel ? 20.0 : 55.0, projection};
            expect_colors_of_rays(voxels, 300);
        }
    }
}

TEST_F(Modelling, ASmoothBallIsRoundAndBrightestOnTop) {
    const field::Shape ball = field::sphere(6).as(add_color(orange));
    const Volume volume = must(
        must(Generator::create(ball, scene.materials, {.smooth = true})).volume(Box::cube({-8, -8, -8}, 16)));
    const Snapshot voxels = must(Snapshot::build_smooth(volume, scene.materials));
    camera = {{0, 20, 20}, {0, 0, 0}};
    expect_colors_of_rays(voxels, 1500);
    const Image picture = draw(voxels);
    const auto red_at = [&](double angle) {
        return seen_at(picture, {0, 6 * std::sin(angle), 6 * std::cos(angle)}).r;
    };
    EXPECT_LT(red_at(0.2), red_at(0.6));
    EXPECT_LT(red_at(0.6), red_at(1.0));
    EXPECT_LT(red_at(1.0), red_at(1.4));
}

TEST_F(Modelling, AnEdgeTakesItsShareOfAPixel) {
    place(filled(Box::cube({}, 4), add_color(white)));
    // The first is between two bands of rows.
    for (const glm::ivec2 pixel : {glm::ivec2(80, 48), glm::ivec2(90, 61)}) {
        for (const double share : {0.1, 0.35, 0.7, 0.9}) {
            const bool on_top = pixel.x == 80;
            const glm::dvec2 edge =
                on_top ? glm::dvec2(61.5, pixel.y + 1 - share) : glm::dvec2(pixel.x + share, 41.5);
            look_along({0, 0, -1},
                       {4 + (80.5 - (on_top ? 100.5 : edge.x)) / 10, 4 - (61.5 - edge.y) / 10, 2});
            const auto expected = glm::mix<double>(color_at(draw({}), pixel).r, white.r, share);
            EXPECT_NEAR(color_at(draw(placed()), pixel).r, expected, 2.5) << share;
        }
    }
}

TEST_F(Modelling, EdgesAndStepsShowAsLinesThatLeaveTheMiddlesOfFacesAlone) {
    const MaterialId id = add_color(orange);
    place(filled({{0, 0, 9}, {2, 4, 10}}, id, filled(Box::cube({}, 4), id)));
    look_along({0, 0, -1}, {2, 2, 2});
    const Image plain = draw(placed());
    EXPECT_LT(seen_at(plain, {2, 2.5, 4}).r, orange.r - 20);
    EXPECT_EQ(seen_at(plain, {3, 2.5, 4}).r, orange.r);
    options.edges = true;
    const Image edged = draw(placed());
    EXPECT_LT(seen_at(edged, {3, 2.5, 4}).r, orange.r - 20);
    EXPECT_EQ(seen_at(edged, {3.5, 2.5, 4}).r, orange.r);
    camera.fov_deg = 120;  // A voxel is under two pixels.
    EXPECT_EQ(seen_at(draw(placed()), {3.2, 2, 4}).r, orange.r);
}

TEST_F(Modelling, GlassTintsWhatIsBehindItInAnyVolume) {
    const MaterialId glass = add({.color = linear(blue), .opacity = Opacity::translucent});
    const Volume wall = filled({{0, 0, 0}, {2, 4, 1}}, add_color(white),
                               filled({{2, 0, 0}, {4, 4, 1}}, add_color({0, 0, 0})));
    const Volume pane = filled({{0, 0, 3}, {4, 4, 6}}, glass);
    look_along({0, 0, -1}, {2, 2, 2});
    const Image together = draw(must(Snapshot::build(filled({{0, 0, 3}, {4, 4, 6}}, glass, wall))));
    const glm::ivec3 over_white = seen_at(together, {1, 2, 0});
    EXPECT_GT(over_white.b, over_white.r + 60);
    EXPECT_GT(over_white.b, seen_at(together, {3, 2, 0}).b + 80);
    place(wall);
    place(pane);
    place(pane, {{0, 0, -10}});  // Hidden by the wall.
    EXPECT_EQ(difference(seen_at(draw(placed()), {1, 2, 0}), over_white), 0);
}

TEST_F(Modelling, WaterIsSeenThroughAndEndsAtItsLevel) {
    const MaterialId water =
        add({.color = linear(blue), .opacity = Opacity::translucent, .state = MatterState::liquid});
    Volume pond = filled({{0, 0, -1}, {1, 1, 0}}, add_color(white));
    EditView edit = pond.edit({{0, 0, 0}, {1, 1, 3}});
    for (int z = 0; z < 3; ++z)
        ASSERT_TRUE(edit.set_liquid({0, 0, z}, {water, Liquid::full / 2}, scene.materials));
    pond.commit(edit);
    place(pond, {.scale = glm::dvec3(4)});
    look_along({0, 0, -1}, {2, 2, 2});
    const Image picture = draw(placed());
    EXPECT_EQ(difference(seen_at(picture, {2, 2.3, 0}), white), 0);
    const glm::ivec3 under = seen_at(picture, {2, 1.7, 0});
    EXPECT_GT(under.b, under.r + 60);
    EXPECT_GT(under.r, blue.r + 40);
}

TEST_F(Modelling, EmittersAreFlatAndTexturesLieOnTheirFaces) {
    const Image lamp = draw(must(Snapshot::build(
        filled(Box::cube({}, 4), add({.color = linear(orange), .emission = linear(orange) * 5.0f})))));
    EXPECT_EQ(seen_at(lamp, {4, 2, 2}).r, 255);
    EXPECT_EQ(difference(seen_at(lamp, {4, 2, 2}), seen_at(lamp, {2, 4, 2})), 0);

    const auto halves = std::make_shared<Image>(2, 1, glm::vec4(linear(blue), 1));
    halves->at(0, 0) = {linear(orange), 1};
    scene.textures["halves"] = halves;
    place(filled(Box::cube({}, 1), add({.color = glm::vec3(1), .textures = {"", "", "", "", "", "halves"}})),
          {.scale = glm::dvec3(4)});
    look_along({0, 0, -1}, {2, 2, 2});
    const Image picture = draw(placed());
    EXPECT_EQ(difference(seen_at(picture, {1, 2, 4}), orange), 0);
    EXPECT_EQ(difference(seen_at(picture, {3, 2, 4}), blue), 0);
}

TEST_F(Modelling, TheGridHasLinesBetweenVoxelsAndColouredAxes) {
    for (int axis = 0; axis < 3; ++axis) {
        const glm::dmat3 unit(1);
        const glm::dvec3 u = unit[(axis + 1) % 3];
        const glm::dvec3 v = unit[(axis + 2) % 3];
        look_along(-unit[axis], 4.0 * (u + v));
        options.grid.reset();
        const Image empty = draw({});
        options.grid = GridPlane{axis, -3};
        const Image picture = draw({});
        const auto added = [&](glm::dvec3 point) { return seen_at(picture, point) - seen_at(empty, point); };
        EXPECT_EQ(added(2.5 * u + 3.5 * v).g, 0);
        EXPECT_GT(added(3.0 * u + 3.5 * v).g, 3);
        EXPECT_GT(added(8.0 * u + 3.5 * v).g, added(3.0 * u + 3.5 * v).g + 10);
        for (const glm::dvec3 along : {u, v}) {
            const glm::dvec3 color = seen_at(picture, 2.5 * along);
            EXPECT_GT(glm::dot(color, along), glm::dot(color, 1.0 - along) / 2 + 50) << axis;
        }
    }
}

TEST_F(Modelling, TheGridCrossesOnlyWhatIsBehindItsPlane) {
    place(filled(Box::cube({-2, 0, -2}, 4), add_color(orange)));
    camera = {{9, 14, 11}, {0, 4, 0}};
    const auto top_is_clear = [&](double level) {
        options.grid = GridPlane{1, level};
        const Image picture = draw(placed());
        bool clear = true;
        for (int i = -15; i <= 15; ++i)
            clear = clear && difference(seen_at(picture, {i * 0.1, 4, 0.3}), orange) == 0;
        return clear;
    };
    EXPECT_TRUE(top_is_clear(0));
    EXPECT_TRUE(top_is_clear(4));
    EXPECT_FALSE(top_is_clear(4.1));
}

TEST_F(Modelling, GhostsAreBlendedInOrderWhereNothingHidesThem) {
    const MaterialId id = add_color(white);
    const Snapshot solid = must(Snapshot::build(filled(Box::cube({}, 4), add_color(orange))));
    // From left to right: behind the solid, in its front face, and before that.
    const Volume cubes = filled({{0, 0, -3}, {1, 4, -2}}, id,
                                filled({{1, 0, 3}, {3, 4, 4}}, id, filled({{3, 0, 7}, {4, 4, 8}}, id)));
    const std::array<Ghost, 2> ghosts{
        {{must(Snapshot::build(cubes)), 0.25f},
         {must(Snapshot::build(filled({{1, 0, 3}, {2, 4, 4}}, id))), 0.5f, {linear(blue), 1}}}};
    options.ghosts = ghosts;
    look_along({0, 0, -1}, {2, 2, 2});
    const Image picture = draw(solid);
    const glm::vec3 under_one = glm::mix(glm::vec3(orange), glm::vec3(white), 0.25f);
    EXPECT_EQ(difference(seen_at(picture, {0.5, 2.5, 0}), orange), 0);
    EXPECT_LE(difference(seen_at(picture, {1.5, 2.5, 0}), glm::mix(under_one, glm::vec3(blue), 0.5f)), 1);
    EXPECT_LE(difference(seen_at(picture, {2.5, 2.5, 0}), under_one), 1);
    EXPECT_LE(difference(seen_at(picture, {3.5, 2.5, 0}), under_one), 1);
}

TEST_F(Modelling, FocusDimsAllOtherVolumes) {
    const Volume cube = filled(Box::cube({}, 2), add_color(white));
    place(cube, {{3, 0, 0}});
    place(cube, {{6, 0, 0}});
    const Snapshot voxels = must(must(Snapshot::build(cube)).with_models(scene.models));
    options.focus = voxels.model(1).volume.get();
    look_along({0, 0, -1}, {4, 1, 1});
    const Image picture = draw(voxels);
    EXPECT_EQ(seen_at(picture, {4, 1, 0}).r, white.r);
    EXPECT_LT(seen_at(picture, {1, 1, 0}).r, white.r - 50);
    EXPECT_LT(seen_at(picture, {7, 1, 0}).r, white.r - 50);
}

TEST_F(Modelling, OfTwoFacesInOnePlaneTheLaterModelsShows) {
    place(filled({{0, 0, 0}, {4, 4, 9}}, add_color(orange)));
    place(filled(Box::cube({-5, 0, 0}, 4), add_color(blue)), {{5, 0, 0}});
    const Image picture = draw(placed());
    for (int i = 5; i < 35; ++i) EXPECT_EQ(difference(seen_at(picture, {i * 0.1, 4, i * 0.1}), blue), 0);
}

TEST_F(Modelling, AnEyeInRockSeesDimlyWhatIsBeyondIt) {
    place(filled({{-9, -9, 0}, {0, 9, 1}}, add_color(white),
                 filled(Box::cube({-4, -4, 8}, 8), add_color(orange))));
    camera = {{0, 0, 12}, {0, 0, 0}};
    const Image picture = draw(placed());
    EXPECT_GT(seen_at(picture, {-2, 0, 1}).b, seen_at(picture, {2, 0, 1}).b + 20);
    EXPECT_GT(seen_at(picture, {2, 0, 1}).r, seen_at(picture, {2, 0, 1}).b + 20);
}

TEST_F(Modelling, ThreadsAndTheApertureChangeNothing) {
    place(filled(Box::cube({}, 4), add_color(orange)), {.rotation = rotation_from_degrees(10, 20, 30)});
    options.grid = GridPlane{};
    options.edges = true;
    const Image alone = draw(placed());
    const std::unique_ptr<JobSystem> jobs = make_thread_pool(3);
    options.jobs = jobs.get();
    camera.aperture = 3;
    EXPECT_TRUE(std::ranges::equal(draw(placed()).srgb8(), alone.srgb8()));
    EXPECT_TRUE(std::ranges::all_of(alone.srgb8(), [](glm::u8vec4 pixel) { return pixel.a == 255; }));
}

TEST_F(Modelling, RefusesABadCameraSizeOrGrid) {
    EXPECT_TRUE(draw_modelling_view({}, scene, camera, {.size = {1, 1}, .grid = GridPlane{2, 1e300}}));
    EXPECT_FALSE(draw_modelling_view({}, scene, {camera.eye, camera.eye}, options));
    EXPECT_FALSE(draw_modelling_view({}, scene, camera, {.size = {0, 5}}));
    EXPECT_FALSE(draw_modelling_view({}, scene, camera, {.grid = GridPlane{3, 0}}));
    EXPECT_FALSE(draw_modelling_view({}, scene, camera, {.grid = GridPlane{1, std::nan("")}}));
}

}  // namespace
}  // namespace karst

// The denoisers against unbiased pictures of many samples.
#include "render/denoise/denoise.h"

#include <algorithm>
#include <cmath>

#include "render/path/trace_film.h"
#include "render/studio.h"

namespace karst::test {
namespace {

/// Karst's own filter, and then what this build gives its users, which may be Open Image Denoise.
std::array<Image, 2> denoised_both_ways(Studio studio) {
    studio.options.denoise = true;
    const Film film = trace_film(Snapshot::build(studio.volume).value(), studio.materials, studio.lighting,
                                 studio.camera, studio.options)
                          .value();
    return {filter_film(film, studio.options, CameraRays(studio.camera, studio.options.size)),
            studio.picture()};
}

Image converged(Studio studio, int samples) {
    studio.options.samples = samples;
    studio.options.seed = 1;
    return studio.picture();
}

glm::dvec4 mean_color(const Image& picture) {
    glm::dvec4 sum(0);
    for (const glm::vec4& pixel : picture.pixels()) sum += pixel;
    return sum / static_cast<double>(picture.pixels().size());
}

/// The most that any pixel is too bright, as a factor. Light under the picture's mean counts as that mean.
double worst_firefly(const Image& picture, const Image& truth) {
    const double floor = mean_color(truth).g;
    double worst = 0;
    for (std::size_t i = 0; i < truth.pixels().size(); ++i)
        worst = std::max(worst, picture.pixels()[i].g / std::max<double>(truth.pixels()[i].g, floor));
    return worst;
}

/// Posts on a floor, lit by a lamp out of view. A mirror beside them throws light that only chance finds.
Studio posts_at_night(float lamp = 400, int lamp_size = 1) {
    Studio studio;
    studio.add({{-30, -1, -30}, {30, 0, 30}}, {.color = glm::vec3(0.5f)});
    for (int i = 0; i < 9; ++i) {
        const glm::ivec3 foot(i % 3 * 4 - 5, 0, i / 3 * 4 - 5);
        studio.add({{foot.x, 0, foot.z}, {foot.x + 1, 3, foot.z + 1}}, {.color = {0.7f, 0.5f, 0.3f}});
    }
    studio.add({{-16, 0, -12}, {-15, 14, 12}}, {.color = glm::vec3(0.9f), .metallic = 1});
    studio.add(Box::cube({4, 14, 6}, lamp_size), {.emission = glm::vec3(lamp)});
    studio.camera = {.eye = {3, 16, 18}, .target = {0, 0, 0}, .fov_deg = 28};
    studio.options = {.size = {64, 48}, .samples = 16};
    return studio;
}

/// A lamp in a tray shines at the ceiling, and the camera sees the floor.
Studio room_of_bounces() {
    Studio studio;
    studio.add_room({{0, 0, 0}, {16, 12, 16}}, {.color = {0.6f, 0.5f, 0.4f}});
    studio.add(Box::cube({3, 0, 3}, 3), {.color = {0.2f, 0.4f, 0.7f}});
    studio.add({{6, 7, 6}, {11, 9, 11}}, {});
    studio.add({{7, 8, 7}, {10, 9, 10}}, {.emission = glm::vec3(3000)});
    studio.camera = {.eye = {14, 5, 14}, .target = {4, 0, 4}, .fov_deg = 35};
    studio.options = {.size = {64, 48}, .samples = 16};
    return studio;
}

TEST(Denoise, KeepsTheLightAtNightAndInARoomOfBounces) {
    for (Studio studio : {posts_at_night(400, 5), room_of_bounces()}) {
        studio.options.samples = 32;
        const glm::dvec4 truth = mean_color(converged(studio, 128));
        for (const Image& picture : denoised_both_ways(studio)) {
            for (int c = 0; c < 3; ++c) EXPECT_NEAR(mean_color(picture)[c] / truth[c], 1, 0.02);
        }
    }
}

TEST(Denoise, LeavesNoFirefliesAtEdgesOrInBlur) {
    for (const double aperture : {0.0, 3.0}) {
        Studio studio = posts_at_night();
        studio.camera.aperture = aperture;
        studio.camera.focus_distance = 16;
        const Image truth = converged(studio, 256);
        EXPECT_GT(worst_firefly(studio.picture(), truth), 8);
        for (const Image& picture : denoised_both_ways(studio))
            EXPECT_LT(worst_firefly(picture, truth), 2) << aperture;
    }
}

TEST(Denoise, TheUnitOfLightDoesNotMatter) {
    const Image dim = denoised_both_ways(posts_at_night(0x1p-4f))[0];
    const Image bright = denoised_both_ways(posts_at_night(0x1p16f))[0];
    const double mean = mean_color(dim).g;
    for (std::size_t i = 0; i < dim.pixels().size(); ++i)
        ASSERT_NEAR(bright.pixels()[i].g * 0x1p-20, dim.pixels()[i].g, 0.02 * mean);
}

TEST(Denoise, ASealedRoomStaysExactlyBlack) {
    Studio studio;
    studio.add_room(Box::cube({0, 0, 0}, 8), {.color = glm::vec3(0.8f)});
    studio.add(Box::cube({1, 0, 1}, 2), clear_glass());
    studio.lighting = {.fog = {.distance = 10}};
    studio.camera = {.eye = {6, 5, 7}, .target = {0, 0, 0}, .fov_deg = 70, .aperture = 0.5};
    studio.options = {.size = {40, 24}, .samples = 4};
    for (const Image& picture : denoised_both_ways(studio))
        EXPECT_EQ(mean_color(picture), glm::dvec4(0, 0, 0, 1));
}

TEST(Denoise, ColoursDoNotBleed) {
    Studio studio = room_of_bounces();
    for (int x = 0; x < 16; ++x)
        studio.add({{x, -1, 0}, {x + 1, 0, 16}},
                   {.color = x % 2 == 0 ? glm::vec3(0.8f, 0, 0) : glm::vec3(0, 0.8f, 0)});
    // A stripe is four whole pixels wide.
    studio.camera = {.eye = {11, 4, 11}, .target = {11, 0, 11}, .fov_deg = 90};
    studio.options.size = {32, 32};
    const Image picture = denoised_both_ways(studio)[0];
    for (int x = 0; x < 32; ++x) {
        const int own = x / 4 % 2 == 0 ? 1 : 0;
        EXPECT_GT(picture.at(x, 16)[own], 0) << x;
        EXPECT_LT(picture.at(x, 16)[1 - own], 1e-3 * picture.at(x, 16)[own]) << x;
    }
}

double squared_error(const Image& picture, const Image& truth, int channel) {
    double sum = 0;
    for (std::size_t i = 0; i < truth.pixels().size(); ++i)
        sum += std::pow(picture.pixels()[i][channel] - truth.pixels()[i][channel], 2);
    return sum;
}

TEST(Denoise, SmoothsAlphaInBlurAndInTheShadowOnTheGround) {
    for (const bool ground : {false, true}) {
        Studio studio;
        studio.add(Box::cube({-2, 0, -2}, 4), {});
        studio.lighting = {{.radius_deg = 25}};
        studio.camera = {
            .eye = {8, 12, 14}, .target = {0, 1, 0}, .aperture = ground ? 0.0 : 2.0, .focus_distance = 10};
        studio.options = {.size = {64, 48}, .samples = 4, .transparent = true, .ground = ground};
        const Image truth = converged(studio, 128);
        for (const Image& picture : denoised_both_ways(studio)) {
            EXPECT_LT(squared_error(picture, truth, 3), 0.6 * squared_error(studio.picture(), truth, 3))
                << ground;
            EXPECT_LT(picture.at(0, 0).a, 1e-6);
        }
    }
}

TEST(Denoise, SmoothsFogUnderARoofWithGaps) {
    Studio studio;
    studio.add({{-40, -40, -31}, {40, 20, -30}}, {.color = glm::vec3(0)});
    for (int z = -30; z < 10; z += 3) studio.add({{-40, 20, z}, {40, 21, z + 1}}, {.color = glm::vec3(0)});
    studio.lighting.sky = UniformSky{};
    studio.lighting.fog = {.distance = 40};
    studio.options = {.size = {32, 32}, .samples = 4};
    const Image truth = converged(studio, 512);
    for (const Image& picture : denoised_both_ways(studio))
        EXPECT_LT(squared_error(picture, truth, 1), squared_error(studio.picture(), truth, 1) / 8);
}

TEST(Denoise, TakesOneSampleAndPicturesOfAnyShape) {
    for (const ImageSize size : {ImageSize{1, 1}, ImageSize{1, 70}, ImageSize{300, 2}, ImageSize{33, 17}}) {
        Studio studio = posts_at_night();
        studio.options = {.size = size, .samples = 1};
        const glm::dvec4 unbiased = studio.mean();
        for (const Image& picture : denoised_both_ways(studio)) {
            EXPECT_NEAR(mean_color(picture).g, unbiased.g, 1e-3 * unbiased.g) << size.width;
            EXPECT_EQ(mean_color(picture).a, 1);
        }
    }
}

TEST(Denoise, PixelsWithNoSamplesYetStayClear) {
    Studio studio = posts_at_night();
    studio.camera.aperture = 3;
    studio.options = {.size = {128, 128}, .samples = 16, .denoise = true};
    PathTracer tracer = PathTracer::create(Snapshot::build(studio.volume).value(), studio.materials,
                                           studio.lighting, studio.camera, studio.options)
                            .value();
    ASSERT_FALSE(tracer.refine(std::chrono::microseconds(0)));
    const Image picture = tracer.picture();
    EXPECT_GT(mean_color(picture).g, 0);
    EXPECT_EQ(mean_color(picture).a, 0.5);
    for (int x = 0; x < 128; ++x) EXPECT_EQ(picture.at(x, 64), glm::vec4(0));
}

}  // namespace
}  // namespace karst::test

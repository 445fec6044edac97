// The last steps to a picture: exposure and finishing, and compositing over a background. Colours
// are premultiplied by alpha.
#include "karst/render/display.h"

#include <optional>

#include "core/fail.h"
#include "render/glare.h"
#include "render/shading/tone.h"

namespace karst {

Image tone_map(Image radiance, float exposure) {
    constexpr float brightest = 1e9f;
    const float scale = std::exp2(exposure);
    for (glm::vec4& pixel : radiance.pixels()) {
        if (pixel.a <= 0) continue;
        const glm::vec3 exposed = glm::clamp(glm::vec3(pixel) * (scale / pixel.a), 0.0f, brightest);
        pixel = {shading::filmic(exposed) * pixel.a, pixel.a};
    }
    return radiance;
}

Result<Image> finish_picture(Image radiance, const Finish& finish, float exposure) {
    static_assert(shading::aces_curve == static_cast<int>(ToneCurve::aces) &&
                  shading::reinhard_curve == static_cast<int>(ToneCurve::reinhard));
    if (const Result<> checked = finish.check(); !checked) return pass_on(checked);
    const shading::Grade grade{std::exp2(exposure), finish.bloom, finish.vignette, finish.contrast,
                               static_cast<int>(finish.curve)};
    std::optional<Glare> glare;
    if (finish.bloom > 0 && !radiance.empty()) glare.emplace(radiance);
    const glm::vec2 size(radiance.width(), radiance.height());
    const float per_pixel = 2 / glm::length(size);
    auto pixel = radiance.pixels().begin();
    for (int y = 0; y < radiance.height(); ++y) {
        for (int x = 0; x < radiance.width(); ++x, ++pixel) {
            const glm::vec2 center = glm::vec2(x, y) + 0.5f;
            *pixel = shading::finished(*pixel, glare ? glare->at(center / size) : glm::vec4(0),
                                       (center - size / 2.0f) * per_pixel, grade);
        }
    }
    return radiance;
}

Image over_background(Image picture, glm::vec3 color) {
    for (glm::vec4& pixel : picture.pixels()) pixel = {glm::vec3(pixel) + (1 - pixel.a) * color, 1};
    return picture;
}

}  // namespace karst

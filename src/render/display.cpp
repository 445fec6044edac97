// The last steps to a picture: exposure with a filmic tone curve, and compositing over a background. Colours
// are premultiplied by alpha.
#include "karst/render/display.h"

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

Image over_background(Image picture, glm::vec3 color) {
    for (glm::vec4& pixel : picture.pixels()) pixel = {glm::vec3(pixel) + (1 - pixel.a) * color, 1};
    return picture;
}

}  // namespace karst

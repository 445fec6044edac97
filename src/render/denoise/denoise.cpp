// Chooses a denoiser. Open Image Denoise knows nothing of alpha or of the ground's shadow, and does not keep
// the sum of the light, so Karst's own filter runs first and supplies those.
#include "render/denoise/denoise.h"

#include "render/denoise/film_filter.h"
#include "render/denoise/light_balance.h"
#include "render/denoise/oidn.h"
#include "render/denoise/planes.h"

namespace karst {

Image filter_film(const Film& film, const PathOptions& options, const CameraRays& camera) {
    Image picture = filter_lighting(film, options, camera);
    filter_view(picture, film, options, camera);
    return picture;
}

Image denoise_finished(const Film& film, const PathOptions& options, const CameraRays& camera) {
    Image picture = filter_film(film, options, camera);
    if (!has_oidn()) return picture;
    const std::span<glm::vec4> own = picture.pixels();
    // The backdrop, with its shadow, and all that has no noise stay as they are.
    const auto is_settled = [&](std::size_t i) {
        return film[i].clear == 1 || own[i] == film[i].color(options.transparent);
    };
    Image network = picture;
    const std::span<glm::vec4> theirs = network.pixels();
    for_all_pixels(options.size, options.jobs, [&](int, int, std::size_t i) {
        if (!is_settled(i)) theirs[i] = film[i].color(options.transparent);
    });
    if (!run_oidn(network, film, options)) return picture;

    const LightBalance balance(
        options.size,
        [&](int x, int y) {
            const std::size_t i = static_cast<std::size_t>(y) * options.size.width + x;
            return is_settled(i) ? LightBalance::Pixel{} : LightBalance::Pixel{own[i], theirs[i]};
        },
        options.jobs);
    for_all_pixels(options.size, options.jobs, [&](int x, int y, std::size_t i) {
        if (!is_settled(i)) own[i] = {glm::vec3(theirs[i]) * balance.factor(x, y), own[i].a};
    });
    return picture;
}

}  // namespace karst

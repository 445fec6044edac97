// Lamps with `Material::texture_glow`, in scenes whose pictures have a closed form.
#pragma once

#include <string>
#include <vector>

#include "faces/face_models.h"
#include "render/studio.h"

namespace karst::test {

inline constexpr glm::vec3 left_texel(0.8f, 0.4f, 0.1f), right_texel(0.1f, 0.3f, 0.6f);

/// The lamp is far brighter than its picture, so any of its `emission` that reached the eye would show.
inline Material pictured_lamp(float texture_glow = 3) {
    Material lamp{.color = {1, 0.5f, 0.75f}, .emission = {40, 30, 20}, .texture_glow = texture_glow};
    lamp.textures.fill("halves");
    return lamp;
}

inline Textures lamp_pictures() {
    auto halves = std::make_shared<Image>(16, 16);
    for (int y = 0; y < 16; ++y) {
        for (int x = 0; x < 16; ++x) halves->at(x, y) = glm::vec4(x < 8 ? left_texel : right_texel, 1);
    }
    return {{"halves", halves}};
}

/// In the dark, with a camera that sees a tiny patch of the lamp's front, at this `x`.
inline Studio lamp_close_up(const Material& lamp, double x) {
    Studio studio;
    studio.options.textures = lamp_pictures();
    studio.add(Box::cube({}, 1), lamp);
    studio.camera = {{x, 0.5, 3.5}, {x, 0.5, 0}, 1};
    return studio;
}

struct LampView {
    std::string name;
    Studio studio;
    glm::vec3 expected;  ///< In every pixel.
    bool needs_mirrors = false;
};

inline std::vector<LampView> lamp_views() {
    const Material lamp = pictured_lamp();
    const glm::vec3 left = lamp.texture_glow * lamp.color * left_texel;
    const glm::vec3 right = lamp.texture_glow * lamp.color * right_texel;
    Material model = lamp;
    model.textures = {};
    Material sheer = lamp;
    sheer.opacity = Opacity::translucent;
    sheer.ior = 1;
    Material dark = lamp;
    dark.emission = glm::vec3(0);

    Studio behind_glass = lamp_close_up(lamp, 0.25);
    behind_glass.add({{-2, -2, 2}, {3, 3, 3}}, clear_glass(1));
    // A bright lamp would be lit by its own image.
    Material faint = lamp;
    faint.emission = glm::vec3(0.01f);
    Studio mirrored = lamp_close_up(faint, 0.25);
    mirrored.add({{-2, -2, 2}, {3, 3, 3}}, {.color = glm::vec3(1), .metallic = 1});
    mirrored.camera = {{0.25, 0.5, 1.5}, {0.25, 0.5, 2}, 1};
    return {{"left", lamp_close_up(lamp, 0.25), left},
            {"right", lamp_close_up(lamp, 0.75), right},
            {"faces", lamp_close_up(of_faces(box_faces({}, "halves"), model), 0.75), right},
            {"translucent", lamp_close_up(sheer, 0.25), left},
            {"no glow", lamp_close_up(pictured_lamp(0), 0.25), lamp.emission},
            {"no emission", lamp_close_up(dark, 0.25), glm::vec3(0)},
            {"behind glass", behind_glass, left},
            {"mirrored", mirrored, left, true}};
}

/// The camera sees only the floor.
inline Studio floor_beside(const Material& lamp) {
    Studio studio;
    studio.options.textures = lamp_pictures();
    studio.look_at_floor(0.5f);
    studio.add(Box::cube({1, 0, 0}, 1), lamp);
    return studio;
}

}  // namespace karst::test

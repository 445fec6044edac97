#pragma once

#include <string>

#include "karst/render/path_tracer.h"
#include "support/helpers.h"

namespace karst::test {

/// A scene that starts out empty and black.
struct Studio {
    Volume volume;
    Models models;
    MaterialTable materials;
    Lighting lighting{{.irradiance = glm::vec3(0)}, UniformSky{glm::vec3(0)}};
    Camera camera;
    PathOptions options{.size = {16, 16}, .samples = 64};

    void add(const Box& box, Material material) {
        material.name = std::to_string(materials.size());
        fill(volume, box, materials.add(std::move(material)).value());
    }

    /// Walls one voxel thick around `inside`.
    void add_room(const Box& inside, Material material) {
        add({inside.min - glm::ivec3(1), inside.max + glm::ivec3(1)}, std::move(material));
        fill(volume, inside, air);
    }

    /// A floor whose top is at y = 0, and a camera that sees a tiny patch of it at the origin.
    void look_at_floor(float albedo) {
        add({{-200, -1, -200}, {200, 0, 200}}, {.color = glm::vec3(albedo)});
        camera = {.eye = {0.3, 0.5, 0.2}, .target = {0, 0, 0}, .fov_deg = 0.5};
    }

    [[nodiscard]] Image picture() const {
        return path_trace(Snapshot::build(volume).value().with_models(models).value(), materials, lighting,
                          camera, options)
            .value();
    }

    [[nodiscard]] glm::dvec4 mean() const {
        const Image image = picture();
        glm::dvec4 sum(0);
        for (const glm::vec4& pixel : image.pixels()) sum += pixel;
        return sum / static_cast<double>(image.pixels().size());
    }
};

inline Material clear_glass(float ior = 1.5f) {
    return {.color = glm::vec3(1), .opacity = Opacity::translucent, .ior = ior};
}

}  // namespace karst::test

// Small smooth scenes for the tests of light, on the CPU and on the GPU.
#pragma once

#include "karst/field/generator.h"
#include "render/studio.h"

namespace karst::test {

/// A scene that starts out empty and black. What its shape has within 32 voxels of the origin counts.
struct SmoothStudio {
    field::Shape shape;
    MaterialTable materials;
    Lighting lighting{{.irradiance = glm::vec3(0)}, UniformSky{glm::vec3(0)}};
    Camera camera;
    PathOptions options{.size = {16, 16}, .samples = 64};

    MaterialId add(Material material) {
        material.name = std::to_string(materials.size());
        return must(materials.add(std::move(material)));
    }

    [[nodiscard]] Snapshot snapshot() const {
        const Generator generator = must(Generator::create(shape, materials, {.smooth = true}));
        return must(
            Snapshot::build_smooth(must(generator.volume(Box::cube({-32, -32, -32}, 64))), materials));
    }

    [[nodiscard]] Image picture() const {
        return must(path_trace(snapshot(), materials, lighting, camera, options));
    }

    [[nodiscard]] glm::dvec4 mean() const {
        const Image image = picture();
        glm::dvec4 sum(0);
        for (const glm::vec4& pixel : image.pixels()) sum += pixel;
        return sum / static_cast<double>(image.pixels().size());
    }
};

/// The inside of a bumpy shell in daylight. It is so thin that many of its voxels touch only along an edge.
inline SmoothStudio thin_cave() {
    SmoothStudio studio;
    const field::Shape bumpy =
        field::sphere(11).displace(0.7 * field::sin(0.5 * field::x() + 0.3 * field::y()));
    studio.shape = bumpy.shell(1.3).translate(0.3, 0.1, -0.2).as(studio.add({.color = glm::vec3(0.9f)}));
    studio.lighting = {};
    studio.camera = {{-3, 1, 0}, {1, 2, 0}, 100};
    return studio;
}

}  // namespace karst::test

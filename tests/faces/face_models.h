// Materials that have `faces`, and what a ray meets among them, worked out by brute force.
#pragma once

#include <glm/gtc/quaternion.hpp>
#include <glm/matrix.hpp>

#include "karst/trace/ray.h"
#include "support/shaped_blocks.h"

namespace karst::test {

using Faces = std::vector<ShapeFace>;

/// Its box is unlike any model, so a picture that shows the box is wrong.
inline Material of_faces(Faces faces, Material material = {}) {
    material.faces = std::move(faces);
    return of_boxes({{{0, 0, 0}, {1, 0.125f, 1}}}, std::move(material));
}

inline ShapeFace back_of(ShapeFace face) {
    std::swap(face.across, face.up);
    std::swap(face.uv_across, face.uv_up);
    return face;
}

/// With the texture lying as it does on a material's boxes.
inline Faces box_faces(const ShapeBox& box, const std::string& texture = {}) {
    const auto [a, b] = box;
    const glm::vec3 x(b.x - a.x, 0, 0);
    const glm::vec3 y(0, b.y - a.y, 0);
    const glm::vec3 z(0, 0, b.z - a.z);
    return {{a, z, y, {a.z, 1 - a.y}, {z.z, 0}, {0, -y.y}, texture},
            {a + x + z, -z, y, {1 - b.z, 1 - a.y}, {z.z, 0}, {0, -y.y}, texture},
            {a, x, z, {a.x, 1 - a.z}, {x.x, 0}, {0, -z.z}, texture},
            {a + y + z, x, -z, {a.x, b.z}, {x.x, 0}, {0, -z.z}, texture},
            {a + x, -x, y, {1 - b.x, 1 - a.y}, {x.x, 0}, {0, -y.y}, texture},
            {a + z, x, y, {a.x, 1 - a.y}, {x.x, 0}, {0, -y.y}, texture}};
}

inline Faces cross_faces(const std::string& texture) {
    const ShapeFace first{.across = {1, 0, 1}, .texture = texture};
    const ShapeFace second{.corner = {0, 0, 1}, .across = {1, 0, -1}, .texture = texture};
    return {first, back_of(first), second, back_of(second)};
}

/// About the middle of the voxel.
inline Faces turned(Faces faces, float degrees, glm::vec3 axis) {
    const glm::quat turn = glm::angleAxis(glm::radians(degrees), glm::normalize(axis));
    for (ShapeFace& face : faces) {
        face.corner = turn * (face.corner - 0.5f) + 0.5f;
        face.across = turn * face.across;
        face.up = turn * face.up;
    }
    return faces;
}

/// Each pixel has a colour of its own, but about `holes` of them are clear.
inline std::shared_ptr<const Image> confetti(int width, int height, double holes, Random& random) {
    auto picture = std::make_shared<Image>(width, height);
    for (glm::vec4& pixel : picture->pixels()) {
        const glm::vec4 color{random.real(0.1, 1), random.real(0.1, 1), random.real(0.1, 1), 1};
        pixel = random.real() < holes ? glm::vec4(0) : color;
    }
    return picture;
}

/// Skewed, and at any angle. Many reach out of the voxel, and every third has a back.
inline Faces random_faces(std::size_t count, double size, const std::string& texture, Random& random) {
    const auto pair = [&] { return glm::vec2{random.real(-1, 1), random.real(-1, 1)}; };
    const auto edge = [&] { return random.direction() * static_cast<float>(random.real(size / 2, size)); };
    Faces faces;
    while (faces.size() < count) {
        const glm::vec3 corner{random.real(-0.2, 1.2), random.real(-0.2, 1.2), random.real(-0.2, 1.2)};
        faces.push_back({corner, edge(), edge(), pair(), pair(), pair(), texture});
        if (faces.size() % 4 == 3 && faces.size() < count) faces.push_back(back_of(faces.back()));
    }
    return faces;
}

struct FaceContact {
    double distance = std::numeric_limits<double>::infinity();
    VoxelPos voxel{};
    glm::vec3 normal{0}, color{0};
    /// The ray passes so near to an edge, or to the rim of a pixel, that rounding may decide.
    bool is_doubtful = false;
};

/// Models of all kinds, strewn over a box.
struct FaceJumble {
    MaterialTable materials;
    Textures textures;
    Volume volume;
    std::vector<VoxelPos> filled;

    FaceJumble(const Box& box, double share, Random& random, MatterState state = MatterState::solid)
        : textures{{"solid", confetti(4, 4, 0, random)}, {"holes", confetti(8, 4, 0.4, random)}} {
        const Material opaque{.color = glm::vec3(1), .state = state};
        const Material cut{.color = glm::vec3(1), .opacity = Opacity::cut_out, .state = state};
        Faces overlaid = box_faces({}, "solid");
        std::ranges::copy(box_faces({}, "holes"), std::back_inserter(overlaid));
        for (Material material :
             {of_faces(random_faces(5, 1, "solid", random), opaque),
              of_faces(random_faces(40, 0.6, "holes", random), cut),
              of_faces(random_faces(max_shape_faces, 0.1, "solid", random), opaque),
              of_faces(turned(box_faces({{0, 0.3f, 0.3f}, {1, 0.6f, 0.7f}}, "solid"), 22.5f, {0, 0, 1}),
                       opaque),
              of_faces(turned(box_faces({{0, 0, 0}, {1, 0.5f, 1}}, "solid"), 90, {1, 0, 0}), opaque),
              of_faces(cross_faces("holes"), cut), of_faces(overlaid, cut)}) {
            material.name = std::to_string(materials.size());
            must(materials.add(material));
        }
        for_each_voxel(box, [&](VoxelPos p) {
            if (random.real() >= share) return;
            volume.set(p, static_cast<MaterialId>(random.integer(1, static_cast<int>(materials.size()))));
            filled.push_back(p);
        });
    }

    /// Solves three equations for each face of each voxel that the ray comes near.
    [[nodiscard]] FaceContact first_contact(const Ray& ray) const {
        const glm::dvec3 direction = glm::normalize(glm::dvec3(ray.direction));
        FaceContact best;
        double first_doubt = best.distance;
        for (const VoxelPos voxel : filled) {
            const glm::dvec3 origin = ray.origin - glm::dvec3(voxel.vec());
            if (glm::length(glm::cross(origin - 0.5, direction)) > 0.9) continue;
            const Material& material = materials[volume.get(voxel)];
            for (const ShapeFace& face : material.faces) {
                FaceContact met = contact(face, material.opacity, origin, direction);
                met.voxel = voxel;
                if (met.is_doubtful) first_doubt = std::min(first_doubt, met.distance);
                if (!met.is_doubtful && met.distance < best.distance + 1e-9) best = met;
            }
        }
        best.is_doubtful = first_doubt < best.distance + 1e-3;
        return best;
    }

private:
    [[nodiscard]] FaceContact contact(const ShapeFace& face, Opacity opacity, glm::dvec3 origin,
                                      glm::dvec3 direction) const {
        constexpr double doubt = 3e-4;
        const glm::dvec3 normal = glm::normalize(glm::cross(glm::dvec3(face.across), glm::dvec3(face.up)));
        if (glm::dot(normal, direction) >= 0) return {};
        const glm::dvec3 solved =
            glm::inverse(glm::dmat3(glm::dvec3(face.across), glm::dvec3(face.up), -direction)) *
            (origin - glm::dvec3(face.corner));
        double margin = std::min({solved.x, 1 - solved.x, solved.y, 1 - solved.y, solved.z});
        for (int axis = 0; axis < 3; ++axis) {
            const double aside = 0.5 - std::abs(origin[axis] + solved.z * direction[axis] - 0.5);
            const bool lies_on_side = std::abs(normal[axis]) > 1 - 1e-9 && std::abs(aside) < 1e-6;
            if (!lies_on_side) margin = std::min(margin, aside);
        }
        if (margin < -doubt) return {};
        const Image& picture = *textures.at(face.texture);
        const glm::dvec2 uv =
            glm::dvec2(face.uv) + solved.x * glm::dvec2(face.uv_across) + solved.y * glm::dvec2(face.uv_up);
        const glm::dvec2 pixel = glm::fract(uv) * glm::dvec2(picture.width(), picture.height());
        const glm::dvec2 to_rim = glm::abs(pixel - glm::round(pixel));
        if (margin < doubt || std::min(to_rim.x, to_rim.y) < 10 * doubt ||
            glm::dot(normal, direction) > -0.02)
            return {.distance = solved.z, .is_doubtful = true};
        const glm::vec4 color = picture.at(static_cast<int>(pixel.x), static_cast<int>(pixel.y));
        if (opacity == Opacity::cut_out && color.a == 0) return {};
        return {.distance = solved.z, .normal = normal, .color = color};
    }
};

}  // namespace karst::test

// Converts materials into the values that shading reads, with textures resolved and the tint of glass as an
// absorption coefficient, and looks up the colour at a hit. The CPU and GPU renderers both start from this
// table.
#include "render/optics.h"

#include <algorithm>
#include <glm/common.hpp>
#include <glm/exponential.hpp>
#include <map>
#include <tuple>

#include "render/shading/pattern.h"
#include "trace/models/model_layer.h"
#include "trace/smooth/smooth_walk.h"
#include "voxel/has_level.h"

namespace karst {
namespace {

Optics optics_of(const Material& m, const Textures& textures, bool in_smooth_volume,
                 const BlockGeometry* earlier) {
    const bool smooth = in_smooth_volume && m.state == MatterState::solid;
    std::array<const Image*, 6> pictures{};
    for (int face = 0; face < 6; ++face) {
        // Most sides share a name, and comparing names is cheaper than looking one up.
        const auto first = std::ranges::find(m.textures, m.textures[face]) - m.textures.begin();
        pictures[face] = first < face ? pictures[first] : find_picture(textures, m.textures[face]).get();
    }
    constexpr float darkest_tint = 1e-3f;
    // A cross has no inside for a ray to be in.
    const bool translucent = m.opacity == Opacity::translucent && m.shape != BlockShape::cross;
    const bool backlit = m.backlight > 0 && !translucent;
    const float cloudiness = translucent ? m.cloudiness : 0;
    // Light that has passed through a leaf is yellower than what the leaf reflects.
    constexpr glm::vec3 leaf_tint(0.85f, 1, 2.2f);
    const glm::vec3 absorption = backlit ? -std::log(m.backlight) * leaf_tint
                                         : -glm::log(glm::max(m.color, darkest_tint)) / m.tint_depth;
    return {.color = m.color,
            .emission = m.emission,
            .absorption = cloudiness > 0 ? glm::vec3(0) : absorption,
            .metallic = m.metallic,
            .roughness = m.roughness,
            .transmission = translucent ? m.transmission : 0,
            .ior = translucent ? m.ior : 1,
            .cloudiness = cloudiness,
            .translucent = translucent,
            .cut_out = m.opacity == Opacity::cut_out,
            .textures = pictures,
            .texture_span = m.texture_span,
            .variation = m.variation,
            .foliage = m.foliage,
            .ripples = translucent ? m.ripples : 0,
            .ripple_length = m.ripple_length,
            .backlit = backlit,
            .patterned = m.variation > 0 || pictures != std::array<const Image*, 6>{} || !m.faces.empty(),
            .shape = smooth ? nullptr : BlockGeometry::of(m, textures, earlier),
            .smooth = smooth,
            .has_level = has_level(m),
            .joining_index = joining_index(m),
            .texture_glow = m.emission != glm::vec3(0) ? m.texture_glow : 0};
}

/// Rays do hit the holes of coarse cells. Those take their colour from a pixel nearby.
glm::vec4 pixel_beside_hole(const Image& picture, glm::ivec2 pixel) {
    constexpr int reach = 16;
    for (int step = 0; step < reach * reach; ++step) {
        const glm::vec4 found = picture.at((pixel.x + step % reach) % picture.width(),
                                           (pixel.y + step / reach) % picture.height());
        if (found.a > 0) return found;
    }
    return glm::vec4(0);
}

/// Rounding may move a point at the rim of a hole into it.
glm::vec3 tint_on(const TracedFace& face, glm::vec3 point, bool cut_out) {
    const glm::ivec2 pixel = face.pixel_at(point);
    return tint_of(cut_out ? pixel_beside_hole(*face.picture, pixel) : face.picture->at(pixel.x, pixel.y),
                   cut_out);
}

}  // namespace

OpticsTable::Table OpticsTable::add(const MaterialTable& materials, const Textures& textures,
                                    const Snapshot& voxels, std::uint32_t model, const OpticsTable* earlier) {
    const bool smooth = accel_of(voxels, model).is_smooth;
    const ShapeTable shapes =
        BlockShapes::table(shapes_of(voxels), model != 0 ? &voxels.model(model) : nullptr);
    const auto known_shape = [&](MaterialId id) {
        const bool is_listed = earlier != nullptr && model < earlier->tables_.size();
        const BlockGeometry* const shape = is_listed ? earlier->of(id, model).shape.get() : nullptr;
        return shape != nullptr ? shape : shape_in(shapes, id);
    };
    const Table table{optics_.size(), materials.size()};
    for (std::size_t id = 0; id < materials.size(); ++id) {
        const auto material = static_cast<MaterialId>(id);
        optics_.push_back(optics_of(materials[material], textures, smooth, known_shape(material)));
        has_glass_ = has_glass_ || (id != air && optics_.back().translucent);
    }
    // Rays keep the levels of an id that the table lacks.
    optics_.emplace_back(optics_of({}, textures, smooth, nullptr)).has_level = true;
    return table;
}

OpticsTable::OpticsTable(const MaterialTable& materials, const Textures& textures, const Snapshot& voxels,
                         const OpticsTable* earlier) {
    optics_.reserve(materials.size() + 1);
    tables_.push_back(add(materials, textures, voxels, 0, earlier));
    using Key = std::tuple<const MaterialTable*, const Textures*, bool>;
    std::map<Key, Table> known{{{nullptr, nullptr, voxels.is_smooth()}, tables_[0]}};
    for (std::uint32_t model = 1; model <= voxels.model_count(); ++model) {
        const PlacedVolume& own = voxels.model(model);
        const bool smooth = accel_of(voxels, model).is_smooth;
        const Key key(own.materials.get(), own.textures.get(), smooth);
        if (!known.contains(key))
            known.emplace(key, add(own.materials ? *own.materials : materials,
                                   visible_textures(own.textures.get(), textures), voxels, model, earlier));
        tables_.push_back(known.at(key));
    }
}

glm::vec3 texture_tint(const Optics& optics, glm::ivec3 voxel, glm::vec3 within, int face) {
    const Image* const texture = optics.textures[face];
    if (texture == nullptr) return glm::vec3(1);
    const glm::vec2 uv = shading::texture_point(voxel, within, face, optics.texture_span);
    const glm::ivec2 size(texture->width(), texture->height());
    const glm::ivec2 pixel = glm::min(glm::ivec2(uv * glm::vec2(size)), size - 1);
    return tint_of(optics.cut_out ? pixel_beside_hole(*texture, pixel) : texture->at(pixel.x, pixel.y),
                   optics.cut_out);
}

glm::vec3 color_at(const Optics& optics, const Snapshot& voxels, const Ray& ray, const Hit& hit) {
    if (!optics.patterned || hit.face == Face::none) return optics.color;
    glm::vec3 color = optics.color * shading::voxel_shade(hit.voxel.vec(), optics.variation);
    const auto face = static_cast<int>(textured_face(hit));
    const TracedFace* const own = optics.face_of(hit);
    if ((own != nullptr ? own->picture : optics.textures[face]) != nullptr) {
        glm::dvec3 point = ray.origin + glm::dvec3(ray.direction) * double{hit.distance};
        if (hit.model != 0) {
            const ModelLayer::Part& part = model_layer_of(voxels)->parts()[hit.model - 1];
            point = part.inverse_axes * (point - part.placed.origin);
        }
        const glm::vec3 within = glm::clamp(point - glm::dvec3(hit.voxel.vec()), 0.0, 1.0);
        color *= own != nullptr ? tint_on(*own, within, optics.cut_out)
                                : texture_tint(optics, hit.voxel.vec(), within, face);
    }
    return glm::clamp(color, 0.0f, 1.0f);
}

}  // namespace karst

// Packs the materials into one buffer: a record for each, then the boxes of their shapes, and then their
// faces. It uploads only if something differs from the last frame, and notes which features the shaders need
// for these materials.
#include "gpu/scene/material_store.h"

#include <algorithm>
#include <bit>
#include <set>
#include <tuple>

#include "gpu/shaders/frame_data.h"

namespace karst::gpu {
namespace {

int features_of(const Optics& optics) {
    // Sunlight crosses a leaf as it does glass.
    return (optics.translucent ? glass_feature : 0) |
           (optics.backlit ? backlight_feature | glass_feature : 0) |
           (optics.ripples > 0 ? ripples_feature : 0) | (optics.metallic > 0 ? metal_feature : 0) |
           (optics.patterned ? patterns_feature : 0) | (optics.shape ? shapes_feature : 0) |
           (optics.shape && optics.shape->faces ? faces_feature : 0) |
           (optics.texture_glow > 0 ? glow_feature : 0) |
           (optics.foliage.grass + optics.foliage.flowers > 0 ? foliage_feature : 0);
}

/// Whether two different materials of one table join.
bool has_joined_liquids(std::span<const Optics> all, const auto& starts_table) {
    std::set<float> indices;
    for (std::size_t i = 0; i < all.size(); ++i) {
        if (starts_table(i)) indices.clear();
        if (all[i].joining_index != 0 && !indices.insert(all[i].joining_index).second) return true;
    }
    return false;
}

int flags_of(const Optics& optics) {
    const BlockGeometry& shape = *optics.shape;
    const bool is_cut = shape.faces ? optics.cut_out : shape.cut_out;
    return (is_cut ? shape_is_cut : 0) | (shape.hides_own_faces ? shape_hides_own_faces : 0) |
           (shape.bulky ? shape_is_bulky : 0) | (optics.translucent ? shape_is_clear : 0);
}

}  // namespace

MaterialStore::Tables MaterialStore::pack(const OpticsTable& optics) {
    static_assert(sizeof(Record) == material_texels * sizeof(glm::vec4));
    const std::size_t first_shape = optics.all().size() * material_texels;
    std::size_t first_face = first_shape;
    for (const Optics& o : optics.all()) first_face += o.shape ? 1 + o.shape->boxes.size() : 0;

    Tables tables;
    for (const Optics& o : optics.all()) {
        Record& record = tables.records.emplace_back(Record{
            o.color,
            o.metallic,
            o.emission,
            o.roughness,
            o.absorption,
            o.transmission,
            o.ior,
            o.cloudiness,
            o.variation,
            static_cast<float>(o.texture_span),
            {},
            (o.translucent ? 1 : 0) | (o.cut_out ? 2 : 0) | (o.backlit ? 4 : 0),
            o.foliage.grass,
            o.foliage.flowers,
            0,
            0,
            o.ripples,
            o.ripple_length,
            o.texture_glow,
            o.joining_index != 0 ? std::bit_cast<int>(o.joining_index) : static_cast<int>(o.has_level)});
        for (int face = 0; face < 6; ++face)
            record.layers[face] = static_cast<std::uint16_t>(atlas_.number_of({o.textures[face], o.cut_out}));
        if (!o.shape) continue;
        record.shape = static_cast<int>(first_shape + tables.shapes.size());
        glm::ivec4& header = tables.shapes.emplace_back(o.shape->boxes.size(), flags_of(o), 0, 0);
        if (o.shape->faces) {
            header.z = static_cast<int>(first_face) + faces_.texel_of(o.shape->faces, o.cut_out, atlas_);
            header.w = static_cast<int>(o.shape->faces->faces().size());
        }
        std::ranges::transform(o.shape->boxes, std::back_inserter(tables.shapes), texel_of_box);
    }
    return tables;
}

bool MaterialStore::update(Commands& commands, const OpticsTable& optics, std::uint32_t model_count,
                           const Textures& textures) {
    Tables tables = pack(optics);
    const bool drops_pictures = !atlas_.take_all_used();
    const bool drops_any = !faces_.take_all_used() || drops_pictures;
    if (drops_any) {
        faces_ = {};
        if (drops_pictures) atlas_ = {};
        tables = pack(optics);
        std::ignore = atlas_.take_all_used();
        std::ignore = faces_.take_all_used();
    }
    for (std::uint32_t model = 0; model <= model_count; ++model)
        tables.records[optics.table(model).first].table_size = static_cast<int>(optics.table(model).size);
    if (drops_any) tables_ = {};
    if (!atlas_.upload(commands) && tables == tables_) return false;

    const auto is_air = [&](std::size_t i) { return tables.records[i].table_size > 0; };
    features_ = (atlas_.shift() > 0 ? faces_feature : 0) |
                (has_joined_liquids(optics.all(), is_air) ? joined_feature : 0);
    for (std::size_t i = 0; i < tables.records.size(); ++i) {
        if (!is_air(i)) features_ |= features_of(optics.all()[i]);
    }
    commands.upload_table(buffer_,
                          {std::as_bytes(std::span(tables.records)), std::as_bytes(std::span(tables.shapes)),
                           std::as_bytes(faces_.texels())},
                          "materials");
    tables_ = std::move(tables);
    kept_ = textures;
    return true;
}

}  // namespace karst::gpu

// Packs the materials into one buffer: a record for each, and then the boxes of their shapes. It uploads only
// if something differs from the last frame, and notes which features the shaders need for these materials.
#include "gpu/scene/material_store.h"

#include "gpu/shaders/frame_data.h"

namespace karst::gpu {
namespace {

int features_of(const Optics& optics) {
    // Sunlight crosses a leaf as it does glass.
    return (optics.translucent ? glass_feature : 0) |
           (optics.backlit ? backlight_feature | glass_feature : 0) |
           (optics.ripples > 0 ? ripples_feature : 0) | (optics.metallic > 0 ? metal_feature : 0) |
           (optics.patterned ? patterns_feature : 0) | (optics.shape ? shapes_feature : 0) |
           (optics.foliage.grass + optics.foliage.flowers > 0 ? foliage_feature : 0);
}

int packed_corner(glm::vec3 corner) {
    const glm::ivec3 steps(corner * static_cast<float>(shape_steps));
    return steps.x | steps.y << shape_corner_bits | steps.z << 2 * shape_corner_bits;
}

void append(const BlockGeometry& shape, std::vector<glm::ivec4>& texels) {
    const int flags = (shape.cut_out ? shape_is_cut : 0) |
                      (shape.hides_own_faces ? shape_hides_own_faces : 0) |
                      (shape.bulky ? shape_is_bulky : 0);
    texels.emplace_back(shape.boxes.size(), flags, 0, 0);
    for (const ShapeBox& box : shape.boxes)
        texels.emplace_back(packed_corner(box.min), packed_corner(box.max), 0, 0);
}

}  // namespace

bool MaterialStore::update(Commands& commands, const OpticsTable& optics, std::uint32_t model_count,
                           const Textures& textures) {
    static_assert(sizeof(Record) == material_texels * sizeof(glm::vec4));
    std::vector<Record> records;
    std::vector<glm::ivec4> shapes;
    std::vector<AtlasLayer> pictures;
    std::map<AtlasLayer, std::size_t> layers;
    for (const Optics& o : optics.all()) {
        Record& record = records.emplace_back(Record{o.color,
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
                                                     (o.translucent ? 1 : 0) | (o.cut_out ? 2 : 0),
                                                     o.foliage.grass,
                                                     o.foliage.flowers,
                                                     0,
                                                     0,
                                                     o.ripples,
                                                     o.ripple_length,
                                                     static_cast<int>(o.backlit),
                                                     static_cast<int>(o.has_level)});
        if (o.shape) {
            record.shape = static_cast<int>(optics.all().size() * material_texels + shapes.size());
            append(*o.shape, shapes);
        }
        for (int face = 0; face < 6; ++face) {
            if (o.textures[face] == nullptr) continue;
            const auto [layer, is_new] = layers.try_emplace({o.textures[face], o.cut_out}, layers.size() + 1);
            if (is_new) pictures.push_back(layer->first);
            record.layers[face] = static_cast<std::uint16_t>(layer->second);
        }
    }
    for (std::uint32_t model = 0; model <= model_count; ++model)
        records[optics.table(model).first].table_size = static_cast<int>(optics.table(model).size);
    if (records == records_ && shapes == shapes_ && pictures == pictures_) return false;

    features_ = 0;
    for (std::size_t i = 0; i < records.size(); ++i) {
        const bool is_air = records[i].table_size > 0;
        if (!is_air) features_ |= features_of(optics.all()[i]);
    }
    if (!atlas_ || pictures != pictures_) atlas_ = make_atlas(commands, pictures);
    commands.upload_table(buffer_, {std::as_bytes(std::span(records)), std::as_bytes(std::span(shapes))},
                          "materials");
    records_ = std::move(records);
    shapes_ = std::move(shapes);
    pictures_ = std::move(pictures);
    kept_ = textures;
    return true;
}

}  // namespace karst::gpu

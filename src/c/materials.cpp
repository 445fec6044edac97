#include "c/materials.h"

#include <cmath>

#include "c/handles.h"
#include "karst/core/color.h"

namespace karst::c {
namespace {

static_assert(KARST_CUT_OUT == static_cast<int>(Opacity::cut_out) &&
              KARST_TRANSLUCENT == static_cast<int>(Opacity::translucent) &&
              KARST_LIQUID == static_cast<int>(MatterState::liquid) &&
              KARST_PASSABLE == static_cast<int>(MatterState::passable));

karst_material describe(const Material& from, const char* name) {
    return {.size = sizeof(karst_material),
            .name = name,
            .color = {from.color.r, from.color.g, from.color.b},
            .emission = {from.emission.r, from.emission.g, from.emission.b},
            .metallic = from.metallic,
            .roughness = from.roughness,
            .opacity = static_cast<std::int32_t>(from.opacity),
            .state = static_cast<std::int32_t>(from.state),
            .friction = from.friction,
            .texture_span = from.texture_span,
            .tag = from.tag};
}

/// `base` with all that the caller's struct has members for.
Material overlay(Material base, const karst_material* material) {
    const karst_material from =
        read_sized(given(material, "material"), describe(base, base.name.c_str()), "material");
    check_choice(from.opacity, KARST_TRANSLUCENT, "opacity");
    check_choice(from.state, KARST_PASSABLE, "state");
    base.name = given(from.name, "name");
    base.color = {from.color[0], from.color[1], from.color[2]};
    base.emission = {from.emission[0], from.emission[1], from.emission[2]};
    base.metallic = from.metallic;
    base.roughness = from.roughness;
    base.opacity = static_cast<Opacity>(from.opacity);
    base.state = static_cast<MatterState>(from.state);
    base.friction = from.friction;
    base.texture_span = from.texture_span;
    base.tag = from.tag;
    return base;
}

const Material& material_in(const World& world, MaterialId id) {
    const MaterialTable& materials = world.scene().materials;
    if (id >= materials.size()) throw_error(ErrorCode::not_found, "the world has no material with id {}", id);
    return materials[id];
}

/// Null if that face has none.
const Image* texture_of(const World& world, MaterialId id, std::int32_t face) {
    const Material& material = material_in(world, id);
    check_choice(face, 5 + static_cast<std::int32_t>(material.faces.size()), "face");
    const Textures& textures = world.scene().textures;
    const auto found = textures.find(face < 6 ? material.textures[face] : material.faces[face - 6].texture);
    return found != textures.end() ? found->second.get() : nullptr;
}

/// As 8-bit sRGB with straight alpha.
std::vector<std::uint8_t> bytes_of(const Image& picture) {
    std::vector<std::uint8_t> bytes;
    bytes.reserve(std::size_t{4} * picture.width() * picture.height());
    for (const glm::u8vec4 pixel : picture.srgb8())
        bytes.insert(bytes.end(), {pixel.r, pixel.g, pixel.b, pixel.a});
    if (!bytes.empty()) return bytes;
    for (const glm::vec4 pixel : picture.pixels()) {
        const float alpha = pixel.a > 0 ? std::min(pixel.a, 1.0f) : 0;
        const Srgb8 color = alpha > 0 ? to_srgb8(glm::vec3(pixel) / alpha) : Srgb8();
        bytes.insert(bytes.end(),
                     {color.r, color.g, color.b, static_cast<std::uint8_t>(std::lround(255 * alpha))});
    }
    return bytes;
}

}  // namespace

MaterialTable materials_of(const karst_world_options& options) {
    MaterialTable table;
    if (options.material_count == 0) return table;
    // The array's stride is the size of the struct in the header that the caller was built with.
    const std::size_t stride = given(options.materials, "materials")->size;
    const auto* const bytes = reinterpret_cast<const unsigned char*>(options.materials);
    for (std::size_t i = 0; i < options.material_count; ++i)
        must(table.add(overlay({}, reinterpret_cast<const karst_material*>(bytes + i * stride))));
    return table;
}

}  // namespace karst::c

using namespace karst;
using namespace karst::c;

karst_result karst_default_material(karst_material* material, size_t size) {
    return answer([&] { write_sized(describe({}, ""), material, size, "material"); });
}

karst_result karst_material_add(karst_world world, const karst_material* material, uint16_t* id) {
    return answer([&] {
        MaterialId& added = output(id, "id");
        added = must(Turn(world).world().add_material(overlay({}, material)));
    });
}

karst_result karst_material_set(karst_world world, uint16_t id, const karst_material* material) {
    return answer([&] {
        const Turn turn(world);
        must(turn.world().set_material(id, overlay(material_in(turn.world(), id), material)));
    });
}

karst_result karst_material_get(karst_world world, uint16_t id, karst_material* material, size_t size) {
    return answer([&] {
        const Turn turn(world);
        const Material& found = material_in(turn.world(), id);
        const std::string& name = turn.host().returned.material_name = found.name;
        write_sized(describe(found, name.c_str()), material, size, "material");
    });
}

karst_result karst_material_find(karst_world world, const char* name, uint16_t* id) {
    return answer([&] {
        MaterialId& result = output(id, "id");
        const std::optional<MaterialId> found =
            Turn(world).world().scene().materials.find(given(name, "name"));
        if (!found) throw_error(ErrorCode::not_found, "the world has no material named '{}'", name);
        result = *found;
    });
}

karst_result karst_material_texture(karst_world world, uint16_t id, int32_t face, karst_texture* texture) {
    return answer([&] {
        karst_texture& result = output(texture, "texture");
        const Turn turn(world);
        const Image* const picture = texture_of(turn.world(), id, face);
        if (picture == nullptr || picture->empty()) return;
        const std::vector<std::uint8_t>& pixels = turn.host().returned.pixels = bytes_of(*picture);
        result = {picture->width(), picture->height(), pixels.data()};
    });
}

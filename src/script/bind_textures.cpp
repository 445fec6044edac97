#include <glm/common.hpp>

#include "karst/formats/image_file.h"
#include "script/bindings.h"

namespace karst::script {
namespace {

constexpr int max_drawn_side = 512;
constexpr std::size_t max_pixels = std::size_t{1} << 25;

void add_texture(lua_State* lua, const std::string& name, Image picture) {
    Run& run = run_of(lua);
    if (run.editor != nullptr)
        raise(lua, fmt::format("the world has no texture '{}', and an edit script cannot add one", name));
    std::size_t pixels = picture.pixels().size();
    for (const auto& [other, image] : run.textures) pixels += image->pixels().size();
    if (pixels > max_pixels)
        raise(lua, fmt::format("the textures have more than {} pixels in all", max_pixels));
    run.textures[name] = std::make_shared<Image>(std::move(picture));
}

std::string known_texture(lua_State* lua, const Value& value) {
    std::string name = value.text();
    if (!run_of(lua).textures.contains(name))
        add_texture(lua, name, must(lua, read_png(allowed_file(lua, name))));
    return name;
}

Image draw(const Value& pixel, int side) {
    Image picture(side, side);
    for (int i = 0; i < side * side; ++i) {
        pixel.call({i % side, i / side}, [&](const Value& color) {
            if (!color.is_false()) picture.pixels()[i] = {glm::clamp(color.color(), 0.0f, 1.0f), 1};
        });
    }
    return picture;
}

int texture(lua_State* lua) {
    std::string name;
    int side = 16;
    Image picture;
    argument(lua, 1).read_keys({{"name", [&](const Value& value) { name = value.text().substr(0, 200); }},
                                {"size",
                                 [&](const Value& value) {
                                     side = value.integer();
                                     if (side < 1 || side > max_drawn_side)
                                         value.expected(fmt::format("from 1 to {}", max_drawn_side));
                                 }},
                                {"pixel", [&](const Value& value) { picture = draw(value, side); }}});
    if (name.empty() || picture.pixels().empty())
        raise(lua,
              "a texture needs a name and a function: texture{ name = 'bark', pixel = function(u, v) ... end "
              "}");
    if (!run_of(lua).textures.contains(name)) {
        add_texture(lua, name, std::move(picture));
    } else if (run_of(lua).editor == nullptr) {
        raise(lua, fmt::format("there is already a texture named '{}'", name));
    }
    lua_pushlstring(lua, name.data(), name.size());
    return 1;
}

}  // namespace

void read_face_textures(lua_State* lua, const Value& value, std::array<std::string, 6>& names) {
    const auto onto = [&](std::vector<Face> faces) {
        return [&, faces = std::move(faces)](const Value& name) {
            for (const Face face : faces) names[static_cast<int>(face)] = known_texture(lua, name);
        };
    };
    if (!value.is_table()) {
        names.fill(known_texture(lua, value));
        return;
    }
    value.read_keys({{"top", onto({Face::pos_y})},
                     {"side", onto({Face::neg_x, Face::pos_x, Face::neg_z, Face::pos_z})},
                     {"bottom", onto({Face::neg_y})},
                     {"left", onto({Face::neg_x})},
                     {"right", onto({Face::pos_x})},
                     {"back", onto({Face::neg_z})},
                     {"front", onto({Face::pos_z})}});
}

void bind_textures(lua_State* lua) {
    add_functions(lua, {{"texture", texture}});
}

}  // namespace karst::script

// Lua bindings for textures, which are read from PNG files or drawn pixel by pixel by a Lua function. An edit
// script may name the world's textures, but cannot add or change one.
#include <glm/common.hpp>

#include "karst/formats/image_file.h"
#include "script/bindings/bindings.h"
#include "script/files/material_import.h"

namespace karst::script {
namespace {

constexpr int max_drawn_side = 512;
/// The work of decoding a PNG, for each of its pixels.
constexpr double png_pixel_work = 10;

[[noreturn]] void refuse_new_texture(lua_State* lua, const std::string& name) {
    raise(lua, ErrorCode::not_found,
          fmt::format("the world has no texture '{:.200}', and an edit script cannot add one", name));
}

void add_texture(lua_State* lua, const std::string& name, Image picture) {
    if (run_of(lua).editor != nullptr) refuse_new_texture(lua, name);
    constexpr std::size_t entry_bytes = 256;
    hold_memory(lua, entry_bytes + name.size() + picture.memory_bytes());
    run_of(lua).textures[name] = std::make_shared<Image>(std::move(picture));
}

Result<Image> read_texture(lua_State* lua, const std::string& name) {
    const std::filesystem::path path = allowed_file(lua, name);
    const WorkMeter::Discount reading(run_of(lua).work, reading_share);
    Result<Image> picture = read_png(path);
    std::error_code error;
    const std::uintmax_t size = file_size(path, error);
    spend(lua, (error ? 0 : static_cast<double>(size)) +
                   (picture ? png_pixel_work * picture->width() * picture->height() : 0));
    return picture;
}

/// In an edit script, a texture whose name the world has is that texture, whatever the script offers for it.
void warn_if_changed(lua_State* lua, const std::string& name, const Image& offered) {
    const std::shared_ptr<const Image>& kept = run_of(lua).textures.at(name);
    if (!kept || !same_pixels(lua, *kept, offered))
        warn(lua, fmt::format("the world keeps its texture '{}', which differs from this one; an edit script "
                              "cannot change textures",
                              name));
}

std::string known_texture(lua_State* lua, const Value& value) {
    Run& run = run_of(lua);
    std::string name = value.text();
    if (!run.textures.contains(name)) {
        if (run.editor != nullptr) refuse_new_texture(lua, name);
        add_texture(lua, name, must(lua, read_texture(lua, name)));
    } else if (run.editor != nullptr && run.checked_textures.insert(name).second) {
        std::error_code ignored;
        const std::optional<std::filesystem::path> path = file_in_folder(lua, name);
        if (!path || !is_regular_file(*path, ignored)) return name;
        if (const Result<Image> picture = read_texture(lua, name)) warn_if_changed(lua, name, *picture);
    }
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
    if (name.empty() || picture.empty())
        raise(lua,
              "a texture needs a name and a function: texture{ name = 'bark', pixel = function(u, v) ... end "
              "}");
    if (!run_of(lua).textures.contains(name)) {
        add_texture(lua, name, std::move(picture));
    } else if (run_of(lua).editor == nullptr) {
        raise(lua, fmt::format("there is already a texture named '{}'", name));
    } else {
        warn_if_changed(lua, name, picture);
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

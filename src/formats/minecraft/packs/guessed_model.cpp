// The game names most textures after their block, with endings such as `_top` for the sides that differ.
#include "formats/minecraft/packs/guessed_model.h"

#include <fmt/core.h>

#include <numbers>

namespace karst::minecraft {
namespace {

/// Any face may be tinted, since only the blocks that the game tints have a colour for it.
ElementFace guessed_face(const std::string& texture, bool takes_tint = true) {
    return {.texture = texture, .uv = glm::vec4(0, 0, 1, 1), .tint_index = takes_tint ? 0 : -1};
}

std::vector<ModelElement> guessed_cross(const std::string& texture) {
    std::vector<ModelElement> planes;
    for (const float degrees : {45.0f, -45.0f}) {
        ModelElement& plane = planes.emplace_back();
        plane.from.z = plane.to.z = 0.5f;
        plane.origin = glm::vec3(0.5f);
        plane.turn = turn_of_degrees({0, degrees, 0});
        plane.turn[0] *= std::numbers::sqrt2_v<float>;
        plane.faces[4] = plane.faces[5] = guessed_face(texture);
    }
    return planes;
}

}  // namespace

GuessedModel guess_model(const BlockState& state, BlockShape shape, const PackFiles& files) {
    const std::size_t start = state.name.find(':') + 1;
    const std::string base = fmt::format("{}block/{}", state.name.substr(0, start), state.name.substr(start));
    const auto first_of = [&](std::initializer_list<std::string> names) {
        for (const std::string& name : names) {
            if (files.has(asset_path(name, "textures", "png"))) return name;
        }
        return std::string();
    };
    if (shape == BlockShape::cross) {
        const std::string texture = first_of({base, base + (state["half"] == "upper" ? "_top" : "_bottom")});
        return texture.empty() ? GuessedModel() : GuessedModel{guessed_cross(texture), {}};
    }
    const std::string side = first_of({base + "_side", base});
    if (shape != BlockShape::cube || side.empty()) return {};
    const bool is_turf = state.name == "grass_block";
    const std::string top = first_of({base + "_top", side});
    GuessedModel model{{ModelElement()}, {}};
    auto& faces = model.elements[0].faces;
    faces.fill(guessed_face(side, !is_turf));
    faces[2] = guessed_face(first_of({base + "_bottom", is_turf ? "block/dirt" : top, side}), !is_turf);
    faces[3] = guessed_face(top, top != side || !is_turf);
    faces[4] = guessed_face(first_of({base + "_front", side}), !is_turf);
    if (const std::string overlay = first_of({side + "_overlay"}); !overlay.empty()) {
        ModelElement& over = model.elements.emplace_back();
        for (const int upright : {0, 1, 4, 5}) over.faces[upright] = guessed_face(overlay);
    }
    model.use.quarter_turns.y =
        static_cast<int>(std::ranges::find(compass, state["facing"]) - compass.begin()) % 4;
    if (state["axis"] == "x" || state["axis"] == "z")
        model.use.quarter_turns = {1, state["axis"] == "x" ? 1 : 0, 0};
    return model;
}

}  // namespace karst::minecraft

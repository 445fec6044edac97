// The format is described on the Minecraft wiki's page "Model".
#include "formats/minecraft/packs/model_file.h"

#include <algorithm>
#include <cmath>
#include <glm/ext/matrix_transform.hpp>

#include "formats/bad_file.h"
#include "formats/text.h"
#include "karst/voxel/material.h"

namespace karst::minecraft {
namespace {

/// Far beyond the game's own limits, and small enough for floats.
constexpr double max_model_number = 1024;

float model_number(const json::Json& value) {
    const auto number = value.get<double>();
    if (std::abs(number) > max_model_number) refuse("the number {} is out of range", number);
    return static_cast<float>(number);
}

float model_number(const json::Json& object, const char* key, float otherwise) {
    return object.contains(key) ? model_number(object.at(key)) : otherwise;
}

template <int Count>
glm::vec<Count, float> sixteenths(const json::Json& object, const char* key) {
    const json::Json& list = json::member(object, key);
    if (!list.is_array() || list.size() != Count) refuse("'{}' is not a list of {} numbers", key, Count);
    glm::vec<Count, float> result{};
    for (int i = 0; i < Count; ++i) result[i] = model_number(list.at(i)) / 16;
    return result;
}

glm::mat3 element_turn(const json::Json& rotation) {
    glm::vec3 degrees(0);
    if (rotation.contains("axis")) {
        const std::string axis = lower_case(rotation.at("axis").get<std::string>());
        if (axis != "x" && axis != "y" && axis != "z") refuse("'{}' is no axis", excerpt(axis));
        degrees[axis[0] - 'x'] = model_number(rotation.at("angle"));
    } else {
        degrees = {model_number(rotation, "x", 0), model_number(rotation, "y", 0),
                   model_number(rotation, "z", 0)};
    }
    glm::mat3 turn = turn_of_degrees(degrees);
    // Rescaling stretches each edge until it reaches as far along the nearest axis as it did before the turn.
    for (int axis = 0; axis < 3 && rotation.value("rescale", false); ++axis) {
        const glm::vec3 reach = glm::abs(turn[axis]);
        turn[axis] /= std::max({reach.x, reach.y, reach.z});
    }
    return turn;
}

ElementFace parse_element_face(const json::Json& given) {
    ElementFace face{given.at("texture").get<std::string>()};
    if (face.texture.starts_with('#')) face.texture.erase(0, 1);
    if (given.contains("uv")) face.uv = sixteenths<4>(given, "uv");
    const float degrees = model_number(given, "rotation", 0);
    if (std::fmod(degrees, 90.0f) != 0)
        refuse("a texture is turned by {} degrees, which is no multiple of 90", degrees);
    face.quarter_turns = static_cast<int>(degrees / 90) & 3;
    face.tint_index =
        static_cast<int>(std::clamp(json::number(given, "tintindex", -1), -1.0, max_model_number));
    return face;
}

ModelElement parse_element(const json::Json& given) {
    ModelElement element{sixteenths<3>(given, "from"), sixteenths<3>(given, "to")};
    if (const json::Json& rotation = json::member(given, "rotation"); !rotation.is_null()) {
        element.origin = sixteenths<3>(rotation, "origin");
        element.turn = element_turn(rotation);
    }
    constexpr std::array sides{"west", "east", "down", "up", "north", "south"};
    for (int side = 0; side < 6; ++side) {
        const json::Json& face = json::member(json::member(given, "faces"), sides[side]);
        if (!face.is_null()) element.faces[side] = parse_element_face(face);
    }
    return element;
}

}  // namespace

glm::mat3 turn_of_degrees(glm::vec3 degrees) {
    glm::dmat4 turn(1);
    for (int axis = 2; axis >= 0; --axis)
        turn = glm::rotate(turn, glm::radians(double{degrees[axis]}), glm::dmat3(1)[axis]);
    return glm::mat3(turn);
}

ModelFile parse_model_file(const json::Json& file) {
    ModelFile model{file.value("parent", "")};
    for (const auto& variable : json::member(file, "textures").items()) {
        const json::Json& value = variable.value();
        model.textures[variable.key()] = (value.is_object() ? value.at("sprite") : value).get<std::string>();
    }
    const json::Json& elements = json::member(file, "elements");
    if (elements.size() > max_shape_faces) refuse("it has more than {} elements", max_shape_faces);
    model.inherits_elements = elements.is_null();
    for (const json::Json& element : elements) model.elements.push_back(parse_element(element));
    return model;
}

}  // namespace karst::minecraft

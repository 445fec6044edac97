// A file of a pack's folder `models`. Lengths are in blocks here, and not in the file's sixteenths.
#pragma once

#include <array>
#include <glm/mat3x3.hpp>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "formats/json.h"

namespace karst::minecraft {

struct ElementFace {
    std::string texture;            ///< The name of a variable, without its `#`.
    std::optional<glm::vec4> uv{};  ///< Left, top, right and bottom, from 0 to 1.
    int quarter_turns = 0;          ///< Of the texture, clockwise.
    int tint_index = -1;
};

/// A box, which may be flat, or inside out where `from` is the greater.
struct ModelElement {
    glm::vec3 from{0}, to{1};
    glm::vec3 origin{0};
    glm::mat3 turn{1};                                  ///< About `origin`, with any rescaling.
    std::array<std::optional<ElementFace>, 6> faces{};  ///< By `Face`.
};

struct ModelFile {
    std::string parent{};
    /// By variable: the name of a texture, or `#` and another variable.
    std::map<std::string, std::string, std::less<>> textures{};
    std::vector<ModelElement> elements{};
    bool inherits_elements = true;  ///< Whether it has no list of its own, not even an empty one.
};

/// Throws on bad input, as `json::member` and its like do.
[[nodiscard]] ModelFile parse_model_file(const json::Json& file);

/// Turns anticlockwise about X, then Y, then Z.
[[nodiscard]] glm::mat3 turn_of_degrees(glm::vec3 degrees);

}  // namespace karst::minecraft

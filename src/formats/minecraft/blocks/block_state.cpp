// Parses and prints block states. Properties are kept sorted, so equal states have equal text.
#include "formats/minecraft/blocks/block_state.h"

#include <algorithm>

#include "formats/text.h"

namespace karst::minecraft {

BlockState BlockState::parse(std::string_view text) {
    constexpr std::string_view usual_namespace = "minecraft:";
    if (text.starts_with(usual_namespace)) text.remove_prefix(usual_namespace.size());
    BlockState state{std::string(take_until(text, '['))};
    std::string_view list = take_until(text, ']');
    while (!list.empty()) {
        std::string_view value = take_until(list, ',');
        const std::string_view key = take_until(value, '=');
        state.properties.insert_or_assign(std::string(key), std::string(value));
    }
    return state;
}

std::string BlockState::text() const {
    std::string all = name;
    char separator = '[';
    for (const auto& [key, value] : properties) {
        ((all += separator) += key).append("=").append(value);
        separator = ',';
    }
    return properties.empty() ? all : all + ']';
}

std::string_view BlockState::operator[](std::string_view property) const {
    const auto found = properties.find(property);
    return found != properties.end() ? std::string_view(found->second) : std::string_view();
}

bool BlockState::is_empty_space() const {
    return name == "air" || name == "cave_air" || name == "void_air" || name == "structure_void";
}

}  // namespace karst::minecraft

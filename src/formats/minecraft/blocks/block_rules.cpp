// Parses each line of a block table into patterns of names and a list of settings, and matches block states
// against them.
#include "formats/minecraft/blocks/block_rules.h"

#include <glm/common.hpp>
#include <glm/vector_relational.hpp>

#include "formats/bad_file.h"
#include "formats/numbers.h"
#include "formats/text.h"

namespace karst::minecraft {
namespace {

using Setting = std::function<void(BlockAppearance&)>;

constexpr std::size_t max_patterns = 1 << 16;

float number(std::string_view key, std::string_view text, float low, float high) {
    const std::optional<float> value = parse_number<float>(text);
    if (value && *value >= low && *value <= high) return *value;
    refuse("{} is '{}', but must be a number from {} to {}", key, excerpt(text), low, high);
}

/// `x0,y0,z0,x1,y1,z1` in sixteenths, with `/` between boxes.
std::vector<ShapeBox> boxes_of(std::string_view text) {
    std::vector<ShapeBox> boxes;
    do {
        std::string_view list = take_until(text, '/');
        ShapeBox& box = boxes.emplace_back();
        for (int i = 0; i < 6; ++i)
            (i < 3 ? box.min : box.max)[i % 3] = number("a box's corner", take_until(list, ','), 0, 16) / 16;
        if (!list.empty() || glm::any(glm::greaterThanEqual(box.min, box.max)))
            refuse("a box is x0,y0,z0,x1,y1,z1, with the lower corner first");
    } while (!text.empty());
    return boxes;
}

Setting shape_setting(std::string_view key, std::string_view value) {
    if (key == "arm") return [arm = boxes_of(value)](BlockAppearance& look) { look.arm = arm; };
    if (key == "air" && value.empty()) return [](BlockAppearance& look) { look.removed = true; };
    if (key == "flip" && value.empty()) return [](BlockAppearance& look) { look.upside_down = true; };
    if (key == "box" || key == "part") {
        return [adds = key == "part", boxes = boxes_of(value)](BlockAppearance& look) {
            look.material.shape = BlockShape::boxes;
            if (!adds) look.material.boxes.clear();
            std::ranges::copy(boxes, std::back_inserter(look.material.boxes));
        };
    }
    if ((key != "cube" && key != "cross") || !value.empty()) return nullptr;
    return [shape = key == "cube" ? BlockShape::cube : BlockShape::cross](BlockAppearance& look) {
        look.material.shape = shape;
        look.material.boxes.clear();
        look.arm.clear();
    };
}

Setting color_setting(std::string_view key, std::string_view value) {
    const auto color = [&](std::string_view text) {
        const Result<Srgb8> parsed = parse_srgb8(text);
        if (!parsed) refuse("'{}' is not a colour such as #a07840", excerpt(text));
        return *parsed;
    };
    if (key == "color") return [c = color(value)](BlockAppearance& look) { look.color = c; };
    if (key == "accent") return [c = color(value)](BlockAppearance& look) { look.accent = c; };
    if (key == "mix") {
        const glm::vec3 other = to_linear(color(take_until(value, ',')));
        return [other, share = number("the share of mix", value, 0, 1)](BlockAppearance& look) {
            if (look.color) look.color = to_srgb8(glm::mix(to_linear(*look.color), other, share));
        };
    }
    if (key != "texture") return nullptr;
    if (value != "none" && !is_block_texture(value))
        refuse("there is no texture '{}'; there are none, {}", excerpt(value), block_texture_names());
    return [name = std::string(value == "none" ? "" : value)](BlockAppearance& look) { look.texture = name; };
}

Setting surface_setting(std::string_view key, std::string_view value) {
    const auto field = [&](float Material::* member, float low, float high) -> Setting {
        return
            [member, x = number(key, value, low, high)](BlockAppearance& look) { look.material.*member = x; };
    };
    if (key == "metal") return field(&Material::metallic, 0, 1);
    if (key == "rough") return field(&Material::roughness, 0, 1);
    if (key == "ior") return field(&Material::ior, 1, 4);
    if (key == "tint") return field(&Material::tint_depth, 0.001f, 1e6f);
    if (key == "vary") return field(&Material::variation, 0, 1);
    if (key == "emit") return [x = number(key, value, 0, 1e6f)](BlockAppearance& look) { look.emit = x; };
    if (key == "glass") {
        return [x = number(key, value, 0, 1)](BlockAppearance& look) {
            look.material.opacity = x > 0 ? Opacity::translucent : Opacity::opaque;
            look.material.transmission = x > 0 ? x : 1;
        };
    }
    constexpr std::array<std::string_view, 3> states{"solid", "liquid", "passable"};
    const auto state = std::ranges::find(states, key) - states.begin();
    if (state == std::ssize(states) || !value.empty()) return nullptr;
    return [state](BlockAppearance& look) { look.material.state = static_cast<MatterState>(state); };
}

void add_setting(std::string_view word, BlockRule& rule) {
    std::string_view value = word;
    const std::string_view key = word.starts_with('#') ? "color" : take_until(value, '=');
    rule.gives_color = rule.gives_color || key == "color" || key == "air";
    for (const auto parse : {color_setting, shape_setting, surface_setting}) {
        if (Setting setting = parse(key, value)) {
            rule.settings.push_back(std::move(setting));
            return;
        }
    }
    refuse(
        "'{}' is not a setting; there are #rrggbb, accent=, mix=, texture=, vary=, emit=, metal=, rough=, "
        "glass=, "
        "ior=, tint=, cube, cross, box=, part=, arm=, flip, air, solid, liquid and passable",
        excerpt(word));
}

BlockRule parse_rule(std::string_view line) {
    const std::string_view blocks = take_word(line);
    if (blocks.find('[') != std::string_view::npos && blocks.find(']') != blocks.size() - 1)
        refuse("'{}' must have one state, at its end and with no spaces: a|b[key=value]", excerpt(blocks));
    BlockRule rule{{}, BlockState::parse(blocks), {}};
    for (std::string_view names = rule.wanted.name; !names.empty();)
        rule.names.push_back(BlockState::parse(take_until(names, '|')).name);
    for (std::string_view word = take_word(line); !word.empty() && word != "#"; word = take_word(line))
        add_setting(word, rule);
    if (rule.names.empty() || rule.settings.empty())
        refuse("a line is blocks and then settings, such as 'stone|andesite #808080 texture=speckle'");
    return rule;
}

bool is_among(std::string_view value, std::string_view choices) {
    while (!choices.empty()) {
        if (take_until(choices, '/') == value) return true;
    }
    return false;
}

}  // namespace

bool fits_pattern(std::string_view pattern, std::string_view text) {
    if (pattern.find('*') == std::string_view::npos) return pattern == text;
    const std::string_view start = take_until(pattern, '*');
    if (!text.starts_with(start)) return false;
    text.remove_prefix(start.size());
    while (pattern.find('*') != std::string_view::npos) {
        const std::string_view middle = take_until(pattern, '*');
        const std::size_t found = text.find(middle);
        if (found == std::string_view::npos) return false;
        text.remove_prefix(found + middle.size());
    }
    return text.ends_with(pattern);
}

bool BlockRule::matches(const BlockState& state) const {
    return std::ranges::all_of(
               wanted.properties,
               [&](const auto& property) { return is_among(state[property.first], property.second); }) &&
           std::ranges::any_of(names,
                               [&](const std::string& name) { return fits_pattern(name, state.name); });
}

std::vector<BlockRule> parse_block_rules(std::string_view text) {
    std::vector<BlockRule> rules;
    std::size_t patterns = 0;
    for (std::size_t number = 1; !text.empty(); ++number) {
        const std::string_view line = trimmed(take_until(text, '\n'));
        if (line.empty() || line.starts_with('#')) continue;
        Result<BlockRule> rule = guarded([&] { return parse_rule(line); });
        if (!rule) throw Exception(at_line(number, rule.error()));
        patterns += rule->names.size();
        if (patterns > max_patterns)
            throw Exception(at_line(number, {fmt::format("a table may name up to {} blocks", max_patterns),
                                             ErrorCode::too_large}));
        rules.push_back(std::move(*rule));
    }
    return rules;
}

}  // namespace karst::minecraft

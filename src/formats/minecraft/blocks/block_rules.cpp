// Parses each line of a block table into patterns of names and a list of settings, and matches block states
// against them.
#include "formats/minecraft/blocks/block_rules.h"

#include <algorithm>
#include <glm/common.hpp>
#include <glm/vector_relational.hpp>

#include "formats/bad_file.h"
#include "formats/minecraft/blocks/block_textures.h"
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

int whole_number(std::string_view key, std::string_view text, int low, int high) {
    const std::optional<int> value = parse_number<int>(text);
    if (value && *value >= low && *value <= high) return *value;
    refuse("{} is '{}', but must be a whole number from {} to {}", key, excerpt(text), low, high);
}

Srgb8 rule_color(std::string_view text) {
    const Result<Srgb8> parsed = parse_srgb8(text);
    if (!parsed) refuse("'{}' is not a colour such as #a07840", excerpt(text));
    return *parsed;
}

/// `x0,y0,z0,x1,y1,z1` in sixteenths, with `/` between boxes. `#rrggbb:` or `accent:` may come first.
std::vector<BlockBox> parse_boxes(std::string_view text) {
    BlockBox box;
    if (text.find(':') != std::string_view::npos) {
        const std::string_view color = take_until(text, ':');
        box.takes_accent = color == "accent";
        if (!box.takes_accent) box.color = rule_color(color);
    }
    std::vector<BlockBox> boxes;
    do {
        std::string_view list = take_until(text, '/');
        auto& [low, high] = box.bounds;
        for (int i = 0; i < 6; ++i)
            (i < 3 ? low : high)[i % 3] = number("a box's corner", take_until(list, ','), 0, 16) / 16;
        if (!list.empty() || glm::any(glm::greaterThanEqual(low, high)))
            refuse("a box is x0,y0,z0,x1,y1,z1, with the lower corner first");
        boxes.push_back(box);
    } while (!text.empty());
    return boxes;
}

Setting shape_setting(std::string_view key, std::string_view value) {
    if (key == "arm") return [arm = parse_boxes(value)](BlockAppearance& look) { look.arm = arm; };
    if (key == "air" && value.empty()) return [](BlockAppearance& look) { look.removed = true; };
    if (key == "paint") {
        return [boxes = parse_boxes(value)](BlockAppearance& look) {
            std::ranges::copy(boxes, std::back_inserter(look.model.paint));
        };
    }
    if (key == "box" || key == "part") {
        const std::vector<BlockBox> boxes = value == "none" ? std::vector<BlockBox>() : parse_boxes(value);
        return [adds = key == "part", boxes](BlockAppearance& look) {
            look.material.shape = BlockShape::boxes;
            if (!adds) look.model = {};
            std::ranges::copy(boxes, std::back_inserter(look.model.boxes));
        };
    }
    if ((key != "cube" && key != "cross") || !value.empty()) return nullptr;
    return [shape = key == "cube" ? BlockShape::cube : BlockShape::cross](BlockAppearance& look) {
        look.material.shape = shape;
        look.model = {};
        look.arm.clear();
    };
}

Setting placement_setting(std::string_view key, std::string_view value) {
    const auto set = [](auto member, auto to) -> Setting {
        return [member, to](BlockAppearance& look) { look.model.*member = to; };
    };
    if (key == "turn") return set(&BlockModel::quarter_turns, whole_number(key, value, 0, 3));
    if (key == "height") return set(&BlockModel::height, whole_number(key, value, 1, 16));
    if (!value.empty()) return nullptr;
    if (key == "aim") return set(&BlockModel::aims, true);
    if (key == "spin") return set(&BlockModel::spins, true);
    if (key == "slope") return set(&BlockModel::slopes, true);
    if (key == "flip") return [](BlockAppearance& look) { look.upside_down = true; };
    return nullptr;
}

Setting color_setting(std::string_view key, std::string_view value) {
    if (key == "emit") {
        const float strength = number(key, take_until(value, ','), 0, 1e6f);
        const std::optional<Srgb8> color = value.empty() ? std::nullopt : std::optional(rule_color(value));
        return [strength, color](BlockAppearance& look) {
            look.emit = strength;
            look.light_color = color;
        };
    }
    if (key == "color") return [c = rule_color(value)](BlockAppearance& look) { look.color = c; };
    if (key == "accent") return [c = rule_color(value)](BlockAppearance& look) { look.accent = c; };
    if (key == "mix") {
        const glm::vec3 other = to_linear(rule_color(take_until(value, ',')));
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
    if (key == "ripples") return field(&Material::ripples, 0, 1);
    if (key == "backlight") return field(&Material::backlight, 0, 1);
    if (key == "viscosity") return field(&Material::viscosity, 0, 1e6f);
    if (key == "vary") return field(&Material::variation, 0, 1);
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

void add_defaults(std::string_view list, BlockRule& rule) {
    do {
        std::string_view value = take_until(list, ',');
        const std::string_view key = take_until(value, '=');
        if (key.empty() || value.empty()) refuse("defaults are properties, as in default=lit=true,facing=up");
        rule.defaults.properties.insert_or_assign(std::string(key), std::string(value));
    } while (!list.empty());
}

void add_setting(std::string_view word, BlockRule& rule) {
    std::string_view value = word;
    const std::string_view key = word.starts_with('#') ? "color" : take_until(value, '=');
    if (key == "default") {
        add_defaults(value, rule);
        return;
    }
    rule.gives_color = rule.gives_color || key == "color" || key == "air";
    for (const auto parse : {color_setting, shape_setting, placement_setting, surface_setting}) {
        if (Setting setting = parse(key, value)) {
            rule.settings.push_back(std::move(setting));
            return;
        }
    }
    refuse(
        "'{}' is not a setting; there are #rrggbb, accent=, mix=, texture=, vary=, emit=, metal=, rough=, "
        "glass=, ior=, tint=, cube, cross, height=, box=, part=, arm=, paint=, flip, turn=, aim, spin, "
        "slope, "
        "default=, viscosity=, air, solid, liquid and passable",
        excerpt(word));
}

BlockRule parse_rule(std::string_view line) {
    const std::string_view blocks = take_word(line);
    if (blocks.find('[') != std::string_view::npos && blocks.find(']') != blocks.size() - 1)
        refuse("'{}' must have one state, at its end and with no spaces: a|b[key=value]", excerpt(blocks));
    BlockRule rule{{}, BlockState::parse(blocks)};
    for (std::string_view names = rule.wanted.name; !names.empty();)
        rule.names.push_back(BlockState::parse(take_until(names, '|')).name);
    for (std::string_view word = take_word(line); !word.empty() && word != "#"; word = take_word(line))
        add_setting(word, rule);
    if (rule.names.empty() || (rule.settings.empty() && rule.defaults.properties.empty()))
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

bool BlockRule::accepts(const BlockState& state) const {
    return std::ranges::all_of(wanted.properties, [&](const auto& property) {
        return is_among(state[property.first], property.second);
    });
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

// Parses and applies the tables that `state_rules.h` describes.
#include "formats/minecraft/files/upgrade/state_rules.h"

#include <algorithm>
#include <charconv>
#include <optional>

#include "formats/text.h"

namespace karst::minecraft {
namespace {

/// The entries of a table, each on one line and without the comments.
std::vector<std::string> table_entries(std::string_view table) {
    std::vector<std::string> entries;
    while (!table.empty()) {
        const std::string_view line = take_until(table, '\n');
        if (trimmed(line).empty() || line.starts_with('#')) continue;
        if (!line.starts_with(' ')) entries.emplace_back();
        entries.back() += line;
    }
    return entries;
}

std::string with_lists_expanded(std::string_view text, const Properties& lists) {
    std::string expanded(take_until(text, '%'));
    while (!text.empty()) {
        const std::string_view part = take_until(text, '%');
        const std::size_t end = std::min(part.find_first_of("|[} "), part.size());
        expanded.append(lists.at(std::string(part.substr(0, end)))).append(part.substr(end));
    }
    return expanded;
}

/// The text that the pattern's `*` stands for, if the name fits.
std::optional<std::string_view> star_of(std::string_view pattern, std::string_view name) {
    const std::size_t star = pattern.find('*');
    if (star == std::string_view::npos)
        return pattern == name ? std::optional(std::string_view()) : std::nullopt;
    if (name.size() + 1 < pattern.size() || !name.starts_with(pattern.substr(0, star)) ||
        !name.ends_with(pattern.substr(star + 1)))
        return std::nullopt;
    return name.substr(star, name.size() + 1 - pattern.size());
}

bool meets_conditions(const Properties& inputs, const Properties& conditions) {
    return std::ranges::all_of(conditions, [&](const auto& condition) {
        const auto input = inputs.find(condition.first);
        std::string_view values = condition.second;
        if (input == inputs.end()) return values.empty();
        while (!values.empty()) {
            if (star_of(take_until(values, '/'), input->second)) return true;
        }
        return false;
    });
}

std::optional<std::string_view> choice_by_number(std::string_view choices, std::string_view value,
                                                 std::string_view divisor) {
    unsigned number = 0;
    unsigned step = 1;
    if (std::from_chars(value.data(), value.data() + value.size(), number).ec != std::errc())
        return std::nullopt;
    std::from_chars(divisor.data(), divisor.data() + divisor.size(), step);
    for (auto skipped = number / step % (std::ranges::count(choices, '|') + 1); skipped > 0; --skipped)
        take_until(choices, '|');
    return take_until(choices, '|');
}

std::optional<std::string_view> choice_by_word(std::string_view choices, std::string_view value) {
    while (!choices.empty()) {
        std::string_view choice = take_until(choices, '|');
        if (choice == "*" || choice == value) return value;
        if (take_until(choice, '=') == value) return choice;
    }
    return std::nullopt;
}

/// Of what stands between braces.
std::optional<std::string_view> field_value(std::string_view field, const Properties& inputs) {
    const std::size_t mark = field.find_first_of("#:");
    std::string_view divisor = field.substr(0, mark);
    const auto input = inputs.find(take_until(divisor, '/'));
    if (input == inputs.end()) return std::nullopt;
    if (mark == std::string_view::npos) return input->second;
    return field[mark] == '#' ? choice_by_number(field.substr(mark + 1), input->second, divisor)
                              : choice_by_word(field.substr(mark + 1), input->second);
}

/// Returns false if the text needs a value that the inputs do not give.
bool run_action(const std::string& key, std::string_view text, BlockState& state, Properties& inputs) {
    std::string result(take_until(text, '{'));
    while (!text.empty()) {
        const std::optional<std::string_view> value = field_value(take_until(text, '}'), inputs);
        if (!value) return false;
        result.append(*value).append(take_until(text, '{'));
    }
    if (key == "name") {
        state.name = std::move(result);
    } else if (key.starts_with('@')) {
        inputs[key.substr(1)] = std::move(result);
    } else if (result.empty()) {
        state.properties.erase(key);
    } else {
        state.properties[key] = std::move(result);
    }
    return true;
}

}  // namespace

StateRules::StateRules(std::initializer_list<std::string_view> tables) {
    Properties lists;
    std::vector<std::string_view> all{
#include "state_lists.inc"
    };
    all.insert(all.end(), tables.begin(), tables.end());
    for (const std::string_view table : all) {
        for (const std::string& entry : table_entries(table)) {
            std::string_view rest = entry;
            const std::string_view first = take_word(rest);
            if (!first.starts_with('%') || first.find_first_of("|[") != std::string_view::npos ||
                lists.contains(first.substr(1))) {
                add(with_lists_expanded(entry, lists));
                continue;
            }
            std::string list(take_word(rest));
            while (!rest.empty()) list.append("|").append(take_word(rest));
            lists.emplace(first.substr(1), with_lists_expanded(list, lists));
        }
    }
}

void StateRules::add(std::string_view line) {
    const BlockState head = BlockState::parse(take_word(line));
    Rule& rule = rules_.emplace_back();
    rule.conditions = head.properties;
    for (std::string_view names = head.name; !names.empty();) rule.names.emplace_back(take_until(names, '|'));
    while (!line.empty()) {
        std::string_view text = take_word(line);
        const std::string_view key = take_until(text, '=');
        rule.actions.emplace_back(key, text);
    }
}

BlockState StateRules::apply(BlockState state, Properties inputs) const {
    for (const Rule& rule : rules_) {
        std::optional<std::string_view> star;
        for (auto name = rule.names.begin(); !star && name != rule.names.end(); ++name)
            star = star_of(*name, state.name);
        if (!star || !meets_conditions(inputs, rule.conditions)) continue;
        inputs["*"] = *star;
        for (const auto& [key, text] : rule.actions) {
            if (!run_action(key, text, state, inputs)) break;
        }
    }
    return state;
}

}  // namespace karst::minecraft

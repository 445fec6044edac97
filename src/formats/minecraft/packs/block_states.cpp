// The format is described on the Minecraft wiki's page "Blockstates definition".
#include "formats/minecraft/packs/block_states.h"

#include <algorithm>
#include <cmath>

#include "formats/bad_file.h"
#include "formats/text.h"

namespace karst::minecraft {
namespace {

constexpr int max_condition_depth = 16;

ModelUse parse_model_use(const json::Json& choices) {
    const auto weight = [](const json::Json& choice) { return json::number(choice, "weight", 1); };
    if (choices.empty()) refuse("a state has no model");
    const json::Json* chosen = choices.is_array() ? &choices.front() : &choices;
    for (std::size_t i = 1; choices.is_array() && i < choices.size(); ++i) {
        if (weight(choices[i]) > weight(*chosen)) chosen = &choices[i];
    }
    ModelUse use{.model = chosen->at("model").get<std::string>(), .locks_uv = chosen->value("uvlock", false)};
    for (int axis = 0; axis < 3; ++axis) {
        const double degrees = json::number(*chosen, std::array{"x", "y", "z"}[axis], 0);
        if (std::fmod(degrees, 90) != 0)
            refuse("a model is turned by {} degrees, which is no multiple of 90", degrees);
        use.quarter_turns[axis] = static_cast<int>(std::fmod(degrees, 360) / 90) & 3;
    }
    return use;
}

constexpr std::size_t max_parts = 4096, max_state_file_size = 1 << 18;

/// The usual defaults of the game's properties, the likeliest first.
constexpr std::array<std::string_view, 17> usual_values{
    "false", "none",   "north",    "y",   "0",       "bottom", "lower",    "straight", "normal",
    "floor", "single", "inactive", "tip", "compare", "left",   "north_up", "uprooted"};

}  // namespace

BlockStateFile::BlockStateFile(const json::Json& file) {
    const json::Json& variants = json::member(file, "variants");
    const json::Json& parts = json::member(file, "multipart");
    if (!variants.is_object() && !parts.is_array()) refuse("it has neither 'variants' nor 'multipart'");
    if (parts.size() > max_parts) refuse("it has more than {} parts", max_parts);
    for (const auto& variant : variants.items())
        variants_.emplace_back(variant_condition(variant.key()), parse_model_use(variant.value()));
    for (const json::Json& part : parts)
        parts_.emplace_back(part_condition(json::member(part, "when"), 0), parse_model_use(part.at("apply")));
    size_ += variants_.size() + parts_.size();
}

BlockStateFile::Condition BlockStateFile::property_test(std::string_view property, std::string_view values) {
    if (property.empty()) refuse("a condition names no property");
    Condition test{.property = std::string(property), .negated = values.starts_with('!')};
    if (test.negated) values.remove_prefix(1);
    while (!values.empty()) test.values.emplace_back(take_until(values, '|'));
    named_values_[test.property].insert(test.values.begin(), test.values.end());
    size_ += 1 + test.values.size();
    if (size_ > max_state_file_size)
        refuse("its conditions have more than {} terms and values", max_state_file_size);
    return test;
}

BlockStateFile::Condition BlockStateFile::variant_condition(std::string_view key) {
    Condition all;
    while (!key.empty()) {
        std::string_view value = take_until(key, ',');
        const std::string_view property = take_until(value, '=');
        all.terms.push_back(property_test(property, value));
    }
    return all;
}

BlockStateFile::Condition BlockStateFile::part_condition(const json::Json& when, int depth) {
    if (depth > max_condition_depth)
        refuse("its conditions are nested more than {} deep", max_condition_depth);
    if (!when.is_null() && !when.is_object()) refuse("a condition is not an object");
    ++size_;
    Condition all;
    for (const auto& term : when.items()) {
        const json::Json& value = term.value();
        if (term.key() == "OR" || term.key() == "AND") {
            Condition group{.any = term.key() == "OR"};
            for (const json::Json& inner : value) group.terms.push_back(part_condition(inner, depth + 1));
            all.terms.push_back(std::move(group));
        } else {
            // Booleans and numbers may be written without quotes.
            const bool is_bare = value.is_boolean() || value.is_number();
            all.terms.push_back(property_test(term.key(), is_bare ? value.dump() : value.get<std::string>()));
        }
    }
    return all;
}

bool BlockStateFile::Condition::holds(const BlockState& state) const {
    if (!property.empty()) return (std::ranges::count(values, state[property]) > 0) != negated;
    const auto term_holds = [&](const Condition& term) { return term.holds(state); };
    return any ? std::ranges::any_of(terms, term_holds) : std::ranges::all_of(terms, term_holds);
}

void BlockStateFile::complete(BlockState& state) const {
    for (const auto& [property, named] : named_values_) {
        std::string& value = state.properties[property];
        // Before 1.16 the sides of a wall were true or false.
        if ((value == "low" || value == "tall") && named.contains("true")) value = "true";
        if (value == "none" && named.contains("false")) value = "false";
        if (!value.empty() || named.empty()) continue;
        for (const std::string_view usual : usual_values) {
            if (value.empty() && named.contains(usual)) value = usual;
        }
        // Parts need not name the value that adds nothing, but variants name them all.
        if (value.empty() && !variants_.empty()) value = *named.begin();
    }
}

std::vector<ModelUse> BlockStateFile::models_for(BlockState state) const {
    complete(state);
    for (const auto& [condition, use] : variants_) {
        if (condition.holds(state)) return {use};
    }
    if (parts_.empty()) refuse("no variant fits '{}'", excerpt(state.text()));
    std::vector<ModelUse> uses;
    for (const auto& [condition, use] : parts_) {
        if (condition.holds(state)) uses.push_back(use);
    }
    return uses;
}

}  // namespace karst::minecraft

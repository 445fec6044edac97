// Indexes a table's rules by their patterns, so that each distinct wildcard is tried once for a block and
// plain names are looked up.
#include "formats/minecraft/blocks/block_table.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace karst::minecraft {
namespace {

/// Later files refine earlier ones.
constexpr std::array block_table_files{
#include "block_defaults.inc"
    ,
#include "block_materials.inc"
    ,
#include "block_building.inc"
    ,
#include "block_furniture.inc"
    ,
#include "block_redstone.inc"
    ,
#include "block_plants.inc"
    ,
#include "block_lights.inc"
};

}  // namespace

BlockTable::BlockTable(std::string_view text) : rules_(parse_block_rules(text)) {
    for (std::size_t rule = 0; rule < rules_.size(); ++rule) {
        for (const std::string& pattern : rules_[rule].names)
            (pattern.find('*') == std::string::npos ? names_ : wildcards_)[pattern].push_back(rule);
    }
}

const BlockTable& BlockTable::built_in() {
    static const BlockTable table(
        std::accumulate(block_table_files.begin(), block_table_files.end(), std::string()));
    return table;
}

std::vector<const BlockRule*> BlockTable::rules_for(std::string_view name, std::string_view alias) const {
    std::vector<const BlockRule*> found;
    const auto add = [&](const std::vector<std::size_t>& numbers) {
        for (const std::size_t number : numbers) found.push_back(&rules_[number]);
    };
    for (const std::string_view text : {name, alias}) {
        if (text.empty()) continue;
        if (const auto exact = names_.find(text); exact != names_.end()) add(exact->second);
        for (const auto& [pattern, numbers] : wildcards_) {
            // Most patterns fail on their first or last letter.
            if (pattern.front() != '*' && pattern.front() != text.front()) continue;
            if (pattern.back() != '*' && pattern.back() != text.back()) continue;
            if (fits_pattern(pattern, text)) add(numbers);
        }
    }
    std::ranges::sort(found);
    found.erase(std::ranges::unique(found).begin(), found.end());
    return found;
}

}  // namespace karst::minecraft

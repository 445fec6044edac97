// Finds the rules of a block table that name a block, and holds Karst's own table.
#pragma once

#include <map>

#include "formats/minecraft/blocks/block_rules.h"

namespace karst::minecraft {

class BlockTable {
public:
    BlockTable() = default;
    /// Throws as `parse_block_rules` does.
    explicit BlockTable(std::string_view text);

    /// The files of the folder `table`.
    [[nodiscard]] static const BlockTable& built_in();

    /// The rules that have a pattern for `name` or for `alias`, in the table's order.
    [[nodiscard]] std::vector<const BlockRule*> rules_for(std::string_view name,
                                                          std::string_view alias = {}) const;

private:
    std::vector<BlockRule> rules_;
    // The numbers of the rules by pattern. Only patterns with a `*` need to be tried one by one.
    std::map<std::string, std::vector<std::size_t>, std::less<>> names_, wildcards_;
};

}  // namespace karst::minecraft

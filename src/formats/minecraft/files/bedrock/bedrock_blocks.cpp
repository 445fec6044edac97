// Applies the tables of Bedrock's names and states.
#include "formats/minecraft/files/bedrock/bedrock_blocks.h"

#include "formats/minecraft/files/upgrade/state_rules.h"
#include "formats/minecraft/files/upgrade/upgrade.h"
#include "formats/text.h"

namespace karst::minecraft {

BlockState from_bedrock(const BlockState& block) {
    static const StateRules rules{
#include "old_names.inc"
        ,
#include "bedrock_blocks.inc"
    };
    if (block.name.find(':') != std::string::npos) return {block.name};
    // A few names once had capitals, such as `seaLantern`.
    const std::string name = lower_case(block.name);
    Properties inputs{{"old_name", name}};
    for (const auto& [key, value] : block.properties) inputs.emplace(key.substr(key.find(':') + 1), value);
    return upgraded(rules.apply({name}, std::move(inputs)), unknown_version);
}

}  // namespace karst::minecraft

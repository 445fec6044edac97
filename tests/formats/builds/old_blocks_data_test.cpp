// Holds the tables of old and foreign blocks against npm's minecraft-data. KARST_MINECRAFT_DATA names the
// folder of that package, and without it these tests are skipped.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <set>

#include "formats/minecraft/files/bedrock/bedrock_blocks.h"
#include "formats/minecraft/files/upgrade/state_rules.h"
#include "formats/minecraft/files/upgrade/upgrade.h"
#include "formats/minecraft/files/writer/saved_block.h"

namespace karst::minecraft {
namespace {

class OldBlocksData : public testing::Test {
protected:
    void SetUp() override {
        const char* const package = std::getenv("KARST_MINECRAFT_DATA");
        if (package == nullptr || *package == '\0')
            GTEST_SKIP() << "KARST_MINECRAFT_DATA does not name the folder of npm's minecraft-data";
        for (const char* const inside : {"minecraft-data/data", "data", "."}) {
            folder_ = std::filesystem::path(package) / inside;
            if (exists(folder_ / "dataPaths.json")) break;
        }
        ASSERT_TRUE(exists(folder_ / "dataPaths.json")) << package;
    }

    [[nodiscard]] nlohmann::json load(const std::string& path) const {
        return nlohmann::json::parse(std::ifstream(folder_ / path));
    }

    /// Each name of a version, and each "name property=value".
    [[nodiscard]] std::set<std::string> vocabulary(const std::string& version) const {
        std::set<std::string> words;
        for (const nlohmann::json& block : load("pc/" + version + "/blocks.json")) {
            const std::string name = block["name"];
            words.insert(name);
            for (const nlohmann::json& property : block["states"]) {
                const std::string start = fmt::format("{} {}=", name, property["name"].get<std::string>());
                for (const std::string& value :
                     property.value("values", std::vector<std::string>{"true", "false"}))
                    words.insert(start + value);
            }
        }
        return words;
    }

private:
    std::filesystem::path folder_;
};

void expect_in(const std::set<std::string>& words, const BlockState& state, const std::string& source) {
    EXPECT_TRUE(words.contains(state.name)) << source << " gives " << state.text();
    for (const auto& [key, value] : state.properties)
        EXPECT_TRUE(words.contains(fmt::format("{} {}={}", state.name, key, value)))
            << source << " gives " << state.text();
}

/// Each property that both have must agree, and so must those that turn a block or choose a part of it.
void expect_agrees(const BlockState& ours, const BlockState& theirs, const std::string& source) {
    const std::set<std::string> needed{"facing", "axis", "half", "part", "face", "layers", "lit"};
    bool agrees = ours.name == theirs.name;
    for (const auto& [key, value] : theirs.properties)
        agrees = agrees && (ours[key] == value || (ours[key].empty() && !needed.contains(key)));
    EXPECT_TRUE(agrees) << source << " gives " << ours.text() << ", not " << theirs.text();
}

/// Drops the properties that the package gives although the old block did not store them, or gives otherwise
/// than the game does.
BlockState without_guesses(BlockState state) {
    Properties& properties = state.properties;
    const std::string& name = state.name;
    const bool lies_flat = state["face"] == "floor" || state["face"] == "ceiling";
    if (lies_flat || name.ends_with("shulker_box") || name == "moving_piston") properties.erase("facing");
    if (name == "comparator" || (name == "lever" && lies_flat)) properties.erase("powered");
    // A vine that touches no side hangs from above.
    if (name == "vine") properties.erase("up");
    if (name == "hopper") properties.erase("enabled");
    return state;
}

TEST_F(OldBlocksData, NumericIdsAgree) {
    const nlohmann::json table = load("pc/common/legacy.json")["blocks"];
    ASSERT_GT(table.size(), 1500);
    for (const auto& [key, text] : table.items()) {
        const int id = std::stoi(key);
        const int data = std::stoi(key.substr(key.find(':') + 1));
        BlockState theirs = upgraded(BlockState::parse(text.get<std::string>()), version_1_13);
        // No pot had these two plants in its data, and the top of a door does not store which way it faces.
        if (id == 140 && data >= 14) continue;
        if (theirs["half"] == "upper") theirs.properties.erase("facing");
        expect_agrees(legacy_state(id, data), without_guesses(theirs), key);
    }
}

TEST_F(OldBlocksData, EveryIdGivesAStateOfToday) {
    const std::set<std::string> words = vocabulary("1.21.11");
    for (const nlohmann::json& block : load("pc/1.12/blocks.json")) {
        const int id = block["id"];
        std::string name = block["name"];
        // The package has the later word for this dye.
        if (name.starts_with("light_gray")) name.replace(0, 10, "silver");
        EXPECT_EQ(legacy_name(id).value_or(""), name);
        for (int data = 0; data < 16; ++data) expect_in(words, legacy_state(id, data), std::to_string(id));
    }
}

TEST_F(OldBlocksData, NamesSince1_13BecomeTodaysAndAreNotTakenForOld) {
    const std::set<std::string> words = vocabulary("1.21.11");
    for (const char* const version : {"1.13.2", "1.16.2", "1.20", "1.21.11"}) {
        for (const nlohmann::json& block : load(fmt::format("pc/{}/blocks.json", version))) {
            const BlockState state{block["name"]};
            EXPECT_FALSE(needs_flattening(state)) << state.name;
            expect_in(words, upgraded(state, version_1_13), state.name);
        }
    }
}

/// The package inverts a table from Java to Bedrock, so where several of Java's states are one of Bedrock's,
/// it names any of them.
bool is_ambiguous(const BlockState& block) {
    const std::set<std::string> names{
        "bed",         "standing_banner", "wall_banner",   "skull",       "flower_pot",         "kelp",
        "cave_vines",  "twisting_vines",  "weeping_vines", "mob_spawner", "mangrove_propagule", "jigsaw",
        "moving_block"};
    return names.contains(block.name) || !block["huge_mushroom_bits"].empty() ||
           (block["attached_bit"] == "0" && block["hanging"] == "1");
}

TEST_F(OldBlocksData, BedrockStatesAgree) {
    const std::set<std::string> words = vocabulary("1.21.11");
    for (const char* const version : {"1.19.80", "1.21.111"}) {
        const nlohmann::json table = load(fmt::format("bedrock/{}/blocksB2J.json", version));
        for (const auto& [key, text] : table.items()) {
            BlockState block = BlockState::parse(key);
            for (auto& [name, value] : block.properties) {
                if (value == "true" || value == "false") value = std::to_string(value == "true" ? 1 : 0);
            }
            const BlockState ours = from_bedrock(block);
            const BlockState theirs = upgraded(BlockState::parse(text.get<std::string>()), unknown_version);
            if (block.name == "unknown") continue;
            expect_in(words, ours, key);
            if (!is_ambiguous(block)) expect_agrees(ours, without_guesses(theirs), key);
        }
    }
}

TEST_F(OldBlocksData, AWrittenVersionHasItsBlocks) {
    const std::map<DataVersion, std::set<std::string>> versions{{2586, vocabulary("1.16.2")},
                                                                {3465, vocabulary("1.20")},
                                                                {3955, vocabulary("1.21.1")},
                                                                {4671, vocabulary("1.21.11")}};
    for (const std::string& word : versions.at(4671)) {
        const std::size_t blank = word.find(' ');
        const BlockState state = BlockState::parse(
            blank == std::string::npos ? word : word.substr(0, blank) + '[' + word.substr(blank + 1));
        const auto has_it = [&](const auto& version) { return version.second.contains(word); };
        const DataVersion chosen = version_for(state);
        EXPECT_TRUE(versions.contains(chosen) && versions.at(chosen).contains(state.name))
            << word << " in " << chosen;
        if (blank == std::string::npos) {
            EXPECT_EQ(chosen, std::ranges::find_if(versions, has_it)->first) << word;
        } else if (chosen > 2586) {
            EXPECT_TRUE(versions.at(chosen).contains(word)) << word << " in " << chosen;
        }
    }
}

}  // namespace
}  // namespace karst::minecraft

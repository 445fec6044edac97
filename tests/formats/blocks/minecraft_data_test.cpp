// Holds every state of every block against the newest Java Edition in npm's minecraft-data. The environment
// variable KARST_MINECRAFT_DATA names the package's folder; without it these tests are skipped.
#include <cstdlib>
#include <fstream>
#include <glm/common.hpp>
#include <nlohmann/json.hpp>

#include "block_samples.h"

namespace karst::test {
namespace {

using GameJson = nlohmann::json;
using BoxList = std::vector<ShapeBox>;

/// The game numbers a block's states with the last property varying fastest.
std::string game_state(const GameJson& block, int number) {
    std::map<std::string, std::string> properties;
    const GameJson& all = block.at("states");
    for (auto property = all.rbegin(); property != all.rend(); ++property) {
        const int count = property->at("num_values");
        const GameJson values = property->value("values", GameJson::array({"true", "false"}));
        properties[property->at("name")] = values.at(number % count);
        number /= count;
    }
    std::string list;
    for (const auto& [key, value] : properties)
        list += fmt::format("{}{}={}", list.empty() ? '[' : ',', key, value);
    return block.at("name").get<std::string>() + list + (list.empty() ? "" : "]");
}

int game_state_count(const GameJson& block) {
    return block.at("maxStateId").get<int>() - block.at("minStateId").get<int>() + 1;
}

bool ends_in(const std::string& name, std::initializer_list<std::string_view> endings) {
    return std::ranges::any_of(endings, [&](std::string_view ending) { return name.ends_with(ending); });
}

/// How far `from` sticks out of `to`, in sixteenths, judged at a grid of points in each box.
float overhang(const BoxList& from, const BoxList& to) {
    float farthest = 0;
    for (const ShapeBox& box : from) {
        for (int i = 0; i < 27; ++i) {
            const glm::vec3 point =
                glm::mix(box.min, box.max, glm::vec3(glm::ivec3(i % 3, i / 3 % 3, i / 9)) / 2.0f);
            float nearest = 1;
            for (const ShapeBox& other : to) {
                const glm::vec3 gap = glm::abs(point - glm::clamp(point, other.min, other.max));
                nearest = std::min(nearest, std::max({gap.x, gap.y, gap.z}));
            }
            farthest = std::max(farthest, nearest);
        }
    }
    return farthest * 16;
}

/// The sixteenths by which the game's own picture may stick out of its collision shape.
float allowed_overhang(const std::string& name) {
    // Plants, contents, flames, boards and ornaments have no collision.
    if (name.starts_with("potted_") || ends_in(name, {"cauldron", "composter", "campfire", "hanging_sign",
                                                      "dripleaf", "bamboo", "moss_carpet"}))
        return 16;
    if (ends_in(name, {"sensor", "shrieker", "stonecutter", "repeater", "comparator", "brewing_stand",
                       "lantern", "lectern", "scaffolding", "dragon_head"}))
        return 7;
    // The game shifts dripstone sideways at random, and a piston's rod belongs to its head.
    return ends_in(name, {"dripstone", "piston"}) ? 5 : 3;
}

/// The sixteenths by which the game's collision shape may stick out of its picture.
float allowed_margin(const std::string& name) {
    if (ends_in(name, {"dripstone", "bamboo", "turtle_egg", "sea_pickle", "dragon_egg", "golem_statue",
                       "bell", "brewing_stand", "_cluster"}))
        return 8;
    // One cannot pass under a fence's rails or a gate.
    return ends_in(name, {"_fence", "_gate", "decorated_pot", "campfire", "dripleaf"}) ? 6 : 4;
}

class MinecraftData : public testing::Test {
protected:
    void SetUp() override {
        const char* const package = std::getenv("KARST_MINECRAFT_DATA");
        if (package == nullptr)
            GTEST_SKIP() << "set KARST_MINECRAFT_DATA to the folder of npm's minecraft-data";
        const auto read = [&](const std::string& path) {
            return GameJson::parse(
                std::ifstream(fmt::format("{}/minecraft-data/data/{}.json", package, path)));
        };
        const std::string newest = read("pc/common/versions").back();
        const GameJson folders = read("dataPaths").at("pc").at(newest);
        collisions_ = read(folders.at("blockCollisionShapes").get<std::string>() + "/blockCollisionShapes");
        for (const GameJson& block : read(folders.at("blocks").get<std::string>() + "/blocks")) {
            const std::string name = block.at("name");
            if (name != "air" && !ends_in(name, {"_air", "structure_void"})) blocks.emplace(name, block);
        }
        ASSERT_GT(blocks.size(), 1100);
    }

    /// Cut to the block's own cell.
    [[nodiscard]] BoxList collision_of(const std::string& name, int number) const {
        const GameJson& ids = collisions_.at("blocks").at(name);
        BoxList boxes;
        for (const GameJson& corners :
             collisions_.at("shapes").at((ids.is_array() ? ids.at(number) : ids).dump())) {
            ShapeBox& box = boxes.emplace_back();
            for (int i = 0; i < 6; ++i)
                (i < 3 ? box.min : box.max)[i % 3] = std::clamp(corners.at(i).get<float>(), 0.0f, 1.0f);
        }
        return boxes;
    }

    /// Calls `check(name, number, material)` for every state. It returns what is wrong, or nothing.
    template <class Check>
    void check_all_states(Check check) const {
        for (const auto& [name, block] : blocks) {
            std::vector<std::string> states(game_state_count(block));
            for (int i = 0; i < std::ssize(states); ++i) states[i] = game_state(block, i);
            const VoxelFile file = build_of(states);
            EXPECT_TRUE(file.warnings.empty()) << name;
            const MaterialTable& materials = file.content.materials;
            for (int i = 0; i < std::ssize(states); ++i) {
                const std::string fault = check(name, i, materials[file.content.models[0].get({i, 0, 0})]);
                if (fault.empty()) continue;
                ADD_FAILURE() << states[i] << ": " << fault;
                break;
            }
        }
    }

    std::map<std::string, GameJson> blocks;

private:
    GameJson collisions_;
};

TEST_F(MinecraftData, EveryStateIsKnownAndOnlyUnseenBlocksAreInvisible) {
    check_all_states([](const std::string& name, int, const Material& material) {
        const bool invisible = material.opacity == Opacity::translucent && material.transmission == 1;
        return invisible == (name == "barrier" || name == "light" || name == "moving_piston") ? ""
                                                                                              : "visibility";
    });
}

// The package has the light of default states only. BlockLooks checks those that can be lit.
TEST_F(MinecraftData, DefaultStatesAndTheirLightAgree) {
    for (const auto& [name, block] : blocks) {
        const int number = block.at("defaultState").get<int>() - block.at("minStateId").get<int>();
        const Material bare = nameless(SampleBlock(name).material);
        EXPECT_TRUE(bare == nameless(SampleBlock(game_state(block, number)).material)) << name;
        EXPECT_EQ(bare.emission != glm::vec3(0), block.at("emitLight") > 0 && name != "light") << name;
    }
}

TEST_F(MinecraftData, AllStatesTogetherFitTheTextureArrayOfAGpu) {
    std::vector<std::string> states;
    for (const auto& [name, block] : blocks) {
        for (int i = 0; i < game_state_count(block); ++i) states.push_back(game_state(block, i));
    }
    EXPECT_LE(build_of(states).content.textures.size(), 2048);
}

TEST_F(MinecraftData, ShapesAgreeWithCollisionShapes) {
    check_all_states([&](const std::string& name, int number, const Material& material) -> std::string {
        if (name == "pitcher_crop") return "";  // Only its bulb collides.
        const BoxList game = collision_of(name, number);
        // A wall with neither post nor arms does not occur.
        if (game.empty())
            return material.state != MatterState::solid || name.ends_with("_wall") ? "" : "solid";
        if (material.state != MatterState::solid || material.shape == BlockShape::cross) return "not solid";
        const BoxList own = material.shape == BlockShape::cube ? BoxList{ShapeBox()} : material.boxes;
        if (const float by = overhang(own, game); by > allowed_overhang(name))
            return fmt::format("sticks out by {}", by);
        if (const float by = overhang(game, own); by > allowed_margin(name))
            return fmt::format("falls short by {}", by);
        return "";
    });
}

}  // namespace
}  // namespace karst::test

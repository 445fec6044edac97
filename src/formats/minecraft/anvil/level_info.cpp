#include "formats/minecraft/anvil/level_info.h"

#include <cmath>

#include "formats/bad_file.h"
#include "formats/minecraft/anvil/world_layout.h"
#include "formats/minecraft/files/nbt.h"
#include "formats/text.h"

namespace karst::minecraft {
namespace {

constexpr std::size_t max_level_bytes = 32 << 20;

std::string dimension_in(const nbt::Tag* tag) {
    if (tag == nullptr) return "overworld";
    return dimension_named(tag->is_integer() ? std::to_string(tag->integer()) : std::string(tag->text()));
}

void add_start(LevelInfo& info, Whereabouts start) {
    constexpr double farthest = 1e9;
    const glm::dvec3 p = start.position;
    if (start.yaw_deg && !std::isfinite(*start.yaw_deg)) start.yaw_deg.reset();
    if (std::abs(p.x) + std::abs(p.y) + std::abs(p.z) < farthest) info.starts.push_back(std::move(start));
}

void add_player(LevelInfo& info, const nbt::Compound& player) {
    Whereabouts start{dimension_in(player.find("Dimension"))};
    if (player["Pos"].size() != 3) return;
    int axis = 0;
    player["Pos"].for_each([&](const nbt::Tag& part) { start.position[axis++] = part.float64(); });
    if (const nbt::Tag* const rotation = player.find("Rotation", nbt::Type::list))
        rotation->for_each(
            [&](const nbt::Tag& part) { start.yaw_deg = start.yaw_deg.value_or(part.float32()); });
    add_start(info, start);
}

/// Up to 1.21 the player is in `level.dat`. From 26.1 that only names the player's file.
void find_player(LevelInfo& info, const nbt::Compound& data, const FileTree& tree, const std::string& root) {
    if (const nbt::Tag* const player = data.find("Player", nbt::Type::compound))
        add_player(info, nbt::Compound(*player));
    const nbt::Tag* const id = data.find("singleplayer_uuid", nbt::Type::int32s);
    if (id == nullptr || id->int32s().size() != 16) return;
    const auto part = [&](std::size_t first, std::size_t count) {
        return nbt::big_endian(id->int32s().subspan(first, count));
    };
    const std::vector<std::uint8_t> bytes =
        tree.read(fmt::format("{}players/data/{:08x}-{:04x}-{:04x}-{:04x}-{:012x}.dat", root, part(0, 4),
                              part(4, 2), part(6, 2), part(8, 2), part(10, 6)),
                  max_level_bytes);
    const nbt::Document document(bytes);
    add_player(info, document.root());
}

/// From 1.21.9 it is a compound, and may be in any dimension.
void find_spawn(LevelInfo& info, const nbt::Compound& data) {
    Whereabouts start{"overworld"};
    if (const nbt::Tag* const tag = data.find("spawn", nbt::Type::compound)) {
        const nbt::Compound spawn(*tag);
        const nbt::Bytes position = spawn["pos"].int32s();
        if (position.size() != 12) return;
        for (int axis = 0; axis < 3; ++axis)
            start.position[axis] =
                static_cast<std::int32_t>(nbt::big_endian(position.subspan(std::size_t{4} * axis, 4)));
        start.dimension = dimension_in(spawn.find("dimension"));
    } else {
        start.position = {data["SpawnX"].integer(), data["SpawnY"].integer(), data["SpawnZ"].integer()};
    }
    add_start(info, start);
}

LevelInfo read_level_file(const FileTree& tree, const std::string& root, const char* name) {
    constexpr std::size_t longest_name = 200;
    const std::vector<std::uint8_t> bytes = tree.read(root + name, max_level_bytes);
    const nbt::Document document(bytes);
    const nbt::Compound data(document.root()["Data"]);
    LevelInfo info;
    static_cast<void>(failure_of([&] { info.name = excerpt(data["LevelName"].text(), longest_name); }));
    static_cast<void>(
        failure_of([&] { info.version = excerpt(nbt::Compound(data["Version"])["Name"].text()); }));
    static_cast<void>(failure_of([&] { find_player(info, data, tree, root); }));
    static_cast<void>(failure_of([&] { find_spawn(info, data); }));
    return info;
}

}  // namespace

LevelInfo read_level_info(const FileTree& tree, const std::string& root) {
    const Result<LevelInfo> info = guarded([&] { return read_level_file(tree, root, "level.dat"); });
    if (info) return *info;
    // The game keeps the last one while it writes the next.
    if (const auto old = guarded([&] { return read_level_file(tree, root, "level.dat_old"); })) return *old;
    if (info.error().code == ErrorCode::not_found) return {};
    return {.warning = "level.dat cannot be read, so the player's place is unknown: " + info.error().message};
}

}  // namespace karst::minecraft

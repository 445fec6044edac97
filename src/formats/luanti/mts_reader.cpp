// Reads Luanti's .mts, versions 1 to 4, which src/mapgen/mg_schematic.h of Luanti describes. Every node that
// has any chance of being placed is read. Luanti is left-handed, so z is reversed.
#include <algorithm>
#include <unordered_map>
#include <vector>

#include "core/byte_reader.h"
#include "formats/bad_file.h"
#include "formats/limits.h"
#include "formats/luanti/nodes.h"
#include "formats/minecraft/files/build_liquids.h"
#include "formats/minecraft/files/gzip.h"
#include "formats/minecraft/files/nbt.h"
#include "formats/minecraft/files/upgrade/draft_blocks.h"
#include "formats/readers.h"
#include "formats/single_model.h"
#include "formats/text.h"
#include "voxel/volume_builder.h"

namespace karst::luanti {
namespace {

using minecraft::BlockState;

constexpr int newest_version = 4, always = 127;
constexpr std::size_t bytes_per_node = 4, max_node_name = 256, max_node_kinds = 1 << 16;

struct Schematic {
    int version = 0;
    limits::Size size{};
    nbt::Bytes slice_chances;  ///< Empty before version 3.
    std::vector<std::string_view> names;
    Unpacked nodes;  ///< All the names' numbers, then all param1, then all param2.

    [[nodiscard]] std::int64_t cells() const { return size.x * size.y * size.z; }

    /// From 0 to `always`. Version 4 halved the range, to free a bit.
    [[nodiscard]] int chance_of(std::uint8_t stored) const {
        if (version == 1 && stored == 0) return always;
        return version < 4 ? stored >> 1 : stored & always;
    }
};

Schematic parse_mts(nbt::Bytes bytes, const ReadOptions& options) {
    ByteReader in(bytes);
    const auto u16 = [&] { return static_cast<int>(nbt::big_endian(in.bytes(2))); };
    in.bytes(4);
    Schematic schematic;
    schematic.version = u16();
    if (!in.overrun() && (schematic.version < 1 || schematic.version > newest_version))
        throw_error(ErrorCode::unsupported, "it is a Luanti schematic of version {}, and Karst reads 1 to {}",
                    schematic.version, newest_version);
    const limits::Size size{u16(), u16(), u16()};
    schematic.size = size;
    if (schematic.version >= 3) schematic.slice_chances = in.bytes(size.y);
    for (int left = u16(); left > 0; --left) {
        const std::string_view name = schematic.names.emplace_back(in.text(u16()));
        if (name.size() > max_node_name)
            throw_error(ErrorCode::too_large, "the node '{}' has a name of more than {} letters",
                        excerpt(name), max_node_name);
    }
    if (in.overrun()) refuse("it is cut short before its nodes");

    const std::uint64_t unpacked = bytes_per_node * schematic.cells();
    if (unpacked > in.remaining() * limits::deflate_ratio)
        refuse("it has fewer nodes than its size of {}x{}x{}", size.x, size.y, size.z);
    if (unpacked > limits::unpacked_bytes)
        throw_error(ErrorCode::too_large, "it is too large: it unpacks to more than {} MiB",
                    limits::unpacked_bytes >> 20);
    limits::request_memory(options, unpacked);
    schematic.nodes = inflate_exactly(in.bytes(in.remaining()), unpacked);
    return schematic;
}

/// Calls `visit(VoxelPos, kind, is_certain)` for each node that can be placed. A kind is the number of its
/// name, above a byte of param2. As in the game, the slices above one that is never placed move down.
template <class Visit>
void for_each_node(const Schematic& schematic, Visit visit) {
    const limits::Size size = schematic.size;
    const nbt::Bytes bytes = schematic.nodes.bytes;
    const std::int64_t cells = schematic.cells();
    if (cells == 0) return;
    std::int64_t level = 0;
    for (std::int64_t y = 0; y < size.y; ++y) {
        const int slice =
            schematic.slice_chances.empty() ? always : schematic.chance_of(schematic.slice_chances[y]);
        if (slice == 0) continue;
        for (std::int64_t z = 0; z < size.z; ++z) {
            for (std::int64_t x = 0; x < size.x; ++x) {
                const std::int64_t cell = x + size.x * (y + size.y * z);
                const int chance = schematic.chance_of(bytes[2 * cells + cell]);
                const std::uint32_t kind =
                    bytes[2 * cell] << 16 | bytes[2 * cell + 1] << 8 | bytes[3 * cells + cell];
                if (chance != 0)
                    visit(VoxelPos::from(limits::Size(x, level, size.z - 1 - z)), kind,
                          std::min(chance, slice) == always);
            }
        }
        ++level;
    }
}

class NodeReader {
public:
    NodeReader(const Schematic& schematic, const ReadOptions& options)
        : schematic_(schematic), palette_(blocks_, options), draft_(palette_) {}

    VoxelFile read() {
        std::uint64_t solid = 0;
        std::uint64_t by_chance = 0;
        for_each_node(schematic_, [&](VoxelPos, std::uint32_t kind, bool is_certain) {
            if (id_of(kind) == air) return;
            ++solid;
            by_chance += is_certain ? 0 : 1;
        });
        limits::VoxelBudget().spend(solid, schematic_.size);
        VolumeBuilder builder;
        for_each_node(schematic_, [&](VoxelPos p, std::uint32_t kind, bool) {
            if (const MaterialId id = id_of(kind); id != air) builder.add(p, id);
        });
        const auto material = [&](const BlockState& block, std::string_view node) {
            return material_of(block, node);
        };
        set_single_model(file_, draft_.finish(builder.finish(), material));

        palette_.finish();
        minecraft::settle_liquids(
            file_.content, {.block_of = [&](const BlockState& node) {
                const auto known = block_names_.find(node.name);
                return BlockState{known != block_names_.end() ? known->second : node.name, node.properties};
            }});
        file_.format = fmt::format("Luanti schematic {}", schematic_.version);
        file_.content.textures = std::move(blocks_.content.textures);
        file_.block_types = blocks_.block_types;
        file_.warnings = std::move(blocks_.warnings);
        if (by_chance > 0)
            file_.left_out.push_back(
                fmt::format("the chances of nodes that the game places only at times ({})", by_chance));
        return std::move(file_);
    }

private:
    MaterialId id_of(std::uint32_t kind) {
        if (kind == last_.first) return last_.second;
        const auto [entry, is_new] = ids_.try_emplace(kind);
        if (is_new) {
            if (kind >> 8 >= schematic_.names.size())
                refuse("a node is entry {} of its names, which have no such entry", kind >> 8);
            if (ids_.size() > max_node_kinds)
                throw_error(ErrorCode::too_large,
                            "it has more than {} different nodes, counting their param2", max_node_kinds);
            const std::string_view name = schematic_.names[kind >> 8];
            entry->second = draft_.id_of(block_of_node(name, static_cast<std::uint8_t>(kind)), name);
        }
        last_ = *entry;
        return entry->second;
    }

    /// The look of the block, under the name of the node.
    MaterialId material_of(const BlockState& block, std::string_view node) {
        const MaterialId look = palette_.id_of(block, node);
        if (look == air) return air;
        const std::string name = BlockState{std::string(node), block.properties}.text();
        if (const std::optional<MaterialId> known = file_.content.materials.find(name)) return *known;
        block_names_.emplace(node, block.name);
        Material material = blocks_.content.materials[look];
        material.name = name;
        turn_by_facedir(block, material);
        return must(file_.content.materials.add(std::move(material)).map_error(as_damage));
    }

    const Schematic& schematic_;
    VoxelFile file_{.kind = FileKind::minecraft};
    VoxelFile blocks_;  ///< What the palette fills, under the names of Minecraft's blocks.
    minecraft::BlockPalette palette_;
    minecraft::DraftBlocks draft_;
    std::unordered_map<std::uint32_t, MaterialId> ids_;
    std::unordered_map<std::string, std::string> block_names_;  ///< By the name of the node.
    std::pair<std::uint32_t, MaterialId> last_{~0u, air};
};

}  // namespace
}  // namespace karst::luanti

namespace karst::minecraft {

VoxelFile decode_mts(std::span<const std::uint8_t> bytes, const ReadOptions& options) {
    const luanti::Schematic schematic = luanti::parse_mts(bytes, options);
    return luanti::NodeReader(schematic, options).read();
}

}  // namespace karst::minecraft

// Reads Bedrock Edition's .mcstructure, as the Bedrock Wiki's page of that name describes it. Version 2 has
// arrays for its layers where version 1 has lists, and may leave out the second.
#include <algorithm>
#include <charconv>
#include <optional>
#include <vector>

#include "core/byte_reader.h"
#include "formats/bad_file.h"
#include "formats/limits.h"
#include "formats/minecraft/blocks/block_liquids.h"
#include "formats/minecraft/files/bedrock/bedrock_blocks.h"
#include "formats/minecraft/files/build_liquids.h"
#include "formats/minecraft/files/nbt.h"
#include "formats/minecraft/files/upgrade/block_entities.h"
#include "formats/minecraft/files/upgrade/draft_blocks.h"
#include "formats/minecraft/files/upgrade/upgrade.h"
#include "formats/readers.h"
#include "formats/single_model.h"
#include "voxel/liquid_cells.h"
#include "voxel/volume_builder.h"

namespace karst::minecraft {
namespace {

constexpr std::size_t max_bedrock_palette = 1 << 17;
/// The index of a cell that the structure leaves as it is.
constexpr std::int32_t no_block = -1;

BlockState bedrock_state(const nbt::Tag& entry) {
    const nbt::Compound block(entry);
    BlockState state = BlockState::parse(block["name"].text());
    if (const nbt::Tag* const states = block.find("states", nbt::Type::compound)) {
        const nbt::Compound all(*states);
        for (const nbt::Tag& one : all.members())
            state.properties[std::string(one.name)] =
                one.is_integer() ? std::to_string(one.integer()) : std::string(one.text());
    } else if (const nbt::Tag* const data = block.find("val");
               data != nullptr && is_legacy_name(state.name)) {
        // Before blocks had states they had four bits of data, mostly with Java's meaning.
        return legacy_state(state.name, static_cast<int>(data->integer() & 15));
    }
    return from_bedrock(state);
}

/// A chest is half of a large one only if its entity names the other half.
std::string chest_type(const BlockState& chest, const nbt::Compound& entity) {
    const auto offset = [&](const char* own, const char* other) {
        const nbt::Tag* const from = entity.find(own, nbt::Type::int32);
        const nbt::Tag* const to = entity.find(other, nbt::Type::int32);
        return from != nullptr && to != nullptr ? to->integer() - from->integer() : 0;
    };
    const std::string_view facing = chest["facing"];
    const std::int64_t along =
        facing == "north" || facing == "south" ? offset("x", "pairx") : offset("z", "pairz");
    if (along == 0) return "single";
    return (along > 0) == (facing == "north" || facing == "east") ? "left" : "right";
}

BlockState with_bedrock_entity(BlockState state, const nbt::Compound& entity) {
    if (const nbt::Tag* const plant = entity.find("PlantBlock", nbt::Type::compound);
        plant != nullptr && state.name == "flower_pot")
        return potted(bedrock_state(*plant));
    if (state.name.ends_with("chest") && state.name != "ender_chest")
        state.properties["type"] = chest_type(state, entity);
    return with_block_entity(std::move(state), entity);
}

limits::Size structure_size(const nbt::Compound& root) {
    ByteReader in(root["size"].int32s());
    if (in.remaining() != 12) refuse("the tag 'size' is not three numbers");
    const limits::Size size{in.i32(), in.i32(), in.i32()};
    limits::check_size(size);
    return size;
}

class StructureReader {
public:
    StructureReader(const nbt::Compound& root, const ReadOptions& options)
        : palette_(file_, options), draft_(palette_), size_(structure_size(root)) {}

    VoxelFile read(const nbt::Compound& structure) {
        std::vector<nbt::Bytes> layers;
        structure["block_indices"].for_each([&](const nbt::Tag& layer) {
            if (layers.size() < 2) layers.push_back(layer.int32s());
        });
        if (layers.empty()) refuse("it has no layer of blocks");
        const nbt::Bytes second = layers.size() > 1 ? layers[1] : nbt::Bytes();
        const nbt::Compound palettes(structure["palette"]);
        // A structure of entities alone has no palette.
        if (const nbt::Tag* const usual = palettes.find("default")) {
            read_blocks(nbt::Compound(*usual), layers[0], second);
        } else {
            set_single_model(file_, {});
            if (!palettes.members().empty()) refuse("it has no palette named 'default'");
        }
        const Volume water = read_second_layer(second);
        if (const nbt::Tag* const entities = structure.find("entities", nbt::Type::list))
            leave_out("entities", entities->size());
        palette_.finish();
        settle_liquids(file_.content, {&palette_, &water});
        return std::move(file_);
    }

private:
    struct Entry {
        nbt::Tag state;
        std::optional<MaterialId> id{};
        bool is_item_frame = false;  ///< An entity in Java Edition, so there is no block for it.
    };

    void leave_out(std::string_view what, std::size_t count) {
        if (count > 0) file_.left_out.push_back(fmt::format("{} ({})", what, count));
    }

    /// Cells run along z fastest, then y, then x.
    [[nodiscard]] VoxelPos place_of(std::int64_t cell) const {
        return VoxelPos::from(
            limits::Size(cell / size_.z / size_.y, cell / size_.z % size_.y, cell % size_.z));
    }
    [[nodiscard]] std::int64_t cells() const { return size_.x * size_.y * size_.z; }

    const Entry& entry_at(std::int32_t index) {
        static const Entry nothing{.state = {}, .id = air};
        if (index == no_block) return nothing;
        if (static_cast<std::size_t>(index) >= entries_.size())
            refuse("a block is entry {} of the palette, which has no such entry", index);
        Entry& entry = entries_[index];
        if (!entry.id) {
            const BlockState state = bedrock_state(entry.state);
            entry.is_item_frame = state.name == "frame" || state.name == "glow_frame";
            entry.id = entry.is_item_frame ? air : draft_.id_of(state);
        }
        return entry;
    }

    std::size_t count_blocks(nbt::Bytes layer) {
        std::size_t count = 0;
        for (ByteReader in(layer); in.remaining() > 0;) count += entry_at(in.i32()).id != air ? 1 : 0;
        return count;
    }

    /// Air if the layer has anything else there.
    MaterialId water_at(nbt::Bytes layer, std::int64_t cell) {
        const MaterialId id = entry_at(ByteReader(layer.subspan(4 * cell, 4)).i32()).id.value_or(air);
        return draft_[id].state.name == "water" ? id : air;
    }

    /// The water in blocks, as `LiquidSources::second_layer`. Call it once the blocks are read.
    Volume read_second_layer(nbt::Bytes layer) {
        const Volume& blocks = file_.content.models[0];
        VolumeBuilder water;
        std::size_t lost = 0;
        ByteReader in(layer);
        for (std::int64_t cell = 0; in.remaining() > 0; ++cell) {
            const MaterialId id = entry_at(in.i32()).id.value_or(air);
            if (id == air) continue;
            const BlockState& state = draft_[id].state;
            if (cell < cells() && state.name == "water" &&
                has_room_for_liquid(blocks.get(place_of(cell)), file_.content.materials)) {
                water.add(place_of(cell), static_cast<std::uint16_t>(fill_of_level(state["level"]) + 1));
            } else {
                ++lost;
            }
        }
        leave_out("blocks of the second layer that have no room", lost);
        return water.finish();
    }

    void read_blocks(const nbt::Compound& palette, nbt::Bytes layer, nbt::Bytes second) {
        if (std::ssize(layer) / 4 < cells())
            refuse("it has fewer blocks than its size of {}x{}x{}", size_.x, size_.y, size_.z);
        const nbt::Tag& states = palette["block_palette"];
        if (states.size() > max_bedrock_palette)
            throw_error(ErrorCode::too_large, "its palette has more than {} entries", max_bedrock_palette);
        states.for_each([&](const nbt::Tag& state) { entries_.push_back({state}); });
        limits::VoxelBudget().spend(count_blocks(layer.first(4 * cells())) + count_blocks(second), size_);

        VolumeBuilder builder;
        ByteReader in(layer);
        std::size_t item_frames = 0;
        for (std::int64_t cell = 0; cell < cells(); ++cell) {
            const Entry& entry = entry_at(in.i32());
            MaterialId id = entry.id.value_or(air);
            // The water around an item frame stays.
            if (id == air && cell < std::ssize(second) / 4) id = water_at(second, cell);
            if (id != air) builder.add(place_of(cell), id);
            item_frames += entry.is_item_frame ? 1 : 0;
        }
        leave_out("item frames", item_frames);
        Volume blocks = builder.finish();
        if (const nbt::Tag* const extras = palette.find("block_position_data", nbt::Type::compound))
            add_block_entities(nbt::Compound(*extras), blocks);
        set_single_model(file_, draft_.finish(blocks));
    }

    /// Each member is named after the number of its cell.
    void add_block_entities(const nbt::Compound& extras, Volume& blocks) {
        std::size_t count = 0;
        for (const nbt::Tag& extra : extras.members()) {
            std::int64_t cell = -1;
            std::from_chars(extra.name.data(), extra.name.data() + extra.name.size(), cell);
            const nbt::Compound parts(extra);
            const nbt::Tag* const entity = parts.find("block_entity_data", nbt::Type::compound);
            if (entity == nullptr || cell < 0 || cell >= cells()) continue;
            ++count;
            draft_.amend(blocks, place_of(cell), [&](const BlockState& state) {
                return with_bedrock_entity(state, nbt::Compound(*entity));
            });
        }
        leave_out("the contents of chests, signs and the like", count);
    }

    VoxelFile file_{.format = "Bedrock structure", .kind = FileKind::minecraft};
    BlockPalette palette_;
    DraftBlocks draft_;
    limits::Size size_;
    std::vector<Entry> entries_;
};

}  // namespace

VoxelFile decode_mcstructure(std::span<const std::uint8_t> bytes, const ReadOptions& options) {
    const nbt::Document document(bytes, std::endian::little);
    const nbt::Compound root = document.root();
    const nbt::Tag* const structure = root.find("structure", nbt::Type::compound);
    if (structure == nullptr)
        throw_error(ErrorCode::wrong_format, "it is NBT of Minecraft's Bedrock Edition, but not a structure");
    return StructureReader(root, options).read(nbt::Compound(*structure));
}

}  // namespace karst::minecraft

// Reads the builds of Java Edition: Sponge and legacy schematics, Litematica files and structures.
#include "formats/readers.h"

#include <bit>
#include <glm/common.hpp>

#include "formats/bad_file.h"
#include "formats/minecraft/blocks/block_palette.h"
#include "formats/minecraft/files/block_grid.h"
#include "formats/minecraft/files/build_liquids.h"
#include "formats/minecraft/files/file_palette.h"
#include "formats/minecraft/files/legacy_schematic.h"
#include "formats/minecraft/files/nbt.h"
#include "formats/minecraft/files/upgrade/block_entities.h"
#include "formats/text.h"

namespace karst::minecraft {
namespace {

using nbt::Compound;
using nbt::Tag;
using nbt::Type;

std::optional<DataVersion> version_in(const Compound& root, const char* name) {
    const Tag* const found = root.find(name);
    return found != nullptr && found->is_integer() && found->integer() > 0 ? std::optional(found->integer())
                                                                           : std::nullopt;
}

/// Calls `visit(VoxelPos, const Tag&)` for each tile entity that says where in a box of `size` it is.
template <class Visit>
void for_each_tile_entity(const Compound& parent, limits::Size size, Visit visit) {
    const Tag* const list = parent.find("TileEntities", Type::list);
    if (list == nullptr) return;
    list->for_each([&](const Tag& entry) {
        if (entry.type != Type::compound) return;
        const Compound entity(entry);
        const Tag* const array = entity.find("Pos", Type::int32s);
        limits::Size place(-1);
        for (int axis = 0; axis < 3; ++axis) {
            const Tag* const part = entity.find(std::string_view("xyz").substr(axis, 1));
            if (part != nullptr && part->is_integer()) place[axis] = part->integer();
            if (array != nullptr && array->int32s().size() == 12)
                place[axis] = static_cast<std::int64_t>(
                    nbt::big_endian(array->int32s().subspan(std::size_t{4} * axis, 4)));
            if (place[axis] < 0 || place[axis] >= size[axis]) return;
        }
        visit(VoxelPos::from(place), entry);
    });
}

limits::Size short_sides(const Compound& root) {
    const auto side = [&](const char* name) {
        return root[name].type == Type::int16 ? root[name].integer() & 0xFFFF : root[name].integer();
    };
    const limits::Size size{side("Width"), side("Height"), side("Length")};
    limits::check_size(size);
    return size;
}

/// Three 32-bit numbers, from a compound of x, y and z, a list or an array.
limits::Size vector_of(const Tag& tag) {
    std::vector<std::int64_t> values;
    if (tag.type == Type::compound) {
        const Compound parts(tag);
        values = {parts["x"].integer(), parts["y"].integer(), parts["z"].integer()};
    } else if (tag.type == Type::int32s && tag.array(tag.type).size() == 12) {
        for (std::size_t at = 0; at < 12; at += 4)
            values.push_back(Tag{Type::int32, tag.name, tag.array(tag.type).subspan(at, 4)}.integer());
    } else if (tag.size() == 3) {
        tag.for_each([&](const Tag& part) { values.push_back(part.integer()); });
    }
    if (values.empty() ||
        std::ranges::any_of(values, [](std::int64_t v) { return v < -world_limit || v > world_limit; }))
        refuse("the tag '{}' is not three numbers within the world, which ends at +-{}", excerpt(tag.name),
               world_limit);
    return {values[0], values[1], values[2]};
}

class SchematicReader {
public:
    explicit SchematicReader(const ReadOptions& options) : palette_(file_, options) {}

    void read_sponge(const Compound& root) {
        const Tag* const nested = root.find("Blocks", Type::compound);
        const Tag* const version = root.find("Version", Type::int32);
        file_.format = fmt::format("Sponge schematic {}", version != nullptr ? version->integer() : 1);
        const limits::Size size = short_sides(root);
        const Compound blocks = nested != nullptr ? Compound(*nested) : root;
        count_extras(root, "TileEntities");
        data_blocks_ += length_of(blocks, "BlockEntities");
        // Version 3 may hold only entities or biomes.
        if (nested == nullptr && version != nullptr && version->integer() >= 3) return;

        // Version 1 has no `DataVersion`, and WorldEdit wrote it only for 1.13.
        const bool is_first = version == nullptr || version->integer() == 1;
        FilePalette states(palette_, blocks["Palette"], version_in(root, "DataVersion"),
                           is_first ? version_1_13 : unknown_version);
        const nbt::Bytes data = blocks[nested != nullptr ? "Data" : "BlockData"].array(Type::bytes);
        const auto cells = [&](auto visit) { for_each_varint(data, size, visit); };
        add(finished(build_grid(size, budget_, cells, std::ref(states)), states, root, size));
    }

    void read_litematic(const Compound& root) {
        file_.format = "Litematica";
        const Compound regions(root["Regions"]);
        for (const Tag& region : regions.members())
            read_region(region.name, Compound(region), version_in(root, "MinecraftDataVersion"));
    }

    void read_structure(const Compound& root) {
        file_.format = "Minecraft structure";
        entities_ += length_of(root, "entities");
        FilePalette states(palette_, structure_palette(root), version_in(root, "DataVersion"));
        std::vector<std::pair<VoxelPos, MaterialId>> blocks;
        std::vector<std::pair<VoxelPos, Tag>> block_entities;
        Box box;
        root["blocks"].for_each([&](const Tag& entry) {
            const Compound block(entry);
            const VoxelPos place = VoxelPos::from(vector_of(block["pos"]));
            blocks.emplace_back(place, states(block["state"].integer()));
            box = enclosing(box, Box::cube(place, 1));
            if (const Tag* const entity = block.find("nbt")) block_entities.emplace_back(place, *entity);
        });
        if (intersection(box, Box::world()) != box)
            throw_error(ErrorCode::too_large, "a block lies outside the world, which ends at +-{}",
                        world_limit);
        limits::check_size(box.size());
        budget_.spend(blocks.size(), box.size());
        VolumeBuilder builder;
        for (const auto& [place, id] : blocks) builder.add(place, id);
        Volume built = builder.finish();
        for (const auto& [place, entity] : block_entities) states.add_block_entity(built, place, entity);
        data_blocks_ += block_entities.size();
        add(states.finish(std::move(built)));
    }

    void read_legacy(const Compound& root) {
        file_.format = "Legacy schematic";
        count_extras(root, "TileEntities");
        const Tag* const edition = root.find("Materials", Type::text);
        if (edition != nullptr && (edition->text() == "Pocket" || edition->text() == "Classic"))
            file_.warnings.push_back(
                fmt::format("its ids are those of Minecraft {}, and were read as Java Edition's, so some "
                            "blocks may be wrong",
                            edition->text()));
        const limits::Size size = short_sides(root);
        DraftBlocks blocks(palette_);
        Volume draft = read_legacy_draft(root, size, blocks);
        for_each_tile_entity(root, size, [&](VoxelPos p, const Tag& entity) {
            blocks.amend(draft, p,
                         [&](const BlockState& state) { return with_block_entity(state, Compound(entity)); });
        });
        add(blocks.finish(draft));
    }

    VoxelFile finish() {
        palette_.finish();
        settle_liquids(file_.content, {&palette_});
        if (entities_ > 0) file_.left_out.push_back(fmt::format("entities ({})", entities_));
        if (data_blocks_ > 0)
            file_.left_out.push_back(
                fmt::format("the contents of chests, signs and the like ({})", data_blocks_));
        return std::move(file_);
    }

private:
    static std::size_t length_of(const Compound& parent, const char* list) {
        const Tag* const found = parent.find(list, Type::list);
        return found != nullptr ? found->size() : 0;
    }

    void count_extras(const Compound& parent, const char* data_blocks) {
        entities_ += length_of(parent, "Entities");
        data_blocks_ += length_of(parent, data_blocks);
    }

    static Volume finished(Volume built, FilePalette& states, const Compound& parent, limits::Size size) {
        for_each_tile_entity(
            parent, size, [&](VoxelPos p, const Tag& entity) { states.add_block_entity(built, p, entity); });
        return states.finish(std::move(built));
    }

    Tag structure_palette(const Compound& root) {
        const std::size_t variants = length_of(root, "palettes");
        if (variants == 0) return root["palette"];
        if (variants > 1) file_.left_out.push_back(fmt::format("all but the first of {} palettes", variants));
        Tag first;
        root["palettes"].for_each([&](const Tag& list) {
            if (first.type == Type::end) first = list;
        });
        return first;
    }

    void read_region(std::string_view name, const Compound& region, std::optional<DataVersion> version) {
        count_extras(region, "TileEntities");
        const limits::Size signed_size = vector_of(region["Size"]);
        const limits::Size size = glm::abs(signed_size);
        limits::check_size(size);
        FilePalette states(palette_, region["BlockStatePalette"], version);
        const std::uint64_t bits =
            std::bit_width(std::max<std::size_t>(region["BlockStatePalette"].size(), 4) - 1);
        const nbt::Bytes words = region["BlockStates"].array(Type::int64s);
        const auto cells = static_cast<std::uint64_t>(size.x * size.y * size.z);
        if (cells > words.size() * 8 / bits)
            refuse("the region '{}' has fewer blocks than its size of {}x{}x{}", excerpt(name), size.x,
                   size.y, size.z);

        const auto entries = [&](auto visit) { for_each_packed(words, bits, cells, visit); };
        const limits::Size corner =
            vector_of(region["Position"]) + glm::min(signed_size + std::int64_t{1}, std::int64_t{0});
        add(finished(build_grid(size, budget_, entries, std::ref(states)), states, region, size),
            {.pose = {corner}, .name = std::string(name)});
    }

    void add(Volume model, Instance node = {}) {
        ModelSet& set = file_.content;
        node.models = {{0, static_cast<std::uint32_t>(set.models.size())}};
        set.models.push_back(std::move(model));
        set.nodes.push_back(std::move(node));
    }

    VoxelFile file_{.kind = FileKind::minecraft};
    BlockPalette palette_;
    limits::VoxelBudget budget_;
    std::size_t entities_ = 0, data_blocks_ = 0;
};

[[noreturn]] void refuse_other_nbt(const Compound& root) {
    if (root.find("Data", Type::compound) != nullptr)
        throw_error(
            ErrorCode::wrong_format,
            "it is a Minecraft world's level.dat, which holds no blocks; export the build as a schematic");
    throw_error(ErrorCode::wrong_format,
                "it is Minecraft NBT, but not a schematic, a litematic or a structure");
}

}  // namespace

VoxelFile decode_schematic(std::span<const std::uint8_t> bytes, const ReadOptions& options) {
    const nbt::Document document(bytes);
    Compound root = document.root();
    if (const Tag* const nested = root.find("Schematic", Type::compound)) root = Compound(*nested);
    SchematicReader reader(options);
    if (root.find("Regions") != nullptr) {
        reader.read_litematic(root);
    } else if (root.find("blocks", Type::list) != nullptr) {
        reader.read_structure(root);
    } else if (root.find("Blocks", Type::bytes) != nullptr) {
        reader.read_legacy(root);
    } else if (root.find("Width") != nullptr) {
        reader.read_sponge(root);
    } else {
        refuse_other_nbt(root);
    }
    return reader.finish();
}

}  // namespace karst::minecraft

// All 16 chunks of a column are parsed before any is built, since biomes and fences reach across their
// borders.
#include "formats/minecraft/anvil/column_reader.h"

#include <algorithm>
#include <glm/common.hpp>
#include <utility>

#include "formats/bad_file.h"
#include "formats/minecraft/blocks/biomes.h"

namespace karst::minecraft {
namespace {

/// A reader forgets its palettes' entries past this many, which only a hostile file has.
constexpr std::size_t most_known_entries = 1 << 17, most_known_versions = 64, longest_known_entry = 1024;
constexpr std::size_t legacy_codes = 1 << 16, most_kept_room = 1 << 20;

int cell_of(VoxelPos p) {
    return (p.x & 15) | (p.z & 15) << 4 | (p.y & 15) << 8;
}

/// The game averages the colours of the 5x5 blocks around each. A voxel has one material, so here it takes
/// the colour of one of those blocks at random.
glm::ivec2 biome_jitter(VoxelPos p) {
    std::uint32_t hash =
        static_cast<std::uint32_t>(p.x) * 0x9E3779B1u ^ static_cast<std::uint32_t>(p.z) * 0x85EBCA77u;
    hash = (hash ^ hash >> 15) * 0x2C1B3C6Du;
    return glm::ivec2((hash >> 12) % 5, (hash >> 20) % 5) - 2;
}

/// Marks the liquid that has more liquid above it, which is drawn full.
void mark_covered(Column& column, const BlockCatalog& catalog) {
    const auto is_wet = [&](int y, LocalPos p) {
        const auto found = column.chunks.find(y + p.y / chunk_side);
        if (found == column.chunks.end()) return false;
        p.y %= chunk_side;
        return catalog.far_look(found->second.ids.get(p)).is_liquid || found->second.liquid.get(p) != air;
    };
    for (auto& [y, chunk] : column.chunks) {
        if (chunk.fill.is(0)) continue;
        Channel::Sections sections = chunk.fill.sections();
        for (int s = 0; s < 64; ++s) {
            std::optional<Section::Values> fills;
            const LocalPos above = LocalPos::from(child_offset(s) * section_side + glm::ivec3(0, 1, 0));
            sections[s].for_each_nonzero([&, chunk_y = y](int index, std::uint16_t fill) {
                if ((fill & fill_covered) != 0 || !is_wet(chunk_y, above + Section::offset_of(index))) return;
                if (!fills) sections[s].unpack(fills.emplace());
                (*fills)[index] = fill | fill_covered;
            });
            if (fills) sections[s] = Section(*fills);
        }
        chunk.fill = Channel(std::move(sections));
    }
}

}  // namespace

void ColumnReader::load(Slot& slot, RegionFile& file, PlanPos chunk) {
    slot.chunk.awaits_upgrade = false;
    const nbt::Bytes tags = file.read(chunk, unpacker_, slot.room);
    if (tags.empty()) return;
    slot.chunk.parse(tags);
    slot.is_there = slot.chunk.is_finished;
}

Column ColumnReader::read(PlanPos place, const MaterialSink& sink) {
    Column column;
    const auto region = regions_.all().find(place >> columns_shift);
    if (region == regions_.all().end()) return column;
    first_chunk_ = {place.x * across, place.z * across};
    beyond_.clear();
    layers_.clear();
    const auto chunk_in = [&](int slot) {
        return PlanPos{first_chunk_.x + slot % across, first_chunk_.z + slot / across};
    };
    const auto attempt = [&](int slot, const auto& work) {
        const std::optional<Error> failure = failure_of(work);
        if (!failure) return;
        column.is_whole = false;
        on_damage_(chunk_in(slot), region->second, *failure);
    };

    Result<RegionFile> file = guarded([&] { return regions_.open(region->second); });
    for (int slot = 0; slot < std::ssize(slots_); ++slot) {
        slots_[slot].is_there = false;
        attempt(slot, [&] {
            if (!file) throw Exception(file.error());
            load(slots_[slot], *file, chunk_in(slot));
            column.lacks_old_chunks |= slots_[slot].chunk.awaits_upgrade && !slots_[slot].chunk.is_finished;
        });
    }
    column.is_whole = column.is_whole && regions_.is_unchanged(region->second);
    Layers layers;
    for (int slot = 0; slot < std::ssize(slots_); ++slot) {
        column.explored[slot] = slots_[slot].is_there;
        if (slots_[slot].is_there) attempt(slot, [&] { add_sections(slot, layers, sink); });
    }
    for (auto& [y, channels] : layers) {
        column.chunks[y] = {.ids = Channel(std::move(channels[0])),
                            .liquid = Channel(std::move(channels[1])),
                            .fill = Channel(std::move(channels[2]))};
    }
    mark_covered(column, catalog_);
    for (Slot& slot : slots_) {
        if (slot.room.size() > most_kept_room) slot = {};
    }
    return column;
}

/// Nothing of a damaged chunk goes in.
void ColumnReader::add_sections(int slot, Layers& layers, const MaterialSink& sink) {
    const SavedChunk& chunk = slots_[slot].chunk;
    std::vector<std::pair<int, BuiltSection>> built;
    built.reserve(chunk.sections.size());
    std::optional<int> out_of_range;
    for (const SavedSection& section : chunk.sections) {
        const VoxelPos corner{(first_chunk_.x + slot % across) * section_side, section.y * section_side,
                              (first_chunk_.z + slot / across) * section_side};
        if (section.blocks.count > 0) {
            fill_draft(chunk, section);
        } else {
            fill_legacy_draft(chunk, section, corner);
        }
        if (draft_.states.size() == 1 && draft_.states[0] == air) continue;
        const SectionBiomes biomes{
            [&]() -> const std::vector<BiomeId>& { return biomes_of_layer(section.y); },
            [&](glm::ivec3 offset) { return biome_at(corner + offset); }};
        BuiltSection made = builder_.build(draft_, biomes, sink);
        if (made[0].is(air)) continue;
        if (corner.y >= heights_.min && corner.y < heights_.max) {
            built.emplace_back(section.y, std::move(made));
        } else {
            out_of_range = corner.y;
        }
    }
    for (auto& [y, made] : built) {
        std::array<Channel::Sections, 3>& channels = layers[y >> column_shift];
        for (std::size_t channel = 0; channel < made.size(); ++channel)
            channels[channel][child_index(slot % across, y, slot / across, 0)] = std::move(made[channel]);
    }
    if (out_of_range)
        throw_error(ErrorCode::unsupported,
                    "only its blocks from y = {} to {} are shown, as far as the newest chunks reach, but it "
                    "has some at {}",
                    heights_.min, heights_.max, *out_of_range);
}

void ColumnReader::fill_draft(const SavedChunk& chunk, const SavedSection& section) {
    if (states_.size() > most_known_versions) states_.clear();
    StatesByBytes& known = states_[chunk.version];
    if (known.size() > most_known_entries) known.clear();
    draft_.states.clear();
    for (const nbt::Tag& entry :
         std::span(chunk.entries).subspan(section.blocks.first, section.blocks.count)) {
        const std::string_view bytes(reinterpret_cast<const char*>(entry.payload.data()),
                                     entry.payload.size());
        const auto found = known.find(bytes);
        draft_.states.push_back(found != known.end() ? found->second
                                                     : catalog_.state_of(entry, chunk.version));
        if (found == known.end() && bytes.size() <= longest_known_entry)
            known.emplace(bytes, draft_.states.back());
    }
    if (draft_.states.size() > 1) chunk.unpack_blocks(section, draft_.indices);
}

StateId ColumnReader::legacy_state_of(unsigned code) {
    legacy_states_.resize(legacy_codes);
    std::optional<StateId>& known = legacy_states_[code];
    if (!known) known = catalog_.legacy_state_of(code);
    return *known;
}

/// Chunks that have been upgraded since, or cannot be read, count as air.
StateId ColumnReader::legacy_state_at(VoxelPos p) {
    const PlanPos place{p.x >> game_chunk_shift, p.z >> game_chunk_shift};
    Slot* slot = &slots_[(place.x & (across - 1)) + (place.z & (across - 1)) * across];
    if ((place >> column_shift) != (first_chunk_ >> column_shift)) {
        const auto [entry, is_new] = beyond_.try_emplace(place);
        slot = &entry->second;
        const auto region = regions_.all().find(place >> region_shift);
        if (is_new && region != regions_.all().end()) {
            static_cast<void>(failure_of([&] {
                RegionFile file = regions_.open(region->second);
                load(*slot, file, place);
            }));
        }
    }
    const SavedSection* const section =
        slot->is_there ? slot->chunk.section_at(p.y >> game_chunk_shift) : nullptr;
    return section == nullptr || section->ids.empty() ? air
                                                      : legacy_state_of(section->legacy_code(cell_of(p)));
}

void ColumnReader::fill_legacy_draft(const SavedChunk& chunk, const SavedSection& section, VoxelPos corner) {
    legacy_indices_.resize(legacy_codes);
    std::vector<unsigned> codes;
    section.unpack_codes(draft_.indices);
    for (std::uint16_t& value : draft_.indices) {
        std::uint16_t& place = legacy_indices_[value];
        if (place == 0) {
            codes.push_back(value);
            place = static_cast<std::uint16_t>(codes.size());
        }
        value = place - 1;
    }
    for (const unsigned code : codes) legacy_indices_[code] = 0;
    draft_.states.clear();
    for (const unsigned code : codes) draft_.states.push_back(legacy_state_of(code));

    std::vector<std::uint8_t> joins(codes.size());
    for (std::size_t i = 0; i < codes.size(); ++i)
        joins[i] = builder_.traits_of(draft_.states[i]).joins ? 1 : 0;
    const DraftAt state_at = std::bind_front(&ColumnReader::legacy_state_at, this);
    const bool any_joins = std::ranges::count(joins, 1) > 0;
    for (int index = 0; index < Section::voxel_count && any_joins; ++index) {
        if (joins[draft_.indices[index]] != 0)
            draft_.set(index, catalog_.joined_at(corner + Section::offset_of(index), state_at));
    }
    if (chunk.block_entities.type != nbt::Type::list) return;
    chunk.block_entities.for_each([&](const nbt::Tag& tag) {
        if (tag.type != nbt::Type::compound) return;
        const nbt::Compound entity(tag);
        const auto coordinate = [&](const char* name) {
            const nbt::Tag* const found = entity.find(name, nbt::Type::int32);
            return found == nullptr ? std::numeric_limits<int>::min() : static_cast<int>(found->integer());
        };
        if (coordinate("y") >> game_chunk_shift != section.y) return;
        const int index = Section::index_of(coordinate("x"), coordinate("y"), coordinate("z"));
        draft_.set(index, catalog_.with_entity(draft_.states[draft_.indices[index]], entity));
    });
}

BiomeId ColumnReader::legacy_biome(std::uint8_t id) {
    std::optional<BiomeId>& known = legacy_biomes_[id];
    if (!known) known = builder_.biome_named(legacy_biome_name(id));
    return *known;
}

const std::vector<BiomeId>& ColumnReader::biomes_of_layer(int section_y) {
    const auto [entry, is_new] = layers_.try_emplace(section_y);
    Layer& layer = entry->second;
    const auto add = [&](BiomeId biome) {
        if (std::ranges::count(layer.biomes, biome) == 0) layer.biomes.push_back(biome);
        return biome;
    };
    for (std::size_t slot = 0; slot < slots_.size() && is_new; ++slot) {
        if (!slots_[slot].is_there) continue;
        const SavedChunk& chunk = slots_[slot].chunk;
        const SavedSection* const section = chunk.section_at(section_y);
        if (section != nullptr && section->biomes.count > 0) {
            layer.sections[slot] = section;
            for (const nbt::Tag& name :
                 std::span(chunk.entries).subspan(section->biomes.first, section->biomes.count))
                layer.palettes[slot].push_back(
                    add(builder_.biome_named(name.type == nbt::Type::text ? name.text() : "")));
            continue;
        }
        int last = -1;
        for (const std::uint8_t id : chunk.legacy_biomes(section_y)) {
            if (std::exchange(last, id) != id) add(legacy_biome(id));
        }
    }
    return layer.biomes;
}

BiomeId ColumnReader::biome_at(VoxelPos p) {
    const auto slot_at = [](glm::ivec2 at) { return at.x / section_side + at.y / section_side * across; };
    const glm::ivec2 own(p.x & (chunk_side - 1), p.z & (chunk_side - 1));
    glm::ivec2 at = glm::clamp(own + biome_jitter(p), 0, chunk_side - 1);
    if (!slots_[slot_at(at)].is_there) at = own;
    const int slot = slot_at(at);
    const Layer& layer = layers_.at(p.y >> game_chunk_shift);
    if (layer.sections[slot] == nullptr)
        return legacy_biome(slots_[slot].chunk.legacy_biome(at.x, p.y, at.y));
    return layer.palettes[slot][SavedChunk::biome_index(*layer.sections[slot], at.x, p.y, at.y)];
}

}  // namespace karst::minecraft

// As much as possible is done to the palette and not to the 4,096 blocks. Those are visited one by one only
// at the border of two biomes.
#include "formats/minecraft/anvil/section_builder.h"

#include <algorithm>

#include "formats/bad_file.h"

namespace karst::minecraft {
namespace {

constexpr std::size_t most_biomes = 1 << 12, longest_biome_name = 256;

template <class T>
std::uint16_t place_in(std::vector<T>& list, const T& value) {
    const auto place = static_cast<std::uint16_t>(std::ranges::find(list, value) - list.begin());
    if (place == list.size()) list.push_back(value);
    return place;
}

/// By way of signed numbers, whose maximum every x86 processor has a vector instruction for.
std::size_t highest_of(const Section::Values& values) {
    constexpr int offset = 1 << 15;
    std::int16_t highest = -offset;
    for (const std::uint16_t value : values)
        highest = std::max(highest, static_cast<std::int16_t>(value - offset));
    return highest + offset;
}

}  // namespace

void DraftSection::set(int index, StateId state) {
    indices[index] = place_in(states, state);
}

BiomeId SectionBuilder::biome_named(std::string_view name) {
    constexpr std::string_view game = "minecraft:";
    if (name.starts_with(game)) name.remove_prefix(game.size());
    name = name.substr(0, longest_biome_name);
    if (const auto found = biome_ids_.find(name); found != biome_ids_.end()) return found->second;
    if (biome_names_.size() == most_biomes) return 0;
    biome_names_.emplace_back(name);
    return biome_ids_[biome_names_.back()] = static_cast<BiomeId>(biome_names_.size() - 1);
}

SectionBuilder::Known& SectionBuilder::known(StateId id) {
    if (id >= known_.size()) known_.resize(id + 1);
    return known_[id];
}

BlockCatalog::Traits SectionBuilder::traits_of(StateId id) {
    std::optional<BlockCatalog::Traits>& traits = known(id).traits;
    if (!traits) traits = catalog_.traits_of(id);
    return *traits;
}

StateId SectionBuilder::tinted(StateId id, BiomeId biome) {
    if (!traits_of(id).takes_tint) return id;
    const std::uint32_t key = std::uint32_t{id} << 16 | biome;
    const auto found = tinted_.find(key);
    return found != tinted_.end() ? found->second : tinted_[key] = catalog_.tinted(id, biome_names_[biome]);
}

void SectionBuilder::tint(DraftSection& draft, const SectionBiomes& biomes) {
    const std::size_t count = entries_.size();
    std::vector<std::uint8_t> varies;
    for (std::size_t i = 0; i < count; ++i) {
        const Entry plain = entries_[i];
        if (plain.water == air && !traits_of(plain.block).takes_tint) continue;
        const std::vector<BiomeId>& all = biomes.all();
        const Entry first = tinted(plain, all.front());
        if (std::ranges::all_of(all, [&](BiomeId biome) { return tinted(plain, biome) == first; })) {
            entries_[i] = first;
        } else {
            varies.resize(count);
            varies[i] = 1;
        }
    }
    if (varies.empty()) return;
    if (count == 1) draft.indices.fill(0);
    // For each entry, the few biomes that it has been met in, and the entries that it is there.
    std::vector<std::vector<std::pair<BiomeId, std::uint16_t>>> in_biomes(count);
    for (int index = 0; index < Section::voxel_count; ++index) {
        std::uint16_t& entry = draft.indices[index];
        if (varies[entry] == 0) continue;
        const BiomeId biome = biomes.at(Section::offset_of(index));
        auto& met = in_biomes[entry];
        auto found = std::ranges::find(met, biome, &std::pair<BiomeId, std::uint16_t>::first);
        if (found == met.end())
            found = met.emplace(found, biome, place_in(entries_, tinted(entries_[entry], biome)));
        entry = found->second;
    }
}

/// An entry that no block uses gets no material, and counts as air.
void SectionBuilder::find_cells(const DraftSection& draft, const MaterialSink& sink) {
    std::vector<std::uint8_t> is_used;
    const auto cell_of = [&](StateId id, std::size_t entry) {
        if (const std::optional<LiquidCell>& cell = known(id).cell) return *cell;
        if (is_used.empty() && entries_.size() > 1) {
            is_used.resize(entries_.size());
            for (const std::uint16_t index : draft.indices) is_used[index] = 1;
        }
        if (!is_used.empty() && is_used[entry] == 0) return LiquidCell();
        return known(id).cell.emplace(catalog_.cell_of(id, sink));
    };
    cells_.clear();
    for (std::size_t i = 0; i < entries_.size(); ++i) {
        LiquidCell cell = cell_of(entries_[i].block, i);
        // A table may remove a block, and leave its water.
        if (entries_[i].water != air && !catalog_.far_look(cell.id).is_liquid)
            (cell.id == air ? cell.id : cell.liquid) = cell_of(entries_[i].water, i).id;
        cells_.push_back(cell);
    }
}

Section SectionBuilder::channel(const DraftSection& draft, std::uint16_t LiquidCell::* part) {
    constexpr std::size_t most_for_bytes = 128;
    values_.clear();
    value_indices_.clear();
    for (const LiquidCell& cell : cells_) value_indices_.push_back(place_in(values_, cell.*part));
    if (values_.size() == 1) return Section(values_[0]);
    if (values_.size() > most_for_bytes) {
        Section::Values values;
        std::ranges::transform(draft.indices, values.begin(),
                               [&](std::uint16_t index) { return cells_[index].*part; });
        return Section(values);
    }
    std::array<std::uint8_t, Section::voxel_count> indices;
    if (values_.size() == cells_.size()) {
        std::ranges::transform(draft.indices, indices.begin(),
                               [](std::uint16_t index) { return static_cast<std::uint8_t>(index); });
    } else {
        std::ranges::transform(draft.indices, indices.begin(),
                               [table = value_indices_.data()](std::uint16_t index) {
                                   return static_cast<std::uint8_t>(table[index]);
                               });
    }
    return {indices, values_};
}

BuiltSection SectionBuilder::build(DraftSection& draft, const SectionBiomes& biomes,
                                   const MaterialSink& sink) {
    if (draft.states.size() > 1) {
        const std::size_t highest = highest_of(draft.indices);
        if (highest >= draft.states.size())
            refuse("a block is entry {} of a palette that has only {}", highest, draft.states.size());
    }
    entries_.clear();
    for (const StateId state : draft.states) entries_.push_back({state, traits_of(state).water});
    tint(draft, biomes);
    find_cells(draft, sink);
    return {channel(draft, &LiquidCell::id), channel(draft, &LiquidCell::liquid),
            channel(draft, &LiquidCell::fill)};
}

}  // namespace karst::minecraft

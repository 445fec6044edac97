// Reads each form that a block state has had in a palette, and upgrades it.
#include "formats/minecraft/files/file_palette.h"

#include <algorithm>

#include "formats/bad_file.h"
#include "formats/minecraft/files/upgrade/block_entities.h"

namespace karst::minecraft {
namespace {

constexpr std::size_t max_palette = 1 << 20;

}  // namespace

/// From 26.3 a state has `id` and `properties`, or is a string (misode/deepslate, `BlockState.fromNbt`). In a
/// list that mixes both, the game wraps each string in a compound, under an empty name.
BlockState saved_state(const nbt::Tag& entry) {
    if (entry.is_integer()) return BlockState::parse(entry.name);
    if (entry.type == nbt::Type::text) return BlockState::parse(entry.text());
    const nbt::Compound block(entry);
    if (const nbt::Tag* const wrapped = block.find("", nbt::Type::text))
        return BlockState::parse(wrapped->text());
    const nbt::Tag* const id = block.find("id", nbt::Type::text);
    BlockState state = BlockState::parse((id != nullptr ? *id : block["Name"]).text());
    for (const char* const name : {"Properties", "properties"}) {
        const nbt::Tag* const properties = block.find(name);
        if (properties == nullptr) continue;
        const nbt::Compound all(*properties);
        for (const nbt::Tag& property : all.members())
            state.properties.insert_or_assign(std::string(property.name), std::string(property.text()));
    }
    return state;
}

FilePalette::FilePalette(BlockPalette& palette, const nbt::Tag& states, std::optional<DataVersion> version,
                         DataVersion assumed)
    : palette_(palette), draft_(palette), version_(version.value_or(assumed)) {
    if (states.type == nbt::Type::compound) {
        const nbt::Compound names(states);
        for (const nbt::Tag& entry : names.members()) set(entry.integer(), entry);
    } else {
        states.for_each([&](const nbt::Tag& entry) {
            if (entry.type != nbt::Type::text) entry.expect(nbt::Type::compound);
            set(std::ssize(entries_), entry);
        });
    }
    const auto is_old = [](const Entry& entry) {
        return entry.state.type != nbt::Type::end && needs_flattening(saved_state(entry.state));
    };
    if (!version && std::ranges::any_of(entries_, is_old)) version_ = version_1_12;
}

void FilePalette::set(std::int64_t index, const nbt::Tag& state) {
    if (static_cast<std::size_t>(index) >= max_palette)
        refuse("its palette has an entry {}, but they are from 0 to {}", index, max_palette - 1);
    if (index >= std::ssize(entries_)) entries_.resize(index + 1);
    entries_[index].state = state;
}

MaterialId FilePalette::operator()(std::uint64_t index) {
    if (index >= entries_.size() || entries_[index].state.type == nbt::Type::end)
        refuse("a block is entry {} of the palette, which has no such entry",
               static_cast<std::int64_t>(index));
    std::optional<MaterialId>& id = entries_[index].id;
    if (!id) {
        const BlockState saved = saved_state(entries_[index].state);
        const BlockState state = upgraded(saved, version_);
        // Types are counted as the file names them, although an upgrade may split or merge some.
        id = is_before_flattening(version_) ? draft_.id_of(state, saved.name)
                                            : palette_.id_of(state, saved.name);
    }
    return *id;
}

void FilePalette::add_block_entity(Volume& blocks, VoxelPos p, const nbt::Tag& entity) {
    if (!is_before_flattening(version_) || entity.type != nbt::Type::compound) return;
    draft_.amend(blocks, p,
                 [&](const BlockState& state) { return with_block_entity(state, nbt::Compound(entity)); });
}

Volume FilePalette::finish(Volume blocks) {
    if (is_before_flattening(version_)) return draft_.finish(blocks);
    return blocks;
}

}  // namespace karst::minecraft

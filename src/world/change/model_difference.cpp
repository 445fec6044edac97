#include "world/change/model_difference.h"

#include <bit>
#include <ranges>

#include "core/fail.h"
#include "save/codecs/model_codec.h"
#include "voxel/graph/posing.h"
#include "voxel/material_bytes.h"
#include "voxel/section_masks.h"
#include "voxel/volume_copies.h"
#include "world/change/three_way.h"
#include "world/change/transitions.h"

namespace karst {
namespace {

/// What an entry of a `std::map` takes beside its key and value.
constexpr std::size_t map_entry_bytes = 48;

const Volume& volume_or_none(const ModelSet& model, std::size_t index) {
    static const Volume none;
    return index < model.models.size() ? model.models[index] : none;
}

/// Stands for a model's own table where that does not change. An empty one would mean the world's ids.
const MaterialTable& unchanged_table() {
    static const MaterialTable table = [] {
        MaterialTable made;
        must(made.add({.name = "unchanged"}));
        return made;
    }();
    return table;
}

void trim_volumes(const ModelSet& before, const ModelSet& after, Grain grain, Transition<ModelSet>& left) {
    left.before.models.resize(before.models.size());
    left.after.models.resize(after.models.size());
    const std::size_t common = std::min(before.models.size(), after.models.size());
    const std::vector<bool> shown_before = volumes_with_nodes(before, common);
    const std::vector<bool> shown_after = volumes_with_nodes(after, common);
    for (std::size_t i = 0; i < common; ++i) {
        // A volume that loses its last node counts as removed, so a merge compares the whole of it.
        if (shown_before[i] != shown_after[i]) {
            left.before.models[i] = before.models[i];
            left.after.models[i] = after.models[i];
            continue;
        }
        for (const auto& [position, sections] : volume_change(before.models[i], after.models[i])) {
            ChunkSections from({});
            ChunkSections to({});
            for (const SectionChange& section : sections) {
                const SectionChange own = grain == Grain::cells ? masked(section) : section;
                from.set(own.index, before_of(own));
                to.set(own.index, after_of(own));
            }
            left.before.models[i].set_chunk(position, from.finish());
            left.after.models[i].set_chunk(position, to.finish());
        }
    }
    for (std::size_t i = common; i < before.models.size(); ++i) left.before.models[i] = before.models[i];
    for (std::size_t i = common; i < after.models.size(); ++i) left.after.models[i] = after.models[i];
}

/// Where the nodes are left out, one stands for them. It shows those of the changed volumes that they show,
/// which lets a merge tell that someone has removed one since.
void add_stand_in_node(const ModelSet& whole, Transition<ModelSet>& left) {
    const std::vector<bool> shown =
        volumes_with_nodes(whole, std::min(left.before.models.size(), left.after.models.size()));
    Instance node;
    for (std::uint32_t i = 0; i < shown.size(); ++i) {
        if (shown[i] && left.before.models[i] != left.after.models[i])
            node.models.push_back({static_cast<int>(node.models.size()), i});
    }
    if (!node.models.empty()) left.before.nodes = left.after.nodes = {node};
}

void trim_materials(const ModelSet& before, const ModelSet& after, Transition<ModelSet>& left) {
    if (save::uses_world_ids(before)) return;
    // Voxels with ids beyond the table are accepted only from a change that shows the table that it saw.
    const std::size_t size = before.materials.size();
    const bool is_needed = before.materials != after.materials ||
                           writes_materials_from(size, left.before, left.after) ||
                           writes_materials_from(size, left.after, left.before);
    left.before.materials = is_needed ? before.materials : unchanged_table();
    left.after.materials = is_needed ? after.materials : unchanged_table();
}

/// Of the sections that `other` does not share, and of the tables that hold them.
std::size_t own_volume_bytes(const Volume& volume, const Volume& other) {
    std::size_t bytes = sizeof volume;
    for (const ChunkPos position : volume.chunk_positions()) {
        bytes += 4 * sizeof(detail::ChunkMap::Slot);  // At least a quarter of the slots are used.
        for (const auto channel : {&Chunk::ids, &Chunk::nearness, &Chunk::liquid, &Chunk::fill}) {
            const Channel& own = volume.chunk(position).*channel;
            const Channel& theirs = other.chunk(position).*channel;
            if (own.uniform() || is_copy(own, theirs)) continue;
            bytes += sizeof(Channel::Sections);
            for (int s = 0; s < 64; ++s) {
                if (!own.section(s).shares(theirs.section(s))) bytes += own.section(s).memory_bytes();
            }
        }
    }
    return bytes;
}

std::size_t own_model_bytes(const ModelSet& model, const ModelSet& other) {
    std::size_t bytes = sizeof model + table_bytes(model.materials) + std::span(model.canvases).size_bytes() +
                        model.materials.size() * (map_entry_bytes + sizeof(std::string));
    for (std::size_t i = 0; i < model.models.size(); ++i)
        bytes += own_volume_bytes(model.models[i], volume_or_none(other, i));
    for (const Instance& node : model.nodes) bytes += sizeof node + own_heap_bytes(node);
    for (const auto& [key, layer] : model.layers) bytes += map_entry_bytes + sizeof layer + layer.name.size();
    for (const ForeignData& kept : model.foreign) bytes += sizeof kept + kept.bytes.size();
    for (const auto& [name, picture] : model.textures) {
        bytes += map_entry_bytes + sizeof(std::string) + name.size();
        if (picture && value_at(other.textures, name) != picture) bytes += picture->memory_bytes();
    }
    return bytes;
}

}  // namespace

VolumeChange volume_change(const Volume& before, const Volume& after) {
    Change change;
    const auto note = [&](ChunkPos position) {
        if (!share_sections(before.chunk(position), after.chunk(position)))
            note_sections(change, position, before.chunk(position), after.chunk(position));
    };
    for (const ChunkPos position : before.chunk_positions()) note(position);
    for (const ChunkPos position : after.chunk_positions()) {
        if (before.chunk(position).empty()) note(position);
    }
    return std::move(change.voxels);
}

bool same_picture(const std::shared_ptr<const Image>& a, const std::shared_ptr<const Image>& b) {
    if (a == b) return true;
    if (!a || !b || a->width() != b->width() || a->height() != b->height()) return false;
    for (int y = 0; y < a->height(); ++y) {
        for (int x = 0; x < a->width(); ++x) {
            // By their bits, so that a pixel which is not a number equals itself.
            using Bits = std::array<std::uint32_t, 4>;
            if (std::bit_cast<Bits>(a->at(x, y)) != std::bit_cast<Bits>(b->at(x, y))) return false;
        }
    }
    return true;
}

bool same_model(const SharedModel& a, const SharedModel& b) {
    if (a == b) return true;
    if (!a || !b) return false;
    const auto all_but_textures = [](const ModelSet& m) {
        return std::tie(m.disposable, m.range, m.canvases, m.layers, m.nodes, m.materials, m.foreign,
                        m.models);
    };
    return all_but_textures(*a) == all_but_textures(*b) &&
           std::ranges::equal(a->textures, b->textures, [](const auto& one, const auto& other) {
               return one.first == other.first && same_picture(one.second, other.second);
           });
}

bool writes_materials_from(std::size_t first, const ModelSet& before, const ModelSet& after) {
    const auto has_such = [&](const SectionChange& section) {
        const auto is_such = [&](MaterialId id) { return id >= first; };
        return any_value(section.ids.after, is_such) || any_value(section.liquid.after, is_such);
    };
    // A palette may list values that no cell has, which masking drops.
    const auto writes_such = [&](const SectionChange& section) {
        return has_such(section) && has_such(masked(section));
    };
    for (std::size_t i = 0; i < after.models.size(); ++i) {
        for (const auto& [position, sections] : volume_change(volume_or_none(before, i), after.models[i])) {
            if (std::ranges::any_of(sections, writes_such)) return true;
        }
    }
    return false;
}

std::vector<bool> volumes_with_nodes(const ModelSet& model, std::size_t count) {
    std::vector<bool> shown(count);
    for (const Instance& node : model.nodes) {
        for (const auto& key : node.models) {
            if (key.value < count) shown[key.value] = true;
        }
    }
    return shown;
}

ModelChange trimmed(const ModelChange& change, Grain grain) {
    if (!change.before || !change.after) return change;
    const ModelSet& before = *change.before;
    const ModelSet& after = *change.after;
    if (save::uses_world_ids(before) != save::uses_world_ids(after)) return change;
    Transition<ModelSet> left;
    trim_volumes(before, after, grain, left);
    trim_materials(before, after, left);
    const auto keep = [&](auto field, bool is_needed = false) {
        if (!is_needed && before.*field == after.*field) return;
        left.before.*field = before.*field;
        left.after.*field = after.*field;
    };
    // Whether a layer may go depends on the nodes that the change saw on it.
    keep(&ModelSet::nodes,
         !std::ranges::equal(std::views::keys(before.layers), std::views::keys(after.layers)));
    if (left.before.nodes.empty() && left.after.nodes.empty()) add_stand_in_node(before, left);
    keep(&ModelSet::canvases);
    keep(&ModelSet::disposable);
    keep(&ModelSet::layers);
    keep(&ModelSet::range);
    keep(&ModelSet::foreign);
    keep(&ModelSet::textures);
    std::erase_if(left.before.textures, [&](const auto& entry) {
        return value_at(after.textures, entry.first) == entry.second &&
               left.after.textures.erase(entry.first) > 0;
    });
    return {std::make_shared<ModelSet>(std::move(left.before)),
            std::make_shared<ModelSet>(std::move(left.after))};
}

std::size_t additions_to_models(const Change& change) {
    const auto growth = [](std::size_t from, std::size_t to) { return std::max(from, to) - from; };
    std::size_t count = 0;
    for (const auto& [id, sides] : change.models) {
        if (!sides.before || !sides.after) continue;
        count += growth(sides.before->models.size(), sides.after->models.size()) +
                 growth(sides.before->materials.size(), sides.after->materials.size());
    }
    return count;
}

std::size_t model_change_bytes(const ModelChange& change) {
    static const ModelSet none;
    const auto side = [](const SharedModel& model, const SharedModel& other) {
        return model ? own_model_bytes(*model, other ? *other : none) : 0;
    };
    return side(change.before, change.after) + side(change.after, change.before);
}

}  // namespace karst

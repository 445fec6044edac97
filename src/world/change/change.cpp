#include "karst/world/change.h"

#include "voxel/cells.h"
#include "voxel/graph/posing.h"
#include "voxel/material_bytes.h"
#include "world/change/model_merge.h"
#include "world/change/transitions.h"

namespace karst {
namespace {

constexpr std::array channels{&SectionChange::ids, &SectionChange::nearness, &SectionChange::liquid,
                              &SectionChange::fill};

/// Calls `visit` with each pair of maps of transitions. A new kind of them is added here.
template <class A, class B, class Visit>
void for_each_map(A& a, B& b, const Visit& visit) {
    visit(a.voxel_data, b.voxel_data);
    visit(a.data, b.data);
    visit(a.materials, b.materials);
    visit(a.textures, b.textures);
    visit(a.models, b.models);
    visit(a.instances, b.instances);
    visit(a.bodies, b.bodies);
    visit(a.joints, b.joints);
}

template <class T>
void reverse(Transition<T>& transition) {
    std::swap(transition.before, transition.after);
}

/// Calls `visit(index, before, after)` for each cell that it changes.
template <class Visit>
void for_each_changed(const Transition<Section>& transition, const Visit& visit) {
    if (transition.before.shares(transition.after)) return;
    Section::Values before;
    Section::Values after;
    transition.before.unpack(before);
    transition.after.unpack(after);
    for (int i = 0; i < Section::voxel_count; ++i) {
        if (before[i] != after[i]) visit(i, before[i], after[i]);
    }
}

/// Other changes may have come between the two, so each cell takes its sides from those of them that changed
/// it.
SectionChange joined(const SectionChange& first, const SectionChange& second) {
    const ChunkSection start = before_of(first);
    const ChunkSection left = after_of(first);
    const ChunkSection found = before_of(second);
    const ChunkSection end = after_of(second);
    if (left.shares(found)) return section_change(first.index, start, end);
    return section_change(first.index, merged(found, left, start),
                          merged(merged(found, start, left), found, end));
}

void join_sections(std::vector<SectionChange>& sections, std::span<const SectionChange> later) {
    for (const SectionChange& next : later) {
        const auto place = std::ranges::lower_bound(sections, next.index, {}, &SectionChange::index);
        if (place == sections.end() || place->index != next.index) {
            sections.insert(place, next);
        } else {
            *place = joined(*place, next);
        }
    }
}

/// A move that came before a commit must not outlive what that commit did.
void supersede_moves(std::map<InstanceId, InstanceState>& moved, const Change& later) {
    for (const auto& [id, instance] : later.instances) {
        const auto found = moved.find(id);
        if (found == moved.end()) continue;
        if (instance.after) {
            found->second.pose = instance.after->pose;
        } else {
            moved.erase(found);
        }
    }
    for (const auto& [id, body] : later.bodies) {
        if (const auto found = moved.find(id); found != moved.end())
            found->second.motion = body.after.value_or(Body()).motion;
    }
}

std::size_t heap_bytes(const std::string& text) {
    return text.size();
}

std::size_t heap_bytes(const std::shared_ptr<const Image>& picture) {
    return picture ? picture->memory_bytes() : 0;
}

std::size_t heap_bytes(const std::optional<Instance>& instance) {
    return instance ? own_heap_bytes(*instance) : 0;
}

std::size_t heap_bytes(const std::optional<Material>& material) {
    return material ? material_heap_bytes(*material) : 0;
}

template <class T>
std::size_t heap_bytes(const std::optional<T>& /*small*/) {
    return 0;
}

template <class T>
std::size_t bytes_of_sides(const Transition<T>& sides) {
    return heap_bytes(sides.before) + heap_bytes(sides.after);
}

std::size_t bytes_of_sides(const ModelChange& sides) {
    return model_change_bytes(sides);
}

template <class T>
void join_sides(Transition<T>& sides, const Transition<T>& next) {
    sides.after = next.after;
}

void join_sides(ModelChange& sides, const ModelChange& next) {
    sides = joined_models(sides, next);
}

}  // namespace

bool Change::empty() const {
    bool none = voxels.empty() && !lighting && moved.empty() && reloaded.empty();
    for_each_map(*this, *this, [&](const auto& entries, const auto&) { none = none && entries.empty(); });
    return none;
}

std::vector<Box> Change::boxes() const {
    std::vector<Box> found;
    for (const auto& [position, sections] : voxels) {
        Box box;
        for (const SectionChange& section : sections) {
            const VoxelPos corner = section_box(position, section.index).min;
            const auto grow = [&](int index, std::uint16_t, std::uint16_t) {
                const VoxelPos p = corner + Section::offset_of(index);
                if (!box.contains(p)) box = enclosing(box, Box::cube(p, 1));
            };
            for (const auto channel : channels) for_each_changed(section.*channel, grow);
        }
        if (!box.empty()) found.push_back(box);
    }
    return found;
}

Tally Change::tally() const {
    Tally tally;
    const auto count = [&](int, MaterialId from, MaterialId to) {
        if (from != air) ++tally.removed[from];
        if (to != air) ++tally.added[to];
    };
    for (const auto& [position, sections] : voxels) {
        for (const SectionChange& section : sections) for_each_changed(section.ids, count);
    }
    for (const auto& [p, bytes] : voxel_data) {
        if (!bytes.before.empty() && bytes.after.empty()) tally.removed_data[p] = bytes.before;
    }
    return tally;
}

std::size_t Change::memory_bytes() const {
    std::size_t bytes = moved.size() * sizeof(InstanceState);
    for (const auto& [position, sections] : voxels) {
        for (const SectionChange& section : sections) {
            bytes += sizeof section;
            for (const auto channel : channels)
                bytes += (section.*channel).before.memory_bytes() + (section.*channel).after.memory_bytes();
        }
    }
    for_each_map(*this, *this, [&](const auto& entries, const auto&) {
        for (const auto& entry : entries) bytes += sizeof entry + bytes_of_sides(entry.second);
    });
    for (const auto& [key, value] : data) bytes += key.size();
    return bytes;
}

Change Change::inverse() const {
    Change result = *this;
    result.is_inverse = !is_inverse;
    result.joins_last = false;
    result.moved.clear();
    result.reloaded.clear();
    for (auto& [position, sections] : result.voxels) {
        for (SectionChange& section : sections) {
            for (const auto channel : channels) reverse(section.*channel);
        }
    }
    for_each_map(result, result, [](auto& entries, const auto&) {
        for (auto& entry : entries) reverse(entry.second);
    });
    if (result.lighting) reverse(*result.lighting);
    return result;
}

void Change::join(const Change& later) {
    assert(this != &later);
    revision = later.revision;
    is_inverse = is_inverse && (later.is_inverse || later.voxels.empty());
    for (const auto& [position, sections] : later.voxels) join_sections(voxels[position], sections);
    for_each_map(*this, later, [](auto& entries, const auto& more) {
        for (const auto& [key, next] : more) {
            const auto [entry, is_new] = entries.try_emplace(key, next);
            if (!is_new) join_sides(entry->second, next);
            // What came and went leaves no trace.
            const decltype(next.after) nothing{};
            if (entry->second.before == nothing && next.after == nothing) entries.erase(entry);
        }
    });
    data_on_air.insert(later.data_on_air.begin(), later.data_on_air.end());
    if (later.lighting) lighting = {lighting.value_or(*later.lighting).before, later.lighting->after};

    supersede_moves(moved, later);
    for (const auto& [id, state] : later.moved) moved[id] = state;
    reloaded.insert(reloaded.end(), later.reloaded.begin(), later.reloaded.end());

    if (later.legend.table) legend.table = later.legend.table;
    for (const auto& [id, material] : later.legend.materials) legend.materials[id] = material;
    legend.global_ids.insert(later.legend.global_ids.begin(), later.legend.global_ids.end());
    // Or else a long series of things that come and go would make it grow.
    const auto forget_gone = [&](const auto& entries, const auto& more) {
        for (const auto& [id, next] : more) {
            if (!next.after && !entries.contains(id)) legend.global_ids.erase(id.number);
        }
    };
    forget_gone(instances, later.instances);
    forget_gone(models, later.models);
    forget_gone(joints, later.joints);
}

Change Change::within(const Box& region) const {
    Change result = *this;
    result.voxels.clear();
    for (const auto& [position, sections] : voxels) {
        for (const SectionChange& section : sections) {
            const Box whole = section_box(position, section.index);
            const Box part = intersection(whole, region);
            if (part.empty()) continue;
            const Box local{part.min - whole.min.vec(), part.max - whole.min.vec()};
            result.voxels[position].push_back(part == whole ? section : masked(section, local));
        }
    }
    std::erase_if(result.voxel_data, [&](const auto& entry) { return !region.contains(entry.first); });
    std::erase_if(result.data_on_air, [&](VoxelPos p) { return !region.contains(p); });
    // A child's position is not in the world's coordinates, so it counts as having no place.
    const auto is_inside = [&](const std::optional<Instance>& instance) {
        return instance && (instance->parent != InstanceId() ||
                            region.contains(VoxelPos::from(glm::floor(instance->pose.position))));
    };
    std::vector<InstanceId> outside;
    std::multimap<InstanceId, InstanceId> children;
    for (const auto& [id, instance] : instances) {
        if (!is_inside(instance.before) && !is_inside(instance.after)) outside.push_back(id);
        if (instance.after) children.emplace(instance.after->parent, id);
    }
    for (std::size_t i = 0; i < outside.size(); ++i) {
        const InstanceId id = outside[i];
        result.instances.erase(id);
        result.bodies.erase(id);
        while (const auto child = children.extract(id)) outside.push_back(child.mapped());
    }
    const auto is_left_out = [&](const JointEnd& end) {
        return instances.contains(end.body) && !result.instances.contains(end.body);
    };
    std::erase_if(result.joints, [&](const auto& entry) {
        const auto& [before, after] = entry.second;
        return std::ranges::any_of(after.value_or(before.value_or(Joint())).ends, is_left_out);
    });
    return result;
}

void Change::apply_to(Volume& volume) const {
    for (const auto& [position, sections] : voxels)
        volume.set_chunk(position, overwritten(volume.chunk(position), sections));
}

}  // namespace karst

// Links the islands of neighbouring sections, and cuts a volume into the parts that those links hold
// together.
#include "physics/bodies/island_graph.h"

#include <algorithm>
#include <bit>
#include <functional>
#include <map>
#include <span>

#include "core/disjoint_sets.h"
#include "voxel/cells.h"

namespace karst::physics {
namespace {

/// Gathers the sections of one part.
class PartBuilder {
public:
    void add(VoxelPos corner, Section ids) {
        chunks_[chunk_of(corner)][child_index(corner.x, corner.y, corner.z, 4)] = std::move(ids);
    }

    /// The first voxel in the order of `Volume::for_each_solid`. The part must have one.
    [[nodiscard]] VoxelPos first_voxel() const {
        const auto& [position, sections] = *chunks_.begin();
        int section = 0;
        while (sections[section].is(air)) ++section;
        const VoxelMask voxels = sections[section].nonzero_masks();
        int brick = 0;
        while (voxels[brick] == 0) ++brick;
        return section_box(position, section).min +
               Section::offset_of(64 * brick + std::countr_zero(voxels[brick]));
    }

    [[nodiscard]] Volume finish() {
        Volume volume;
        for (auto& [position, sections] : chunks_) volume.set_chunk(position, {Channel(std::move(sections))});
        return volume;
    }

    std::int64_t size = 0;  ///< In voxels.

private:
    std::map<ChunkPos, Channel::Sections> chunks_;
};

/// Gives each part its islands of one section. `owners` has the part of each island.
void share_out(const SectionList::Entry& section, const SectionIslands& islands,
               std::span<const std::size_t> owners, std::vector<PartBuilder>& parts) {
    for (std::size_t island = 0; island < owners.size(); ++island)
        parts[owners[island]].size += islands.size_of(island);
    if (std::ranges::count(owners, owners[0]) == std::ssize(owners)) {
        parts[owners[0]].add(section.corner, section.ids);
        return;
    }
    std::map<std::size_t, VoxelMask> masks;
    for (std::size_t island = 0; island < owners.size(); ++island)
        islands.mark(island, masks[owners[island]]);
    for (auto& [owner, mask] : masks) {
        for (std::uint64_t& bits : mask) bits = ~bits;
        parts[owner].add(section.corner, section.ids.with(mask, air));
    }
}

std::vector<Volume> largest_first(std::vector<PartBuilder>& parts) {
    std::multimap<std::pair<std::int64_t, VoxelPos>, PartBuilder*, std::greater<>> ranked;
    for (PartBuilder& part : parts) ranked.emplace(std::pair(part.size, part.first_voxel()), &part);
    std::vector<Volume> volumes;
    volumes.reserve(parts.size());
    for (const auto& [rank, part] : ranked) volumes.push_back(part->finish());
    return volumes;
}

}  // namespace

IslandGraph::IslandGraph(const SectionList& sections, const IslandGraph* earlier)
    : islands_(sections.entries().size()) {
    if (earlier == nullptr) return;
    for (std::size_t i = 0; i < islands_.size(); ++i) {
        if (const std::size_t old = sections.entries()[i].same; old != SectionList::none)
            islands_[i] = earlier->islands_[old];
    }
    keep_links(sections, *earlier);
}

void IslandGraph::keep_links(const SectionList& sections, const IslandGraph& earlier) {
    std::vector<std::size_t> now_at(earlier.islands_.size(), SectionList::none);
    for (std::size_t i = 0; i < islands_.size(); ++i) {
        if (const std::size_t old = sections.entries()[i].same; old != SectionList::none) now_at[old] = i;
    }
    links_.reserve(earlier.links_.size());
    for (const auto& [a, b] : earlier.links_) {
        if (now_at[a.section] != SectionList::none && now_at[b.section] != SectionList::none)
            links_.push_back({{now_at[a.section], a.island}, {now_at[b.section], b.island}});
    }
}

void IslandGraph::add(const SectionList& sections, std::size_t index) {
    if (islands_[index]) return;
    const SectionList::Entry& entry = sections.entries()[index];
    islands_[index] = std::make_shared<const SectionIslands>(entry.ids);
    SectionIslands::Contacts contacts;
    for_each_cell(grown(entry.box, 1), section_side, [&](VoxelPos corner) {
        const std::size_t other = sections.find(corner);
        // Of two sections that have changed, the later links them.
        if (other == SectionList::none || other == index || !islands_[other]) return;
        islands_[index]->find_contacts(*islands_[other], (corner - entry.corner) / section_side, contacts);
        for (const auto& [mine, theirs] : contacts) links_.push_back({{index, mine}, {other, theirs}});
    });
}

std::vector<Volume> IslandGraph::parts(const SectionList& sections) const {
    // The nodes are numbered section after section.
    std::vector<std::size_t> first_node(islands_.size() + 1);
    for (std::size_t i = 0; i < islands_.size(); ++i)
        first_node[i + 1] = first_node[i] + islands_[i]->count();
    DisjointSets sets(first_node.back());
    for (const auto& [a, b] : links_)
        sets.unite(first_node[a.section] + a.island, first_node[b.section] + b.island);
    const DisjointSets::Labels owners = sets.labels();

    std::vector<PartBuilder> parts(owners.count);
    for (std::size_t i = 0; i < islands_.size(); ++i)
        share_out(sections.entries()[i], *islands_[i],
                  std::span(owners.of).subspan(first_node[i], islands_[i]->count()), parts);
    return largest_first(parts);
}

}  // namespace karst::physics

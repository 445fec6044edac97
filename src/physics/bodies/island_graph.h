// Which of a body's voxels hold together, kept so that a change costs only the sections that it touches.
#pragma once

#include <memory>
#include <vector>

#include "physics/bodies/section_islands.h"
#include "physics/bodies/section_list.h"

namespace karst::physics {

/// Its nodes are the islands within each section, and its links join those that touch across sections.
class IslandGraph {
public:
    /// `earlier` is the graph of the list that `sections` was compared with, or null.
    IslandGraph(const SectionList& sections, const IslandGraph* earlier);

    /// The groups of voxels that are not air, the largest first. They share the sections that they have
    /// whole, and have no distances. `sections` is the list that the graph was made from.
    [[nodiscard]] std::vector<Volume> parts(const SectionList& sections) const;

private:
    struct Node {
        std::size_t section, island;
    };
    struct Link {
        Node a, b;
    };

    void keep_links(const SectionList& sections, const IslandGraph& earlier);
    void link_to_neighbours(const SectionList& sections, std::size_t index);

    std::vector<std::shared_ptr<const SectionIslands>> islands_;  // For each section.
    std::vector<Link> links_;
};

}  // namespace karst::physics

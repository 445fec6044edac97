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
    /// `earlier` is the graph of the list that `sections` was compared with, or null. It has what still
    /// holds of that, and is complete once `add` has been called for each section.
    IslandGraph(const SectionList& sections, const IslandGraph* earlier);

    /// Finds the islands of a section unless it has them, and links them to those that it has around it.
    void add(const SectionList& sections, std::size_t index);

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

    std::vector<std::shared_ptr<const SectionIslands>> islands_;  // For each section. Null until it is added.
    std::vector<Link> links_;
};

}  // namespace karst::physics

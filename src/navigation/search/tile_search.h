#pragma once

#include "navigation/search/cell_search.h"
#include "navigation/search/walk_graph.h"

namespace karst::navigation {

/// A* over the exits of a walker's tiles. It finds a way whenever there is one, and gives it cell by cell.
/// `weight` and `go_on` are as for `CellSearch`.
[[nodiscard]] Outcome search_tiles(WalkGraph& graph, Node start, Node goal, float weight,
                                   const std::function<bool(std::size_t)>& go_on, Way& way);

}  // namespace karst::navigation

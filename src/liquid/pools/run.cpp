#include "liquid/pools/run.h"

namespace karst::liquid {
namespace {

constexpr int top_layer = (section_side - 1) << 8;

/// Runs are cut every 8,192 voxels, far from the usual heights, so that one in a sea with no bed ends too.
bool starts_run(Place place) {
    return (place.voxel().y & 8191) == 4096;
}

/// Whether all of a tile is full of one liquid, so that a run can skip it.
bool is_all_liquid(const Grid& grid, const Tile& tile) {
    return tile.dirty.empty() && tile.stored.ids.uniform() && tile.stored.fill.is(0) &&
           grid.traits().is_liquid(tile.stored.ids.get(0));
}

}  // namespace

std::optional<Place> floor_under(Grid& grid, Place place) {
    Cell cell = grid.peek(place);
    if (cell.amount == 0) return std::nullopt;
    for (;;) {
        if (is_all_liquid(grid, *place.tile)) place.index &= ~top_layer;
        // Within an unpacked tile, full cells of the same liquid need none of the other tests.
        for (const Tile::Cells* const cells = place.tile->cells.get();
             cells != nullptr && place.index >= 256;) {
            const Cell& next = (*cells)[place.index - 256];
            if (next.amount != full || next.liquid != cell.liquid || !are_joined(cell, Face::neg_y, next))
                break;
            place.index -= 256;
            cell = next;
        }
        if (starts_run(place)) return place;
        const Place lower = grid.beyond(place, Face::neg_y);
        const Cell below = grid.peek(lower);
        if (!can_pass(cell.liquid, cell, Face::neg_y, below)) return place;
        if (below.amount < full) return std::nullopt;
        place = lower;
        cell = below;
    }
}

Run run_through(Grid& grid, VoxelPos floor, Place place) {
    Cell cell = grid.peek(place);
    assert(cell.amount > 0);
    bool is_capped = false;
    while (cell.amount == full) {
        if (is_all_liquid(grid, *place.tile)) place.index |= top_layer;
        const Place upper = grid.beyond(place, Face::pos_y);
        if (!upper.tile->is_loaded) grid.note_blocked(place, upper);
        const Cell above = grid.peek(upper);
        is_capped = !can_pass(cell.liquid, cell, Face::pos_y, above) || starts_run(upper);
        if (is_capped || above.amount == 0) break;
        place = upper;
        cell = above;
    }
    return {floor, place.voxel().y, cell.amount, cell.liquid, is_capped, cell.is_source};
}

std::optional<Run> run_at(Grid& grid, Place place) {
    const std::optional<Place> floor = floor_under(grid, place);
    return floor ? std::optional(run_through(grid, floor->voxel(), place)) : std::nullopt;
}

std::optional<Run> run_with_surface_at(Grid& grid, Place place) {
    const Cell cell = grid.peek(place);
    if (cell.amount == 0) return run_at(grid, grid.beyond(place, Face::neg_y));
    if (cell.amount == full) {
        const Cell above = grid.peek(grid.beyond(place, Face::pos_y));
        // The cell above speaks for the run if it has changed too, as in a column that falls.
        if (above.is_dirty && above.liquid == cell.liquid && are_joined(cell, Face::pos_y, above))
            return std::nullopt;
    }
    return run_at(grid, place);
}

}  // namespace karst::liquid

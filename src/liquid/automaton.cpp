#include "liquid/automaton.h"

#include <ranges>

namespace karst::liquid {

std::span<const Place> Automaton::step(int budget, std::vector<LiquidContact>& contacts) {
    contacts_ = &contacts;
    slabs_.clear();
    last_slab_ = nullptr;
    changed_.clear();
    for (const Place place : grid_.take_awake(budget)) {
        if (place.tile->is_loaded) activate(place);
    }
    // A fall activates cells in the layers above and below its own, but none in that.
    for (auto& [height, slab] : slabs_) {
        for (const std::vector<Place>& layer : slab) {
            for (const Place place : layer) fall(place);
        }
    }
    for (auto& [height, slab] : std::views::reverse(slabs_)) {
        for (std::vector<Place>& layer : std::views::reverse(slab)) spread_layer(layer);
    }
    return changed_;
}

void Automaton::activate(Place place) {
    Cell& cell = grid_.cell(place);
    if (cell.is_active) return;
    cell.is_active = true;
    if (last_slab_ == nullptr || last_slab_->first != place.tile->corner.y)
        last_slab_ = &*slabs_.try_emplace(place.tile->corner.y).first;
    last_slab_->second[place.offset().y].push_back(place);
}

void Automaton::note_change(Place place) {
    Cell& cell = grid_.cell(place);
    if (cell.has_changed) return;
    cell.has_changed = true;
    changed_.push_back(place);
    activate(place);
    grid_.note_change(place);
}

std::optional<Place> Automaton::neighbor(Place place, Face face) {
    const Place next = grid_.beyond(place, face);
    if (next.tile->is_loaded) return next;
    grid_.note_blocked(place, next);
    return std::nullopt;
}

bool Automaton::meet(Place first, Place second) {
    const MaterialId a = grid_.cell(first).liquid;
    const MaterialId b = grid_.cell(second).liquid;
    if (a == b || a == air || b == air) return false;
    contacts_->push_back(
        {first.voxel(), second.voxel(), grid_.cell(first).material, grid_.cell(second).material});
    return true;
}

void Automaton::fall(Place upper) {
    Cell& from = grid_.cell(upper);
    if (from.amount == 0) return;
    const std::optional<Place> lower = neighbor(upper, Face::neg_y);
    if (!lower || !are_joined(from, Face::neg_y, grid_.peek(*lower)) || meet(upper, *lower)) return;
    Cell& to = grid_.cell(*lower);
    const int room = full - to.amount;
    if (room == 0) return;
    const MaterialId liquid = from.liquid;
    const int moved = std::min({int{from.amount}, room, full / grid_.traits().slowness(liquid)});
    const bool was_full = from.amount == full;
    to.add(from, moved);
    from.add(from, -moved);
    from.has_fallen = true;
    note_change(upper);
    note_change(*lower);
    const Place above = grid_.beyond(upper, Face::pos_y);
    if (const Cell over = grid_.peek(above); over.amount > 0 || (was_full && over.is_open(Face::neg_y)))
        activate(above);
}

void Automaton::spread_layer(std::vector<Place>& layer) {
    for (int pass = 0; pass < 4; ++pass) {
        const int shift = pass % 2 * 4;
        // Cells that the pass adds have had their turn in it.
        const std::size_t count = layer.size();
        for (std::size_t i = 0; i < count; ++i) {
            const Place place = layer[i];
            const bool is_first = (place.index >> shift & 1) == pass / 2;
            const Face face = sides[pass % 2 * 2 + (is_first ? 1 : 0)];
            const std::optional<Place> partner = neighbor(place, face);
            if (!partner) continue;
            const Cell& own = grid_.cell(place);
            const Cell other = grid_.peek(*partner);
            if ((other.is_active && !is_first) || !are_joined(own, face, other)) continue;
            if (own.liquid != other.liquid || std::abs(own.amount - other.amount) > steepest_rest)
                even_out(place, *partner);
        }
    }
    for (const Place place : layer) {
        Cell& cell = grid_.cell(place);
        if (cell.is_falling != cell.has_fallen) grid_.mark_dirty(place);
        cell.is_falling = cell.has_fallen;
        cell.is_active = cell.has_fallen = cell.has_changed = false;
    }
}

void Automaton::even_out(Place first, Place second) {
    if (meet(first, second)) return;
    if (grid_.cell(first).amount < grid_.cell(second).amount) std::swap(first, second);
    Cell& from = grid_.cell(first);
    Cell& to = grid_.cell(second);
    const MaterialId liquid = from.liquid;
    if (from.has_fallen || is_over_drop(first, liquid)) return;
    const int excess = from.amount - to.amount;
    // Even a film runs over an edge.
    if (excess <= steepest_rest && !is_over_drop(second, liquid)) return;
    const int moved = std::max(excess / 2 / grid_.traits().slowness(liquid), 1);
    // The cell above is now over a drop, even if it is dry.
    if (const Place above = grid_.beyond(first, Face::pos_y);
        from.amount == full && grid_.peek(above).is_open(Face::neg_y))
        grid_.wake(above);
    to.add(from, moved);
    from.add(from, -moved);
    note_change(first);
    note_change(second);
}

bool Automaton::is_over_drop(Place place, MaterialId liquid) {
    const Cell below = grid_.peek(grid_.beyond(place, Face::neg_y));
    return below.amount < full && can_pass(liquid, grid_.cell(place), Face::neg_y, below);
}

}  // namespace karst::liquid

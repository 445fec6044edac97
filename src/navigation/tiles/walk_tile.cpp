// Builds a walker's tile: the stances in it and one cell around it, the moves to each side, the diagonal
// moves, and the exits.
#include "navigation/tiles/walk_tile.h"

#include <cassert>

#include "karst/core/result.h"
#include "navigation/ground/ground.h"
#include "navigation/tiles/site.h"

namespace karst::navigation {
namespace {

class WalkTileBuilder {
public:
    WalkTileBuilder(const VoxelWindow& window, const Box& cells, WalkTile& tile)
        : rules_(window.rules()),
          clearance_(window),
          bottom_((cells.min.y - window.box().min.y) * height_unit),
          tile_(tile) {}

    void build() {
        find_sites();
        if (tile_.own_count == 0) return;
        for (int site = 0; site < std::ssize(sites_); ++site) {
            if (sites_[site].x < side) join_to_side(site, 0);
            if (sites_[site].z < side) join_to_side(site, 2);
        }
        diagonals_.resize(sites_.size());
        for (int site = 0; site < std::ssize(sites_); ++site) join_diagonals(site);
        write_links();
        for (const int site : choose_exits(sites_, crossings_)) tile_.exits.push_back(stance_of(site));
    }

private:
    static constexpr int side = TileGrid::side, ringed_side = side + 2;
    static constexpr int tile_height = TileGrid::walk_height * height_unit;

    static constexpr std::size_t most_sites = 0x7FFF;

    /// A neighbour that did not fit in `Site::beside`, as when an agent can jump onto a shelf or go under it.
    struct Spare {
        int site, side;
        Site::Beside beside;
    };

    [[nodiscard]] glm::ivec2 place_of(const Site& site) const {
        return glm::ivec2(site.x, site.z) + rules_.tread;
    }
    [[nodiscard]] static int column_of(int x, int z) { return (z + 1) * ringed_side + x + 1; }

    void find_sites() {
        sites_.reserve(std::size_t{2} * ringed_side * ringed_side);
        tile_.stances.reserve(sites_.capacity());
        tile_.headroom.reserve(sites_.capacity());
        for (int z = -1; z <= side; ++z) {
            for (int x = -1; x <= side; ++x) {
                const bool inside = x >= 0 && x < side && z >= 0 && z < side;
                for (const Gap& gap : clearance_.at(glm::ivec2(x, z) + rules_.tread))
                    add_site(x, z, gap, inside);
                first_site_[column_of(x, z) + 1] = static_cast<int>(sites_.size());
                if (inside)
                    tile_.columns[z * side + x + 1] = static_cast<std::uint16_t>(tile_.stances.size());
            }
        }
        tile_.own_count = static_cast<std::uint32_t>(tile_.stances.size());
    }

    void add_site(int x, int z, const Gap& gap, bool inside) {
        const int floor = gap.floor - bottom_;
        if (!gap.bears() || floor < -rules_.reach || floor >= tile_height + rules_.reach) return;
        if (sites_.size() == most_sites)
            throw Exception(ErrorCode::too_large, "one tile has over 32,767 places to stand");
        const int layer = floor >> std::countr_zero(unsigned{tile_height});
        sites_.push_back({&gap, static_cast<std::int8_t>(x), static_cast<std::int8_t>(z),
                          static_cast<std::int8_t>(layer), inside && layer == 0});
        if (!sites_.back().own) return;
        stance_of(static_cast<int>(sites_.size()) - 1);
        tile_.headroom.push_back(
            static_cast<std::uint16_t>(std::min(gap.ceiling - gap.floor - rules_.height, 0xFFFF)));
    }

    /// Gives the site a stance if it has none yet.
    std::uint16_t stance_of(int index) {
        Site& site = sites_[index];
        if (site.stance == Site::none) {
            site.stance = static_cast<std::int16_t>(tile_.stances.size());
            tile_.stances.push_back({site.gap->floor - bottom_, 0, site.gap->cost, site.x, site.z});
        }
        return static_cast<std::uint16_t>(site.stance);
    }

    void join_to_side(int from, int towards) {
        const Site& site = sites_[from];
        const int column = column_of(site.x + sides[towards].x, site.z + sides[towards].y);
        for (int to = first_site_[column]; to < first_site_[column + 1]; ++to) {
            const MovePair moves =
                moves_between(clearance_, place_of(site), sides[towards], *site.gap, *sites_[to].gap);
            if (!moves.any()) continue;
            set_beside(from, towards, {static_cast<std::int16_t>(to), moves});
            set_beside(to, towards ^ 1, {static_cast<std::int16_t>(from), moves.reversed()});
        }
    }

    void set_beside(int site, int towards, Site::Beside beside) {
        Site::Beside& kept = sites_[site].beside[towards];
        if (kept.site == Site::none) [[likely]] {
            kept = beside;
            return;
        }
        if (beside.moves.even()) std::swap(kept, beside);
        if (sites_[site].own) spares_.push_back({site, towards, beside});
    }

    [[nodiscard]] int even_neighbor(int site, int towards) const {
        if (site == Site::none) return Site::none;
        const Site::Beside& beside = sites_[site].beside[towards];
        return beside.moves.even() ? beside.site : Site::none;
    }

    /// A diagonal needs even moves all round its square. So it cuts no corner, and joins nothing that moves
    /// to the sides do not.
    void join_diagonals(int first) {
        const int along_x = even_neighbor(first, 0);
        const int along_z = even_neighbor(first, 2);
        const int last = even_neighbor(along_x, 2);
        if (last == Site::none || last != even_neighbor(along_z, 0)) return;
        const std::array corners{first, along_x, along_z, last};
        const std::array gaps{sites_[first].gap, sites_[along_x].gap, sites_[along_z].gap, sites_[last].gap};
        const std::array<bool, 2> open = open_diagonals(clearance_, place_of(sites_[first]), gaps);
        for (int i = 0; i < 4; ++i) {
            if (!open[i == 0 || i == 3 ? 0 : 1]) continue;
            diagonals_[corners[i]][i] = {static_cast<std::int16_t>(corners[3 - i]),
                                         {even_move_from(*gaps[i]), even_move_from(*gaps[3 - i])}};
        }
    }

    void write_links() {
        std::ranges::stable_sort(spares_, {}, &Spare::site);
        auto spare = spares_.begin();
        tile_.links.resize(std::size_t{8} * tile_.own_count + spares_.size());
        Link* const links = tile_.links.data();
        std::uint32_t count = 0;
        const auto link = [&](int from, int towards, Site::Beside beside) {
            if (beside.site == Site::none) return;
            if (const Site& to = sites_[beside.site]; to.own) [[likely]] {
                links[count++] = {static_cast<std::uint16_t>(to.stance), beside.moves};
                return;
            }
            links[count++] = {stance_of(beside.site), beside.moves};
            if (towards >= 0 && beside.moves.forth != Move::none)
                crossings_.push_back({from, beside.site, towards});
        };
        for (int site = 0; site < std::ssize(sites_); ++site) {
            if (!sites_[site].own) continue;
            tile_.stances[sites_[site].stance].first_link = count;
            for (int towards = 0; towards < 4; ++towards) link(site, towards, sites_[site].beside[towards]);
            for (; spare != spares_.end() && spare->site == site; ++spare)
                link(site, spare->side, spare->beside);
            for (const Site::Beside& diagonal : diagonals_[site]) link(site, -1, diagonal);
        }
        assert(spare == spares_.end());
        tile_.links.resize(count);
        tile_.stances.emplace_back();
        tile_.stances[tile_.own_count].first_link = count;
    }

    const Rules& rules_;
    Clearance clearance_;
    int bottom_;  // The height of the tile's bottom in the window.
    WalkTile& tile_;
    std::vector<Site> sites_;
    std::array<int, ringed_side * ringed_side + 1> first_site_{};
    std::vector<Spare> spares_;
    std::vector<std::array<Site::Beside, 4>> diagonals_;
    std::vector<Crossing> crossings_;
};

}  // namespace

WalkTile::WalkTile(const VoxelWindow& window, const Box& cells) {
    // Solid rock, open air and deep water have no floor.
    if (window.uniform() && !window.has_boxes()) return;
    WalkTileBuilder(window, cells, *this).build();
    stances.shrink_to_fit();
    links.shrink_to_fit();
    headroom.shrink_to_fit();
    for (const Box& unloaded : window.unloaded()) {
        const Box near = window.rules().cells_around(unloaded);
        for (std::uint32_t i = 0; i < own_count; ++i) {
            const Stance& stance = stances[i];
            if (!near.contains(cells.min + glm::ivec3(stance.x, stance.floor / height_unit, stance.z)))
                continue;
            borders_unloaded.resize(own_count);
            borders_unloaded[i] = true;
        }
    }
}

std::span<const float> WalkTile::costs_to_exits() const {
    std::call_once(costs_found_, [&] { costs_to_exits_ = costs_to(*this, exits); });
    return costs_to_exits_;
}

std::size_t WalkTile::memory_bytes() const {
    return sizeof *this + stances.capacity() * sizeof(Stance) + links.capacity() * sizeof(Link) +
           exits.size() * (sizeof(std::uint16_t) + own_count * sizeof(float)) +
           headroom.capacity() * sizeof(std::uint16_t) + borders_unloaded.size() / 8;
}

}  // namespace karst::navigation

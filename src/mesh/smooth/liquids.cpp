// Meshes the surface of water and other liquids in a smooth world.
//
// The surface of liquids is part of a closed one, round the liquid cells and the solid cells that they wet:
// those beside and under them. That carries a lake's plane on into its shore. Every vertex on the part's rim
// has a solid cell at one end, and is moved under the ground, so no gap shows.
//
// A cell that is partly full has the same triangles as a full one, with their vertices lowered to its level.
// A wet solid cell takes the mean level of the liquid beside it.
#include "mesh/smooth/steps.h"

#include <glm/geometric.hpp>
#include <optional>

#include "mesh/smooth/vertex.h"
#include "voxel/liquid_cells.h"

namespace karst::smooth {
namespace {

/// How far under the ground the rim lies, in `edge_steps`.
constexpr int burial = edge_steps / 16;
/// Heights within a cell are in `edge_steps` too.
constexpr int full = Liquid::full;
static_assert(full == edge_steps);
/// How thick a liquid is drawn on ground that would hide it.
constexpr int film = full / 32;

class Liquids {
public:
    /// `low` is null if all liquid cells are full.
    Liquids(const Field& field, const Masks& solid, const Masks& liquid, const Masks* low,
            const ChunkLight* light)
        : field_(field), solid_(solid), liquid_(liquid), low_(low), light_(light) {}

    [[nodiscard]] bool is_inside(const Cell& cell) const {
        return has(liquid_, cell) || (is_solid(cell) && liquid_wetting(cell) != air);
    }

    [[nodiscard]] SmoothVertex vertex_between(const CellPair& pair) const {
        const bool solid_inside = is_solid(pair.inside());
        const int level = solid_inside ? level_beside(pair) : level_in(pair.inside());
        return {pack_position(position_between(pair, level)),
                solid_inside ? liquid_wetting(pair.inside()) : field_.liquid_in(pair.inside()),
                pack_normal(normal_between(pair, level)),
                brightest_near(light_, pair.outside(), is_solid(pair.outside()) ? 1 : 0)};
    }

private:
    static int face_steps(const CellPair& pair) {
        return (edge_steps << pair.low.scale) / ((1 << pair.low.scale) + (1 << pair.high.scale));
    }

    static bool faces_up(const CellPair& pair) { return pair.axis == 1 && pair.low_is_inside; }

    static bool has(const Masks& masks, const Cell& cell) {
        return masks.has(cell.at.x << cell.scale, cell.at.y << cell.scale, cell.at.z << cell.scale);
    }

    [[nodiscard]] bool is_solid(const Cell& cell) const { return has(solid_, cell); }

    /// Whether the cell is really there, at that size.
    [[nodiscard]] bool is_alike(const Cell& cell) const {
        const Field::Source& source = field_.source_at(cell.first());
        return source.chunk != nullptr && source.scale == cell.scale;
    }

    /// For a liquid cell.
    [[nodiscard]] int level_in(const Cell& cell) const {
        return low_ != nullptr && has(*low_, cell) ? drawn_height_of(field_.fill(cell)) : full;
    }

    /// For a pair whose inside is a wet solid cell. Only the vertex on top of that follows the level.
    [[nodiscard]] int level_beside(const CellPair& pair) const {
        if (low_ == nullptr || !faces_up(pair) || pair.low.scale != 0 || pair.high.scale != 0) return full;
        int sum = 0;
        int count = 0;
        for (int i = 0; i < 9; ++i) {
            const Cell beside = pair.low.moved({i % 3 - 1, 0, i / 3 - 1});
            if (!has(liquid_, beside)) continue;
            sum += level_in(beside);
            ++count;
        }
        return count > 0 ? sum / count : full;
    }

    /// For a pair whose inside is a low liquid cell. The smooth ground may stand up to half a cell above that
    /// cell's floor, and a shallow stream would then show only in stripes. So it is never drawn under the
    /// ground.
    [[nodiscard]] glm::ivec3 lowered(const CellPair& pair, int level) const {
        const glm::ivec3 on_face = pair.point_at(face_steps(pair));
        if (pair.axis == 1 && !pair.low_is_inside) return on_face;
        const Cell under = pair.inside().moved({0, -1, 0});
        int ground = 0;
        if (is_solid(under) && is_alike(under))
            ground = std::max(solid_crossing(field_, {under, pair.inside(), 1, true}).steps - full / 2, 0);
        const int top = std::max(level, ground + std::min(level, film));
        const int drop = pair.axis == 1 ? full - top : (full - ground - top) / 2;
        return on_face - glm::ivec3(0, drop * (mesh_steps / edge_steps), 0);
    }

    [[nodiscard]] glm::ivec3 position_between(const CellPair& pair, int level) const {
        const bool solid_inside = is_solid(pair.inside());
        if (!solid_inside && level < full) return lowered(pair, level);
        const int surface = face_steps(pair) - (full - level);
        return solid_inside == is_solid(pair.outside()) ? pair.point_at(surface)
                                                        : buried(pair, solid_inside, surface);
    }

    /// The liquid that is beside a cell or in the layer above it, or air if there is none.
    [[nodiscard]] MaterialId liquid_wetting(const Cell& cell) const {
        const MaterialId beside = liquid_round(cell);
        return beside != air ? beside : liquid_round(cell.moved({0, 1, 0}));
    }

    /// A liquid in the cell or in the eight around it at its height, or air if there is none.
    [[nodiscard]] MaterialId liquid_round(Cell cell) const {
        for (int i = 0; i < 9; ++i) {
            const MaterialId id = field_.liquid_in(cell.moved({i % 3 - 1, 0, i / 3 - 1}));
            if (id != air) return id;
        }
        return air;
    }

    /// How far a vertex may slide up a beach, in cells of this size. It is halved next to a finer chunk,
    /// which may share the vertex and can store positions only half as far beyond its border.
    [[nodiscard]] float longest_slide(Cell cell) const {
        constexpr float longest = smooth_margin - 1;
        for (int i = 0; i < 27; ++i) {
            const Field::Source& source =
                field_.source_at(cell.moved({i % 3 - 1, i / 3 % 3 - 1, i / 9 - 1}).first());
            if (source.chunk != nullptr && source.scale < cell.scale) return longest / 2;
        }
        return longest;
    }

    /// For a pair with one solid cell: `surface` steps from the low one if that is under the ground, or else
    /// nearer the solid one.
    [[nodiscard]] glm::ivec3 buried(const CellPair& pair, bool solid_inside, int surface) const {
        const bool low_is_solid = pair.low_is_inside == solid_inside;
        const Crossing ground = solid_crossing(field_, {pair.low, pair.high, pair.axis, low_is_solid});
        if (!low_is_solid) return pair.point_at(std::clamp(ground.steps + burial, surface, edge_steps - 1));
        const int exposed = surface - (ground.steps - burial);
        if (exposed <= 0 || surface <= 1) return pair.point_at(surface);
        const bool is_beach = pair.axis == 1 && solid_inside && pair.low.scale == pair.high.scale &&
                              liquid_round(pair.low) != air;
        return is_beach ? up_the_beach(pair, ground.gradient, surface, exposed)
                        : pair.point_at(std::max(surface - exposed, 1));
    }

    /// Keeps the liquid level by sliding uphill, and sinks only by what that leaves exposed.
    [[nodiscard]] glm::ivec3 up_the_beach(const CellPair& pair, glm::ivec3 gradient, int surface,
                                          int exposed) const {
        const glm::dvec3 uphill = glm::dvec3(-gradient.x, 0, -gradient.z) / static_cast<double>(gradient.y);
        const double slope = glm::length(uphill);
        const double rise = std::min<double>(exposed, slope * longest_slide(pair.low) * edge_steps);
        const glm::ivec3 slide(slope > 0 ? uphill * (rise / (slope * slope)) : uphill);
        const int sunk = exposed - static_cast<int>(rise);
        return pair.point_at(std::max(surface - sunk, 1)) +
               slide * (mesh_steps / edge_steps << pair.low.scale);
    }

    /// By the height of the liquid in the four lines of cells beside the pair. Ground and changes of level
    /// count as no change, so that a lake mirrors evenly.
    [[nodiscard]] glm::ivec3 normal_between(const CellPair& pair, int level) const {
        if (pair.low.scale != pair.high.scale) return {0, 1, 0};
        // Only a surface that faces up moves with the levels.
        const int own = faces_up(pair) ? level : full;
        const auto height_in = [&](const Cell& cell) { return faces_up(pair) ? level_in(cell) : full; };
        glm::ivec3 normal = 2 * full * pair.outwards();
        for (const glm::ivec3 side : {glm::ivec3(0, 1, 0), {0, -1, 0}, {0, 0, 1}, {0, 0, -1}}) {
            const glm::ivec3 step = from_edge_axes(side, pair.axis);
            const Cell over = pair.outside().moved(step);
            const Cell under = pair.inside().moved(step);
            if (has(liquid_, over) && is_alike(over)) normal -= step * height_in(over);
            const int fall = own - (has(liquid_, under) ? height_in(under) : 0);
            if (fall != 0 && !is_solid(under) && is_alike(under)) normal += step * fall;
        }
        // The edge of a shallow liquid is as flat as it is shallow.
        return pair.axis == 1 ? normal : normal * glm::ivec3(level, full, level);
    }

    const Field& field_;
    const Masks& solid_;
    const Masks& liquid_;
    const Masks* low_;
    const ChunkLight* light_;
};

}  // namespace

void add_liquids(const Field& field, const Masks& solid, const ChunkLight* light, SmoothMesh& mesh) {
    Masks liquid = cells_in_state(field, MatterState::liquid);
    std::optional<Masks> lowered;
    if (has_levels_near(field)) lowered = add_levels(field, liquid);
    const Masks* const low = lowered ? &*lowered : nullptr;
    const Liquids liquids(field, solid, liquid, low, light);
    add_patch(field, liquid_corners(field, solid, liquid, low),
              {[&](const Cell& cell) { return liquids.is_inside(cell); },
               [&](const CellPair& pair) { return liquids.vertex_between(pair); }},
              mesh);
}

}  // namespace karst::smooth

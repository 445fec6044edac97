// Meshes the surface of water and other liquids in a smooth world.
//
// The surface of liquids is part of a closed one, round the liquid cells and the solid cells that they wet:
// those beside and under them. That carries a lake's plane on into its shore. Every vertex on the part's rim
// has a solid cell at one end, and is moved under the ground, so no gap shows.
#include "mesh/smooth/steps.h"

#include <glm/geometric.hpp>

#include "mesh/smooth/vertex.h"

namespace karst::smooth {
namespace {

/// How far under the ground the rim lies, in `edge_steps`.
constexpr int burial = edge_steps / 16;

class Liquids {
public:
    Liquids(const Field& field, const Masks& solid, const Masks& liquid, const ChunkLight* light)
        : field_(field), solid_(solid), liquid_(liquid), light_(light) {}

    [[nodiscard]] bool is_inside(const Cell& cell) const {
        return has(liquid_, cell) || (is_solid(cell) && liquid_wetting(cell) != air);
    }

    [[nodiscard]] SmoothVertex vertex_between(const CellPair& pair) const {
        const bool solid_inside = is_solid(pair.inside());
        const bool solid_outside = is_solid(pair.outside());
        return {pack_position(solid_inside == solid_outside ? pair.point_at(face_steps(pair))
                                                            : buried(pair, solid_inside)),
                solid_inside ? liquid_wetting(pair.inside()) : field_.id(pair.inside()),
                pack_normal(normal_between(pair)),
                brightest_near(light_, pair.outside(), solid_outside ? 1 : 0)};
    }

private:
    static int face_steps(const CellPair& pair) {
        return (edge_steps << pair.low.scale) / ((1 << pair.low.scale) + (1 << pair.high.scale));
    }

    static bool has(const Masks& masks, const Cell& cell) {
        return masks.has(cell.at.x << cell.scale, cell.at.y << cell.scale, cell.at.z << cell.scale);
    }

    [[nodiscard]] bool is_solid(const Cell& cell) const { return has(solid_, cell); }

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

    /// For a pair with one solid cell: on their face if that is under the ground, or else nearer that cell.
    [[nodiscard]] glm::ivec3 buried(const CellPair& pair, bool solid_inside) const {
        const bool low_is_solid = pair.low_is_inside == solid_inside;
        const Crossing ground = solid_crossing(field_, {pair.low, pair.high, pair.axis, low_is_solid});
        const int face = face_steps(pair);
        if (!low_is_solid) return pair.point_at(std::clamp(ground.steps + burial, face, edge_steps - 1));
        const int exposed = face - (ground.steps - burial);
        if (exposed <= 0) return pair.point_at(face);
        const bool is_beach = pair.axis == 1 && solid_inside && pair.low.scale == pair.high.scale &&
                              liquid_round(pair.low) != air;
        return is_beach ? up_the_beach(pair, ground.gradient, exposed)
                        : pair.point_at(std::max(face - exposed, 1));
    }

    /// Keeps the liquid level by sliding uphill, and sinks only by what that leaves exposed.
    [[nodiscard]] glm::ivec3 up_the_beach(const CellPair& pair, glm::ivec3 gradient, int exposed) const {
        const glm::dvec3 uphill = glm::dvec3(-gradient.x, 0, -gradient.z) / static_cast<double>(gradient.y);
        const double slope = glm::length(uphill);
        const double rise = std::min<double>(exposed, slope * longest_slide(pair.low) * edge_steps);
        const glm::ivec3 slide(slope > 0 ? uphill * (rise / (slope * slope)) : uphill);
        const int sunk = exposed - static_cast<int>(rise);
        return pair.point_at(std::max(edge_steps / 2 - sunk, 1)) +
               slide * (mesh_steps / edge_steps << pair.low.scale);
    }

    /// By the height of the liquid in the four lines of cells beside the pair. Ground and changes of level
    /// count as no change, so that a lake mirrors evenly.
    [[nodiscard]] glm::ivec3 normal_between(const CellPair& pair) const {
        if (pair.low.scale != pair.high.scale) return {0, 1, 0};
        const auto is_alike = [&](const Cell& cell) {
            const Field::Source& source = field_.source_at(cell.first());
            return source.chunk != nullptr && source.scale == cell.scale;
        };
        glm::ivec3 normal = 2 * pair.outwards();
        for (const glm::ivec3 side : {glm::ivec3(0, 1, 0), {0, -1, 0}, {0, 0, 1}, {0, 0, -1}}) {
            const glm::ivec3 step = from_edge_axes(side, pair.axis);
            const Cell over = pair.outside().moved(step);
            const Cell under = pair.inside().moved(step);
            if (has(liquid_, over) && is_alike(over)) normal -= step;
            if (!has(liquid_, under) && !is_solid(under) && is_alike(under)) normal += step;
        }
        return normal;
    }

    const Field& field_;
    const Masks& solid_;
    const Masks& liquid_;
    const ChunkLight* light_;
};

}  // namespace

void add_liquids(const Field& field, const Masks& solid, const ChunkLight* light, SmoothMesh& mesh) {
    const Masks liquid = cells_in_state(field, MatterState::liquid);
    const Liquids liquids(field, solid, liquid, light);
    add_patch(field, liquid_corners(field, solid, liquid),
              {[&](const Cell& cell) { return liquids.is_inside(cell); },
               [&](const CellPair& pair) { return liquids.vertex_between(pair); }},
              mesh);
}

}  // namespace karst::smooth

// Merges coplanar quads greedily, along one axis and then the other. To remove T-junctions it sorts all the
// corners along the grid's lines, gives each side of a quad the corners that lie on it, and triangulates that
// outline.
#include "formats/meshes/geometry/piece.h"

#include <algorithm>
#include <glm/geometric.hpp>

#include "karst/core/coords.h"
#include "mesh/blocks/face_axes.h"

namespace karst::meshes {
namespace {

constexpr int chunk_steps = chunk_side * piece_steps;

/// Along u if `side` is 0, and along v if it is 1.
void join_along(int side, std::vector<BlockQuad>& quads) {
    const auto start = [&](const BlockQuad& quad, int along) {
        return quad.low[along == 0 ? u_axis_of(quad.facing / 2) : v_axis_of(quad.facing / 2)];
    };
    const auto row = [&](const BlockQuad& quad) {
        return std::uint64_t{quad.facing} << 48 | std::uint64_t{quad.low[quad.facing / 2]} << 32 |
               std::uint64_t{start(quad, 1 - side)} << 16 | quad.size[1 - side];
    };
    std::ranges::stable_sort(quads, {},
                             [&](const BlockQuad& quad) { return std::pair(row(quad), start(quad, side)); });
    std::size_t last = 0;
    for (std::size_t i = 1; i < quads.size(); ++i) {
        BlockQuad& run = quads[last];
        if (row(run) == row(quads[i]) && run.material == quads[i].material &&
            start(run, side) + run.size[side] == start(quads[i], side)) {
            run.size[side] = static_cast<std::uint16_t>(run.size[side] + quads[i].size[side]);
        } else {
            quads[++last] = quads[i];
        }
    }
    if (!quads.empty()) quads.resize(last + 1);
}

using Corners = std::array<glm::ivec3, 4>;

/// Anticlockwise from outside.
Corners corners_of(const BlockQuad& quad, glm::ivec3 chunk_offset = glm::ivec3(0)) {
    constexpr int finer = piece_steps / mesh_steps;
    const int axis = quad.facing / 2;
    const glm::ivec3 low =
        glm::ivec3(quad.low[0], quad.low[1], quad.low[2]) * finer + chunk_offset * chunk_steps;
    glm::ivec3 u(0);
    glm::ivec3 v(0);
    u[u_axis_of(axis)] = quad.size[0] * finer;
    v[v_axis_of(axis)] = quad.size[1] * finer;
    if (glm::dot(glm::cross(glm::vec3(u), glm::vec3(v)),
                 glm::vec3(normal_of(static_cast<Face>(quad.facing)))) < 0)
        std::swap(u, v);
    return {low, low + u, low + u + v, low + v};
}

bool in_chunk(glm::ivec3 p) {
    return std::min({p.x, p.y, p.z}) >= 0 && std::max({p.x, p.y, p.z}) <= chunk_steps;
}

bool on_border(glm::ivec3 p) {
    return in_chunk(p) && (std::min({p.x, p.y, p.z}) == 0 || std::max({p.x, p.y, p.z}) == chunk_steps);
}

/// The points that must be vertices, sorted along the lines of each axis.
class GridLines {
public:
    explicit GridLines(const std::vector<glm::ivec3>& points) {
        for (int axis = 0; axis < 3; ++axis) {
            std::vector<std::uint64_t>& keys = keys_[axis];
            for (const glm::ivec3 point : points) keys.push_back(key_of(point, axis));
            std::ranges::sort(keys);
            keys.erase(std::ranges::unique(keys).begin(), keys.end());
            faces_[axis].resize(keys.size());
        }
    }

    /// Notes that a face has these sides.
    void count(const Corners& corners) {
        for (int i = 0; i < 4; ++i) {
            if (!in_chunk(corners[i]) || !in_chunk(corners[(i + 1) % 4])) continue;
            const Side side = side_of(corners[i], corners[(i + 1) % 4]);
            for (auto k = std::min(side.from, side.to); k < std::max(side.from, side.to); ++k)
                ++faces_[side.axis][k];
        }
    }

    /// Appends the points of a face's side but the last.
    void walk(glm::ivec3 from, glm::ivec3 to, glm::ivec3 normal, std::vector<glm::ivec3>& outline) const {
        const Side side = side_of(from, to);
        const int step = side.from < side.to ? 1 : -1;
        glm::vec3 direction(0);
        direction[side.axis] = static_cast<float>(step);
        // The two faces of a solid run opposite ways and so agree on this, and the other solid gets its
        // negative. One face gains the volume that the other loses.
        const glm::ivec3 aside = step * (normal + glm::ivec3(glm::cross(glm::vec3(normal), direction)));
        for (std::ptrdiff_t k = side.from; k != side.to; k += step) {
            glm::ivec3 next = from;
            next[side.axis] = static_cast<int>(keys_[side.axis][k + step] & ((1 << bits) - 1));
            outline.push_back(from);
            if (faces_[side.axis][std::min(k, k + step)] > 2) outline.push_back((from + next) / 2 + aside);
            from = next;
        }
    }

private:
    static constexpr int bits = 20;

    struct Side {
        int axis;
        std::ptrdiff_t from, to;
    };

    static std::uint64_t key_of(glm::ivec3 p, int axis) {
        const glm::vec<3, std::uint64_t> wide(p);
        return wide[(axis + 1) % 3] << 2 * bits | wide[(axis + 2) % 3] << bits | wide[axis];
    }

    [[nodiscard]] Side side_of(glm::ivec3 from, glm::ivec3 to) const {
        int axis = 0;
        while (from[axis] == to[axis]) ++axis;
        const auto index = [&](glm::ivec3 p) {
            return std::ranges::lower_bound(keys_[axis], key_of(p, axis)) - keys_[axis].begin();
        };
        return {axis, index(from), index(to)};
    }

    std::array<std::vector<std::uint64_t>, 3> keys_;
    std::array<std::vector<std::uint8_t>, 3> faces_;  // On the stretch from each point to the next.
};

/// Zips up the two halves of a rectangle's outline, from its first point to the opposite corner. Every
/// triangle reaches from one half to the other, so none is flat.
void triangulate(const std::vector<glm::ivec3>& outline, std::uint32_t opposite, std::uint32_t first,
                 std::vector<std::uint32_t>& indices) {
    const auto add = [&](std::uint32_t a, std::uint32_t b, std::uint32_t c) {
        indices.insert(indices.end(), {first + a, first + b, first + c});
    };
    const auto span = [&](std::uint32_t a, std::uint32_t b) {
        const glm::dvec3 between(outline[a] - outline[b]);
        return glm::dot(between, between);
    };
    std::uint32_t left = 1;
    auto right = static_cast<std::uint32_t>(outline.size() - 1);
    add(right, 0, left);
    while (left + 1 < opposite || right - 1 > opposite) {
        if (right - 1 == opposite || (left + 1 < opposite && span(left + 1, right) < span(left, right - 1))) {
            add(left, left + 1, right);
            ++left;
        } else {
            add(left, right - 1, right);
            --right;
        }
    }
    add(left, opposite, right);
}

}  // namespace

std::vector<BlockQuad> merge_quads(std::vector<BlockQuad> quads) {
    join_along(0, quads);
    join_along(1, quads);
    return quads;
}

Piece triangulate_without_junctions(const std::vector<BlockQuad>& quads, std::span<const NearbyQuads> nearby,
                                    bool split_shared_edges) {
    const std::vector<BlockQuad> faces = merge_quads(quads);
    std::vector<Corners> foreign;
    for (const auto& [offset, others] : nearby) {
        for (const BlockQuad& quad : others) {
            const Corners corners = corners_of(quad, offset);
            if (std::ranges::any_of(corners, in_chunk)) foreign.push_back(corners);
        }
    }
    // On the border, chunks agree on the corners from before joining, which depend on few voxels.
    std::vector<glm::ivec3> points;
    for (const BlockQuad& quad : faces) std::ranges::copy(corners_of(quad), std::back_inserter(points));
    for (const BlockQuad& quad : quads)
        std::ranges::copy_if(corners_of(quad), std::back_inserter(points), on_border);
    for (const Corners& corners : foreign)
        std::ranges::copy_if(corners, std::back_inserter(points), on_border);

    GridLines lines(points);
    if (split_shared_edges) {
        for (const BlockQuad& quad : faces) lines.count(corners_of(quad));
        for (const Corners& corners : foreign) lines.count(corners);
    }

    Piece piece;
    std::vector<glm::ivec3> outline;
    for (const BlockQuad& quad : faces) {
        const Corners corners = corners_of(quad);
        const glm::ivec3 normal = normal_of(static_cast<Face>(quad.facing));
        outline.clear();
        std::uint32_t opposite = 0;
        for (int i = 0; i < 4; ++i) {
            if (i == 2) opposite = static_cast<std::uint32_t>(outline.size());
            lines.walk(corners[i], corners[(i + 1) % 4], normal, outline);
        }
        triangulate(outline, opposite, static_cast<std::uint32_t>(piece.vertices.size()), piece.indices);
        for (const glm::ivec3 point : outline) piece.vertices.push_back({point, normal, quad.material});
    }
    return piece;
}

}  // namespace karst::meshes

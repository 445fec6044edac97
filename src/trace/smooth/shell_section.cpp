// Turns the mesher's triangles into fans, cube by cube, and notes the cells that their boxes touch. Those are
// the shell. A solid cell of it borrows its open material from the shore, and an open one its solid material
// from the nearest vertex. The section is then packed with a palette entry for each such pair.
#include "trace/smooth/shell_section.h"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <glm/common.hpp>
#include <limits>

#include "mesh/smooth/cases.h"
#include "mesh/smooth/vertex.h"
#include "trace/smooth/shell_words.h"
#include "trace/tree/flagged_section.h"

namespace karst::shell {
namespace {

using smooth::edge_steps;

/// Two bytes, as `vertex_normal` reads them.
std::uint32_t octahedral_normal(const std::array<std::int8_t, 4>& normal) {
    const float scale =
        127.0f / static_cast<float>(std::abs(normal[0]) + std::abs(normal[1]) + std::abs(normal[2]));
    const float fold = std::max(-scale * static_cast<float>(normal[1]), 0.0f);
    const auto byte = [&](int value) {
        const auto size = static_cast<int>(2 * (scale * static_cast<float>(std::abs(value)) + fold) + 1) / 2;
        return static_cast<std::uint32_t>(value < 0 ? -size : size) & 255;
    };
    return byte(normal[0]) | byte(normal[2]) << 8;
}

/// A bit for each corner of a cube whose octant touches a box, which is in `edge_steps`.
int corners_touching(glm::ivec3 low, glm::ivec3 high) {
    constexpr std::array<int, 3> low_halves{0x55, 0x33, 0x0F};
    int corners = 255;
    for (int axis = 0; axis < 3; ++axis) {
        corners &= (low[axis] <= edge_steps / 2 ? low_halves[axis] : 0) |
                   (high[axis] >= edge_steps / 2 ? ~low_halves[axis] : 0);
    }
    return corners;
}

/// The triangles of one cube.
struct CubeFans {
    struct Vertex {
        const SmoothVertex* source;
        glm::ivec3 position;  // In `edge_steps`, from the cube's lowest corner.
        int edge;
    };
    std::array<Vertex, cube_vertex_bits> vertices;
    int size = 0;
    int triangles = 0;  // As in a cube's word.
    int corners = 0;    // Those whose octants the triangles may touch.

    CubeFans(const SurfaceCube& cube, const SmoothMesh& mesh) {
        const smooth::CaseTriangles& all = smooth::case_triangles[cube.inside];
        const glm::ivec3 origin = smooth::center_of({cube.corner - 1});
        const auto add = [&](int index) {
            const SmoothVertex& vertex = mesh.vertices[mesh.indices[cube.first_index + index]];
            const glm::ivec3 position(vertex.position[0], vertex.position[1], vertex.position[2]);
            vertices[size++] = {&vertex, (position - origin) / (mesh_steps / edge_steps), all.edges[index]};
        };
        int apex = 0;
        for (int index = 0; index < all.index_count; index += 3) {
            if (index == 0 || all.edges[index] != vertices[apex].edge) {
                apex = size;
                add(index);
                add(index + 1);
            }
            triangles |= 1 << size;
            add(index + 2);
            const glm::ivec3 a = vertices[apex].position;
            const glm::ivec3 b = vertices[size - 2].position;
            const glm::ivec3 c = vertices[size - 1].position;
            corners |= corners_touching(glm::min(a, glm::min(b, c)), glm::max(a, glm::max(b, c)));
        }
    }

    /// The material of the vertex that is nearest to a corner, with a measure of its distance in the high
    /// half.
    [[nodiscard]] std::uint32_t nearest_to(int corner) const {
        std::uint32_t nearest = std::numeric_limits<std::uint32_t>::max();
        for (const Vertex& vertex : std::span(vertices).first(size)) {
            const glm::ivec3 d = vertex.position - smooth::corner_offset(corner) * edge_steps;
            const auto squared = static_cast<std::uint32_t>(d.x * d.x + d.y * d.y + d.z * d.z);
            nearest = std::min(nearest, squared / 4 << 16 | vertex.source->material);
        }
        return nearest;
    }
};

class SectionPacker {
public:
    explicit SectionPacker(const SectionSurface& surface) : surface_(surface) {
        claims_.fill(unclaimed);
        std::ranges::sort(surface.cubes, {}, [](const SurfaceCube& cube) {
            return cube.corner.y << 16 | cube.corner.z << 8 | cube.corner.x;
        });
        for (const SurfaceCube& cube : surface.cubes) add_cube(cube);
    }

    [[nodiscard]] bool has_shell() const { return !cells_.empty(); }

    void append_to(std::vector<std::int32_t>& words) {
        const std::size_t node = words.size() + shell_header_words;
        words.resize(node);
        append_cells(words);
        const auto size = [&] { return static_cast<int>(words.size() - node); };
        const auto header = [&](int word) -> std::int32_t& { return *(&words[node] + word); };

        const int layers = last_layer_ + 1 - first_layer_;
        header(shell_rows) = size() | first_layer_ << 16 | layers << 24;
        int next_cube = size() + layers * cubes_across;
        for (int row = first_layer_ * cubes_across; row < (last_layer_ + 1) * cubes_across; ++row) {
            words.push_back(rows_[row] | next_cube << cubes_across);
            next_cube += count_bits(rows_[row]);
        }
        for (const std::int32_t cube : cubes_) words.push_back(cube + (next_cube << cube_vertex_bits));
        words.insert(words.end(), vertices_.begin(), vertices_.end());
        header(shell_materials) = size();
        words.insert(words.end(), materials_.begin(), materials_.end());
        header(shell_size) = size() + shell_header_words;
    }

private:
    // Values of `claims_`. Any other is what `CubeFans::nearest_to` gave.
    static constexpr std::uint32_t unclaimed = std::numeric_limits<std::uint32_t>::max(), solid_claim = 0;

    int place_of(MaterialId material) {
        const auto place = std::ranges::find(materials_, material) - materials_.begin();
        if (place == std::ssize(materials_)) materials_.push_back(material);
        return static_cast<int>(place);
    }

    /// For a vertex, which has room for only the first few places.
    int listed_place_of(MaterialId material) {
        if (std::ssize(materials_) < unlisted_material) return place_of(material);
        return static_cast<int>(std::ranges::find(materials_, material) - materials_.begin());
    }

    void add_cube(const SurfaceCube& cube) {
        const glm::ivec3 corner = cube.corner - surface_.first_cell;
        const CubeFans fans(cube, surface_.mesh);
        bool touches_section = false;
        for_each_bit(fans.corners, [&](int i) {
            const glm::ivec3 cell = corner - 1 + smooth::corner_offset(i);
            if (((cell.x | cell.y | cell.z) & -section_side) != 0) return;
            touches_section = true;
            const int index = Section::index_of(cell.x, cell.y, cell.z);
            if (claims_[index] == unclaimed) cells_.push_back(index);
            claims_[index] =
                std::min(claims_[index], (cube.inside >> i & 1) != 0 ? solid_claim : fans.nearest_to(i));
        });
        if (!touches_section) return;
        first_layer_ = std::min(first_layer_, corner.y);
        last_layer_ = corner.y;
        rows_[corner.y * cubes_across + corner.z] |= 1 << corner.x;
        cubes_.push_back(fans.triangles | static_cast<int>(vertices_.size()) << cube_vertex_bits);
        for (const auto& [source, position, edge] : std::span(fans.vertices).first(fans.size)) {
            const int place = listed_place_of(source->material);
            vertices_.push_back(edge | position[edge / 4] << vertex_steps_shift |
                                place << vertex_material_shift |
                                static_cast<int>(octahedral_normal(source->normal) << vertex_normal_shift));
        }
    }

    void flag_cell(int index, FlaggedSection& section) {
        const Chunk& chunk = surface_.chunk;
        const int s = surface_.section;
        const MaterialId own = chunk.ids.section(s).get(index);
        LiquidLevel level =
            liquid_level_of(own, chunk.liquid.section(s).get(index), chunk.fill.section(s).get(index));
        if (!surface_.shores.is_liquid(level.liquid)) level = {};
        const bool solid = claims_[index] == solid_claim;
        auto other = static_cast<MaterialId>(claims_[index]);
        if (solid) {
            if (!level || level.liquid == own)
                level = surface_.shores.open_in(surface_.first_cell + Section::offset_of(index));
            other = level.liquid;
            if (!level.is_partial()) level = {};
        }
        const int place = place_of(other);
        assert(place < 1 << (31 - other_material_shift));
        section.flag(
            index, own | shell_flag | (solid ? solid_center_flag : 0) | place << other_material_shift, level);
    }

    void append_cells(std::vector<std::int32_t>& words) {
        FlaggedSection section(surface_.chunk, surface_.section);
        for (const int index : cells_) flag_cell(index, section);
        section.append_to(words);
    }

    const SectionSurface& surface_;
    std::array<std::uint32_t, Section::voxel_count> claims_;  // By `Section::index_of`.
    std::vector<int> cells_;                                  // Those that are claimed.
    std::array<std::int32_t, std::size_t{cubes_across} * cubes_across> rows_{};
    int first_layer_ = cubes_across, last_layer_ = 0;
    std::vector<std::int32_t> cubes_, vertices_, materials_;
};

}  // namespace

bool append_shell_section(std::vector<std::int32_t>& words, const SectionSurface& surface) {
    if (surface.cubes.empty()) return false;
    SectionPacker packer(surface);
    if (packer.has_shell()) packer.append_to(words);
    return packer.has_shell();
}

}  // namespace karst::shell

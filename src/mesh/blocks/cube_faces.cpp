// Greedy meshing (Lysenko, "Meshing in a Minecraft game") on rows of bits. For each of the six directions, a
// shift and a mask give the visible faces of 16 cells at once. Two more masks say which faces may merge with
// the next, because they have the same material and even shading. The greedy pass then grows each rectangle
// along its row and across the following rows, and compares nothing but masks.
#include "mesh/blocks/face_corners.h"
#include "mesh/blocks/section_faces.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "mesh/blocks/cube_faces.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h, which compiles this file once for each target.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace karst::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr int side = section_side;

/// A bit for each of 16 values, set if it differs from its partner.
HWY_INLINE unsigned differing(const std::uint16_t* values, const std::uint16_t* partners) {
    const hn::CappedTag<std::uint16_t, side> tag;
    unsigned bits = 0;
    for (std::size_t i = 0; i < side; i += hn::Lanes(tag)) {
        std::array<std::uint8_t, 8> bytes{};
        hn::StoreMaskBits(tag, hn::Ne(hn::LoadU(tag, values + i), hn::LoadU(tag, partners + i)),
                          bytes.data());
        bits |= (bytes[0] | unsigned{bytes[1]} << 8) << i;
    }
    return bits;
}

constexpr glm::ivec3 along(int axis, int distance = 1) {
    return {axis == 0 ? distance : 0, axis == 1 ? distance : 0, axis == 2 ? distance : 0};
}

/// The faces of one direction, and which may join the next along u and along v.
struct Sheets {
    Rows faces;
    Rows joins_u, joins_v;
};

/// Joined faces share their corners, so they look the same as one if neither's shade varies along the join.
template <int Side, int Along, int Across>
void find_joins(const CubeSet& cubes, const Slopes* slopes, Rows& joins) {
    constexpr glm::ivec3 front = normal_of(static_cast<Face>(Side));
    joins.fill(0xFFFF);
    if (cubes.unlike != nullptr) {
        for (std::size_t i = 0; i < joins.size(); ++i)
            joins[i] = static_cast<std::uint16_t>(~(*cubes.unlike)[Along][i]);
    }
    for (int z = 0; z < side && slopes != nullptr; ++z) {
        for (int y = 0; y < side; ++y) {
            const auto sloped = [&](glm::ivec3 cell) {
                const PaddedRows& slope = (*slopes)[Along];
                return slope.shifted(y, z, cell - along(Across)) | slope.shifted(y, z, cell) |
                       slope.shifted(y, z, cell + along(Across));
            };
            joins[y + side * z] &=
                static_cast<std::uint16_t>(~(sloped(front) | sloped(front + along(Along))));
        }
    }
    if constexpr (Along == 1) {
        for (int z = 0; z < side; ++z) joins[side - 1 + side * z] = 0;
    } else if constexpr (Along == 2) {
        std::fill(joins.end() - side, joins.end(), 0);
    }
}

template <int Side>
bool find_faces(const CubeSet& cubes, Rows& faces) {
    for (int z = 0; z < side; ++z) {
        for (int y = 0; y < side; ++y) {
            const int i = y + side * z;
            faces[i] = static_cast<std::uint16_t>(
                cubes.cells[i] & ~cubes.hiding->shifted(y, z, normal_of(static_cast<Face>(Side))));
        }
    }
    std::uint16_t any = 0;
    for (const std::uint16_t row : faces) any |= row;
    return any != 0;
}

/// A rectangle of faces, from bit `u` of a row.
struct Patch {
    std::uint8_t row, u, width, height;
};

/// Returns how many patches it found. Rows that follow each other along v are `Stride` apart.
template <int Stride>
HWY_INLINE int merge_faces(Sheets& sheets, std::span<Patch> patches) {
    static constexpr std::array<std::uint16_t, side> empty{};
    int count = 0;
    for (int first = 0; first < side * side; first += 64) {
        std::uint64_t busy = 0;
        for (int i = 0; i < 64; i += side)
            busy |= std::uint64_t{differing(&sheets.faces[first + i], empty.data())} << i;
        // One loop over patches, with no branch for the end of a row, which is hard to predict.
        while (busy != 0) {
            const int row = first + std::countr_zero(busy);
            const unsigned faces = sheets.faces[row];
            const int u = std::countr_zero(faces);
            const int width = std::countr_one((faces >> 1 & sheets.joins_u[row]) >> u) + 1;
            const unsigned run = ((1u << width) - 1) << u;
            int height = 0;
            int at = row;
            for (bool joins = true; joins; at += Stride, ++height) {
                const unsigned left = sheets.faces[at] ^ run;
                sheets.faces[at] = static_cast<std::uint16_t>(left);
                busy &= ~(std::uint64_t{left == 0 && at < first + 64} << at % 64);
                joins = (sheets.joins_v[at] & sheets.faces[(at + Stride) % (side * side)] & run) == run;
            }
            patches[count++] = {static_cast<std::uint8_t>(row), static_cast<std::uint8_t>(u),
                                static_cast<std::uint8_t>(width), static_cast<std::uint8_t>(height)};
        }
    }
    return count;
}

/// The cell of a patch's first face, which has the same corners as the whole patch.
template <int Axis>
glm::ivec3 first_cell(Patch patch) {
    return Axis == 0 ? glm::ivec3(patch.row / side, patch.row % side, patch.u)
                     : glm::ivec3(patch.u, patch.row % side, patch.row / side);
}

/// Writes all but the uneven channels of light, and returns the `occluders_around` the quad if it is shaded.
template <int Side>
unsigned write_quad(Patch patch, const Section& section, const CubeSet& cubes, const SectionShade& shade,
                    BlockQuad& quad) {
    constexpr int axis = Side / 2;
    const glm::ivec3 cell = first_cell<axis>(patch);
    const glm::vec<3, std::uint16_t> low((shade.corner + cell + along(axis, Side % 2)) * mesh_steps);
    const std::uint32_t even = shade.light.even_bytes();
    quad = {{low.x, low.y, low.z},
            {static_cast<std::uint16_t>(patch.width * mesh_steps),
             static_cast<std::uint16_t>(patch.height * mesh_steps)},
            cubes.unlike != nullptr ? section.get(Section::index_of(cell.x, cell.y, cell.z)) : cubes.material,
            Side,
            0,
            0,
            0,
            {even, even, even, even}};
    if (!shade.occlusion && !shade.lit) return 0;
    const glm::ivec3 front = cell + normal_of(static_cast<Face>(Side));
    const unsigned nine = occluders_around<axis>(shade.occluders, front);
    const Occlusion occlusion = occlusions[shade.occlusion ? nine : 0];
    quad.occlusion = occlusion.corners;
    quad.flipped = occlusion.lean > 0 ? 1 : 0;
    return nine;
}

/// Each loop here is short and has no branch, so the processor works on several quads at once.
template <int Side>
void light_quads(const Patch* patches, const std::uint16_t* nines, const SectionShade& shade,
                 std::span<BlockQuad> quads) {
    constexpr int axis = Side / 2;
    for (const UnevenChannel& levels : shade.light.uneven()) {
        for (std::size_t i = 0; i < quads.size(); ++i)
            set_corner_light<axis>(levels, first_cell<axis>(patches[i]) + normal_of(static_cast<Face>(Side)),
                                   nines[i], quads[i].light);
    }
    for (std::size_t i = 0; i < quads.size(); ++i)
        choose_diagonal(quads[i], occlusions[shade.occlusion ? nines[i] : 0].lean);
}

template <int Side>
HWY_NOINLINE HWY_FLATTEN void add_side(const Section& section, const CubeSet& cubes,
                                       const SectionShade& shade, const Slopes* slopes, bool merge,
                                       std::vector<BlockQuad>& quads) {
    constexpr int axis = Side / 2;
    alignas(64) Sheets sheets;
    if (!find_faces<Side>(cubes, sheets.faces)) return;
    if (merge) {
        find_joins<Side, u_axis_of(axis), v_axis_of(axis)>(cubes, slopes, sheets.joins_u);
        find_joins<Side, v_axis_of(axis), u_axis_of(axis)>(cubes, slopes, sheets.joins_v);
    } else {
        sheets.joins_u = sheets.joins_v = {};
    }
    if constexpr (axis == 0) {
        for (Rows* const rows : {&sheets.faces, &sheets.joins_u, &sheets.joins_v}) transpose(*rows);
    }
    std::array<Patch, Section::voxel_count> patches;
    const int count = merge_faces < axis == 1 ? side : 1 > (sheets, patches);
    quads.resize(quads.size() + count);
    const std::span<BlockQuad> made = std::span(quads).last(count);
    std::array<std::uint16_t, Section::voxel_count> nines;
    for (int i = 0; i < count; ++i)
        nines[i] = static_cast<std::uint16_t>(write_quad<Side>(patches[i], section, cubes, shade, made[i]));
    if (!shade.light.uneven().empty()) light_quads<Side>(patches.data(), nines.data(), shade, made);
}

/// Adds the cells whose two neighbours differ in any of some planes. The outermost cells along an axis have
/// no slope along it, and no join depends on them.
template <int Axis, std::size_t Count>
HWY_INLINE void add_slope(std::span<const PaddedRows, Count> planes, PaddedRows& slope) {
    const hn::CappedTag<std::uint32_t, side> tag;
    const int lanes = static_cast<int>(hn::Lanes(tag));
    constexpr int step = std::array{0, 1, PaddedRows::side}[Axis];
    constexpr int end = PaddedRows::side * PaddedRows::side - step;
    for (int next = step; next < end; next += lanes) {
        // The last vector overlaps the one before it, which does no harm.
        const int i = std::min(next, end - lanes);
        auto bits = hn::LoadU(tag, &slope.rows[i]);
        for (const PaddedRows& plane : planes) {
            const auto before = hn::LoadU(tag, &plane.rows[i - step]);
            const auto after = hn::LoadU(tag, &plane.rows[i + step]);
            bits = bits | (Axis == 0 ? hn::ShiftLeft<1>(before) ^ hn::ShiftRight<1>(after) : before ^ after);
        }
        hn::StoreU(bits, tag, &slope.rows[i]);
    }
}

template <std::size_t Count>
HWY_INLINE void add_slopes(std::span<const PaddedRows, Count> planes, Slopes& slopes) {
    add_slope<0>(planes, slopes[0]);
    add_slope<1>(planes, slopes[1]);
    add_slope<2>(planes, slopes[2]);
}

HWY_FLATTEN void slopes_of(const SectionShade& shade, Slopes& slopes) {
    slopes = {};
    add_slopes(std::span<const PaddedRows, 1>(&shade.occluders, 1), slopes);
    // An even channel differs only where the occluders do.
    for (const UnevenChannel& levels : shade.light.uneven()) add_slopes(std::span(levels.planes), slopes);
}

void add_sides(const Section& section, const CubeSet& cubes, const SectionShade& shade, const Slopes* slopes,
               bool merge, std::vector<BlockQuad>& quads) {
    constexpr std::array by_side{add_side<0>, add_side<1>, add_side<2>,
                                 add_side<3>, add_side<4>, add_side<5>};
    for_each_bit(cubes.sides,
                 [&](int facing) { by_side[facing](section, cubes, shade, slopes, merge, quads); });
}

}  // namespace
}  // namespace karst::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace karst {

HWY_EXPORT(slopes_of);
HWY_EXPORT(add_sides);

void find_slopes(const SectionShade& shade, Slopes& slopes) {
    HWY_DYNAMIC_DISPATCH(slopes_of)(shade, slopes);
}

void add_cubes(const Section& section, const CubeSet& cubes, const SectionShade& shade, const Slopes* slopes,
               bool merge, std::vector<BlockQuad>& quads) {
    HWY_DYNAMIC_DISPATCH(add_sides)(section, cubes, shade, slopes, merge, quads);
}

}  // namespace karst
#endif

#include "formats/readers.h"

#include <glm/common.hpp>

#include "core/byte_reader.h"
#include "formats/bad_file.h"
#include "formats/color_table.h"
#include "formats/limits.h"
#include "formats/text.h"
#include "voxel/volume_builder.h"

namespace karst {
namespace {

constexpr std::uint32_t run_follows = 2, slice_ends = 6;

struct Header {
    std::span<const std::uint8_t> version;
    std::uint32_t bgra, negates_z, has_runs, has_masks, matrices;

    explicit Header(ByteReader& in)
        : version(in.bytes(4)),
          bgra(in.u32()),
          negates_z(in.u32()),
          has_runs(in.u32()),
          has_masks(in.u32()),
          matrices(in.u32()) {}

    [[nodiscard]] Paint paint(std::uint32_t word) const {
        const glm::vec<3, std::uint8_t> c(word, word >> 8, word >> 16);
        return paint_of(bgra != 0 ? Srgb8{c.z, c.y, c.x} : Srgb8{c.x, c.y, c.z});
    }
};

struct Matrix {
    std::string_view name;
    limits::Size size, position;
    ByteReader cells;  ///< From its first cell on.

    [[nodiscard]] bool in_world() const {
        const limits::Size reach = glm::abs(position) + size;
        return std::max({reach.x, reach.y, reach.z}) <= world_limit;
    }
};

/// Calls `visit(z, first cell of the slice, count, Paint)` for the solid runs, and reads to the matrix's end.
template <class Visit>
void for_each_run(const Header& header, const Matrix& matrix, ByteReader& in, Visit visit) {
    const std::int64_t area = matrix.size.x * matrix.size.y;
    const bool runs = header.has_runs != 0;
    for (int z = 0; z < matrix.size.z && (runs || area > 0); ++z) {
        for (std::int64_t cell = 0; runs || cell < area;) {
            std::uint32_t word = in.u32();
            if (runs && word == slice_ends) break;
            std::int64_t count = 1;
            if (runs && word == run_follows) {
                count = in.u32();
                word = in.u32();
            }
            if (in.overrun()) refuse("the file is cut short inside the matrix '{}'", excerpt(matrix.name));
            if (count > area - cell)
                refuse("the matrix '{}' has more cells than its size holds", excerpt(matrix.name));
            if (word >> 24 != 0 && count > 0) visit(z, cell, count, header.paint(word));
            cell += count;
        }
    }
}

/// Reads past a matrix, and counts its colours.
Matrix survey(const Header& header, ByteReader& in, ColorTable& colors, limits::VoxelBudget& budget) {
    const Matrix matrix{in.text(in.u8()), {in.u32(), in.u32(), in.u32()}, {in.i32(), in.i32(), in.i32()}, in};
    if (in.overrun()) refuse("the file is cut short inside the header of a matrix");
    limits::check_size(matrix.size);
    std::uint64_t solid = 0;
    for_each_run(header, matrix, in, [&](int, std::int64_t, std::int64_t count, Paint paint) {
        colors.count(paint, count);
        solid += count;
    });
    budget.spend(solid, matrix.size);
    if (solid > 0 && !matrix.in_world())
        throw_error(ErrorCode::too_large, "the matrix '{}' lies outside the world, which ends at +-{}",
                    excerpt(matrix.name), world_limit);
    return matrix;
}

Box canvas_of(const Header& header, const Matrix& matrix) {
    if (!matrix.in_world()) return {};
    VoxelPos low = VoxelPos::from(matrix.position);
    if (header.negates_z != 0) low.z = -low.z - static_cast<int>(matrix.size.z);
    return {low, low + glm::ivec3(matrix.size)};
}

Volume build(const Header& header, Matrix matrix, const ColorTable& colors) {
    VolumeBuilder builder;
    for_each_run(header, matrix, matrix.cells,
                 [&](int z, std::int64_t cell, std::int64_t count, Paint paint) {
                     const MaterialId id = colors.id(paint);
                     for (const std::int64_t end = cell + count; cell < end;) {
                         const limits::Size local(cell % matrix.size.x, cell / matrix.size.x, z);
                         const std::int64_t length = std::min(end - cell, matrix.size.x - local.x);
                         VoxelPos first = VoxelPos::from(matrix.position + local);
                         if (header.negates_z != 0) first.z = -1 - first.z;
                         builder.add_row(first, length, id);
                         cell += length;
                     }
                 });
    return builder.finish();
}

}  // namespace

bool is_qb(std::span<const std::uint8_t> bytes) {
    ByteReader in(bytes);
    const Header header(in);
    // A version is a few small numbers. Many other files start with a word and then zeros.
    return !in.overrun() && std::ranges::max(header.version) > 0 && std::ranges::max(header.version) < ' ' &&
           (header.bgra | header.negates_z | header.has_runs | header.has_masks) <= 1 &&
           (header.matrices > 0 || in.remaining() == 0);
}

VoxelFile decode_qb(std::span<const std::uint8_t> bytes) {
    ByteReader in(bytes);
    const Header header(in);
    if (in.overrun()) refuse("the file is cut short inside its header");
    if (header.matrices > limits::models)
        throw_error(ErrorCode::too_large, "it claims {} matrices, and the limit is {}", header.matrices,
                    limits::models);
    VoxelFile file{.format = "Qubicle"};
    ColorTable colors;
    limits::VoxelBudget budget;
    std::vector<Matrix> matrices;
    // Goxel can count more matrices than it writes.
    while (matrices.size() < header.matrices && (matrices.empty() || in.remaining() > 0))
        matrices.push_back(survey(header, in, colors, budget));
    if (matrices.size() < header.matrices) {
        file.warnings.push_back(fmt::format("it ends after {} of its {} matrices, so it may be cut short",
                                            matrices.size(), header.matrices));
    }
    colors.make_materials(file);

    ModelSet& set = file.content;
    for (const Matrix& matrix : matrices) {
        const auto model = static_cast<std::uint32_t>(set.models.size());
        set.models.push_back(build(header, matrix, colors));
        file.content.canvases.push_back(canvas_of(header, matrix));
        set.nodes.push_back({.name = std::string(matrix.name), .models = {{0, model}}});
    }
    return file;
}

}  // namespace karst

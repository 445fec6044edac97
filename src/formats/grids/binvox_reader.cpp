// Reads Patrick Min's binvox format (patrickmin.com/binvox/binvox.html): a text header, and then pairs of a
// value and a count. No packaged library reads it.
#include <array>
#include <cmath>
#include <glm/common.hpp>

#include "core/byte_reader.h"
#include "formats/bad_file.h"
#include "formats/limits.h"
#include "formats/numbers.h"
#include "formats/readers.h"
#include "formats/single_model.h"
#include "formats/text.h"
#include "voxel/volume_builder.h"

namespace karst {
namespace {

struct BinvoxHeader {
    int version = 0;
    limits::Size size{-1};
};

BinvoxHeader read_binvox_header(ByteReader& in) {
    BinvoxHeader header;
    for (bool has_size = false;;) {
        std::string_view line = in.line();
        if (in.overrun()) refuse("the file is cut short inside its header");
        const std::string_view keyword = take_word(line);
        if (header.version == 0) {
            header.version = parse_number<int>(line).value_or(0);
            if (header.version != 1 && header.version != 2)
                throw_error(ErrorCode::unsupported, "it is binvox version '{}', and only 1 and 2 are read",
                            excerpt(line));
        } else if (keyword == "dim") {
            const auto sides = parse_numbers<std::int64_t, 3>(line);
            if (!sides) refuse("its 'dim' line has '{}', and not three whole numbers", excerpt(line));
            // The author's own reader takes the sides from the slowest axis to the fastest.
            header.size = {(*sides)[0], (*sides)[2], (*sides)[1]};
            limits::check_size(header.size);
            has_size = true;
        } else if (keyword == "data") {
            if (!has_size) refuse("its header has no 'dim' line");
            return header;
        }
    }
}

/// Calls `visit(first cell, count, value)` for the solid runs, and returns how many bytes are left over.
template <class Visit>
std::size_t for_each_binvox_run(const BinvoxHeader& header, ByteReader in, Visit visit) {
    const std::int64_t cells = header.size.x * header.size.y * header.size.z;
    for (std::int64_t cell = 0; cell < cells;) {
        const int value = in.u8();
        const int count = in.u8();
        if (in.overrun()) refuse("the file is cut short after {} of its {} cells", cell, cells);
        if (count > cells - cell) refuse("it has more than the {} cells that its size holds", cells);
        if (value != 0 && count > 0) visit(cell, count, header.version == 1 ? 1 : value);
        cell += count;
    }
    return in.remaining();
}

/// The format has no colours. The value 1 is the grey of a mesh without any, and the hues of the others lie a
/// golden angle apart, so that neighbouring values differ.
Material binvox_material(int value) {
    const float hue = static_cast<float>(value) * 0.381966f;
    const glm::vec3 wave = glm::abs(glm::fract(hue + glm::vec3(0, 1, 2) / 3.0f) * 2.0f - 1.0f);
    return {.name = fmt::format("value-{}", value),
            .color = value == 1 ? glm::vec3(0.6f) : 0.05f + 0.75f * wave * wave};
}

}  // namespace

VoxelFile decode_binvox(std::span<const std::uint8_t> bytes, const ReadOptions& options) {
    ByteReader in(bytes);
    const BinvoxHeader header = read_binvox_header(in);
    VoxelFile file{.format = fmt::format("binvox {}", header.version)};
    std::uint64_t solid = 0;
    std::array<bool, 256> used{};
    const std::size_t left_over = for_each_binvox_run(header, in, [&](std::int64_t, int count, int value) {
        solid += count;
        used[value] = true;
    });
    if (left_over > 2)  // A last empty run or a line ending is harmless.
        file.warnings.push_back(fmt::format("the {} bytes after its last cell are ignored", left_over));
    limits::VoxelBudget().spend(solid, header.size);
    limits::request_memory(options, solid * sizeof(MaterialId));

    std::array<MaterialId, 256> ids{};
    for (int value = 1; value < std::ssize(ids); ++value) {
        if (used[value]) ids[value] = must(file.content.materials.add(binvox_material(value)));
    }
    // Y runs fastest, then Z, then X. They are the axes of the mesh that it was made from.
    const glm::ivec3 size(header.size);
    VolumeBuilder builder;
    for_each_binvox_run(header, in, [&](std::int64_t cell, int count, int value) {
        VoxelPos p =
            VoxelPos::from(limits::Size(cell / size.y / size.z, cell % size.y, cell / size.y % size.z));
        for (int i = 0; i < count; ++i) {
            builder.add(p, ids[value]);
            if (++p.y < size.y) continue;
            p = p.z + 1 < size.z ? VoxelPos{p.x, 0, p.z + 1} : VoxelPos{p.x + 1, 0, 0};
        }
    });
    set_single_model(file, builder.finish());
    file.content.canvases.push_back({{}, VoxelPos::from(size)});
    return file;
}

}  // namespace karst

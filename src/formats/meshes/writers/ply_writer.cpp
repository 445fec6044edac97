// Writes binary PLY. It reads the spool three times: to count the vertices for the header, to write them, and
// to write the faces.
#include <numeric>

#include "core/fail.h"
#include "formats/meshes/writers/welder.h"
#include "formats/meshes/writers/writers.h"
#include "karst/core/color.h"

namespace karst::meshes {
namespace {

using Color = std::array<std::uint8_t, 4>;

constexpr const char* color_properties =
    "property uchar red\nproperty uchar green\nproperty uchar blue\nproperty uchar alpha\n";

struct Layout {
    bool doubles;
    /// Blocks that share their vertices have no one normal or colour there.
    bool colors_on_faces;

    [[nodiscard]] std::string header(std::uint64_t vertices, std::uint64_t triangles) const {
        std::string text = fmt::format(
            "ply\nformat binary_little_endian 1.0\ncomment Karst\nelement vertex {0}\n"
            "property {1} x\nproperty {1} y\nproperty {1} z\n",
            vertices, doubles ? "double" : "float");
        if (!colors_on_faces) text += "property float nx\nproperty float ny\nproperty float nz\n";
        if (!colors_on_faces) text += color_properties;
        text += fmt::format("element face {}\nproperty list uchar uint vertex_indices\n", triangles);
        if (colors_on_faces) text += color_properties;
        return text + "end_header\n";
    }
};

std::vector<Color> colors_of(const std::vector<Surface>& surfaces) {
    std::vector<Color> colors;
    for (const Surface& surface : surfaces) {
        const Srgb8 color = to_srgb8(surface.color);
        colors.push_back(
            {color.r, color.g, color.b, static_cast<std::uint8_t>(std::lround(surface.alpha() * 255))});
    }
    return colors;
}

/// Visits all pieces with the numbers of their vertices in the file.
void read_numbered(Assembly& assembly,
                   const std::function<void(const PlacedPiece&, const Welder::Numbers&)>& visit) {
    Welder welder(true);
    std::uint64_t count = 0;
    assembly.read_flat([&](const Node&, const PlacedPiece& piece) {
        Welder::Numbers numbers;
        if (assembly.watertight) {
            numbers = welder.weld(piece);
        } else {
            numbers.of_vertex.resize(piece.vertices.size());
            numbers.fresh.resize(piece.vertices.size());
            std::iota(numbers.of_vertex.begin(), numbers.of_vertex.end(), count);
            std::iota(numbers.fresh.begin(), numbers.fresh.end(), 0);
        }
        count += numbers.fresh.size();
        visit(piece, numbers);
    });
}

}  // namespace

Result<> write_ply(Assembly& assembly, StagedFile& file, Outputs& outputs) {
    const std::vector<Surface>& surfaces = assembly.spool.surfaces();
    const std::vector<Color> colors = colors_of(surfaces);
    const Layout layout{
        .doubles = assembly.reach() > exact_float_reach,
        .colors_on_faces = assembly.watertight && !std::ranges::all_of(surfaces, &Surface::smooth)};
    std::uint64_t vertices = 0;
    read_numbered(assembly, [&](const PlacedPiece&, const Welder::Numbers& numbers) {
        vertices += numbers.fresh.size();
    });
    if (vertices > std::numeric_limits<std::uint32_t>::max())
        return fail_on(outputs.path(), ErrorCode::too_large,
                       "there are {} vertices, and PLY holds fewer than 2^32", vertices);

    file.write(layout.header(vertices, assembly.triangles()));
    std::string bytes;
    read_numbered(assembly, [&](const PlacedPiece& piece, const Welder::Numbers& numbers) {
        bytes.clear();
        for (const std::uint32_t i : numbers.fresh) {
            const PlacedPiece::Vertex& vertex = piece.vertices[i];
            if (layout.doubles) append(bytes, vertex.position);
            if (!layout.doubles) append(bytes, glm::vec3(vertex.position));
            if (!layout.colors_on_faces) append(bytes, vertex.normal, colors[vertex.surface]);
        }
        file.write(bytes);
    });
    read_numbered(assembly, [&](const PlacedPiece& piece, const Welder::Numbers& numbers) {
        bytes.clear();
        for (const auto& triangle : piece.triangles) {
            append(bytes, std::uint8_t{3});
            for (const std::uint32_t i : triangle)
                append(bytes, static_cast<std::uint32_t>(numbers.of_vertex[i]));
            if (layout.colors_on_faces) append(bytes, colors[piece.surface_of(triangle)]);
        }
        file.write(bytes);
    });
    return {};
}

}  // namespace karst::meshes

// Writes binary STL, which has only 32-bit floats and no colours. The number of triangles is filled in last,
// since those that rounding collapses are dropped.
#include <glm/geometric.hpp>

#include "core/fail.h"
#include "formats/meshes/writers/writers.h"

namespace karst::meshes {
namespace {

constexpr std::size_t title_size = 80;
/// Beyond this a float cannot tell the sides of a voxel apart.
constexpr double max_reach = 1 << 23;

}  // namespace

Result<> write_stl(Assembly& assembly, StagedFile& file, Outputs& outputs) {
    if (assembly.triangles() > std::numeric_limits<std::uint32_t>::max())
        return fail_on(outputs.path(), ErrorCode::too_large,
                       "there are {} triangles, and STL holds fewer than 2^32", assembly.triangles());
    if (assembly.reach() > exact_float_reach) {
        const std::string cause = fmt::format("it reaches {:.0f} voxels from the origin", assembly.reach());
        if (assembly.reach() > max_reach)
            return fail_on(outputs.path(), ErrorCode::too_large,
                           "{}, too far for STL's numbers; centre the origin", cause);
        outputs.warn(outputs.path().string() + ": " + cause +
                     ", where STL's numbers lose detail; centre the origin");
    }

    // A title that began with "solid" would pass for the text format.
    std::string bytes = "Binary STL from Karst";
    bytes.resize(title_size + sizeof(std::uint32_t));
    file.write(bytes);
    std::uint32_t count = 0;
    assembly.read_flat([&](const Node&, const PlacedPiece& piece) {
        bytes.clear();
        for (const auto& triangle : piece.triangles) {
            const glm::vec3 a = piece.vertices[triangle[0]].position;
            const glm::vec3 b = piece.vertices[triangle[1]].position;
            const glm::vec3 c = piece.vertices[triangle[2]].position;
            // Where rounding joins two corners, the triangles on the other sides meet.
            if (a == b || b == c || c == a) continue;
            const glm::dvec3 area = glm::cross(glm::dvec3(b) - glm::dvec3(a), glm::dvec3(c) - glm::dvec3(a));
            const glm::vec3 normal = area == glm::dvec3(0) ? area : glm::normalize(area);
            append(bytes, normal, a, b, c, std::uint16_t{0});
            ++count;
        }
        file.write(bytes);
    });
    file.seek(title_size);
    file.write(std::array{count});
    return {};
}

}  // namespace karst::meshes

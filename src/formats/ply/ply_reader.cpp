// Reads a PLY file as a mesh if it has faces, and otherwise as a point cloud.
#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

#include "formats/bad_file.h"
#include "formats/meshes/surfaces.h"
#include "formats/numbers.h"
#include "formats/ply/ply_geometry.h"
#include "formats/ply/point_cloud.h"
#include "formats/readers.h"
#include "formats/text.h"
#include "formats/triangles/side_files.h"
#include "formats/triangles/voxelizer.h"

namespace karst::ply {
namespace {

using triangles::TriangleMesh;

/// What the comments of a header say. PLY has no other place for its textures or its axes.
struct HeaderNotes {
    std::vector<std::string_view> textures;
    bool z_up = false, from_voxel_editor = false, from_karst = false;

    explicit HeaderNotes(const FileHeader& header) {
        for (const std::string& comment : header.comments) {
            std::string_view rest = comment;
            if (lower_case(take_word(rest)) == "texturefile") {
                textures.push_back(rest);
            } else {
                note_author(comment);
            }
        }
    }

    void note_author(std::string_view comment) {
        constexpr std::string_view goxel = "Generated from Goxel ";
        if (comment == "Karst") from_karst = true;
        if (comment.starts_with("Created by Blender") || comment.starts_with("Created in Blender"))
            z_up = true;
        if (comment.find("MagicaVoxel") != std::string_view::npos) z_up = from_voxel_editor = true;
        if (!comment.starts_with(goxel)) return;
        from_voxel_editor = true;
        // Goxel turns its exports to Y up from version 0.12 on.
        comment.remove_prefix(goxel.size());
        z_up =
            take_until(comment, '.') == "0" && parse_number<int>(take_until(comment, '.')).value_or(12) < 12;
    }
};

glm::vec3 linear_of_bytes(glm::u8vec4 color) {
    return to_linear({color.r, color.g, color.b});
}

/// Hands a file's faces to the voxeliser. A texture takes the place of colours, since programs write any
/// colour beside one.
class FaceMesher {
public:
    FaceMesher(const Geometry& geometry, const HeaderNotes& notes, triangles::SideFiles& side_files)
        : geometry_(geometry), notes_(notes), side_files_(side_files) {
        // Where a file has both kinds of colour, those of its vertices count unless they are all the same.
        const auto& colors = geometry.vertex_colors;
        by_face_ = !geometry.face_colors.empty() &&
                   std::ranges::adjacent_find(colors, std::not_equal_to()) == colors.end();
    }

    TriangleMesh build() {
        triangles::Triangulator triangulator;
        std::vector<triangles::Corner> corners;
        for (std::size_t i = 0; i < geometry_.faces.size(); ++i) {
            const PolygonFace& face = geometry_.faces[i];
            const std::optional<std::uint32_t> textured = textured_material(face.texture);
            corners.assign(face.count, {});
            for (std::uint32_t k = 0; k < face.count; ++k) {
                const std::size_t corner = face.first + k;
                corners[k].position = mesh_.local(geometry_.positions[geometry_.corners[corner]]);
                if (textured) {
                    corners[k].uv = uv_at(corner);
                } else if (const std::optional<glm::u8vec4> color = color_at(i, corner)) {
                    corners[k].color = linear_of_bytes(*color);
                }
            }
            triangulator.add(corners, textured ? *textured : colored_material(color_at(i, face.first)),
                             mesh_);
        }
        return std::move(mesh_);
    }

private:
    [[nodiscard]] std::optional<glm::u8vec4> color_at(std::size_t face, std::size_t corner) const {
        if (by_face_) return geometry_.face_colors[face];
        if (geometry_.vertex_colors.empty()) return std::nullopt;
        return geometry_.vertex_colors[geometry_.corners[corner]];
    }

    [[nodiscard]] glm::vec2 uv_at(std::size_t corner) const {
        const glm::vec2 uv = geometry_.corner_uvs.empty() ? geometry_.vertex_uvs[geometry_.corners[corner]]
                                                          : geometry_.corner_uvs[corner];
        return {uv.x, 1 - uv.y};
    }

    std::uint32_t add_material(triangles::MeshMaterial material) {
        material.color = glm::vec4(1);
        mesh_.materials.push_back(std::move(material));
        return static_cast<std::uint32_t>(mesh_.materials.size() - 1);
    }

    /// Alpha means glass only in Karst's own files. Scanners leave it 0, or keep other data in it.
    std::uint32_t colored_material(std::optional<glm::u8vec4> color) {
        if (!color) return TriangleMesh::grey;
        if (!notes_.from_karst || color->a == 255) return TriangleMesh::white;
        const auto [known, is_new] = glasses_.try_emplace(color->a);
        const float glass =
            std::min((1 - static_cast<float>(color->a) / 255) / meshes::alpha_per_transmission, 1.0f);
        if (is_new) known->second = add_material({.finish = {.glass = glass}});
        return known->second;
    }

    std::optional<std::uint32_t> textured_material(int texture) {
        const bool has_uvs = !geometry_.corner_uvs.empty() || !geometry_.vertex_uvs.empty();
        if (!has_uvs || texture < 0 || texture >= std::ssize(notes_.textures)) return std::nullopt;
        const auto [known, is_new] = textures_.try_emplace(texture);
        if (!is_new) return known->second;
        const std::string_view name = notes_.textures[texture];
        const auto picture = guarded([&] { return side_files_.picture(side_files_.read(name)); });
        if (picture) {
            known->second = add_material({.color_map = {.picture = *picture}});
        } else {
            side_files_.skip(
                fmt::format("left out a texture, '{}': {}", excerpt(name), picture.error().message));
        }
        return known->second;
    }

    const Geometry& geometry_;
    const HeaderNotes& notes_;
    triangles::SideFiles& side_files_;
    bool by_face_ = false;
    TriangleMesh mesh_;
    std::map<int, std::uint32_t> glasses_;
    std::map<int, std::optional<std::uint32_t>> textures_;
};

std::vector<CloudPoint> points_of(const Geometry& geometry, bool z_up, VoxelFile& file) {
    // Training leaves a haze of Gaussians that are too faint to see.
    constexpr std::uint8_t least_opacity = 26;
    constexpr double farthest = 1e30;
    const Srgb8 grey = to_srgb8(triangles::MeshMaterial().color);
    std::vector<CloudPoint> points;
    points.reserve(geometry.positions.size());
    std::size_t unplaced = 0;
    for (std::size_t i = 0; i < geometry.positions.size(); ++i) {
        const glm::dvec3 p = geometry.positions[i];
        const glm::u8vec4 color = geometry.vertex_colors.empty() ? glm::u8vec4(grey.r, grey.g, grey.b, 255)
                                                                 : geometry.vertex_colors[i];
        const std::uint8_t weight = geometry.is_splat ? color.a : 255;
        // A depth camera writes NaN for each pixel that saw nothing.
        const bool placed = std::abs(p.x) + std::abs(p.y) + std::abs(p.z) < farthest;
        unplaced += placed ? 0 : 1;
        if (placed && weight >= least_opacity)
            points.push_back({z_up ? glm::dvec3(p.x, p.z, -p.y) : p, {color.r, color.g, color.b}, weight});
    }
    if (unplaced > 0) file.left_out.push_back(fmt::format("points with no finite position ({})", unplaced));
    if (const std::size_t faint = geometry.positions.size() - unplaced - points.size(); faint > 0)
        file.left_out.push_back(fmt::format("splats under a tenth opaque ({})", faint));
    if (geometry.is_splat)
        file.left_out.emplace_back("the splats' shapes, and how their colours vary with the view");
    if (points.empty())
        refuse("none of its {} points is visible and has a finite position", geometry.positions.size());
    return points;
}

bool has_partial_alpha(const std::vector<glm::u8vec4>& colors) {
    return std::ranges::any_of(colors, [](glm::u8vec4 color) { return color.a > 0 && color.a < 255; });
}

}  // namespace
}  // namespace karst::ply

namespace karst {

VoxelFile decode_ply(std::span<const std::uint8_t> bytes, const ReadOptions& options,
                     const std::optional<std::filesystem::path>& folder) {
    const ply::FileHeader header = ply::parse_header(bytes);
    const ply::HeaderNotes notes(header);
    VoxelFile file{.kind = FileKind::mesh};
    ply::Geometry geometry = ply::read_geometry(header, options, file);
    if (!notes.from_karst && !geometry.is_splat &&
        (ply::has_partial_alpha(geometry.vertex_colors) || ply::has_partial_alpha(geometry.face_colors)))
        file.left_out.emplace_back("the alpha of its colours");
    const bool z_up = options.z_up.value_or(notes.z_up);

    if (geometry.faces.empty()) {
        file.format = geometry.is_splat ? "PLY Gaussian splats" : "PLY point cloud";
        const std::vector<ply::CloudPoint> points = ply::points_of(geometry, z_up, file);
        geometry = {};
        ply::voxelize_points(points, notes.from_voxel_editor, options, file);
        return file;
    }
    file.format = "PLY mesh";
    triangles::SideFiles side_files(folder, options);
    triangles::TriangleMesh mesh = ply::FaceMesher(geometry, notes, side_files).build();
    geometry = {};
    ReadOptions upright = options;
    upright.z_up = z_up;
    triangles::voxelize(std::move(mesh), upright, file);
    side_files.add_warnings(file.warnings);
    file.side_files = side_files.paths();
    return file;
}

}  // namespace karst

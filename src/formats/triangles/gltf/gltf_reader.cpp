// Gathers the triangles of a glTF file's default scene at rest. It first adds up what they will cost, so that
// a file that is too large is refused before any is built.
#include <algorithm>
#include <cmath>
#include <glm/matrix.hpp>

#include "formats/bad_file.h"
#include "formats/limits.h"
#include "formats/text.h"
#include "formats/triangles/gltf/extensions.h"
#include "formats/triangles/gltf/primitive.h"
#include "formats/triangles/mesh_readers.h"

namespace karst::triangles::gltf {
namespace {

/// Triangles times the morph targets and sets of joints that move them.
constexpr double max_posing_work = 1 << 26;

bool uses_relief_maps(const Json& material) {
    return material.contains("normalTexture") || material.contains("occlusionTexture");
}

void name_unread_parts(const Json& root, VoxelFile& file) {
    if (!member(root, "animations").empty()) file.left_out.emplace_back("animations");
    if (!member(root, "cameras").empty()) file.left_out.emplace_back("cameras");
    if (member(root, "scenes").size() > 1) file.left_out.emplace_back("scenes other than the default");
    if (!extension(root, "KHR_materials_variants").is_null())
        file.left_out.emplace_back("material variants other than the default");
    const Json& materials = member(root, "materials");
    if (std::ranges::any_of(materials, uses_relief_maps))
        file.left_out.emplace_back("normal and occlusion maps");
}

class SceneReader {
public:
    SceneReader(Document& document, SideFiles& side_files)
        : options_(side_files.options()),
          document_(document),
          scene_(document),
          materials_(document, side_files, mesh_) {}

    TriangleMesh read(VoxelFile& file) {
        check_cost();
        for (const Json* const node : scene_.shown()) add_node(*node);
        if (has_lines_) file.left_out.emplace_back("lines and points");
        if (has_morphs_) file.left_out.emplace_back("morph targets, apart from their default weights");
        return std::move(mesh_);
    }

private:
    struct MeshCost {
        /// In the second, a primitive counts as at least a few triangles, for the work of looking at it.
        double triangles = 0, padded_triangles = 0;
        double skinning = 0;  ///< Triangles times their sets of joints.
    };

    [[nodiscard]] const Json& mesh_of(const Json& node) const {
        return document_.item("meshes", node["mesh"]);
    }

    const MeshCost& cost_of(const Json& mesh) {
        const auto [entry, is_new] = costs_.try_emplace(&mesh);
        MeshCost& cost = entry->second;
        if (!is_new) return cost;
        for (const Json& primitive : member(mesh, "primitives")) {
            const auto triangles = static_cast<double>(count_triangles(document_, primitive));
            cost.triangles += triangles;
            cost.padded_triangles += std::max(triangles, 4.0);
            cost.skinning += triangles * static_cast<double>(count_joint_sets(primitive));
            has_lines_ = has_lines_ || is_lines_or_points(primitive);
            has_morphs_ = has_morphs_ || primitive.contains("targets");
        }
        return cost;
    }

    void check_cost() {
        MeshCost total;
        double posing = 0;
        for (const Json* const node : scene_.shown()) {
            const MeshCost& cost = cost_of(mesh_of(*node));
            const auto copies = static_cast<double>(Instances(document_, *node).size());
            const auto targets = static_cast<double>(scene_.weights_of(*node).size());
            total.triangles += copies * cost.triangles;
            // Instances share the work of looking at the primitives.
            total.padded_triangles += std::max(copies * cost.triangles, cost.padded_triangles);
            check_triangle_count(static_cast<std::uint64_t>(std::min(total.padded_triangles, 1e18)));
            posing += std::max(copies, 1.0) *
                      (cost.triangles * targets + (node->contains("skin") ? cost.skinning : 0));
        }
        if (posing > max_posing_work)
            throw_error(
                ErrorCode::too_large,
                "it is too large: its triangles times their morph targets and sets of joints are more "
                "than {:.0f}",
                max_posing_work);
        const auto triangles = static_cast<std::size_t>(total.triangles);
        limits::request_memory(options_, triangles * sizeof(Triangle));
    }

    /// A primitive with no material is plain, like a mesh of any other format that has none.
    const MaterialBinding& material_of(const Json& primitive, const glm::dmat4& world) {
        static const MaterialBinding grey{TriangleMesh::grey};
        static const MaterialBinding white{TriangleMesh::white};
        if (primitive.contains("material"))
            return materials_.bind(primitive["material"], std::cbrt(std::abs(glm::determinant(world))));
        return member(primitive, "attributes").contains("COLOR_0") ? white : grey;
    }

    void add_node(const Json& node) {
        const Instances instances(document_, node);
        const glm::dmat4& world = scene_.world_of(node);
        const VertexPose pose{scene_.weights_of(node), scene_.joints_of(node)};
        for (const Json& primitive : member(mesh_of(node), "primitives")) {
            if (count_triangles(document_, primitive) == 0) continue;
            const PosedPrimitive posed(document_, primitive, material_of(primitive, world), pose);
            for (std::size_t i = 0; i < instances.size(); ++i) posed.add_to(mesh_, world * instances.at(i));
        }
    }

    const ReadOptions& options_;
    Document& document_;
    SceneGraph scene_;
    TriangleMesh mesh_;
    Materials materials_;
    std::map<const Json*, MeshCost> costs_;
    bool has_lines_ = false, has_morphs_ = false;
};

}  // namespace
}  // namespace karst::triangles::gltf

namespace karst::triangles {

TriangleMesh read_gltf(std::span<const std::uint8_t> bytes, SideFiles& side_files, VoxelFile& file) {
    file.format = "glTF mesh";
    try {
        gltf::Document document(bytes, side_files);
        gltf::check_extensions(document.root(), file);
        gltf::name_unread_parts(document.root(), file);
        return gltf::SceneReader(document, side_files).read(file);
    } catch (const gltf::Json::exception& error) {
        std::string_view cause = error.what();
        take_until(cause, ' ');  // The exception's id.
        const bool is_syntax = dynamic_cast<const gltf::Json::parse_error*>(&error) != nullptr;
        refuse("its JSON {}: {}",
               is_syntax ? "is damaged or cut short" : "has a value that glTF does not allow there",
               excerpt(cause, 120));
    }
}

}  // namespace karst::triangles

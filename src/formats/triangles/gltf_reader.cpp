// Walks a glTF scene's nodes, and gathers their triangles in world space. Skinned meshes are posed by their
// joints as the file has them; animations and morph targets are left out.
#include <deque>
#include <glm/gtc/quaternion.hpp>
#include <glm/mat4x4.hpp>

#include "formats/bad_file.h"
#include "formats/text.h"
#include "formats/triangles/gltf_document.h"
#include "formats/triangles/mesh_readers.h"

namespace karst::triangles {
namespace {

constexpr double list_mode = 4, strip_mode = 5, fan_mode = 6;

glm::dmat4 matrix_of(const Json& node) {
    glm::dmat4 matrix(1);
    if (node.contains("matrix")) {
        for (int i = 0; i < 16; ++i) matrix[i / 4][i % 4] = node["matrix"].at(i).get<double>();
        return matrix;
    }
    const glm::dvec4 q = numbers(node, "rotation", {0, 0, 0, 1});
    const glm::dvec4 scale = numbers(node, "scale", glm::dvec4(1));
    matrix = glm::mat4_cast(glm::normalize(glm::dquat(q.w, q.x, q.y, q.z)));
    for (int axis = 0; axis < 3; ++axis) matrix[axis] *= scale[axis];
    matrix[3] = {glm::dvec3(numbers(node, "translation", glm::dvec4(0))), 1};
    return matrix;
}

/// A number from an accessor that is used as an index.
std::size_t as_index(double value) {
    if (value >= 0 && value <= 0xFFFFFFFF) return static_cast<std::size_t>(value);
    refuse("an index is {}", value);
}

void check_extensions(const Json& root, VoxelFile& file) {
    for (const Json& entry : member(root, "extensionsRequired")) {
        const auto name = entry.get<std::string>();
        if (name.ends_with("_compression"))
            throw_error(
                ErrorCode::unsupported,
                "its meshes are packed with {}, which Karst cannot read; export it without compression",
                excerpt(name));
    }
    for (const Json& entry : member(root, "extensionsUsed")) {
        if (entry == "EXT_mesh_gpu_instancing" && file.warnings.empty())
            file.warnings.emplace_back("meshes that EXT_mesh_gpu_instancing repeats appear only once");
    }
    if (!member(root, "animations").empty()) file.left_out.emplace_back("animations");
}

class GltfReader {
public:
    GltfReader(Bytes bytes, SideFiles& side_files) : side_files_(side_files), document_(bytes, side_files) {}

    TriangleMesh read(VoxelFile& file) {
        check_extensions(document_.root(), file);
        const std::vector<const Json*> shown = place_nodes();
        std::uint64_t total = 0;
        for (const Json* const node : shown)
            check_triangle_count(total += triangles_of(document_.item("meshes", (*node)["mesh"])));
        for (const Json* const node : shown) {
            for (const Json& primitive : member(document_.item("meshes", (*node)["mesh"]), "primitives"))
                add(primitive, *node);
        }
        if (has_lines_) file.left_out.emplace_back("lines and points");
        if (has_morphs_) file.left_out.emplace_back("morph targets");
        return std::move(mesh_);
    }

private:
    /// Works out where the scene's nodes are, and returns those that have a mesh.
    std::vector<const Json*> place_nodes() {
        const Json& root = document_.root();
        std::deque<std::pair<const Json*, glm::dmat4>> pending;
        const auto add_all = [&](const Json& list, const glm::dmat4& parent) {
            for (const Json& reference : list)
                pending.emplace_back(&document_.item("nodes", reference), parent);
        };
        if (member(root, "scenes").empty()) {
            std::set<std::size_t> children;
            for (const Json& node : member(root, "nodes")) {
                for (const Json& child : member(node, "children"))
                    children.insert(document_.index("nodes", child));
            }
            for (std::size_t i = 0; i < member(root, "nodes").size(); ++i) {
                if (!children.contains(i)) add_all(Json::array({i}), glm::dmat4(1));
            }
        } else {
            add_all(member(document_.item("scenes", whole(root, "scene")), "nodes"), glm::dmat4(1));
        }
        std::vector<const Json*> shown;
        for (; !pending.empty(); pending.pop_front()) {
            const Json& node = *pending.front().first;
            const auto [world, is_new] = worlds_.try_emplace(&node, pending.front().second * matrix_of(node));
            if (!is_new) refuse("its nodes are no tree: one has two parents, or is its own ancestor");
            if (node.contains("mesh")) shown.push_back(&node);
            add_all(member(node, "children"), world->second);
        }
        return shown;
    }

    /// The accessor that has an element for each corner. Null if the primitive has no surface.
    const Json& corners_of(const Json& primitive) {
        static const Json none;
        const double mode = number(primitive, "mode", list_mode);
        const Json& positions = member(member(primitive, "attributes"), "POSITION");
        has_lines_ = has_lines_ || mode < list_mode;
        if (mode < list_mode || mode > fan_mode || positions.is_null()) return none;
        const Json& source = document_.item("accessors", positions);
        if (!source.contains("bufferView") && !source.contains("sparse")) return none;  // All zeros.
        has_morphs_ = has_morphs_ || primitive.contains("targets");
        return primitive.contains("indices") ? primitive["indices"] : positions;
    }

    std::size_t count_triangles(const Json& primitive) {
        const Json& corners = corners_of(primitive);
        if (corners.is_null()) return 0;
        const std::size_t count = whole(document_.item("accessors", corners), "count");
        return number(primitive, "mode", list_mode) == list_mode ? count / 3
                                                                 : std::max<std::size_t>(count, 2) - 2;
    }

    /// A primitive counts as at least a few, for the work of looking at it.
    std::uint64_t triangles_of(const Json& mesh) {
        const auto [count, is_new] = counts_.try_emplace(&mesh);
        if (!is_new) return count->second;
        for (const Json& primitive : member(mesh, "primitives"))
            count->second += std::max<std::size_t>(count_triangles(primitive), 4);
        return count->second;
    }

    const std::vector<glm::dmat4>& joints_of(const Json& skin) {
        const auto [joints, is_new] = skins_.try_emplace(&skin);
        if (!is_new) return joints->second;
        const std::optional<Accessor> binds = optional_accessor(member(skin, "inverseBindMatrices"));
        for (const Json& reference : member(skin, "joints")) {
            const auto world = worlds_.find(&document_.item("nodes", reference));
            glm::dmat4 bind(1);
            for (int column = 0; column < 4 && binds; ++column)
                bind[column] = binds->at(joints->second.size(), std::size_t{4} * column);
            joints->second.push_back(world != worlds_.end() ? world->second * bind : glm::dmat4(1));
        }
        return joints->second;
    }

    std::optional<Accessor> optional_accessor(const Json& reference) {
        return reference.is_null() ? std::nullopt : std::optional(document_.accessor(reference));
    }

    /// How each vertex of a primitive gets into the world: with its node, or with the joints of its skin.
    struct Placement {
        glm::dmat4 world;
        const std::vector<glm::dmat4>* skin;
        std::optional<Accessor> joints, weights;

        [[nodiscard]] glm::dvec3 operator()(std::size_t vertex, glm::dvec4 position) const {
            position.w = 1;
            if (skin == nullptr || !joints || !weights) return world * position;
            const glm::dvec4 numbers = joints->at(vertex);
            const glm::dvec4 shares = weights->at(vertex);
            glm::dvec4 sum(0);
            for (int i = 0; i < 4; ++i) {
                if (as_index(numbers[i]) < skin->size())
                    sum += shares[i] * ((*skin)[as_index(numbers[i])] * position);
            }
            return sum.w > 0 ? sum / sum.w : position;
        }
    };

    /// The primitive's material, with its number in the mesh.
    const std::pair<GltfMaterial, std::uint32_t>& material_for(const Json& primitive, bool has_colors) {
        static const std::pair<GltfMaterial, std::uint32_t> grey{{}, TriangleMesh::grey};
        static const std::pair<GltfMaterial, std::uint32_t> white{{}, TriangleMesh::white};
        if (!primitive.contains("material")) return has_colors ? white : grey;
        const Json& json_material = document_.item("materials", primitive["material"]);
        const auto [entry, is_new] = materials_.try_emplace(&json_material);
        if (is_new) {
            entry->second = {read_gltf_material(json_material, document_, side_files_),
                             mesh_.materials.size()};
            mesh_.materials.push_back(entry->second.first.material);
        }
        return entry->second;
    }

    void add(const Json& primitive, const Json& node) {
        const std::size_t count = count_triangles(primitive);
        if (count == 0) return;
        const auto attribute = [&](const std::string& name) {
            return optional_accessor(member(primitive["attributes"], name.c_str()));
        };
        const Accessor positions = document_.accessor(primitive["attributes"]["POSITION"]);
        const std::optional<Accessor> indices = optional_accessor(member(primitive, "indices"));
        const std::optional<Accessor> colors = attribute("COLOR_0");
        const auto& material = material_for(primitive, colors.has_value());
        const std::optional<Accessor> uvs = attribute(fmt::format("TEXCOORD_{}", material.first.uv_set));
        const Placement place{
            worlds_.at(&node),
            node.contains("skin") ? &joints_of(document_.item("skins", node["skin"])) : nullptr,
            attribute("JOINTS_0"), attribute("WEIGHTS_0")};
        const auto corner_at = [&](std::size_t at) {
            const std::size_t vertex = indices ? as_index(indices->at(at).x) : at;
            Corner corner{mesh_.local(place(vertex, positions.at(vertex)))};
            if (uvs) corner.uv = material.first.uv_transform * glm::dvec3(glm::dvec2(uvs->at(vertex)), 1);
            if (colors) corner.color = colors->at(vertex);
            return corner;
        };

        const double mode = number(primitive, "mode", list_mode);
        const bool mirrored = glm::determinant(place.world) < 0;
        for (std::size_t i = 0; i < count; ++i) {
            const std::size_t first = mode == list_mode ? 3 * i : i;
            Triangle triangle{
                {corner_at(mode == fan_mode ? 0 : first), corner_at(first + 1), corner_at(first + 2)},
                material.second};
            if (mirrored != (mode == strip_mode && i % 2 == 1))
                std::swap(triangle.corners[1], triangle.corners[2]);
            mesh_.add(triangle);
        }
    }

    SideFiles& side_files_;
    GltfDocument document_;
    TriangleMesh mesh_;
    std::map<const Json*, glm::dmat4> worlds_;
    std::map<const Json*, std::uint64_t> counts_;
    std::map<const Json*, std::vector<glm::dmat4>> skins_;
    std::map<const Json*, std::pair<GltfMaterial, std::uint32_t>> materials_;
    bool has_lines_ = false, has_morphs_ = false;
};

}  // namespace

TriangleMesh read_gltf(Bytes bytes, SideFiles& side_files, VoxelFile& file) {
    file.format = "glTF mesh";
    try {
        return GltfReader(bytes, side_files).read(file);
    } catch (const Json::exception& error) {
        std::string_view cause = error.what();
        take_until(cause, ' ');  // The exception's id.
        const bool is_syntax = dynamic_cast<const Json::parse_error*>(&error) != nullptr;
        refuse("its JSON {}: {}",
               is_syntax ? "is damaged or cut short" : "has a value that glTF does not allow there",
               excerpt(cause, 120));
    }
}

}  // namespace karst::triangles

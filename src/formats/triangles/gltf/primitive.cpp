// Reads lists, strips and fans of triangles. Each vertex is morphed first, and then skinned or moved with its
// node, in the order that the specification gives.
#include "formats/triangles/gltf/primitive.h"

#include <algorithm>
#include <glm/matrix.hpp>

#include "formats/bad_file.h"

namespace karst::triangles::gltf {
namespace {

constexpr std::size_t list_mode = 4, strip_mode = 5, fan_mode = 6;

std::size_t topology_of(const Json& primitive) {
    const std::size_t mode = primitive.contains("mode") ? whole(primitive, "mode") : list_mode;
    if (mode > fan_mode) refuse("a primitive has the unknown mode {}", mode);
    // Draco unpacks a strip as a list.
    return extension(primitive, "KHR_draco_mesh_compression").is_null() ? mode : std::min(mode, list_mode);
}

}  // namespace

bool is_lines_or_points(const Json& primitive) {
    return topology_of(primitive) < list_mode;
}

std::size_t count_triangles(Document& document, const Json& primitive) {
    const Json& positions = member(member(primitive, "attributes"), "POSITION");
    if (is_lines_or_points(primitive) || positions.is_null()) return 0;
    if (const DracoMesh* const packed = document.draco_mesh(primitive)) return packed->corners.size() / 3;
    const Json& source = document.item("accessors", positions);
    const bool all_zeros = !source.contains("bufferView") && !source.contains("sparse");
    if (all_zeros && !primitive.contains("targets")) return 0;
    const std::size_t corners = whole(
        primitive.contains("indices") ? document.item("accessors", primitive["indices"]) : source, "count");
    return topology_of(primitive) == list_mode ? corners / 3 : std::max<std::size_t>(corners, 2) - 2;
}

std::size_t count_joint_sets(const Json& primitive) {
    std::size_t sets = 0;
    while (member(primitive, "attributes").contains(fmt::format("JOINTS_{}", sets))) ++sets;
    return sets;
}

PosedPrimitive::Morphed::Morphed(Document& document, const Json& primitive, const std::string& name,
                                 std::span<const MorphWeight> weights)
    : base_(document.attribute(primitive, name)) {
    const Json& targets = member(primitive, "targets");
    for (const auto& [target, weight] : weights) {
        if (target < targets.size() && targets.at(target).contains(name))
            targets_.emplace_back(document.accessor(targets[target][name]), weight);
    }
}

glm::dvec4 PosedPrimitive::Morphed::at(std::size_t vertex, double otherwise) const {
    if (!base_) return glm::dvec4(otherwise);
    glm::dvec4 values = base_->at(vertex);
    for (auto i = static_cast<int>(base_->width); i < 4; ++i) values[i] = otherwise;
    for (const auto& [offsets, weight] : targets_) values += weight * offsets.at(vertex);
    return values;
}

PosedPrimitive::PosedPrimitive(Document& document, const Json& primitive, const MaterialBinding& material,
                               VertexPose pose)
    : mode_(topology_of(primitive)),
      triangles_(count_triangles(document, primitive)),
      material_(material.number),
      indices_(document.indices(primitive)),
      positions_(document, primitive, "POSITION", pose.weights),
      colors_(document, primitive, "COLOR_0", pose.weights),
      joints_(pose.joints) {
    for (const std::size_t set : material.uv_sets)
        uv_sets_.emplace_back(document, primitive, fmt::format("TEXCOORD_{}", set), pose.weights);
    const std::size_t sets = joints_.empty() ? 0 : count_joint_sets(primitive);
    for (std::size_t set = 0; set < sets; ++set) {
        const std::optional<Accessor> joints = document.attribute(primitive, fmt::format("JOINTS_{}", set));
        const std::optional<Accessor> weights = document.attribute(primitive, fmt::format("WEIGHTS_{}", set));
        if (joints && weights) joint_sets_.push_back({*joints, *weights});
    }
}

glm::dvec3 PosedPrimitive::position_of(std::size_t vertex, const glm::dmat4& world) const {
    const glm::dvec4 position(glm::dvec3(positions_.at(vertex, 0)), 1);
    if (joint_sets_.empty()) return world * position;
    glm::dvec4 sum(0);
    for (const JointSet& set : joint_sets_) {
        const glm::dvec4 joints = set.joints.at(vertex);
        const glm::dvec4 weights = set.weights.at(vertex);
        for (int i = 0; i < 4; ++i) {
            if (weights[i] != 0 && as_index(joints[i]) < joints_.size())
                sum += weights[i] * (joints_[as_index(joints[i])] * position);
        }
    }
    // The last component is the sum of the weights, which quantisation leaves a little off 1.
    return sum.w > 0 ? sum / sum.w : position;
}

Corner PosedPrimitive::corner_at(std::size_t place, const glm::dmat4& world, TriangleMesh& mesh) const {
    const std::size_t vertex = indices_ ? as_index(indices_->at(place).x) : place;
    const glm::vec4 color = colors_.at(vertex, 1);
    Corner corner{.position = mesh.local(position_of(vertex, world)),
                  .color = color,
                  .alpha = color.a,
                  .more_uvs = static_cast<std::uint32_t>(mesh.more_uvs.size())};
    if (!uv_sets_.empty()) corner.uv = uv_sets_[0].at(vertex, 0);
    for (std::size_t set = 1; set < uv_sets_.size(); ++set)
        mesh.more_uvs.emplace_back(uv_sets_[set].at(vertex, 0));
    return corner;
}

void PosedPrimitive::add_to(TriangleMesh& mesh, const glm::dmat4& world) const {
    const bool mirrored = glm::determinant(world) < 0;
    for (std::size_t i = 0; i < triangles_; ++i) {
        const std::size_t first = mode_ == list_mode ? 3 * i : i;
        Triangle triangle{{corner_at(mode_ == fan_mode ? 0 : first, world, mesh),
                           corner_at(first + 1, world, mesh), corner_at(first + 2, world, mesh)},
                          material_};
        if (mirrored != (mode_ == strip_mode && i % 2 == 1))
            std::swap(triangle.corners[1], triangle.corners[2]);
        mesh.add(triangle);
    }
}

}  // namespace karst::triangles::gltf

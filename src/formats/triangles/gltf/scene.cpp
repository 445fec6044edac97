// Walks the node hierarchy breadth first, and reads skins, default morph weights and instances.
#include "formats/triangles/gltf/scene.h"

#include <deque>
#include <glm/gtc/quaternion.hpp>

#include "formats/bad_file.h"

namespace karst::triangles::gltf {
namespace {

constexpr glm::dvec4 no_rotation(0, 0, 0, 1);

glm::dmat4 matrix_from_parts(glm::dvec4 translation, glm::dvec4 rotation, glm::dvec4 scale) {
    glm::dmat4 matrix =
        glm::mat4_cast(glm::normalize(glm::dquat(rotation.w, rotation.x, rotation.y, rotation.z)));
    for (int axis = 0; axis < 3; ++axis) matrix[axis] *= scale[axis];
    matrix[3] = {glm::dvec3(translation), 1};
    return matrix;
}

glm::dmat4 matrix_of_node(const Json& node) {
    if (!node.contains("matrix"))
        return matrix_from_parts(numbers(node, "translation", glm::dvec4(0)),
                                 numbers(node, "rotation", no_rotation),
                                 numbers(node, "scale", glm::dvec4(1)));
    glm::dmat4 matrix(1);
    for (int i = 0; i < 16; ++i) matrix[i / 4][i % 4] = node["matrix"].at(i).get<double>();
    return matrix;
}

}  // namespace

Instances::Instances(Document& document, const Json& node) {
    const Json& attributes = member(extension(node, "EXT_mesh_gpu_instancing"), "attributes");
    if (attributes.empty()) return;
    // All the attributes have the same count, and there may be only a program's own.
    count_ = whole(document.item("accessors", attributes.front()), "count");
    translations_ = document.optional_accessor(member(attributes, "TRANSLATION"));
    rotations_ = document.optional_accessor(member(attributes, "ROTATION"));
    scales_ = document.optional_accessor(member(attributes, "SCALE"));
}

glm::dmat4 Instances::at(std::size_t index) const {
    return matrix_from_parts(translations_ ? translations_->at(index) : glm::dvec4(0),
                             rotations_ ? rotations_->at(index) : no_rotation,
                             scales_ ? scales_->at(index) : glm::dvec4(1));
}

SceneGraph::SceneGraph(Document& document) : document_(document) {
    const Json& root = document.root();
    const bool has_scenes = !member(root, "scenes").empty();
    if (has_scenes) place(member(document.item("scenes", whole(root, "scene")), "nodes"), true);
    // Nodes outside the scene may still be joints.
    place(parentless_nodes(), !has_scenes);
}

Json SceneGraph::parentless_nodes() const {
    const Json& nodes = member(document_.root(), "nodes");
    std::vector<bool> has_parent(nodes.size());
    for (const Json& node : nodes) {
        for (const Json& child : member(node, "children")) has_parent[document_.index("nodes", child)] = true;
    }
    Json roots = Json::array();
    for (std::size_t i = 0; i < nodes.size(); ++i) {
        if (!has_parent[i]) roots.push_back(i);
    }
    return roots;
}

void SceneGraph::place(const Json& roots, bool in_scene) {
    struct Visit {
        const Json* node;
        glm::dmat4 parent;
        bool visible;
    };
    std::deque<Visit> pending;
    const auto add_all = [&](const Json& list, const glm::dmat4& parent, bool visible) {
        for (const Json& reference : list)
            pending.push_back({&document_.item("nodes", reference), parent, visible});
    };
    for (add_all(roots, glm::dmat4(1), in_scene); !pending.empty(); pending.pop_front()) {
        const Visit& visit = pending.front();
        const Json& node = *visit.node;
        const auto [world, is_new] = worlds_.try_emplace(&node, visit.parent * matrix_of_node(node));
        if (!is_new && in_scene) refuse("its nodes are no tree: one has two parents, or is its own ancestor");
        if (!is_new) continue;
        const bool visible =
            visit.visible && member(extension(node, "KHR_node_visibility"), "visible") != false;
        if (visible && node.contains("mesh")) shown_.push_back(&node);
        add_all(member(node, "children"), world->second, visible);
    }
}

const std::vector<glm::dmat4>& SceneGraph::joints_of(const Json& node) {
    const Json& reference = member(node, "skin");
    const Json& skin = reference.is_null() ? reference : document_.item("skins", reference);
    const auto [joints, is_new] = skins_.try_emplace(&skin);
    if (!is_new) return joints->second;
    const std::optional<Accessor> binds = document_.optional_accessor(member(skin, "inverseBindMatrices"));
    for (const Json& joint : member(skin, "joints")) {
        const auto world = worlds_.find(&document_.item("nodes", joint));
        if (world == worlds_.end()) refuse("its nodes are no tree: a joint is its own ancestor");
        glm::dmat4 bind(1);
        for (int column = 0; column < 4 && binds; ++column)
            bind[column] = binds->at(joints->second.size(), std::size_t{4} * column);
        joints->second.push_back(world->second * bind);
    }
    return joints->second;
}

const std::vector<MorphWeight>& SceneGraph::weights_of(const Json& node) {
    const Json& all =
        member(node.contains("weights") ? node : document_.item("meshes", member(node, "mesh")), "weights");
    const auto [weights, is_new] = weights_.try_emplace(&all);
    for (std::size_t target = 0; is_new && target < all.size(); ++target) {
        if (const auto weight = all.at(target).get<double>(); weight != 0)
            weights->second.push_back({target, weight});
    }
    return weights->second;
}

}  // namespace karst::triangles::gltf

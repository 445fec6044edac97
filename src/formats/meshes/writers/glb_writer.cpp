// Binary glTF 2.0. A first reading of the spool sizes the primitives, and a second puts each piece in its
// place.
#include <nlohmann/json.hpp>

#include "core/fail.h"
#include "formats/meshes/writers/glb_animation.h"
#include "formats/meshes/writers/glb_materials.h"
#include "formats/meshes/writers/writers.h"

namespace karst::meshes {
namespace {

using nlohmann::json;

constexpr int unsigned_short = 5123, unsigned_int = 5125, single_float = 5126;
constexpr int vertex_buffer = 34962, index_buffer = 34963;
constexpr std::uint32_t file_magic = 0x46546C67, json_magic = 0x4E4F534A, binary_magic = 0x004E4942;

constexpr std::uint64_t padded(std::uint64_t size) {
    return (size + 3) / 4 * 4;
}

json list_of(glm::dvec3 v) {
    return {v.x, v.y, v.z};
}

/// What a piece adds to a primitive.
struct Part {
    struct Vertex {
        std::uint32_t index;    ///< In the piece.
        std::uint32_t surface;  ///< Of its triangles, since palettes cannot be blended.
    };
    std::vector<Vertex> vertices;
    std::vector<std::uint32_t> indices;
};

std::map<std::uint32_t, Part> parts_of(const PlacedPiece& piece, const GlbMaterials& materials) {
    auto triangles = piece.triangles;
    std::ranges::stable_sort(triangles, {}, [&](const auto& triangle) { return piece.surface_of(triangle); });
    std::map<std::uint32_t, Part> parts;
    struct Copy {
        std::uint32_t surface = ~0u, index = 0;
    };
    std::vector<Copy> copies(piece.vertices.size());
    for (const auto& triangle : triangles) {
        const std::uint32_t group = materials.group_of(piece.surface_of(triangle));
        const std::uint32_t surface =
            materials.group(group).uvs ? piece.surface_of(triangle) : materials.group(group).surfaces[0];
        Part& part = parts[group];
        for (const std::uint32_t i : triangle) {
            if (copies[i].surface != surface) {
                copies[i] = {surface, static_cast<std::uint32_t>(part.vertices.size())};
                part.vertices.push_back({i, surface});
            }
            part.indices.push_back(copies[i].index);
        }
    }
    return parts;
}

struct Primitive {
    std::uint64_t vertices = 0, indices = 0;
    Bounds bounds{};
    // In the binary chunk. These advance as it is written.
    std::uint64_t vertex_offset = 0, index_offset = 0;
    std::uint32_t vertices_written = 0;

    [[nodiscard]] bool short_indices() const { return vertices < 0xFFFF; }
};

struct Mesh {
    std::size_t number;  ///< In the file.
    glm::dmat4 placement;
    std::map<std::uint32_t, Primitive> primitives{};  ///< By material.
};

/// Translation, rotation and scale, since an animated node may not have a matrix.
void describe_pose(const Pose& pose, json& node) {
    const glm::dvec4 q = pose.rotation;
    if (pose.position != glm::dvec3(0)) node["translation"] = list_of(pose.position);
    if (q != Pose().rotation) node["rotation"] = {q.x, q.y, q.z, q.w};
    if (pose.scale != glm::dvec3(1)) node["scale"] = list_of(pose.scale);
}

class GlbWriter {
public:
    explicit GlbWriter(Assembly& assembly) : assembly_(assembly), materials_(assembly.spool.surfaces()) {}

    Result<> write(StagedFile& file, const std::string& name) {
        gltf_["asset"] = {{"version", "2.0"}, {"generator", "Karst"}};
        std::string images;
        for (const std::vector<std::uint8_t>& png : materials_.describe(gltf_)) {
            if (png.empty())
                return fail(ErrorCode::out_of_memory, "{}: a picture could not be encoded", name);
            gltf_["images"].push_back({{"mimeType", "image/png"}, {"bufferView", add_view(png.size())}});
            images.append(png.begin(), png.end());
            images.resize(binary_size_);
        }
        const std::string keys = describe_animation(assembly_, gltf_["bufferViews"].size(), gltf_);
        if (!keys.empty()) add_view(keys.size());
        add_nodes();
        gltf_["buffers"].push_back({{"byteLength", binary_size_}});

        std::string text = gltf_.dump(-1, ' ', false, json::error_handler_t::replace);
        text.resize(padded(text.size()), ' ');
        const std::uint64_t binary_start = 7 * sizeof(std::uint32_t) + text.size();
        const std::uint64_t size = binary_start + binary_size_;
        if (size > std::numeric_limits<std::uint32_t>::max()) {
            return fail(
                ErrorCode::too_large,
                "{}: it would take {:.1f} GiB, and a .glb file holds 4; take a smaller region, or simplify",
                name, static_cast<double>(size) / (1 << 30));
        }
        const auto word = [](std::uint64_t value) { return static_cast<std::uint32_t>(value); };
        file.write(std::array{file_magic, 2u, word(size), word(text.size()), json_magic});
        file.write(text);
        file.write(std::array{word(binary_size_), binary_magic});
        // Gives the file its length, which may end in padding.
        file.seek(size - 1);
        file.write(std::array{'\0'});
        file.seek(binary_start);
        file.write(images);
        file.write(keys);
        for (auto& [index, mesh] : meshes_) write_mesh(index, mesh, file, binary_start);
        return {};
    }

private:
    /// The point of the world that a node's vertices count from. Far terrain keeps its precision by it.
    [[nodiscard]] glm::dvec3 anchor_of(const Node& node) const {
        if (node.volume != nullptr || !node.mesh) return glm::dvec3(0);
        const Bounds& bounds = assembly_.spool.mesh(*node.mesh).bounds;
        if (bounds.reach_from(assembly_.origin) <= exact_float_reach) return assembly_.origin;
        // A multiple of a chunk's side is exact even as a float.
        return glm::round((bounds.low + bounds.high) / (2.0 * chunk_side)) * double{chunk_side};
    }

    void add_nodes() {
        json nodes = json::array();
        json roots = json::array();
        for (const Node& node : assembly_.nodes) {
            (node.parent ? nodes[*node.parent]["children"] : roots).push_back(nodes.size());
            json described = json::object();
            if (!node.name.empty()) described["name"] = node.name;
            if (node.mesh) described["mesh"] = mesh_number(*node.mesh, node);
            glm::dvec3 translation = glm::dvec3(node.parent_from_node[3]) + anchor_of(node);
            if (!node.parent) translation -= assembly_.origin;
            Pose pose = pose_of({glm::dmat3(node.parent_from_node), translation * assembly_.scale});
            if (node.hidden_at_first) pose.scale = glm::dvec3(0);
            describe_pose(pose, described);
            nodes.push_back(std::move(described));
        }
        gltf_["nodes"] = std::move(nodes);
        gltf_["scenes"].push_back({{"nodes", std::move(roots)}});
        gltf_["scene"] = 0;
    }

    /// Adds the mesh when its first node asks.
    std::size_t mesh_number(std::size_t index, const Node& node) {
        const auto [entry, is_new] =
            meshes_.try_emplace(index, Mesh{meshes_.size(), recentring(anchor_of(node), assembly_.scale)});
        Mesh& mesh = entry->second;
        if (!is_new) return mesh.number;
        assembly_.spool.read(index, mesh.placement, [&](const PlacedPiece& piece) {
            for (const auto& [group, part] : parts_of(piece, materials_)) {
                Primitive& primitive = mesh.primitives[group];
                primitive.vertices += part.vertices.size();
                primitive.indices += part.indices.size();
                for (const Part::Vertex& vertex : part.vertices)
                    primitive.bounds.add(piece.vertices[vertex.index].position);
            }
        });
        json described;
        if (!node.name.empty()) described["name"] = node.name;
        for (auto& [group, primitive] : mesh.primitives)
            described["primitives"].push_back(add_primitive(group, primitive));
        gltf_["meshes"].push_back(std::move(described));
        return mesh.number;
    }

    json add_primitive(std::uint32_t material, Primitive& primitive) {
        const GlbMaterials::Group& group = materials_.group(material);
        const std::size_t vertex_view = gltf_["bufferViews"].size();
        json attributes;
        std::size_t stride = 0;
        const auto add_attribute = [&](const char* name, std::size_t size, json accessor) {
            accessor.update(
                {{"bufferView", vertex_view}, {"byteOffset", stride}, {"count", primitive.vertices}});
            attributes[name] = add_accessor(std::move(accessor));
            stride += size;
        };
        add_attribute("POSITION", 12,
                      {{"type", "VEC3"},
                       {"componentType", single_float},
                       {"min", floats_of(primitive.bounds.low)},
                       {"max", floats_of(primitive.bounds.high)}});
        add_attribute("NORMAL", 12, {{"type", "VEC3"}, {"componentType", single_float}});
        if (group.uvs) add_attribute("TEXCOORD_0", 8, {{"type", "VEC2"}, {"componentType", single_float}});
        if (group.vertex_colors)
            add_attribute("COLOR_0", 8,
                          {{"type", "VEC4"}, {"componentType", unsigned_short}, {"normalized", true}});

        primitive.vertex_offset = binary_size_;
        add_view(primitive.vertices * stride, {{"byteStride", stride}, {"target", vertex_buffer}});
        primitive.index_offset = binary_size_;
        const bool narrow = primitive.short_indices();
        const std::size_t index_view =
            add_view(primitive.indices * (narrow ? 2 : 4), {{"target", index_buffer}});
        const std::size_t indices = add_accessor({{"bufferView", index_view},
                                                  {"count", primitive.indices},
                                                  {"type", "SCALAR"},
                                                  {"componentType", narrow ? unsigned_short : unsigned_int}});
        return {{"attributes", attributes}, {"indices", indices}, {"material", material}};
    }

    static json floats_of(glm::vec3 v) { return {v.x, v.y, v.z}; }

    std::size_t add_view(std::uint64_t size, json view = json::object()) {
        view.update({{"buffer", 0}, {"byteOffset", binary_size_}, {"byteLength", size}});
        binary_size_ += padded(size);
        gltf_["bufferViews"].push_back(std::move(view));
        return gltf_["bufferViews"].size() - 1;
    }

    std::size_t add_accessor(json accessor) {
        gltf_["accessors"].push_back(std::move(accessor));
        return gltf_["accessors"].size() - 1;
    }

    [[nodiscard]] std::string vertex_bytes(const PlacedPiece& piece, const Part& part,
                                           const GlbMaterials::Group& group) const {
        const std::vector<Surface>& surfaces = assembly_.spool.surfaces();
        std::string bytes;
        for (const auto& [index, surface] : part.vertices) {
            const PlacedPiece::Vertex& vertex = piece.vertices[index];
            append(bytes, glm::vec3(vertex.position), vertex.normal);
            if (group.uvs)
                append(bytes,
                       surfaces[surface].texture != nullptr ? vertex.uv : materials_.swatch_of(surface));
            if (!group.vertex_colors) continue;
            const glm::vec4 color(surfaces[vertex.surface].color, 1);
            append(bytes, glm::vec<4, std::uint16_t>(color * 65535.0f + 0.5f));
        }
        return bytes;
    }

    void write_mesh(std::size_t index, Mesh& mesh, StagedFile& file, std::uint64_t binary_start) {
        const auto write_at = [&](std::uint64_t& offset, const std::string& bytes) {
            file.seek(binary_start + offset);
            file.write(bytes);
            offset += bytes.size();
        };
        assembly_.spool.read(index, mesh.placement, [&](const PlacedPiece& piece) {
            for (const auto& [group, part] : parts_of(piece, materials_)) {
                Primitive& primitive = mesh.primitives[group];
                std::string indices;
                for (const std::uint32_t i : part.indices) {
                    const std::uint32_t number = primitive.vertices_written + i;
                    if (primitive.short_indices()) append(indices, static_cast<std::uint16_t>(number));
                    if (!primitive.short_indices()) append(indices, number);
                }
                write_at(primitive.index_offset, indices);
                write_at(primitive.vertex_offset, vertex_bytes(piece, part, materials_.group(group)));
                primitive.vertices_written += static_cast<std::uint32_t>(part.vertices.size());
            }
        });
    }

    Assembly& assembly_;
    GlbMaterials materials_;
    json gltf_ = json::object();
    std::map<std::size_t, Mesh> meshes_;  // By their index in the spool.
    std::uint64_t binary_size_ = 0;
};

}  // namespace

Result<> write_glb(Assembly& assembly, StagedFile& file, Outputs& outputs) {
    return GlbWriter(assembly).write(file, outputs.path().string());
}

}  // namespace karst::meshes

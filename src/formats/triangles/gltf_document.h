// A glTF file's JSON, buffers and materials, with every reference checked. All of it throws on bad input, or
// `nlohmann::json::exception` for a value of the wrong type. tinygltf is not used, since 2.7 reads past its
// buffer when an image's view is out of range.
#pragma once

#include <glm/mat3x2.hpp>
#include <nlohmann/json.hpp>

#include "formats/triangles/side_files.h"

namespace karst::triangles {

using Json = nlohmann::json;
using Bytes = std::span<const std::uint8_t>;

/// The member of an object. If there is none it is JSON's null, which has no members and no elements.
[[nodiscard]] const Json& member(const Json& object, const char* key);
[[nodiscard]] double number(const Json& object, const char* key, double otherwise);
/// A count or an offset; 0 if there is none.
[[nodiscard]] std::size_t whole(const Json& object, const char* key);
/// `otherwise` with the numbers that the array has.
[[nodiscard]] glm::dvec4 numbers(const Json& object, const char* key, glm::dvec4 otherwise);

/// Typed elements in a buffer, each of up to 16 numbers.
class Accessor {
public:
    [[nodiscard]] std::size_t size() const { return count_; }
    /// Four numbers of an element from `first` on. Those that it lacks are 0.
    [[nodiscard]] glm::dvec4 at(std::size_t index, std::size_t first = 0) const;

private:
    friend class GltfDocument;

    std::size_t count_ = 0, width_ = 0, type_ = 0, stride_ = 0, sparse_index_type_ = 0, sparse_count_ = 0;
    bool normalized_ = false;
    Bytes dense_, sparse_indices_, sparse_values_;
};

class GltfDocument {
public:
    GltfDocument(Bytes file, SideFiles& side_files);

    [[nodiscard]] const Json& root() const { return root_; }
    /// The place in a list at the top level, such as "nodes", that `reference` names.
    [[nodiscard]] std::size_t index(const char* list, const Json& reference) const;
    [[nodiscard]] const Json& item(const char* list, const Json& reference) const;

    [[nodiscard]] Accessor accessor(const Json& reference);
    /// Of a buffer or an image: what its `uri` or its `bufferView` names. They live as long as the document.
    [[nodiscard]] Bytes bytes_of(const Json& holder);

private:
    [[nodiscard]] Bytes view(const Json& reference);
    [[nodiscard]] Bytes elements(const Json& holder, std::size_t count, std::size_t size, std::size_t stride);
    [[nodiscard]] Bytes fetch(const Json& uri);

    SideFiles& side_files_;
    Json root_;
    Bytes binary_chunk_;
    std::map<const Json*, Bytes> fetched_;
    std::vector<std::vector<std::uint8_t>> decoded_;
};

/// A glTF material. All its textures take the coordinates of the first that it has.
struct GltfMaterial {
    MeshMaterial material;
    std::size_t uv_set = 0;
    glm::dmat3x2 uv_transform{1};
};

[[nodiscard]] GltfMaterial read_gltf_material(const Json& json_material, GltfDocument& document,
                                              SideFiles& side_files);

}  // namespace karst::triangles

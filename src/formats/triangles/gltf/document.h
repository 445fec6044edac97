// A glTF file's JSON and buffers, with every reference checked. All of it throws on bad input, or
// `nlohmann::json::exception` for a value of the wrong type. tinygltf is not used, since 2.7 reads past its
// buffer when an image's view is out of range.
#pragma once

#include <map>
#include <optional>

#include "formats/triangles/gltf/accessor.h"
#include "formats/triangles/gltf/draco_mesh.h"
#include "formats/triangles/gltf/json.h"
#include "formats/triangles/gltf/unpack_budget.h"
#include "formats/triangles/side_files.h"

namespace karst::triangles::gltf {

/// The bytes and accessors that it returns live as long as it does.
class Document {
public:
    Document(Bytes file, SideFiles& side_files);

    [[nodiscard]] const Json& root() const { return root_; }
    /// The place in a list at the top level, such as "nodes", that `reference` names.
    [[nodiscard]] std::size_t index(const char* list, const Json& reference) const;
    [[nodiscard]] const Json& item(const char* list, const Json& reference) const;

    [[nodiscard]] Accessor accessor(const Json& reference);
    /// Nothing if the reference is null.
    [[nodiscard]] std::optional<Accessor> optional_accessor(const Json& reference);
    /// A primitive's attribute, such as "POSITION", whether or not it is compressed.
    [[nodiscard]] std::optional<Accessor> attribute(const Json& primitive, const std::string& name);
    [[nodiscard]] std::optional<Accessor> indices(const Json& primitive);
    /// Null if the primitive is not compressed with Draco.
    [[nodiscard]] const DracoMesh* draco_mesh(const Json& primitive);
    /// What an image's `uri` or its `bufferView` names.
    [[nodiscard]] Bytes bytes_of(const Json& image);

private:
    [[nodiscard]] Bytes fetch(const Json& uri);
    /// The bytes that an object's `buffer`, `byteOffset` and `byteLength` name.
    [[nodiscard]] Bytes slice(const Json& range);
    [[nodiscard]] Bytes view(const Json& reference);
    [[nodiscard]] Bytes elements(const Json& holder, std::size_t count, std::size_t size, std::size_t stride);

    SideFiles& side_files_;
    UnpackBudget budget_;
    Json root_;
    Bytes binary_chunk_;
    std::map<const Json*, Bytes> fetched_;  ///< By URI, or by compressed view.
    std::vector<std::vector<std::uint8_t>> decoded_;
    std::map<std::size_t, DracoMesh> draco_meshes_;  ///< By buffer view.
};

}  // namespace karst::triangles::gltf

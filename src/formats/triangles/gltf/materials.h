// Turns a glTF file's materials into those of a triangle mesh.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "formats/triangles/gltf/document.h"
#include "formats/triangles/triangle_mesh.h"

namespace karst::triangles::gltf {

/// What a primitive needs to know of its material.
struct MaterialBinding {
    std::uint32_t number = 0;  ///< In `TriangleMesh::materials`.
    /// For each `Texture::uv_set` of the material, the N of the attribute TEXCOORD_N.
    std::vector<std::size_t> uv_sets{};
};

/// Reads each material when it is first used. Throws.
class Materials {
public:
    /// All three must outlive it.
    Materials(Document& document, SideFiles& side_files, TriangleMesh& mesh);

    /// `scale` is that of the primitive's node, which a volume's thickness grows with.
    [[nodiscard]] const MaterialBinding& bind(const Json& reference, double scale);

private:
    [[nodiscard]] MeshMaterial read(const Json& source, MaterialBinding& binding);
    void read_metal(const Json& pbr, MeshMaterial& material, MaterialBinding& binding);
    void read_specular(const Json& model, MeshMaterial& material, MaterialBinding& binding);
    void read_emission(const Json& source, MeshMaterial& material, MaterialBinding& binding);
    void read_glass(const Json& source, MeshMaterial& material, MaterialBinding& binding);
    /// `use` is a `textureInfo`, or null.
    [[nodiscard]] Texture texture_of(const Json& use, MaterialBinding& binding);
    /// Null if it has to be left out, which becomes a warning.
    [[nodiscard]] std::shared_ptr<const BytePicture> picture_of(const Json& reference);

    Document& document_;
    SideFiles& side_files_;
    TriangleMesh& mesh_;
    bool written_by_karst_;
    std::map<std::pair<const Json*, double>, MaterialBinding> bindings_;
    std::map<const Json*, std::shared_ptr<const BytePicture>> pictures_;
};

}  // namespace karst::triangles::gltf

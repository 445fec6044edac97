// Assembles small glTF files for tests, with none of Karst's code.
#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "support/file_builders.h"

namespace karst::test {

/// It starts as one node with one primitive, a strip that has no attributes yet.
class GltfBuilder {
public:
    using Json = nlohmann::json;

    Json root =
        Json::parse(R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"mode": 5}]}], "buffers": [{}]})");

    /// The unit square in the XY plane, with texture coordinates that show a picture upright.
    static GltfBuilder square() {
        GltfBuilder made;
        made.attribute("POSITION") = made.floats("VEC3", {0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0});
        made.attribute("TEXCOORD_0") = made.floats("VEC2", {0, 1, 1, 1, 0, 0, 1, 0});
        return made;
    }

    Json& primitive() { return root["meshes"][0]["primitives"][0]; }
    Json& attribute(const std::string& name) { return primitive()["attributes"][name]; }

    void set_material(const std::string& text) {
        root["materials"][0] = Json::parse(text);
        primitive()["material"] = 0;
    }

    /// Appends to a list at the top level, and returns the item's index.
    std::size_t add(const char* list, Json item) {
        root[list].push_back(std::move(item));
        return root[list].size() - 1;
    }

    /// Appends to the buffer, and returns an object that names the range.
    Json range(const std::string& bytes) {
        binary_.append(-binary_.size() % 4, '\0');
        binary_ += bytes;
        return {{"buffer", 0}, {"byteOffset", binary_.size() - bytes.size()}, {"byteLength", bytes.size()}};
    }

    std::size_t view(const std::string& bytes) { return add("bufferViews", range(bytes)); }

    template <class T>
    std::size_t accessor(const std::string& type, int component_type, const std::vector<T>& values,
                         bool normalized = false) {
        std::size_t width = type == "MAT4" ? 16 : 1;
        if (type.starts_with("VEC")) width = type[3] - '0';
        const std::size_t bytes = view(little_endian(values));
        return add("accessors", {{"bufferView", bytes},
                                 {"type", type},
                                 {"componentType", component_type},
                                 {"count", values.size() / width},
                                 {"normalized", normalized}});
    }

    std::size_t floats(const std::string& type, const std::vector<float>& values) {
        return accessor(type, 5126, values);
    }

    std::size_t image(const std::string& bytes) {
        const std::size_t place = view(bytes);
        return add("images", {{"bufferView", place}});
    }

    /// Textures are numbered from 0.
    void add_texture(const std::string& picture) {
        const std::size_t source = image(picture);
        add("textures", {{"source", source}});
    }

    void require(const char* extension) {
        add("extensionsUsed", extension);
        add("extensionsRequired", extension);
    }

    [[nodiscard]] std::string file() const { return glb(root.dump(), binary_); }

private:
    std::string binary_;
};

}  // namespace karst::test

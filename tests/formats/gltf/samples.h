// Small glTF files that the encoders of Draco, meshoptimizer and WebP compress, for tests and as seeds for
// fuzzing. All show the same textured hill as `plain_hill`.
#pragma once

#include <draco/compression/encode.h>
#include <draco/mesh/triangle_soup_mesh_builder.h>
#include <meshoptimizer.h>
#include <webp/encode.h>

#include <array>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "formats/gltf/gltf_builder.h"

namespace karst::test {

/// A grid of 4 by 4 squares over the XZ plane.
struct HillMesh {
    std::vector<float> positions, uvs;
    std::vector<std::uint8_t> colors;
    std::vector<std::uint16_t> indices;

    HillMesh() {
        for (int i = 0; i < 25; ++i) {
            const int x = i % 5;
            const int z = i / 5;
            for (const int value : {x, x % 4 != 0 && z % 4 != 0 ? 1 : 0, z})
                positions.push_back(static_cast<float>(value));
            for (const int value : {x, z}) uvs.push_back(static_cast<float>(value) / 4);
            for (const int value : {255, 255, 51, 255}) colors.push_back(static_cast<std::uint8_t>(value));
            if (x == 4 || z == 4) continue;
            for (const int step : {0, 5, 1, 1, 5, 6}) indices.push_back(static_cast<std::uint16_t>(i + step));
        }
    }
};

/// Red, green, blue and white, as RGBA.
inline std::vector<int> hill_pixels() {
    return {255, 0, 0, 255, 0, 255, 0, 255, 0, 0, 255, 255, 255, 255, 255, 255};
}

inline std::string webp_picture(int width, int height, const std::vector<int>& rgba, bool lossless = true) {
    const std::vector<std::uint8_t> pixels(rgba.begin(), rgba.end());
    std::uint8_t* bytes = nullptr;
    const std::size_t size = lossless
                                 ? WebPEncodeLosslessRGBA(pixels.data(), width, height, 4 * width, &bytes)
                                 : WebPEncodeRGBA(pixels.data(), width, height, 4 * width, 95, &bytes);
    const std::unique_ptr<std::uint8_t, void (*)(void*)> owned(bytes, WebPFree);
    return {bytes, bytes + size};
}

inline GltfBuilder hill_without_vertices() {
    GltfBuilder made;
    made.primitive()["mode"] = 4;
    made.set_material(R"({"pbrMetallicRoughness": {"metallicFactor": 0, "baseColorTexture": {"index": 0}}})");
    made.add_texture(png(2, 2, 8, hill_pixels()));
    return made;
}

inline GltfBuilder plain_hill() {
    const HillMesh hill;
    GltfBuilder made = hill_without_vertices();
    made.attribute("POSITION") = made.floats("VEC3", hill.positions);
    made.attribute("TEXCOORD_0") = made.floats("VEC2", hill.uvs);
    made.attribute("COLOR_0") = made.accessor("VEC4", 5121, hill.colors, true);
    made.primitive()["indices"] = made.accessor("SCALAR", 5123, hill.indices);
    return made;
}

/// The attributes' ids are 0 for positions, 1 for texture coordinates and 2 for colours.
inline std::string draco_hill_stream(bool edgebreaker, int speed = 5, bool with_metadata = false) {
    const HillMesh hill;
    draco::TriangleSoupMeshBuilder builder;
    builder.Start(static_cast<int>(hill.indices.size() / 3));
    builder.AddAttribute(draco::GeometryAttribute::POSITION, 3, draco::DT_FLOAT32);
    builder.AddAttribute(draco::GeometryAttribute::TEX_COORD, 2, draco::DT_FLOAT32);
    builder.AddAttribute(draco::GeometryAttribute::COLOR, 4, draco::DT_UINT8);
    for (std::uint32_t face = 0; face < hill.indices.size() / 3; ++face) {
        const auto set = [&](int id, const auto& values, std::size_t width) {
            const auto at = [&](std::size_t i) {
                return &values[hill.indices[std::size_t{3} * face + i] * width];
            };
            builder.SetAttributeValuesForFace(id, draco::FaceIndex(face), at(0), at(1), at(2));
        };
        set(0, hill.positions, 3);
        set(1, hill.uvs, 2);
        set(2, hill.colors, 4);
    }
    const std::unique_ptr<draco::Mesh> mesh = builder.Finalize();
    if (with_metadata) {
        auto inner = std::make_unique<draco::Metadata>();
        inner->AddEntryInt("height", 1);
        mesh->AddAttributeMetadata(0, std::make_unique<draco::AttributeMetadata>());
        mesh->metadata()->AddEntryString("name", "hill");
        mesh->metadata()->AddSubMetadata("inner", std::move(inner));
    }
    draco::Encoder encoder;
    encoder.SetEncodingMethod(edgebreaker ? draco::MESH_EDGEBREAKER_ENCODING
                                          : draco::MESH_SEQUENTIAL_ENCODING);
    encoder.SetSpeedOptions(speed, speed);
    encoder.SetAttributeQuantization(draco::GeometryAttribute::POSITION, 16);
    encoder.SetAttributeQuantization(draco::GeometryAttribute::TEX_COORD, 12);
    draco::EncoderBuffer stream;
    if (!encoder.EncodeMeshToBuffer(*mesh, &stream).ok()) throw std::runtime_error("Draco could not encode");
    return {stream.data(), stream.size()};
}

inline GltfBuilder draco_hill(const std::string& stream) {
    GltfBuilder made = hill_without_vertices();
    made.require("KHR_draco_mesh_compression");
    made.root["accessors"] =
        GltfBuilder::Json::parse(R"([{"type": "VEC3", "componentType": 5126, "count": 25},
        {"type": "VEC2", "componentType": 5126, "count": 25},
        {"type": "VEC4", "componentType": 5121, "count": 25, "normalized": true},
        {"type": "SCALAR", "componentType": 5123, "count": 96}])");
    const GltfBuilder::Json numbers{{"POSITION", 0}, {"TEXCOORD_0", 1}, {"COLOR_0", 2}};
    const std::size_t view = made.view(stream);
    made.primitive()["attributes"] = numbers;
    made.primitive()["indices"] = 3;
    made.primitive()["extensions"]["KHR_draco_mesh_compression"] = {{"bufferView", view},
                                                                    {"attributes", numbers}};
    return made;
}

/// Moves an accessor's view into a fallback buffer with no data, and gives it a compressed stream.
inline void set_meshopt_stream(GltfBuilder& file, std::size_t accessor, const std::string& stream,
                               const char* mode, const char* filter = "NONE",
                               const char* extension = "KHR_meshopt_compression") {
    const auto count = file.root["accessors"][accessor]["count"].get<std::size_t>();
    GltfBuilder::Json& view =
        file.root["bufferViews"][file.root["accessors"][accessor]["bufferView"].get<int>()];
    GltfBuilder::Json packing = file.range(stream);
    packing.update({{"mode", mode},
                    {"filter", filter},
                    {"count", count},
                    {"byteStride", view["byteLength"].get<std::size_t>() / count}});
    view["extensions"][extension] = packing;
    view["buffer"] = 1;
    file.root["buffers"][1] = {{"byteLength", 1 << 16}};
    file.root["extensionsUsed"] = file.root["extensionsRequired"] = {extension};
}

template <class T>
std::string meshopt_attributes(const std::vector<T>& values, std::size_t width) {
    std::vector<std::uint8_t> stream(
        meshopt_encodeVertexBufferBound(values.size() / width, width * sizeof(T)));
    stream.resize(meshopt_encodeVertexBuffer(stream.data(), stream.size(), values.data(),
                                             values.size() / width, width * sizeof(T)));
    return {stream.begin(), stream.end()};
}

inline GltfBuilder meshopt_hill(const char* extension, bool as_triangles) {
    const HillMesh hill;
    GltfBuilder made = plain_hill();
    std::vector<float> filtered(hill.positions.size());
    meshopt_encodeFilterExp(filtered.data(), 25, 12, 15, hill.positions.data());
    set_meshopt_stream(made, 0, meshopt_attributes(filtered, 3), "ATTRIBUTES", "EXPONENTIAL", extension);
    set_meshopt_stream(made, 1, meshopt_attributes(hill.uvs, 2), "ATTRIBUTES", "NONE", extension);
    const std::vector<unsigned> indices(hill.indices.begin(), hill.indices.end());
    std::vector<std::uint8_t> stream(1024);
    meshopt_encodeIndexVersion(1);
    stream.resize(
        as_triangles
            ? meshopt_encodeIndexBuffer(stream.data(), stream.size(), indices.data(), indices.size())
            : meshopt_encodeIndexSequence(stream.data(), stream.size(), indices.data(), indices.size()));
    set_meshopt_stream(made, 3, {stream.begin(), stream.end()}, as_triangles ? "TRIANGLES" : "INDICES",
                       "NONE", extension);
    return made;
}

/// Its colours are in version 1 of the attribute stream, which the packaged encoder cannot write, and in
/// YCoCg. Each plane of differences is stored in another way, and all are 0.
inline GltfBuilder meshopt_v1_hill() {
    GltfBuilder made = plain_hill();
    const std::string planes = std::string("\xE4\x01\0\0\0\0\0\0\0", 9) + std::string(25, '\0');
    const std::string tail = std::string(19, '\0') + little_endian<std::uint8_t>({204, 102, 51, 255, 0});
    set_meshopt_stream(made, 2, "\xA1" + planes + tail, "ATTRIBUTES", "COLOR");
    return made;
}

inline GltfBuilder webp_hill(bool lossless) {
    GltfBuilder made = plain_hill();
    made.require("EXT_texture_webp");
    const std::size_t image = made.image(webp_picture(2, 2, hill_pixels(), lossless));
    made.root["textures"][0] = {{"extensions", {{"EXT_texture_webp", {{"source", image}}}}}};
    return made;
}

inline std::vector<std::string> compressed_gltf_samples() {
    return {draco_hill(draco_hill_stream(true)).file(),
            draco_hill(draco_hill_stream(true, 0, true)).file(),
            draco_hill(draco_hill_stream(false)).file(),
            meshopt_hill("EXT_meshopt_compression", true).file(),
            meshopt_hill("KHR_meshopt_compression", false).file(),
            meshopt_v1_hill().file(),
            webp_hill(true).file(),
            webp_hill(false).file()};
}

}  // namespace karst::test

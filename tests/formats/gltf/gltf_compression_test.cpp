// glTF files that are compressed with Draco, meshopt or WebP give the voxels of the plain ones.
#include "formats/gltf/gltf_voxels.h"
#include "formats/gltf/samples.h"
#include "formats/triangles/gltf/draco_mesh.h"
#include "formats/triangles/gltf/meshopt.h"

namespace karst::test {
namespace {

std::string with_byte_replaced(const std::string& stream, std::size_t at, const std::string& bytes) {
    return stream.substr(0, at) + bytes + stream.substr(at + 1);
}

using PackedBytes = std::vector<std::uint8_t>;

TEST(GltfCompression, EverySampleIsThePlainHill) {
    const Cells expected = voxel_colors(plain_hill(), 4);
    ASSERT_EQ(expected.at({3, 0, 3}), "ffff7c");
    const std::vector<std::string> samples = compressed_gltf_samples();
    for (std::size_t i = 0; i < samples.size(); ++i) {
        const VoxelFile file = good(decode(samples[i], {.resolution = 4}));
        EXPECT_TRUE(file.warnings.empty() && file.left_out.empty()) << i;
        const bool lossy = i + 1 == samples.size();
        if (!lossy) {
            EXPECT_EQ(colors_of(file.content), expected) << i;
        }
    }
}

TEST(GltfCompression, ADracoStreamThatIsCutShortIsRefused) {
    for (const std::string& stream : {draco_hill_stream(true, 0, true), draco_hill_stream(false)}) {
        for (std::size_t size = 0; size < stream.size(); size += 3)
            EXPECT_TRUE(fails_with(decode(draco_hill(stream.substr(0, size)).file()), "a Draco mesh"))
                << size;
    }
}

TEST(GltfCompression, DracoIsNotTrustedWithCounts) {
    const auto refused = [](const std::string& stream, const char* words) {
        return fails_with(decode(draco_hill(stream).file(), {.resolution = 2}), words);
    };
    // The count of faces comes after the header, the kind of traversal and the count of vertices.
    EXPECT_TRUE(refused(draco_hill_stream(true).replace(13, 1, "\xFF\xFF\xFF\x07"),
                        "cannot hold 16777215 triangles"));
    EXPECT_TRUE(refused(with_byte_replaced(draco_hill_stream(false), 12, "\xFF\xFF\xFF\x7F"),
                        "and 268435455 vertices"));
    EXPECT_TRUE(refused(with_byte_replaced(draco_hill_stream(true), 5, "\x03"), "version 3.2"));

    // Wherever the count of the texture coordinates' orientations is, this raises it by 2^16. The library
    // alone would accept that, and give the same mesh.
    const std::string stream = draco_hill_stream(true, 0);
    int counts = 0;
    for (std::size_t at = 16; at + 4 < stream.size(); ++at) {
        if (stream[at] < 16 || stream[at] > 25 || stream.substr(at + 1, 3) != std::string(3, '\0')) continue;
        EXPECT_TRUE(refused(with_byte_replaced(stream, at + 2, "\x01"), "damaged")) << at;
        ++counts;
    }
    EXPECT_GT(counts, 0);
}

TEST(GltfCompression, TheHostIsAskedBeforeAnythingIsUnpacked) {
    const ReadOptions options{
        .on_allocate = [](std::uint64_t) -> Result<> { return fail(ErrorCode::too_large, "no room"); }};
    triangles::gltf::UnpackBudget budget(options);
    const std::string stream = draco_hill_stream(true);
    const PackedBytes bytes(stream.begin(), stream.end());
    const GltfBuilder::Json packing{{"mode", "ATTRIBUTES"}, {"count", 4}, {"byteStride", 4}};
    EXPECT_TRUE(fails_with(guarded([&] { return triangles::gltf::decode_draco(bytes, budget); }), "no room"));
    EXPECT_TRUE(fails_with(guarded([&] { return triangles::gltf::decode_meshopt(bytes, packing, budget); }),
                           "no room"));
}

TEST(GltfCompression, MeshoptIsHeldToItsRules) {
    const auto with = [](const char* key, const GltfBuilder::Json& value) {
        GltfBuilder hill = meshopt_hill("EXT_meshopt_compression", true);
        hill.root["bufferViews"][1]["extensions"]["EXT_meshopt_compression"][key] = value;
        return decode(hill.file());
    };
    EXPECT_TRUE(fails_with(with("byteStride", 6), "does not allow"));
    EXPECT_TRUE(fails_with(with("filter", "QUATERNION"), "does not allow"));
    EXPECT_TRUE(fails_with(with("mode", "TRIANGLES"), "does not allow"));
    EXPECT_TRUE(fails_with(with("count", 1 << 30), "cannot hold"));
    EXPECT_TRUE(fails_with(with("byteLength", 40), "damaged or cut short"));
}

TEST(GltfCompression, TheQuaternionFilterTurnsInstances) {
    GltfBuilder square = GltfBuilder::square();
    std::vector<std::int16_t> packed(4);
    const std::array<float, 4> quarter_turn{0, 0, 0.70710678f, 0.70710678f};
    meshopt_encodeFilterQuat(packed.data(), 1, 8, 16, quarter_turn.data());
    const std::size_t rotations = square.accessor("VEC4", 5122, packed, true);
    const std::size_t scales = square.floats("VEC3", {3, 1, 1});
    square.root["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"] = {{"ROTATION", rotations},
                                                                                      {"SCALE", scales}};
    set_meshopt_stream(square, rotations, meshopt_attributes(packed, 4), "ATTRIBUTES", "QUATERNION");
    EXPECT_EQ(silhouette(square, 3), "#/#/#");
}

TEST(GltfCompression, MeshoptVersion1HasThreeKindsOfDifference) {
    const PackedBytes block{0b10'10'01'00,
                            0b10'10'10'11,
                            0b10'10'10'11,  // The controls of the three channels.
                            0b01,
                            0b10,
                            0,
                            5,  // One bit each: 0, and an escape to -3.
                            0b10,
                            0x4F,
                            0,
                            0,
                            0,
                            0,
                            0,
                            0,
                            0,
                            200,  // Four bits each: 2, and an escape to 100.
                            2,
                            3,  // Literal: 1 and -2, in 16 bits.
                            0x10,
                            0x01};  // Literal: bits to flip, rotated by 4.
    PackedBytes stream{0xA1};
    stream.insert(stream.end(), block.begin(), block.end());
    stream.insert(stream.end(), 9, 0);
    stream.insert(stream.end(), {1, 10, 7, 7, 255, 0, 9, 9, 3, 0, 0, 0, 0, 1, 0x42});
    PackedBytes elements(24);
    ASSERT_TRUE(triangles::gltf::decode_meshopt_attributes_v1(stream, 12, elements));
    EXPECT_EQ(elements, (PackedBytes{1,   12,  7, 7, 0,   1, 9, 9, 2, 0, 0, 0,
                                     254, 112, 7, 7, 254, 0, 9, 9, 2, 0, 0, 0x10}));
    for (std::size_t cut = 1; cut <= block.size(); ++cut) {
        PackedBytes shorter = stream;
        shorter.erase(shorter.begin() + 1, shorter.begin() + 1 + static_cast<int>(cut));
        EXPECT_FALSE(triangles::gltf::decode_meshopt_attributes_v1(shorter, 12, elements)) << cut;
    }
}

TEST(GltfCompression, ADamagedWebpFallsBackToThePng) {
    GltfBuilder hill = plain_hill();
    const std::size_t image = hill.image(webp_picture(2, 2, hill_pixels()).substr(0, 30));
    hill.root["textures"][0]["extensions"]["EXT_texture_webp"]["source"] = image;
    EXPECT_EQ(voxel_colors(hill, 4), voxel_colors(plain_hill(), 4));
    EXPECT_EQ(voxelized(hill).warnings.size(), 1);
}

}  // namespace
}  // namespace karst::test

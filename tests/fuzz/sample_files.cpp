#include <map>
#include <numeric>

#include "formats/builds/samples.h"
#include "formats/gltf/samples.h"
#include "formats/grids/samples.h"
#include "fuzz/parsers.h"
#include "support/file_builders.h"
#include "support/vox_builder.h"

namespace karst::test {
namespace {

using Files = std::vector<std::string>;

Files vox_files() {
    VoxBuilder models;
    models.model({2, 2, 2}, {{0, 0, 0, 1}, {1, 1, 1, 2}}).model({1, 1, 1}, {{0, 0, 0, 3}});
    VoxBuilder scene = models;
    scene.transform(0, 1)
        .group(1, {2, 3})
        .transform(2, 4, {{{"_t", "300 0 -2"}, {"_r", "17"}}, {{"_f", "2"}}}, {{"_name", "arm"}}, 0)
        .transform(3, 4, {{}}, {{"_hidden", "1"}})
        .shape(4, {{0, 0}, {1, 1}})
        .settings("MATL", 1, {{"_type", "_glass"}, {"_trans", "0.5"}, {"_ri", "1.4"}})
        .settings("MATL", 2, {{"_type", "_emit"}, {"_emit", "0.5"}, {"_flux", "2"}})
        .settings("LAYR", 0, {{"_hidden", "0"}})
        .chunk("MATT", VoxBuilder::words({3, 1, 0x3F000000, 2, 0x3F000000}));
    std::string order(256, 0);
    std::iota(order.rbegin(), order.rend(), char{0});
    VoxBuilder packed;
    const std::string side = VoxBuilder::words({1, 1, 1});
    // The zlib stream holds one byte, 1.
    packed.chunk("SIZE", side)
        .chunk("TDCZ", side + little_endian<std::uint8_t>({0x78, 0x9C, 0x63, 4, 0, 0, 2, 0, 2}));
    packed.chunk("IMAP", order)
        .chunk("META", VoxBuilder::words({1, 11}) + "_anim_range" + VoxBuilder::words({3}) + "2 9");
    return {models.chunk("RGBA", std::string(1024, 'x')).bytes(), scene.bytes(200), packed.bytes()};
}

Files nbt_files() {
    const std::vector<std::string> blocks{"minecraft:air",   "oak_stairs[facing=east,half=top]", "mod:thing",
                                          "oak_log[axis=x]", "glass_pane[north=true]",           "lantern"};
    const std::string sponge = sponge_schematic(2, {3, 1, 2}, blocks);
    return {sponge,
            gzip(sponge),
            sponge_schematic(3, {1, 3, 2}, blocks),
            litematic({{"a", litematic_region({1, 2, 3}, {-3, 1, 2}, blocks)},
                       {"b", litematic_region({}, {1, 1, 1}, {"stone"})}}),
            structure({{{0, 0, 0}, blocks[1]}, {{70, 1, 2}, blocks[3]}}),
            legacy_schematic({2, 2, 2}, {85, 85, 53, 64, 175, 53, 1, 64}, {0, 0, 1, 3, 8, 2, 0, 9},
                             {{"AddBlocks", Nbt::bytes({0, 0, 0, 16})},
                              {"SchematicaMapping", Nbt::compound({{"mod:a", Nbt::int16(257)}})}})};
}

Files texture_files() {
    const std::vector<int> pixels{255, 0, 0, 255, 0, 0, 255, 9};
    const std::string tga =
        little_endian<std::uint8_t>({0, 0, 10, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2, 0, 2, 0, 24, 0, 0x83, 1, 2, 3});
    const std::string bmp = "BM" + little_endian<std::int32_t>({62, 0, 54, 40, 2, 1, 1 | 24 << 16, 0, 8, 0, 0,
                                                                0, 0, 0x01020304, 0x0506});
    return {webp_picture(2, 1, pixels), webp_picture(2, 1, pixels, false), tga, bmp};
}

Files gltf_files() {
    const std::string picture = png(2, 1, 8, {255, 0, 0, 255, 0, 0, 255, 0});
    const std::string binary = little_endian<float>({0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 1}) +
                               little_endian<std::uint8_t>({0, 1, 2, 3, 0, 0, 0, 0}) + picture;
    const std::string scene = R"({"asset":{"version":"2.0"},"scene":0,"scenes":[{"nodes":[0]}],
"nodes":[{"children":[1],"rotation":[0,1,0,0],"scale":[1,2,-1]},{"mesh":0,"skin":0,"translation":[1,0,0]}],"skins":[{"joints":[0]}],
"meshes":[{"primitives":[{"attributes":{"POSITION":0,"TEXCOORD_0":0,"COLOR_0":0,"JOINTS_0":1,"WEIGHTS_0":0},"indices":1,"mode":5,"material":0}]}],
"materials":[{"alphaMode":"MASK","emissiveFactor":[1,0,0],"pbrMetallicRoughness":{"roughnessFactor":0.5,"baseColorTexture":{"index":0,
"extensions":{"KHR_texture_transform":{"rotation":1}}}}}],"textures":[{"source":0,"sampler":0}],"samplers":[{"wrapS":33648}],
"images":[{"bufferView":1}],"accessors":[{"bufferView":0,"count":4,"type":"VEC3","componentType":5126,"sparse":{"count":1,
"indices":{"bufferView":0,"byteOffset":48,"componentType":5121},"values":{"bufferView":0,"byteOffset":4}}},
{"bufferView":0,"byteOffset":48,"count":4,"type":"SCALAR","componentType":5121}],
"buffers":[{}],"bufferViews":[{"buffer":0,"byteLength":56},{"buffer":0,"byteOffset":56,"byteLength":)" +
                              std::to_string(picture.size()) + "}]}";
    return {glb(scene, binary),
            R"({"asset":{"version":"2.0"},"nodes":[{"mesh":0,"matrix":[1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1]}],
"meshes":[{"primitives":[{"attributes":{"POSITION":0}}]}],"buffers":[{"uri":"data:;base64,AAAACQAAAAkA"}],"bufferViews":[{"buffer":0,
"byteLength":9,"byteStride":3}],"accessors":[{"bufferView":0,"count":3,"type":"VEC3","componentType":5120,"normalized":true}]})"};
}

}  // namespace

Files sample_files(const std::string& parser) {
    const std::map<std::string, Files> files{
        {"vox", vox_files()},
        {"qb",
         {qubicle({0, 0, 0},
                  {{"a", {2, 1, 1}, {-1, 0, 3}, {0xFF0000FF, 0}}, {"b", {1, 1, 1}, {}, {0x01020304}}}),
          qubicle({1, 1, 1}, {{"runs", {3, 2, 2}, {}, {2, 5, 0xFF112233, 0xFF000000, 6, 6}}})}},
        {"nbt", nbt_files()},
        {"old_nbt", upgraded_nbt_samples()},
        {"mcstructure", mcstructure_samples()},
        {"mts", mts_samples()},
        {"gox", gox_samples()},
        {"binvox", binvox_samples()},
        {"ply", ply_samples()},
        {"packed_gltf", compressed_gltf_samples()},
        {"texture", texture_files()},
        {"png", {png(2, 2, 16, {0, 300, 40000, 65535}), png(1, 2, 8, {1, 2, 3, 255, 4, 5, 6, 0})}},
        {"gltf", gltf_files()},
        {"obj",
         {"# An L\nmtllib a.mtl b.mtl\nv 0 0 0 1 0 0\nv 2 0 0\nv 2 1 0\nv 1 1 0\nv 1 2 \\\n0\nv 0 2 1e-1\nvt "
          "0 1\nusemtl a\n"
          "f 1/1 2/1/1 3//1 4 -2 -1\nl 1 2\n",
          "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"}},
        {"mtl",
         {"newmtl a\nKd 1 0.5 0\nKe 2\nd 0.5\nNi 1.4\nPm 1\nPr 0.2\nmap_d x\nmap_Kd -s 1 1 -clamp on \"a "
          "b.png\"\nmap_Ke C:\\x\\A B.PNG\n",
          "# Blender\nnewmtl a\nKa 1 1 1\nNs 90\nillum 3\nTf 1\nmap_d -imfchan r -mm 0 2 a b.png\nmap_Pm a "
          "b.png # metal\n"}},
        {"stl",
         {binary_stl({{0, 0, 0, 1, 0, 0, 0, 1, 1}, {0, 0, 0, 0, 1, 0, 0, 0, 1}}, "COLOR=abcd", 31),
          "solid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 "
          "0\nendloop\nendfacet\nendsolid a\n"}},
        {"blocks",
         {"*stairs default=facing=east,rotation=3 box=#102030:1,1,1,9,9,9 paint=accent:0,0,0,4,4,4 aim spin "
          "slope turn=1 emit=2,#ff0000\nlantern cross height=5 flip texture=fern\n",
          "# Mine\noak_*|mod:*[facing=east/west] #102030 accent=#405060 mix=#ffffff,0.5 texture=log emit=2 # "
          "Note\n"
          "* box=0,0,0,16,8,16/1,8,1,2,9,2 part=3,3,3,4,4,4 arm=7,0,0,9,9,7 flip glass=0.5 ior=1.2 tint=2 "
          "liquid\n"
          "lantern cross cube metal=1 rough=0.5 vary=0.1\n"}},
        {"palette",
         {"GIMP Palette\nName: a\nColumns: 2\n# b\n1 2 3 one\n255 0 9\n", "#102030\nffeedd\n",
          png(2, 1, 8, {1, 2, 3, 4, 5, 6})}},
        {"hdr",
         {"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 2\nabc\x80xyz\x81",
          std::string("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 8\n\2\2") + '\0' +
              "\x08\x88x\x88y\x84z\x04wxyz\x88\x80"}}};
    return files.at(parser);
}

}  // namespace karst::test

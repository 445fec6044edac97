// Writes Goxel, binvox and PLY files from their specifications, with none of Karst's code. The samples at the
// end are small whole files, for the tests of damaged input.
#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <utility>
#include <vector>

#include "support/file_builders.h"

namespace karst::test {

using GoxEntries = std::vector<std::pair<std::string, std::string>>;

inline std::string gox_counted(const std::string& bytes) {
    return little_endian<int>({static_cast<int>(bytes.size())}) + bytes;
}

inline std::string gox_chunk(const std::string& type, std::string data, const GoxEntries& entries = {}) {
    for (const auto& [key, value] : entries) data.append(gox_counted(key)).append(gox_counted(value));
    return type + gox_counted(data) + std::string(4, '\0');
}

/// Each voxel is its place and its red, green, blue and alpha.
inline std::string gox_block(const std::vector<std::pair<Triple, std::array<int, 4>>>& voxels) {
    std::vector<int> samples(4UL * 4096);
    for (const auto& [p, color] : voxels)
        std::ranges::copy(color, samples.begin() + 4L * (p[0] + 16 * p[1] + 256 * p[2]));
    return gox_chunk("BL16", png(64, 64, 8, samples));
}

/// Each block is its index and its position.
inline std::string gox_layer(const std::vector<std::array<int, 4>>& blocks, const GoxEntries& entries = {}) {
    std::string data = little_endian<int>({static_cast<int>(blocks.size())});
    for (const auto& [index, x, y, z] : blocks) data += little_endian<int>({index, x, y, z, 0});
    return gox_chunk("LAYR", data, entries);
}

inline std::string gox_file(const std::vector<std::string>& chunks, int version = 2) {
    std::string bytes = "GOX " + little_endian<int>({version});
    for (const std::string& chunk : chunks) bytes += chunk;
    return bytes;
}

inline std::string gox_int(int value) {
    return little_endian<int>({value});
}

/// It scales each axis and then moves.
inline std::string gox_matrix(std::array<float, 3> scale, std::array<float, 3> move) {
    return little_endian<float>(
        {scale[0], 0, 0, 0, 0, scale[1], 0, 0, 0, 0, scale[2], 0, move[0], move[1], move[2], 1});
}

/// `runs` alternates values and counts.
inline std::string binvox_file(int version, const std::string& sides, const std::vector<std::uint8_t>& runs) {
    return "#binvox " + std::to_string(version) + "\ndim " + sides + "\ntranslate 0 -1 0.5\nscale 2\ndata\n" +
           little_endian(runs);
}

inline std::string ply_file(const std::string& declarations, const std::string& body,
                            const std::string& encoding = "ascii") {
    return "ply\nformat " + encoding + " 1.0\n" + declarations + "end_header\n" + body;
}

inline std::string ply_vertices(int count, const std::string& type = "float") {
    std::string text = "element vertex " + std::to_string(count) + "\n";
    for (const char* const name : {" x\n", " y\n", " z\n"})
        text.append("property ").append(type).append(name);
    return text;
}

inline std::string ply_colors(const std::string& type = "uchar") {
    return "property " + type + " red\nproperty " + type + " green\nproperty " + type + " blue\n";
}

inline std::string ply_faces(int count) {
    return "element face " + std::to_string(count) + "\nproperty list uchar int vertex_indices\n";
}

/// A square of two by two in the plane z = 0, in the colour 0a80ff, with a different type for each axis.
inline std::string binary_ply_square(bool big) {
    const auto ordered = [&](std::string bytes) {
        if (big) std::ranges::reverse(bytes);
        return bytes;
    };
    std::string body;
    for (const auto& [x, y] : {std::pair(-1, -1), {1, -1}, {1, 1}, {-1, 1}}) {
        body += ordered(little_endian<std::int16_t>({static_cast<std::int16_t>(x)}));
        body += ordered(little_endian<double>({static_cast<double>(y)}));
        body += ordered(little_endian<float>({0.5f}));
        body += "\x0A\x80\xFF";
    }
    body += '\4';
    for (const int index : {0, 1, 2, 3}) body += ordered(little_endian<int>({index}));
    return ply_file("element vertex 4\nproperty short x\nproperty float64 y\nproperty float z\n" +
                        ply_colors() + ply_faces(1),
                    body, big ? "binary_big_endian" : "binary_little_endian");
}

inline std::vector<std::string> gox_samples() {
    const std::string block = gox_block({{{1, 2, 3}, {255, 0, 0, 255}}, {{15, 0, 0}, {0, 9, 0, 200}}});
    return {
        gox_file({block, gox_layer({{0, 8, 8, 8}, {0, 22, 8, 8}})}, 1),
        gox_file({gox_chunk("IMG ", "", {{"box", gox_matrix({8, 8, 8}, {0, 0, 8})}}), block,
                  gox_chunk("MATE", "",
                            {{"color", little_endian<float>({1, 0.5f, 1, 0.5f})},
                             {"emission", little_endian<float>({2, 1, 2})},
                             {"metallic", little_endian<float>({1})}}),
                  gox_layer({{0, 0, 0, 0}}, {{"name", "a"}, {"id", gox_int(1)}, {"material", gox_int(0)}}),
                  gox_layer({}, {{"base_id", gox_int(1)},
                                 {"material", gox_int(0)},
                                 {"mat", gox_matrix({-1, 1, 1}, {3, 0, 0})}}),
                  gox_layer({}, {{"base_id", gox_int(1)}, {"mat", gox_matrix({1, 0.5f, 1}, {0, 0, 0})}}),
                  gox_layer({}, {{"shape", "sphere"},
                                 {"color", "\1\2\3\xFF"},
                                 {"mode", gox_int(3)},
                                 {"mat", gox_matrix({2, 2, 2}, {2, 2, 2})}}),
                  gox_chunk("CAMR", "", {{"name", "c"}}), gox_chunk("LIGH", "")})};
}

inline std::vector<std::string> binvox_samples() {
    return {binvox_file(1, "2 2 2", {0, 1, 1, 4, 0, 3}), binvox_file(2, "2 3 4", {7, 5, 0, 10, 255, 9})};
}

inline std::vector<std::string> ply_samples() {
    return {binary_ply_square(false),
            binary_ply_square(true),
            ply_file("comment TextureFile a.png\n" + ply_vertices(3) + ply_faces(1) +
                         "property list uchar float texcoord\n" + ply_colors("float"),
                     "0 0 0\n1 0 0\n0 1 0\n3 0 1 2 6 0 0 1 0 0 1 0.5 0.5 1"),
            ply_file(ply_vertices(4) + "element tristrips 1\nproperty list int int vertex_indices\n",
                     "0 0 0\n1 0 0\n0 1 0\n1 1 0\n8 0 1 2 3 -1 3 2 1"),
            ply_file("comment : MagicaVoxel @ Ephtracy\n" + ply_vertices(2) + ply_colors(),
                     "0 0 0 1 2 3\n3 1 0 4 5 6"),
            ply_file(ply_vertices(2) + "property float f_dc_0\nproperty float f_dc_1\nproperty float f_dc_2\n"
                                       "property float opacity\n",
                     little_endian<float>({0, 0, 0, 1, 0, -1, 4, 0.37f, 1, 0.11f, 0, 0, 0, 1}),
                     "binary_little_endian")};
}

}  // namespace karst::test

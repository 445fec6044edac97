// Writes other programs' files, straight from their specifications and with none of Karst's code.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace karst::test {

template <class T>
std::string little_endian(const std::vector<T>& values) {
    return values.empty()
               ? ""
               : std::string(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
}
std::string big_endian(std::int64_t value, int bytes);
std::string gzip(const std::string& bytes);

struct Nbt {
    char type;
    std::string payload;

    using Members = std::vector<std::pair<std::string, Nbt>>;
    static Nbt int16(int value) { return {2, big_endian(value, 2)}; }
    static Nbt int32(int value) { return {3, big_endian(value, 4)}; }
    static Nbt bytes(const std::vector<int>& values);
    static Nbt text(const std::string& value);
    static Nbt list(const std::vector<Nbt>& elements);
    static Nbt compound(const Members& members);
    static Nbt longs(const std::vector<std::uint64_t>& values);

    /// As the root of a file, without gzip.
    [[nodiscard]] std::string file() const { return type + text("").payload + payload; }
};

using Triple = std::array<int, 3>;

/// Numbers the blocks in the order they are met.
std::vector<int> indices_of(const std::vector<std::string>& blocks, std::vector<std::string>& palette);
Nbt state_list(const std::vector<std::string>& palette);

/// Blocks are states such as "stone" or "oak_slab[type=top]": x fastest, then z, then y.
std::string sponge_schematic(int version, Triple size, const std::vector<std::string>& blocks);
Nbt litematic_region(Triple position, Triple size, const std::vector<std::string>& blocks);
std::string litematic(const Nbt::Members& regions);
std::string structure(const std::vector<std::pair<Triple, std::string>>& blocks);
std::string legacy_schematic(Triple size, const std::vector<int>& ids, const std::vector<int>& data,
                             Nbt::Members more = {});

struct QbMatrix {
    std::string name;
    Triple size, position;
    std::vector<std::uint32_t> words;
};
/// The flags are BGRA, right-handed and run-length.
std::string qubicle(Triple flags, const std::vector<QbMatrix>& matrices);

/// `samples` has 1 to 4 channels for each pixel, of 8 or 16 bits.
std::string png(int width, int height, int bits, const std::vector<int>& samples);

std::string glb(std::string json, std::string binary);
using StlTriangle = std::array<float, 9>;
std::string binary_stl(const std::vector<StlTriangle>& triangles, const std::string& title = "",
                       int attribute = 0);

}  // namespace karst::test

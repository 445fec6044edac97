#include "support/file_builders.h"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <sstream>

namespace karst::test {
namespace {

std::string deflated(const std::string& bytes, int window_bits) {
    z_stream stream{};
    deflateInit2(&stream, 1, Z_DEFLATED, window_bits, 8, Z_DEFAULT_STRATEGY);
    std::string packed(deflateBound(&stream, bytes.size()), 0);
    stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
    stream.avail_in = static_cast<uInt>(bytes.size());
    stream.next_out = reinterpret_cast<Bytef*>(packed.data());
    stream.avail_out = static_cast<uInt>(packed.size());
    deflate(&stream, Z_FINISH);
    packed.resize(stream.total_out);
    deflateEnd(&stream);
    return packed;
}

std::string size_word(std::size_t size) {
    return big_endian(static_cast<std::int64_t>(size), 4);
}

Nbt::Members sides(Triple size) {
    return {{"Width", Nbt::int16(size[0])}, {"Height", Nbt::int16(size[1])}, {"Length", Nbt::int16(size[2])}};
}

Nbt xyz(Triple v) {
    return Nbt::compound({{"z", Nbt::int32(v[2])}, {"x", Nbt::int32(v[0])}, {"y", Nbt::int32(v[1])}});
}
Nbt int_list(Triple v) {
    return Nbt::list({Nbt::int32(v[0]), Nbt::int32(v[1]), Nbt::int32(v[2])});
}

}  // namespace

std::vector<int> indices_of(const std::vector<std::string>& blocks, std::vector<std::string>& palette) {
    std::vector<int> indices;
    for (const std::string& block : blocks) {
        indices.push_back(static_cast<int>(std::ranges::find(palette, block) - palette.begin()));
        if (indices.back() == std::ssize(palette)) palette.push_back(block);
    }
    return indices;
}

Nbt state_list(const std::vector<std::string>& palette) {
    std::vector<Nbt> states;
    for (std::string state : palette) {
        std::ranges::replace_if(
            state, [](char c) { return c == '[' || c == ']' || c == ',' || c == '='; }, ' ');
        std::istringstream words(state);
        std::string name;
        words >> name;
        Nbt::Members properties;
        for (std::string key, value; words >> key >> value;) properties.emplace_back(key, Nbt::text(value));
        states.push_back(
            Nbt::compound({{"Properties", Nbt::compound(properties)}, {"Name", Nbt::text(name)}}));
    }
    return Nbt::list(states);
}

std::string big_endian(std::int64_t value, int bytes) {
    std::string text;
    for (int i = bytes - 1; i >= 0; --i) text += static_cast<char>(value >> 8 * i);
    return text;
}

std::string gzip(const std::string& bytes) {
    return deflated(bytes, 16 + MAX_WBITS);
}

Nbt Nbt::bytes(const std::vector<int>& values) {
    Nbt tag{7, size_word(values.size())};
    for (const int value : values) tag.payload += static_cast<char>(value);
    return tag;
}

Nbt Nbt::text(const std::string& value) {
    return {8, big_endian(std::ssize(value), 2) + value};
}

Nbt Nbt::list(const std::vector<Nbt>& elements) {
    Nbt tag{9, (elements.empty() ? '\0' : elements[0].type) + size_word(elements.size())};
    for (const Nbt& element : elements) tag.payload += element.payload;
    return tag;
}

Nbt Nbt::compound(const Members& members) {
    Nbt tag{10, ""};
    for (const auto& [name, member] : members)
        tag.payload += member.type + text(name).payload + member.payload;
    tag.payload += '\0';
    return tag;
}

Nbt Nbt::longs(const std::vector<std::uint64_t>& values) {
    Nbt tag{12, size_word(values.size())};
    for (const std::uint64_t value : values) tag.payload += big_endian(static_cast<std::int64_t>(value), 8);
    return tag;
}

std::string sponge_schematic(int version, Triple size, const std::vector<std::string>& blocks) {
    std::vector<std::string> palette;
    std::vector<int> varints;
    for (int index : indices_of(blocks, palette)) {
        for (; index >= 128; index /= 128) varints.push_back(128 + index % 128);
        varints.push_back(index);
    }
    Nbt::Members names;
    for (int i = static_cast<int>(palette.size()) - 1; i >= 0; --i)
        names.emplace_back(palette[i], Nbt::int32(i));
    const Nbt::Members content{{version == 3 ? "Data" : "BlockData", Nbt::bytes(varints)},
                               {"Palette", Nbt::compound(names)}};
    Nbt::Members root = version == 3 ? Nbt::Members{{"Blocks", Nbt::compound(content)}} : content;
    std::ranges::copy(sides(size), std::back_inserter(root));
    if (version > 1) root.emplace_back("Version", Nbt::int32(version));
    return Nbt::compound(version == 3 ? Nbt::Members{{"Schematic", Nbt::compound(root)}} : root).file();
}

Nbt litematic_region(Triple position, Triple size, const std::vector<std::string>& blocks) {
    std::vector<std::string> palette{"minecraft:air"};
    const std::vector<int> indices = indices_of(blocks, palette);
    int bits = 2;
    while (std::size_t{1} << bits < palette.size()) ++bits;
    std::vector<std::uint64_t> words((indices.size() * bits + 63) / 64);
    for (std::size_t bit = 0; bit < indices.size() * bits; ++bit)
        words[bit / 64] |= static_cast<std::uint64_t>(indices[bit / bits] >> bit % bits & 1) << bit % 64;
    return Nbt::compound({{"BlockStates", Nbt::longs(words)},
                          {"Size", xyz(size)},
                          {"Position", xyz(position)},
                          {"BlockStatePalette", state_list(palette)}});
}

std::string litematic(const Nbt::Members& regions) {
    return Nbt::compound({{"Version", Nbt::int32(6)}, {"Regions", Nbt::compound(regions)}}).file();
}

std::string structure(const std::vector<std::pair<Triple, std::string>>& blocks) {
    std::vector<std::string> palette;
    std::vector<Nbt> entries;
    Triple size{};
    for (const auto& [place, state] : blocks) {
        entries.push_back(Nbt::compound(
            {{"pos", int_list(place)}, {"state", Nbt::int32(indices_of({state}, palette)[0])}}));
        for (int axis = 0; axis < 3; ++axis) size[axis] = std::max(size[axis], place[axis] + 1);
    }
    return Nbt::compound({{"size", int_list(size)},
                          {"blocks", Nbt::list(entries)},
                          {"palette", state_list(palette)},
                          {"entities", Nbt::list({Nbt::compound({})})}})
        .file();
}

std::string legacy_schematic(Triple size, const std::vector<int>& ids, const std::vector<int>& data,
                             Nbt::Members more) {
    std::ranges::copy(sides(size), std::back_inserter(more));
    more.emplace_back("Blocks", Nbt::bytes(ids));
    more.emplace_back("Data", Nbt::bytes(data));
    return Nbt::compound(more).file();
}

std::string qubicle(Triple flags, const std::vector<QbMatrix>& matrices) {
    std::string file =
        little_endian<int>({0x0101, flags[0], flags[1], flags[2], 0, static_cast<int>(matrices.size())});
    for (const auto& [name, size, position, words] : matrices)
        file += static_cast<char>(name.size()) + name + little_endian<Triple>({size, position}) +
                little_endian(words);
    return file;
}

std::string png(int width, int height, int bits, const std::vector<int>& samples) {
    const auto chunk = [](const std::string& named) {
        const uLong checksum = crc32_z(0, reinterpret_cast<const Bytef*>(named.data()), named.size());
        return size_word(named.size() - 4) + named + size_word(checksum);
    };
    const std::size_t per_row = samples.size() / height;
    std::string rows;
    for (std::size_t i = 0; i < samples.size(); ++i)
        rows.append(i % per_row == 0 ? 1 : 0, '\0').append(big_endian(samples[i], bits / 8));
    constexpr std::array<char, 4> color_types{0, 4, 2, 6};
    return "\x89PNG\r\n\x1A\n" +
           chunk("IHDR" + size_word(width) + size_word(height) + static_cast<char>(bits) +
                 color_types[per_row / width - 1] + std::string(3, '\0')) +
           chunk("IDAT" + deflated(rows, MAX_WBITS)) + chunk("IEND");
}

std::string glb(std::string json, std::string binary) {
    json.append(-json.size() % 4, ' ');
    binary.append(-binary.size() % 4, '\0');
    const auto word = [](std::size_t value) {
        return little_endian<std::uint32_t>({static_cast<std::uint32_t>(value)});
    };
    return "glTF" + word(2) + word(28 + json.size() + binary.size()) + word(json.size()) + "JSON" + json +
           word(binary.size()) + "BIN" + '\0' + binary;
}

std::string binary_stl(const std::vector<StlTriangle>& triangles, const std::string& title, int attribute) {
    std::string file = title + std::string(80 - title.size(), '\0') +
                       little_endian<int>({static_cast<int>(triangles.size())});
    for (const StlTriangle& triangle : triangles)
        file += std::string(12, '\0') + little_endian<StlTriangle>({triangle}) +
                little_endian<std::uint16_t>({static_cast<std::uint16_t>(attribute)});
    return file;
}

}  // namespace karst::test

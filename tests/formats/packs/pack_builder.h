// Makes resource packs, as folders and as zips.
#pragma once

#include <zip.h>

#include <fstream>
#include <glm/vec4.hpp>
#include <map>

#include "support/file_builders.h"
#include "support/scratch_folder.h"

namespace karst::test {

using Texel = glm::ivec4;

template <class Draw>
std::string drawn_png(int width, int height, const Draw& draw) {
    std::vector<int> samples;
    for (int i = 0; i < width * height; ++i) {
        const Texel texel = draw(i % width, i / width);
        samples.insert(samples.end(), {texel.r, texel.g, texel.b, texel.a});
    }
    return png(width, height, 8, samples);
}

inline std::string plain_png(Texel texel) {
    return drawn_png(16, 16, [&](int, int) { return texel; });
}

/// Each pixel of the texture `grid` tells its own place.
inline Texel grid_texel(int x, int y) {
    return {16 * x, 16 * y, 77, 255};
}

/// All six faces of an element, with the same settings.
inline std::string six_faces(const std::string& settings) {
    std::string faces;
    for (const char* const side : {"down", "up", "north", "south", "west", "east"})
        faces += std::string(faces.empty() ? "\"" : ",\"") + side + "\":{" + settings + "}";
    return "\"faces\":{" + faces + "}";
}

/// An element that shows the variable `all` on each side.
inline std::string box_element(const std::string& from, const std::string& to, const std::string& more = "") {
    return "{\"from\":[" + from + "],\"to\":[" + to + "]," + six_faces(R"("texture":"#all")" + more) + "}";
}

class PackBuilder {
public:
    /// A stand-in for the game's jar: the model `block/cube_all`, and the textures `grid`, `red` and `blue`.
    [[nodiscard]] static PackBuilder game() {
        PackBuilder pack;
        pack.model("cube_all", R"({"elements":[)" + box_element("0,0,0", "16,16,16") + "]}");
        pack.block("air", "{}");
        pack.texture("grid", drawn_png(16, 16, grid_texel));
        return pack.texture("red", plain_png({200, 0, 0, 255})).texture("blue", plain_png({0, 0, 200, 255}));
    }

    PackBuilder& file(const std::string& path, const std::string& bytes) {
        files[path] = bytes;
        return *this;
    }
    PackBuilder& states(const std::string& block, const std::string& json) {
        return asset(block, "blockstates/", ".json", json);
    }
    PackBuilder& model(const std::string& name, const std::string& json) {
        return asset(name, "models/block/", ".json", json);
    }
    PackBuilder& texture(const std::string& name, const std::string& bytes) {
        return asset(name, "textures/block/", ".png", bytes);
    }

    /// A block of Minecraft's with one model. `use` has further settings, each after a comma.
    PackBuilder& block(const std::string& name, const std::string& json, const std::string& use = "") {
        return states(name, R"({"variants":{"":{"model":"block/)" + name + '"' + use + "}}}")
            .model(name, json);
    }
    PackBuilder& cube(const std::string& name, const std::string& picture, const std::string& use = "") {
        return block(name,
                     R"({"parent":"minecraft:block/cube_all","textures":{"all":"block/)" + picture + "\"}}",
                     use);
    }
    PackBuilder& shape(const std::string& name, const std::string& picture, const std::string& elements,
                       const std::string& use = "") {
        return block(name, R"({"textures":{"all":"block/)" + picture + R"("},"elements":[)" + elements + "]}",
                     use);
    }

    void write_folder(const std::filesystem::path& folder) const {
        for (const auto& [path, bytes] : files) {
            create_directories((folder / path).parent_path());
            std::ofstream(folder / path, std::ios::binary) << bytes;
        }
    }

    /// Each name gets `prefix` before it.
    void write_zip(const std::filesystem::path& path, const std::string& prefix = "") const {
        zip_t* const archive = zip_open(path.c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr);
        for (const auto& [name, bytes] : files)
            zip_file_add(archive, (prefix + name).c_str(),
                         zip_source_buffer(archive, bytes.data(), bytes.size(), 0), 0);
        if (zip_close(archive) != 0) throw std::runtime_error("the zip was not written");
    }

    std::map<std::string, std::string> files;

private:
    PackBuilder& asset(const std::string& name, const std::string& folder, const std::string& extension,
                       const std::string& bytes) {
        const std::size_t colon = name.find(':');
        const std::string space = colon == std::string::npos ? "minecraft" : name.substr(0, colon);
        return file("assets/" + space + '/' + folder + name.substr(colon + 1) + extension, bytes);
    }
};

}  // namespace karst::test

// Writes Wavefront OBJ, with a .mtl file, a palette of the plain colours, and a PNG for each textured
// surface. The hierarchy is flattened into one object for each node.
//
// All colours are in pictures and `Kd` is white, because programs agree on nothing else: Blender takes `Kd`
// as linear and three.js as sRGB, and only some multiply a texture by it.
#include <fmt/format.h>
#include <zlib.h>

#include <set>

#include "core/fail.h"
#include "formats/images/encoders.h"
#include "formats/meshes/writers/swatches.h"
#include "formats/meshes/writers/welder.h"
#include "formats/meshes/writers/writers.h"

namespace karst::meshes {
namespace {

/// Readers have buffers of a fixed size, and so have file systems.
constexpr std::size_t max_word_bytes = 200;

/// The bytes of the first character, or 0 unless it is valid UTF-8 that means nothing to a reader of OBJ.
std::size_t plain_length(std::string_view text) {
    const auto lead = static_cast<unsigned char>(text[0]);
    if (lead < 0x80) {
        const bool letter = (lead | 0x20) >= 'a' && (lead | 0x20) <= 'z';
        return letter || std::string_view("0123456789._-+()").find(text[0]) != std::string_view::npos ? 1 : 0;
    }
    const auto length = static_cast<std::size_t>(std::countl_one(lead));
    if (length < 2 || length > std::min<std::size_t>(4, text.size())) return 0;
    std::uint32_t code = lead & (0x7Fu >> length);
    for (const char next : text.substr(1, length - 1)) {
        if ((next & 0xC0) != 0x80) return 0;
        code = code << 6 | (next & 0x3Fu);
    }
    constexpr std::array<std::uint32_t, 3> least{0xA1, 0x800,
                                                 0x10000};  // The first is past controls and a space.
    const bool spaces = (code >= 0x2000 && code < 0x2070) || code == 0x1680 || code == 0x3000;
    const bool surrogate = code >= 0xD800 && code < 0xE000;
    return code < least[length - 2] || code > 0x10FFFF || spaces || surrogate ? 0 : length;
}

/// OBJ has no quoting, so all that could end a name or begin something else becomes an underscore.
std::string word_of(std::string_view text) {
    std::string word;
    while (!text.empty() && word.size() < max_word_bytes) {
        const std::size_t length = plain_length(text);
        word += length > 0 ? text.substr(0, length) : "_";
        text.remove_prefix(std::max<std::size_t>(length, 1));
    }
    if (word.starts_with('-')) word[0] = '_';  // Or it would be an option.
    return word;
}

/// What the names of side files begin with. A stem that had to change gets a checksum, so that "a b.obj"
/// does not take the files of "a_b.obj".
std::string side_stem_of(const std::filesystem::path& path) {
    const std::string stem = path.stem().string();
    std::string word = word_of(stem);
    if (word == stem) return word;
    return fmt::format("{}-{:04x}", word,
                       crc32_z(0, reinterpret_cast<const Bytef*>(stem.data()), stem.size()) & 0xFFFF);
}

class UniqueWords {
public:
    std::string operator()(std::string_view text) {
        const std::string word = word_of(text);
        std::string unique = word;
        while (!taken_.insert(unique).second) unique = fmt::format("{}.{}", word, ++repeats_[word] + 1);
        return unique;
    }

private:
    std::set<std::string> taken_;
    std::map<std::string, int> repeats_;
};

bool has_plain_surface(const std::vector<Surface>& surfaces) {
    return std::ranges::any_of(surfaces, [](const Surface& surface) { return surface.texture == nullptr; });
}

/// The palette is number 0.
std::string picture_name_of(const Outputs& outputs, int number) {
    return fmt::format("{}-{}.png", side_stem_of(outputs.path()), number);
}

Result<> write_side_picture(const BytePicture& picture, int number, Outputs& outputs) {
    const std::string file = picture_name_of(outputs, number);
    const std::vector<std::uint8_t> png = encode_png(picture);
    if (png.empty()) return fail_on(file, ErrorCode::out_of_memory, "the picture could not be encoded");
    return outputs.add(file, std::as_bytes(std::span(png)));
}

std::string mtl_statements_of(const Surface& surface, const std::string& picture) {
    const Material& material = *surface.material;
    std::string text = "Kd 1 1 1\nKs 0 0 0\nillum 1\n";
    const auto out = std::back_inserter(text);
    const glm::vec3 glow = surface.emits_texture() ? glm::vec3(material.texture_glow) : material.emission;
    if (surface.emits()) fmt::format_to(out, "Ke {:.6g} {:.6g} {:.6g}\n", glow.r, glow.g, glow.b);
    if (surface.glass()) fmt::format_to(out, "d {:.6g}\nNi {:.6g}\n", surface.alpha(), material.ior);
    fmt::format_to(out, "Pm {:.6g}\nPr {:.6g}\nmap_Kd {}\n", material.metallic, surface.roughness(), picture);
    if (surface.emits_texture()) fmt::format_to(out, "map_Ke {}\n", picture);
    if (surface.cut_out()) fmt::format_to(out, "map_d {}\n", picture);
    return text;
}

/// Writes the `.mtl` file and its pictures, and returns the name of each surface.
Result<std::vector<std::string>> write_materials(const std::vector<Surface>& surfaces, Outputs& outputs) {
    if (has_plain_surface(surfaces)) {
        const Result<> added = write_side_picture(Swatches(surfaces).palette(&Surface::color), 0, outputs);
        if (!added) return pass_on(added);
    }
    std::vector<std::string> names;
    UniqueWords unique;
    std::string text = "# Karst\n";
    int textures = 0;
    for (const Surface& surface : surfaces) {
        const int picture = surface.texture != nullptr ? ++textures : 0;
        if (picture > 0) {
            const Result<> added =
                write_side_picture(surface.picture(surface.material->color), picture, outputs);
            if (!added) return pass_on(added);
        }
        names.push_back(unique(surface.material->name));
        text += fmt::format("\nnewmtl {}\n{}", names.back(),
                            mtl_statements_of(surface, picture_name_of(outputs, picture)));
    }
    const Result<> added = outputs.add(mtl_name_of(outputs.path()), std::as_bytes(std::span(text)));
    if (!added) return pass_on(added);
    return names;
}

class ObjText {
public:
    ObjText(const Assembly& assembly, std::vector<std::string> materials)
        : surfaces_(assembly.spool.surfaces()),
          materials_(std::move(materials)),
          welder_(assembly.watertight) {}

    /// The lines that come before all pieces. Texture coordinate N is the swatch of surface N.
    std::string_view swatches() {
        const Swatches layout(surfaces_);
        for (std::uint32_t i = 0; i < surfaces_.size(); ++i) add_uv(layout.middle_of(i));
        return {text_.data(), text_.size()};
    }

    /// The lines for one piece. They are valid until the next call.
    std::string_view of(const Node& node, const PlacedPiece& piece) {
        text_.clear();
        if (std::exchange(node_, &node) != &node)
            fmt::format_to(fmt::appender(text_), "o {}\n", objects_(node.name.empty() ? "model" : node.name));
        const std::vector<Corner> corners = add_vertices(piece);

        auto triangles = piece.triangles;
        std::ranges::stable_sort(triangles, {},
                                 [&](const auto& triangle) { return piece.surface_of(triangle); });
        std::optional<std::uint32_t> in_use;
        for (const auto& triangle : triangles) {
            const std::uint32_t surface = piece.surface_of(triangle);
            if (std::exchange(in_use, surface) != surface)
                fmt::format_to(fmt::appender(text_), "usemtl {}\n", materials_[surface]);
            add_face({corners[triangle[0]], corners[triangle[1]], corners[triangle[2]]}, surface);
        }
        return {text_.data(), text_.size()};
    }

private:
    /// The numbers by which a face names a vertex. `uv` is 0 for one with no texture.
    struct Corner {
        std::uint64_t position, uv, normal;
    };

    std::uint64_t add_uv(glm::vec2 uv) {
        fmt::format_to(fmt::appender(text_), "vt {} {}\n", uv.x, 1 - uv.y);
        return ++uv_count_;
    }

    void add_face(const std::array<Corner, 3>& corners, std::uint32_t surface) {
        text_.push_back('f');
        for (const auto& [position, uv, normal] : corners) {
            const bool plain = uv == 0 || surfaces_[surface].texture == nullptr;
            fmt::format_to(fmt::appender(text_), " {}/{}/{}", position, plain ? surface + 1 : uv, normal);
        }
        text_.push_back('\n');
    }

    std::vector<Corner> add_vertices(const PlacedPiece& piece) {
        const fmt::appender out(text_);
        const Welder::Numbers numbers = welder_.weld(piece);
        for (const std::uint32_t i : numbers.fresh) {
            const glm::dvec3 p = piece.vertices[i].position;
            fmt::format_to(out, "v {:.15g} {:.15g} {:.15g}\n", p.x, p.y, p.z);
        }
        std::vector<Corner> corners;
        std::map<std::array<float, 3>, std::uint64_t> normals;
        for (const PlacedPiece::Vertex& vertex : piece.vertices) {
            const glm::vec3 n = vertex.normal;
            const auto [normal, is_new] = normals.try_emplace({n.x, n.y, n.z}, normal_count_ + 1);
            if (is_new) {
                ++normal_count_;
                fmt::format_to(out, "vn {:.4g} {:.4g} {:.4g}\n", n.x, n.y, n.z);
            }
            const bool textured = surfaces_[vertex.surface].texture != nullptr;
            corners.push_back(
                {numbers.of_vertex[corners.size()] + 1, textured ? add_uv(vertex.uv) : 0, normal->second});
        }
        return corners;
    }

    const std::vector<Surface>& surfaces_;
    std::vector<std::string> materials_;
    Welder welder_;
    UniqueWords objects_;
    const Node* node_ = nullptr;
    std::uint64_t normal_count_ = 0, uv_count_ = 0;
    fmt::memory_buffer text_;
};

}  // namespace

std::string mtl_name_of(const std::filesystem::path& path) {
    return side_stem_of(path) + ".mtl";
}

Result<> write_obj(Assembly& assembly, StagedFile& file, Outputs& outputs) {
    Result<std::vector<std::string>> materials = write_materials(assembly.spool.surfaces(), outputs);
    if (!materials) return pass_on(materials);
    file.write(fmt::format("# Karst\nmtllib {}\n", mtl_name_of(outputs.path())));
    ObjText text(assembly, std::move(*materials));
    file.write(text.swatches());
    assembly.read_flat([&](const Node& node, const PlacedPiece& piece) { file.write(text.of(node, piece)); });
    return {};
}

}  // namespace karst::meshes

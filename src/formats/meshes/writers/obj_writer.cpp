// Writes Wavefront OBJ, with a .mtl file and a PNG for each textured surface. The hierarchy is flattened into
// one object for each node.
#include <fmt/format.h>
#include <zlib.h>

#include <set>

#include "core/fail.h"
#include "formats/images/encoders.h"
#include "formats/meshes/writers/welder.h"
#include "formats/meshes/writers/writers.h"
#include "karst/core/color.h"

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

std::string srgb_words(glm::vec3 linear) {
    const Srgb8 color = to_srgb8(linear);
    return fmt::format("{:.6g} {:.6g} {:.6g}", color.r / 255.0, color.g / 255.0, color.b / 255.0);
}

/// Writes the `.mtl` file and its pictures, and returns the name of each surface.
Result<std::vector<std::string>> write_materials(const std::vector<Surface>& surfaces, Outputs& outputs) {
    std::vector<std::string> names;
    UniqueWords unique;
    std::string text = "# Karst\n";
    const auto out = std::back_inserter(text);
    int pictures = 0;
    for (const Surface& surface : surfaces) {
        const Material& material = *surface.material;
        names.push_back(unique(material.name));
        // Some readers multiply a texture by Kd and some do not, so the picture has the tint.
        fmt::format_to(out, "\nnewmtl {}\nKd {}\nKs 0 0 0\nillum 1\n", names.back(),
                       srgb_words(surface.texture != nullptr ? glm::vec3(1) : surface.color));
        const glm::vec3 glow = material.emission;
        if (surface.emits()) fmt::format_to(out, "Ke {:.6g} {:.6g} {:.6g}\n", glow.r, glow.g, glow.b);
        if (surface.glass()) fmt::format_to(out, "d {:.6g}\nNi {:.6g}\n", surface.alpha(), material.ior);
        fmt::format_to(out, "Pm {:.6g}\nPr {:.6g}\n", material.metallic, surface.roughness());
        if (surface.texture == nullptr) continue;

        const std::string file = fmt::format("{}-{}.png", side_stem_of(outputs.path()), ++pictures);
        const std::vector<std::uint8_t> png = encode_png(surface.picture(material.color));
        if (png.empty()) return fail_on(file, ErrorCode::out_of_memory, "the picture could not be encoded");
        if (const Result<> added = outputs.add(file, std::as_bytes(std::span(png))); !added)
            return pass_on(added);
        fmt::format_to(out, "map_Kd {}\n", file);
        if (surface.cut_out()) fmt::format_to(out, "map_d {}\n", file);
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

    /// The lines for one piece. They are valid until the next call.
    std::string_view of(const Node& node, const PlacedPiece& piece) {
        text_.clear();
        if (std::exchange(node_, &node) != &node)
            fmt::format_to(fmt::appender(text_), "o {}\n", objects_(node.name.empty() ? "model" : node.name));
        const std::vector<std::string> corners = add_vertices(piece);

        auto triangles = piece.triangles;
        std::ranges::stable_sort(triangles, {},
                                 [&](const auto& triangle) { return piece.surface_of(triangle); });
        std::optional<std::uint32_t> in_use;
        for (const auto& triangle : triangles) {
            const std::uint32_t surface = piece.surface_of(triangle);
            if (std::exchange(in_use, surface) != surface)
                fmt::format_to(fmt::appender(text_), "usemtl {}\n", materials_[surface]);
            fmt::format_to(fmt::appender(text_), "f {} {} {}\n", corners[triangle[0]], corners[triangle[1]],
                           corners[triangle[2]]);
        }
        return {text_.data(), text_.size()};
    }

private:
    /// Writes the piece's vertices, and returns the "v/vt/vn" by which a face names each.
    std::vector<std::string> add_vertices(const PlacedPiece& piece) {
        const fmt::appender out(text_);
        const Welder::Numbers numbers = welder_.weld(piece);
        for (const std::uint32_t i : numbers.fresh) {
            const glm::dvec3 p = piece.vertices[i].position;
            fmt::format_to(out, "v {:.15g} {:.15g} {:.15g}\n", p.x, p.y, p.z);
        }
        std::vector<std::string> corners;
        std::map<std::array<float, 3>, std::uint64_t> normals;
        for (const PlacedPiece::Vertex& vertex : piece.vertices) {
            const glm::vec3 n = vertex.normal;
            const auto [normal, is_new] = normals.try_emplace({n.x, n.y, n.z}, normal_count_ + 1);
            if (is_new) {
                ++normal_count_;
                fmt::format_to(out, "vn {:.4g} {:.4g} {:.4g}\n", n.x, n.y, n.z);
            }
            const bool textured = surfaces_[vertex.surface].texture != nullptr;
            if (textured) fmt::format_to(out, "vt {} {}\n", vertex.uv.x, 1 - vertex.uv.y);
            corners.push_back(fmt::format("{}/{}/{}", numbers.of_vertex[corners.size()] + 1,
                                          textured ? fmt::to_string(++uv_count_) : "", normal->second));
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
    assembly.read_flat([&](const Node& node, const PlacedPiece& piece) { file.write(text.of(node, piece)); });
    return {};
}

}  // namespace karst::meshes

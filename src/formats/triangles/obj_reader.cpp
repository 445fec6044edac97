// Reads Wavefront OBJ in two passes: first the vertices, texture coordinates and material libraries, and then
// the faces.
#include <functional>
#include <glm/common.hpp>
#include <limits>

#include "formats/limits.h"
#include "formats/triangles/mesh_readers.h"
#include "formats/triangles/mtl_reader.h"
#include "formats/triangles/text_numbers.h"
#include "formats/triangles/triangle_mesh.h"

namespace karst::triangles {
namespace {

std::string_view without_comment(std::string_view line) {
    return trimmed(take_until(line, '#'));
}

/// Whether only a comment, or nothing, is left of a line.
bool has_ended(std::string_view line) {
    return line.empty() || line.starts_with('#');
}

/// Exporters print NaN and infinity for what no face uses, and those on Windows as "1.#QNAN" or "-1.#IND".
double take_coordinate(std::string_view& line) {
    std::string_view word = has_ended(line) ? "" : take_word(line);
    const std::size_t sign = word.find('#');
    if (sign != std::string_view::npos) {
        if (word.substr(0, sign).ends_with("1.")) return std::numeric_limits<double>::quiet_NaN();
        word = word.substr(0, sign);
        line = {};
    }
    const std::optional<double> value = parse_number<double>(word);
    return value ? *value : take_number(word);
}

/// What faces refer to by number: from 1, or backwards from the last so far.
template <class Item>
struct Numbered {
    const char* noun;
    std::vector<Item> all{};
    std::int64_t so_far = 0;

    void add(const Item& item) {
        if (all.size() == 3 * limits::triangles)
            throw_error(ErrorCode::too_large, "it is too large: it has more than {} of '{}'", all.size(),
                        noun);
        all.push_back(item);
    }

    const Item& operator[](std::string_view word) const {
        const std::optional<std::int64_t> number = parse_number<std::int64_t>(word);
        if (!number) refuse("'{}' is not the number of a {}", excerpt(word), noun);
        const std::int64_t index = *number < 0 ? so_far + *number : *number - 1;
        if (index < 0 || index >= std::ssize(all))
            refuse("a face names {} {}, but there are {}", noun, *number, all.size());
        return all[index];
    }
};

class ObjReader {
public:
    ObjReader(SideFiles& side_files, ObjExporter exporter)
        : side_files_(side_files), library_(side_files, exporter) {}

    /// The first pass, since a face may come before what it names.
    void read_definition(std::string_view keyword, std::string_view rest) {
        if (keyword == "v") read_vertex(rest);
        if (keyword == "mtllib") read_libraries(rest);
        if (keyword != "vt") return;
        const double u = take_coordinate(rest);
        uvs_.add({u, 1 - (has_ended(rest) ? 0 : take_coordinate(rest))});
    }

    void read_use(std::string_view keyword, std::string_view rest) {
        vertices_.so_far += keyword == "v" ? 1 : 0;
        uvs_.so_far += keyword == "vt" ? 1 : 0;
        if (keyword == "usemtl") use_material(rest);
        if (keyword == "f") read_face(without_comment(rest));
        has_curves_ =
            has_curves_ || keyword == "l" || keyword == "p" || keyword == "curv" || keyword == "surf";
    }

    TriangleMesh finish(VoxelFile& file) {
        if (has_curves_) file.left_out.emplace_back("lines, points and curves");
        if (library_.has_bump_maps()) file.left_out.emplace_back("bump, normal and displacement maps");
        if (!unknown_.empty() && !library_failed_)
            file.warnings.push_back("materials that no library defines are grey: " +
                                    listed({unknown_.begin(), unknown_.end()}));
        return std::move(mesh_);
    }

private:
    struct Vertex {
        glm::dvec3 position;
        std::optional<glm::vec3> color{};  ///< As in the file.
    };

    void read_vertex(std::string_view line) {
        Vertex vertex{{take_coordinate(line), take_coordinate(line), take_coordinate(line)}};
        // After the position comes a weight, or a colour from 0 to 1 or in bytes.
        glm::dvec3 color(0);
        int extra = 0;
        for (; extra < 3 && !has_ended(line); ++extra) color[extra] = take_coordinate(line);
        if (extra == 3 && std::isfinite(color.r + color.g + color.b))
            vertex.color = glm::clamp(color, 0.0, 255.0);
        if (vertex.color && brightest(*vertex.color) > 1.5f) full_color_ = 255;
        vertices_.add(vertex);
    }

    /// The line is one name with spaces, or several.
    void read_libraries(std::string_view line) {
        const auto bytes_of = [&](std::string_view name) {
            return guarded([&] { return side_files_.read(name); });
        };
        if (!bytes_of(line)) line = without_comment(line);
        const bool several = !bytes_of(line) && lower_case(line).find(".mtl ") != std::string::npos;
        while (!line.empty()) {
            const std::string_view name = several ? take_word(line) : std::exchange(line, {});
            const auto read = bytes_of(name).and_then([&](std::span<const std::uint8_t> bytes) {
                return guarded([&] {
                    if (libraries_.insert(bytes.data()).second) library_.read(name, bytes);
                    return true;
                });
            });
            if (read) continue;
            side_files_.skip(
                fmt::format("left out materials of '{}': {}", excerpt(name), read.error().message));
            library_failed_ = true;
        }
    }

    void use_material(std::string_view name) {
        material_ = library_.find(name);
        if (material_ == nullptr) material_ = library_.find(without_comment(name));
        if (material_ == nullptr) unknown_.emplace(name);
    }

    /// A face with no texture coordinates has only one texel, which must not make all of it a hole.
    std::uint32_t material_number(bool colored, bool mapped) {
        if (material_ == nullptr) return colored ? TriangleMesh::white : TriangleMesh::grey;
        const auto [number, is_new] = numbers_.try_emplace({material_, mapped}, mesh_.materials.size());
        if (!is_new) return number->second;
        MeshMaterial& material = mesh_.materials.emplace_back(*material_);
        if (!mapped) {
            material.cutoff = 0;
            material.blends = false;
            material.mask = {};
        }
        return number->second;
    }

    void read_face(std::string_view line) {
        corners_.clear();
        bool colored = false;
        bool mapped = false;
        while (!line.empty()) {
            std::string_view numbers = take_word(line);
            const Vertex& vertex = vertices_[take_until(numbers, '/')];
            const std::string_view uv = take_until(numbers, '/');
            const bool has_uv = !uv.empty() && !uvs_.all.empty();
            mapped = mapped || has_uv;
            corners_.push_back({mesh_.local(vertex.position), has_uv ? uvs_[uv] : glm::vec2(0),
                                vertex.color ? linear_from_obj(*vertex.color / full_color_) : glm::vec3(1)});
            colored = colored || vertex.color;
            check_triangle_count(corners_.size());
        }
        if (corners_.size() < 3) has_curves_ = true;
        triangulator_.add(corners_, material_number(colored, mapped), mesh_);
    }

    SideFiles& side_files_;
    TriangleMesh mesh_;
    Numbered<Vertex> vertices_{"vertex"};
    Numbered<glm::vec2> uvs_{"texture coordinate"};
    std::set<const std::uint8_t*> libraries_;
    MtlLibrary library_;
    std::map<std::pair<const MeshMaterial*, bool>, std::uint32_t> numbers_;
    std::set<std::string> unknown_;
    const MeshMaterial* material_ = nullptr;
    std::vector<Corner> corners_;
    Triangulator triangulator_;
    float full_color_ = 1;
    bool has_curves_ = false, library_failed_ = false;
};

}  // namespace

TriangleMesh read_obj(std::span<const std::uint8_t> bytes, SideFiles& side_files, VoxelFile& file) {
    file.format = "OBJ mesh";
    std::string text = plain_text(bytes);
    join_continued_lines(text);
    ObjReader reader(side_files, obj_exporter_of(text));
    for_each_statement(text, std::bind_front(&ObjReader::read_definition, &reader));
    for_each_statement(text, std::bind_front(&ObjReader::read_use, &reader));
    return reader.finish(file);
}

}  // namespace karst::triangles

// Picks positions, colours, texture coordinates and faces out of a PLY file's records. The format fixes no
// names, so these are the ones that Turk's tools, MeshLab, Blender, PCL and the splat trainers write.
#include "formats/ply/ply_geometry.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <glm/common.hpp>
#include <glm/vec4.hpp>

#include "formats/bad_file.h"
#include "formats/limits.h"
#include "formats/text.h"
#include "formats/triangles/triangle_mesh.h"

namespace karst::ply {
namespace {

constexpr std::uint64_t max_vertices = 1 << 26;

using Column = std::optional<std::size_t>;
using Columns = std::optional<std::array<std::size_t, 3>>;

Columns all_three(Column a, Column b, Column c) {
    return a && b && c ? Columns({*a, *b, *c}) : std::nullopt;
}

glm::dvec3 three_values(const Record& record, const std::array<std::size_t, 3>& columns) {
    return {record[columns[0]][0], record[columns[1]][0], record[columns[2]][0]};
}

/// NaN becomes 0.
float clamped_float(double value, double low, double high) {
    return std::isnan(value) ? 0 : static_cast<float>(std::clamp(value, low, high));
}

glm::vec2 texture_point(double u, double v) {
    return {clamped_float(u, -1e6, 1e6), clamped_float(v, -1e6, 1e6)};
}

/// Collects the colours of an element. Their type does not tell what white is, since floats may run to 255
/// and shorts may stop there, so the brightest of them decides.
class ColorColumns {
public:
    ColorColumns() = default;
    explicit ColorColumns(const Element& element)
        : rgb_(all_three(element.scalar({"red", "r", "diffuse_red"}),
                         element.scalar({"green", "g", "diffuse_green"}),
                         element.scalar({"blue", "b", "diffuse_blue"}))),
          alpha_(element.scalar({"alpha", "a", "diffuse_alpha"})) {
        const Columns harmonics =
            all_three(element.scalar({"f_dc_0"}), element.scalar({"f_dc_1"}), element.scalar({"f_dc_2"}));
        if (harmonics) {
            rgb_ = harmonics;
            alpha_ = element.scalar({"opacity"});
            is_splat_ = true;
        }
        if (rgb_) is_real_ = is_splat_ || element.properties[(*rgb_)[0]].type.kind == NumberType::Kind::real;
    }

    [[nodiscard]] bool is_splat() const { return is_splat_; }

    void add(const Record& record) {
        if (!rgb_) return;
        glm::dvec4 color(three_values(record, *rgb_), alpha_ ? record[*alpha_][0] : 65535);
        if (is_splat_) {
            // Kerbl and others, "3D Gaussian Splatting" (2023), store the constant term of spherical
            // harmonics about mid grey, and the logit of the opacity.
            constexpr double constant_harmonic = 0.28209479177387814;
            color = {0.5 + constant_harmonic * glm::dvec3(color), 1 / (1 + std::exp(-color.a))};
        }
        glm::vec4& kept = colors_.emplace_back();
        for (int i = 0; i < 4; ++i) kept[i] = clamped_float(color[i], 0, is_splat_ ? 1 : 65535);
        brightest_ = std::max({brightest_, kept.r, kept.g, kept.b});
        highest_alpha_ = std::max(highest_alpha_, alpha_ ? kept.a : 0);
    }

    [[nodiscard]] std::vector<glm::u8vec4> bytes() const {
        const auto full = [&](float highest) {
            if (highest > 256) return 65535.0f;
            return is_real_ && highest < 2 ? 1.0f : 255.0f;
        };
        const glm::vec4 white(glm::vec3(full(brightest_)), full(highest_alpha_));
        std::vector<glm::u8vec4> all;
        all.reserve(colors_.size());
        for (const glm::vec4 color : colors_) all.emplace_back(glm::min(color / white, 1.0f) * 255.0f + 0.5f);
        return all;
    }

private:
    Columns rgb_;
    Column alpha_;
    bool is_splat_ = false, is_real_ = false;
    float brightest_ = 0, highest_alpha_ = 0;
    std::vector<glm::vec4> colors_;
};

class GeometryReader {
public:
    GeometryReader(const FileHeader& header, const ReadOptions& options) : options_(options) {
        const auto vertices = std::ranges::find(header.elements, "vertex", &Element::name);
        if (vertices == header.elements.end() || vertices->count == 0 || vertices->properties.empty())
            refuse("it has no vertices");
        vertices_ = &*vertices;
        if (vertices_->count > max_vertices)
            throw_error(ErrorCode::too_large, "it has {} vertices, and the limit is {}", vertices_->count,
                        max_vertices);
    }

    RecordVisitor visitor_for(const Element& element, VoxelFile& file) {
        if (&element == vertices_) return vertex_visitor();
        const bool is_strips = element.name == "tristrips";
        if (element.name != "face" && !is_strips) {
            if (file.left_out.size() < 8)
                file.left_out.push_back(
                    fmt::format("'{}' elements ({})", excerpt(element.name), element.count));
            return [](const Record&) {};
        }
        const Column indices = element.list({"vertex_indices", "vertex_index"});
        if (!indices) refuse("its '{}' element has no list 'vertex_indices'", element.name);
        if (!is_strips) return face_visitor(element, *indices);
        return [this, column = *indices](const Record& record) { add_strips(record[column]); };
    }

    Geometry finish(VoxelFile& file) {
        geometry_.is_splat = vertex_colors_.is_splat();
        geometry_.vertex_colors = vertex_colors_.bytes();
        geometry_.face_colors = face_colors_.bytes();
        if (geometry_.face_colors.size() != geometry_.faces.size()) geometry_.face_colors.clear();
        if (!geometry_.corner_uvs.empty()) geometry_.corner_uvs.resize(geometry_.corners.size());
        if (short_faces_ > 0)
            file.left_out.push_back(fmt::format("faces with fewer than three corners ({})", short_faces_));
        return std::move(geometry_);
    }

private:
    RecordVisitor vertex_visitor() {
        const Element& element = *vertices_;
        if (element.scalar({"packed_position"}))
            throw_error(ErrorCode::unsupported,
                        "it holds compressed Gaussian splats; export it as a plain PLY");
        const Columns xyz = all_three(element.scalar({"x"}), element.scalar({"y"}), element.scalar({"z"}));
        if (!xyz) refuse("its vertices lack one of the properties x, y and z");
        const Column u = element.scalar({"s", "u", "texture_u", "texture_s"});
        const Column v = element.scalar({"t", "v", "texture_v", "texture_t"});
        vertex_colors_ = ColorColumns(element);
        limits::request_memory(options_, element.count * (sizeof(glm::dvec3) + 2 * sizeof(glm::vec4)));
        geometry_.positions.reserve(element.count);
        return [this, columns = *xyz, u, v](const Record& record) {
            geometry_.positions.push_back(three_values(record, columns));
            vertex_colors_.add(record);
            if (u && v) geometry_.vertex_uvs.push_back(texture_point(record[*u][0], record[*v][0]));
        };
    }

    RecordVisitor face_visitor(const Element& element, std::size_t indices) {
        triangles::check_triangle_count(element.count);
        face_colors_ = ColorColumns(element);
        const Column uvs = element.list({"texcoord"});
        const Column texture = element.scalar({"texnumber"});
        return [this, indices, uvs, texture](const Record& record) {
            if (record[indices].size() < 3) {
                ++short_faces_;
                return;
            }
            add_face(record[indices],
                     texture ? static_cast<int>(clamped_float(record[*texture][0], -1, 1e6)) : 0);
            face_colors_.add(record);
            if (!uvs || record[*uvs].size() != 2 * record[indices].size()) return;
            const std::vector<double>& pairs = record[*uvs];
            geometry_.corner_uvs.resize(geometry_.faces.back().first);
            for (std::size_t i = 0; i < pairs.size(); i += 2)
                geometry_.corner_uvs.push_back(texture_point(pairs[i], pairs[i + 1]));
        };
    }

    void add_face(std::span<const double> indices, int texture) {
        triangles_ += indices.size() - 2;
        triangles::check_triangle_count(triangles_);
        // The memory is requested in batches, ahead of the faces that take it.
        constexpr std::uint64_t batch = 1 << 10;
        for (; requested_ < triangles_; requested_ += batch)
            limits::request_memory(options_, batch * sizeof(triangles::Triangle));
        geometry_.faces.push_back({static_cast<std::uint32_t>(geometry_.corners.size()),
                                   static_cast<std::uint32_t>(indices.size()), texture});
        for (const double index : indices) {
            if (index != std::floor(index) || index < 0 || index >= static_cast<double>(vertices_->count))
                refuse("it names vertex {}, but they are numbered from 0 to {}", index, vertices_->count - 1);
            geometry_.corners.push_back(static_cast<std::uint32_t>(index));
        }
    }

    /// An index of -1 starts a new strip, and every second triangle of a strip is wound backwards.
    void add_strips(const std::vector<double>& indices) {
        constexpr double unsigned_restart = 0xFFFFFFFF;
        std::size_t length = 0;
        for (std::size_t i = 0; i < indices.size(); ++i) {
            length = indices[i] == -1 || indices[i] == unsigned_restart ? 0 : length + 1;
            if (length < 3) continue;
            std::array triangle{indices[i - 2], indices[i - 1], indices[i]};
            if (length % 2 == 0) std::swap(triangle[0], triangle[1]);
            add_face(triangle, 0);
        }
    }

    const ReadOptions& options_;
    const Element* vertices_ = nullptr;
    Geometry geometry_;
    ColorColumns vertex_colors_, face_colors_;
    std::uint64_t triangles_ = 0, requested_ = 0, short_faces_ = 0;
};

}  // namespace

Geometry read_geometry(const FileHeader& header, const ReadOptions& options, VoxelFile& file) {
    GeometryReader reader(header, options);
    read_records(header, options, file.warnings,
                 [&](const Element& element) { return reader.visitor_for(element, file); });
    return reader.finish(file);
}

}  // namespace karst::ply

// Gathers the statements of each material, in any order, and then works out what the program that wrote them
// meant. The format is that of Alias|Wavefront's "MTL material format", with Exocortex's `Pm` and `Pr`. What
// Blender means is taken from its own exporter and importer.
#include "formats/triangles/mtl_reader.h"

#include <glm/common.hpp>

#include "formats/limits.h"
#include "formats/meshes/surfaces.h"
#include "formats/triangles/mesh_readers.h"
#include "formats/triangles/text_numbers.h"

namespace karst::triangles {
namespace {

constexpr int most_bad_mtl_lines = 1000;

/// A material as its file has it.
struct MtlStatements {
    std::optional<glm::dvec3> diffuse{}, emission{}, ambient{}, filter{};
    std::optional<double> dissolve{}, transparency{}, ior{}, metal{}, rough{}, shininess{}, illumination{};
    std::optional<MtlMap> diffuse_map{}, emission_map{}, dissolve_map{}, metal_map{}, rough_map{};
    /// What follows the keyword of a roughness map. Only metal and glass use one, so it is decoded last.
    std::string_view rough_line{};
};

/// One number is a grey. A spectrum or a CIE colour is not read.
std::optional<glm::dvec3> mtl_color_of(std::string_view line) {
    if (line.starts_with("spectral") || line.starts_with("xyz")) return std::nullopt;
    const double red = take_number(line);
    if (line.empty()) return glm::dvec3(red);
    return glm::dvec3{red, take_number(line), take_number(line)};
}

void read_mtl_value(const std::string& key, std::string_view line, MtlStatements& found) {
    line = trimmed(take_until(line, '#'));
    if (line.starts_with("-halo")) take_word(line);
    if (key == "kd") found.diffuse = mtl_color_of(line);
    if (key == "ke") found.emission = mtl_color_of(line);
    if (key == "d") found.dissolve = take_number(line);
    if (key == "tr") found.transparency = take_number(line);
    if (key == "ni") found.ior = take_number(line);
    if (key == "pm") found.metal = take_number(line);
    if (key == "pr") found.rough = take_number(line);
}

/// These say something that Karst can use only when Blender wrote them.
void read_blender_value(const std::string& key, std::string_view line, MtlStatements& found) {
    line = trimmed(take_until(line, '#'));
    if (key == "ka") found.ambient = mtl_color_of(line);
    if (key == "tf") found.filter = mtl_color_of(line);
    if (key == "ns") found.shininess = take_number(line);
    if (key == "illum") found.illumination = take_number(line);
}

std::optional<MtlMap>* mtl_map_for(const std::string& key, ObjExporter exporter, MtlStatements& found) {
    const bool blender = exporter == ObjExporter::blender;
    if (key == "map_kd") return &found.diffuse_map;
    if (key == "map_ke") return &found.emission_map;
    if (key == "map_d") return &found.dissolve_map;
    if (key == "map_pm" || (blender && key == "map_refl")) return &found.metal_map;
    if (key == "map_pr" || (blender && key == "map_ns")) return &found.rough_map;
    return nullptr;
}

bool is_loaded(const std::optional<MtlMap>& map) {
    return map && map->texture.picture;
}

/// Blender and 3ds Max show a map in place of the value that they write beside it.
bool maps_replace_values(ObjExporter exporter) {
    return exporter == ObjExporter::blender || exporter == ObjExporter::max;
}

float mtl_share(double value) {
    return static_cast<float>(std::clamp(value, 0.0, 1.0));
}

glm::vec3 diffuse_of(const MtlStatements& found, ObjExporter exporter) {
    // Maya writes black beside every map, and nobody means it.
    const bool black = found.diffuse.value_or(glm::dvec3(0)) == glm::dvec3(0);
    if (is_loaded(found.diffuse_map) && (black || maps_replace_values(exporter))) return glm::vec3(1);
    if (!found.diffuse || (black && found.diffuse_map)) return MeshMaterial().color;
    if (exporter != ObjExporter::blender && exporter != ObjExporter::assimp)
        return linear_from_obj(*found.diffuse);
    // Six digits put a mid grey just under the tie between two bytes, which Blender rounds up.
    constexpr double half_a_digit = 5e-7;
    return glm::clamp(*found.diffuse + half_a_digit, 0.0, 1.0);
}

glm::vec3 emission_of(const MtlStatements& found, ObjExporter exporter) {
    // A map that is left out must not leave all of the surface glowing.
    if (found.emission_map && !is_loaded(found.emission_map)) return glm::vec3(0);
    if (found.emission_map && maps_replace_values(exporter)) return glm::vec3(1);
    return glm::clamp(found.emission.value_or(glm::dvec3(found.emission_map ? 1 : 0)), 0.0, 1e6);
}

float transmission_of(const MtlStatements& found, ObjExporter exporter) {
    // Some exporters write Tr as the opposite of d, and some as the same. Nobody means all clear.
    const double transparency = found.transparency.value_or(0);
    double clear = 1 - found.dissolve.value_or(transparency < 1 ? 1 - transparency : 1);
    if (found.dissolve_map && (clear >= 1 || maps_replace_values(exporter))) clear = 0;
    if (exporter == ObjExporter::karst) clear /= meshes::alpha_per_transmission;
    // Blender's transmission is a grey Tf. Before 2.8 that was the colour of a mirror.
    if (found.filter && (found.rough || found.rough_map)) clear = std::max(clear, found.filter->g);
    return mtl_share(clear);
}

/// Without its PBR option, Blender writes metal as Ka under a reflecting `illum`, and roughness as Ns.
Finish finish_of(const MtlStatements& found, ObjExporter exporter) {
    const bool reflects = found.illumination == 3.0 || found.illumination == 6.0;
    double metal = found.metal.value_or(reflects && found.ambient ? found.ambient->g : 0);
    double rough = found.rough.value_or(1 - std::sqrt(mtl_share(found.shininess.value_or(1000) / 1000)));
    if (found.metal_map && (!found.metal || maps_replace_values(exporter))) metal = 1;
    if (found.metal_map && !is_loaded(found.metal_map)) metal = 0;
    if (is_loaded(found.rough_map) && (!found.rough || maps_replace_values(exporter))) rough = 1;
    return {.metal = mtl_share(metal),
            .rough = mtl_share(rough),
            .glass = transmission_of(found, exporter),
            .ior = static_cast<float>(std::clamp(found.ior.value_or(Finish().ior), 1.0, 4.0))};
}

MeshMaterial mesh_material_of(const MtlStatements& found, ObjExporter exporter, MtlMaps& maps) {
    MeshMaterial material;
    material.color = {diffuse_of(found, exporter), 1};
    material.emission = emission_of(found, exporter);
    material.finish = finish_of(found, exporter);
    material.keeps_color = exporter == ObjExporter::karst;
    maps.set_color(found.diffuse_map.value_or(MtlMap()), found.dissolve_map.value_or(MtlMap()), material);
    material.emission_map = maps.colors_of(found.emission_map.value_or(MtlMap()));
    maps.set_metal(found.metal_map.value_or(MtlMap()), found.rough_map.value_or(MtlMap()), material);
    return material;
}

/// 3ds Max names its materials "Material #25", so a comment starts only at a sign that no digit follows.
std::string_view material_name_of(std::string_view line) {
    for (std::size_t i = 1; i < line.size(); ++i) {
        const bool numbered = i + 1 < line.size() && line[i + 1] >= '0' && line[i + 1] <= '9';
        if (line[i] == '#' && (line[i - 1] == ' ' || line[i - 1] == '\t') && !numbered)
            return trimmed(line.substr(0, i));
    }
    return line;
}

bool is_bump_map(std::string_view key) {
    return key == "map_bump" || key == "bump" || key == "norm" || key == "disp";
}

/// The colours stay when the maps that have to be worked out pass their limit.
MeshMaterial material_with_maps(MtlStatements found, ObjExporter exporter, std::string_view folder,
                                MtlMaps& maps, SideFiles& side_files) {
    const Result<MeshMaterial> made = guarded([&] {
        const Finish surface = finish_of(found, exporter);
        if (!found.rough_line.empty() && (surface.metal > 0 || surface.glass > 0))
            found.rough_map = maps.read(found.rough_line, folder);
        return mesh_material_of(found, exporter, maps);
    });
    if (made) return *made;
    side_files.skip("left out a texture: " + made.error().message);
    found.metal_map = found.rough_map = found.dissolve_map = std::nullopt;
    return mesh_material_of(found, exporter, maps);
}

}  // namespace

glm::vec3 linear_from_obj(glm::dvec3 color) {
    const glm::vec<3, std::uint8_t> bytes(glm::clamp(color, 0.0, 1.0) * 255.0 + 0.5);
    return to_linear({bytes.r, bytes.g, bytes.b});
}

ObjExporter obj_exporter_of(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t\n"), text.size()));
    if (!text.starts_with('#')) return ObjExporter::unknown;
    const std::string_view comment = trimmed(take_until(text, '\n').substr(1));
    if (comment.starts_with("Blender")) return ObjExporter::blender;
    if (comment.starts_with("3ds Max")) return ObjExporter::max;
    if (comment.starts_with("File produced by Open Asset Import Library")) return ObjExporter::assimp;
    return comment == "Karst" ? ObjExporter::karst : ObjExporter::unknown;
}

void join_continued_lines(std::string& text) {
    std::size_t kept = 0;
    std::size_t owed = 0;
    for (std::string_view rest = text; !rest.empty();) {
        const std::string_view line = trimmed(take_until(rest, '\n'));
        const bool continues = line.ends_with('\\') && (owed > 0 || !line.starts_with('#'));
        for (const char c : line.substr(0, line.size() - (continues ? 1 : 0))) text[kept++] = c;
        ++owed;
        if (continues) text[kept++] = ' ';
        for (; !continues && owed > 0 && kept < text.size(); --owed) text[kept++] = '\n';
    }
    text.resize(kept);
}

void MtlLibrary::read(std::string_view name, std::span<const std::uint8_t> bytes) {
    std::string text = plain_text(bytes);
    join_continued_lines(text);
    const ObjExporter named = obj_exporter_of(text);
    const ObjExporter exporter = named != ObjExporter::unknown ? named : exporter_;
    const std::string_view folder = name.substr(0, name.find_last_of("/\\") + 1);

    MeshMaterial* material = nullptr;
    MtlStatements found;
    const auto finish = [&] {
        if (material != nullptr) *material = material_with_maps(found, exporter, folder, maps_, side_files_);
        found = {};
    };
    int line = 0;
    int bad_lines = 0;
    for_each_statement(text, [&](std::string_view keyword, std::string_view rest) {
        ++line;
        const std::string key = lower_case(keyword);
        if (key == "newmtl") {
            finish();
            if (materials_.size() == limits::models)
                throw_error(ErrorCode::too_large, "there are more than {} materials", limits::models);
            material = &materials_[std::string(material_name_of(rest))];
        }
        has_bump_maps_ |= is_bump_map(key);
        const Result<> done = guarded([&] {
            read_mtl_value(key, rest, found);
            if (exporter == ObjExporter::blender) read_blender_value(key, rest, found);
            auto* const map = mtl_map_for(key, exporter, found);
            if (map == &found.rough_map) found.rough_line = rest;
            if (map != nullptr) *map = map == &found.rough_map ? MtlMap() : maps_.read(rest, folder);
        });
        if (done) return;
        if (++bad_lines > most_bad_mtl_lines) refuse("more than {} lines are bad", most_bad_mtl_lines);
        side_files_.skip(
            fmt::format("left out line {} of '{}': {}", line, excerpt(name), done.error().message));
    });
    finish();
}

const MeshMaterial* MtlLibrary::find(std::string_view name) const {
    const auto found = materials_.find(material_name_of(name));
    return found != materials_.end() ? &found->second : nullptr;
}

}  // namespace karst::triangles

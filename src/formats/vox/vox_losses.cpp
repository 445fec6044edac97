// Finds what materials lose in a .vox, by comparing each with what the reader makes of its entry.
#include "formats/vox/vox_losses.h"

#include <fmt/format.h>

#include <cmath>
#include <glm/geometric.hpp>
#include <set>

#include "formats/color_table.h"
#include "karst/core/color.h"
#include "voxel/texture_names.h"

namespace karst {
namespace {

/// Some settings are stored as quotients, with six digits.
constexpr float vox_tolerance = 2e-5f;

bool is_close(float a, float b) {
    return std::abs(a - b) <= vox_tolerance * std::max(std::abs(a), std::abs(b));
}

bool is_close(glm::vec3 a, glm::vec3 b, float tolerance = vox_tolerance) {
    return glm::distance(a, b) <= tolerance * std::max(glm::length(a), glm::length(b));
}

bool lets_light_in(const Material& m) {
    return m.opacity == Opacity::translucent && m.transmission > 0;
}

bool same_clearness(const Material& a, const Material& b) {
    if (!lets_light_in(a) || !lets_light_in(b)) return lets_light_in(a) == lets_light_in(b);
    return is_close(a.transmission, b.transmission) && is_close(a.ior, b.ior) &&
           is_close(a.cloudiness, b.cloudiness);
}

bool same_surface(const Material& a, const Material& b) {
    return is_close(a.metallic, b.metallic) && is_close(a.roughness, b.roughness) && same_clearness(a, b);
}

bool glows(const Material& m) {
    return m.emission != glm::vec3(0);
}

/// Whether the light that is read points another way in colour space, by more than `tolerance`.
bool changes_hue(const WrittenMaterial& m, float tolerance) {
    return glows(m.own) && (!glows(m.read) || !is_close(glm::normalize(m.own.emission),
                                                        glm::normalize(m.read.emission), tolerance));
}

bool changes_strength(const WrittenMaterial& m) {
    return !is_close(brightest(m.own.emission), brightest(m.read.emission));
}

bool changes_color(const WrittenMaterial& m) {
    return !is_close(m.own.color, m.read.color) && !has_textures(m.own);
}

/// A name that only repeats the material's number or its colour says nothing that the file lacks.
bool has_own_name(const WrittenMaterial& m) {
    const Srgb8 c = to_srgb8(m.own.color);
    return m.own.name != fmt::format("palette-{}", m.id) &&
           m.own.name != fmt::format("color-{:02x}{:02x}{:02x}", c.r, c.g, c.b);
}

bool has_physical_settings(const Material& m) {
    const Material plain;
    return m.density != plain.density || m.friction != plain.friction || m.strength != plain.strength ||
           m.viscosity != plain.viscosity || m.endless;
}

class MaterialJudge {
public:
    explicit MaterialJudge(VoxLosses& losses) : losses_(losses) {}

    void judge(const WrittenMaterial& written) {
        is_used_ = written.is_used;
        const Material& m = written.own;
        const bool is_numbered = m.name.starts_with("palette-") || m.name.starts_with("color-");
        note(has_own_name(written), "the names of its materials", is_numbered ? nullptr : "names");
        note(has_textures(m) || m.texture_glow > 0, "the textures of its materials", "textures");
        note(m.variation > 0, "variation within a material", "textures");
        note(m.foliage != Foliage(), "foliage", "foliage");
        note(m.shape != BlockShape::cube || !m.faces.empty(), "shapes other than cubes",
             "shapes other than cubes");
        note(m.state != MatterState::solid, "liquid or passable materials", "liquid or passable state");
        note(has_physical_settings(m), "the physical properties of its materials");
        note(m.tag != 0, "the tags of its materials");
        judge_look(written);
    }

    void finish() {
        if (!warned_.empty())
            losses_.warnings.push_back(
                fmt::format("a .vox does not keep the materials' {}", fmt::join(warned_, ", ")));
    }

private:
    void judge_look(const WrittenMaterial& written) {
        const Material& m = written.own;
        note(m.ripples > 0, "ripples", "ripples");
        note(m.backlight > 0, "backlight", "backlight");
        note(m.opacity == Opacity::cut_out || !m.hides_own_faces, "cut-outs and inner faces, as of leaves");
        note(lets_light_in(m) && m.tint_depth != Material().tint_depth, "the tint depth of glass");
        note(changes_color(written), "colours that 8 bits do not give");
        // Light follows the colour, so rounding a dark colour turns it a little.
        constexpr float rounding = 1e-3f;
        constexpr float visible = 0.2f;
        const char* const other_light = "light of another colour than their own";
        const bool is_plain_to_see = changes_hue(written, visible) && !has_textures(m);
        note(changes_hue(written, rounding), "glow of another colour than its material",
             is_plain_to_see ? other_light : nullptr);
        note(changes_strength(written), "so strong a glow", "strongest glow");
        if (same_surface(m, written.read)) return;
        // A roughness that nothing shows is not worth a warning.
        const bool shows = !is_close(m.metallic, written.read.metallic) || !same_clearness(m, written.read);
        note(glows(m), "glow together with metal, cloud or glass",
             shows ? "metal, cloud or glass where they glow" : nullptr);
        note(!glows(m), "a cloud that is very dense, or is also glass, metal or rough",
             shows ? "settings of clouds" : nullptr);
    }

    /// `warned_as` completes "a .vox does not keep the materials'".
    void note(bool is_lost, const char* phrase, const char* warned_as = nullptr) {
        if (!is_lost) return;
        losses_.add(phrase);
        if (warned_as != nullptr && is_used_) warned_.emplace(warned_as);
    }

    VoxLosses& losses_;
    std::set<std::string> warned_;
    bool is_used_ = false;
};

}  // namespace

bool same_vox_settings(const Material& a, const Material& b) {
    return same_surface(a, b) && is_close(a.emission, b.emission);
}

void note_material_losses(const std::vector<WrittenMaterial>& materials, VoxLosses& losses) {
    MaterialJudge judge(losses);
    for (const WrittenMaterial& material : materials) judge.judge(material);
    judge.finish();
}

}  // namespace karst

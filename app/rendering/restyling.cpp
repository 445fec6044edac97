#include "rendering/restyling.h"

#include <algorithm>
#include <cctype>

#include "terminal.h"

namespace karst::app {

io::Restyling restyling_for(const RenderOptions& options, const io::Input& input) {
    io::Restyling restyling = options.restyling;
    if (!input.minecraft) return restyling;
    const auto names_a_number = [](const io::MaterialChange& change) {
        return !change.target.empty() &&
               std::ranges::all_of(change.target, [](unsigned char c) { return std::isdigit(c) != 0; });
    };
    if (restyling.by_index == true || std::ranges::any_of(restyling.changes, names_a_number)) {
        throw UsageError(options.input.path +
                         ": the materials of a Minecraft world have no fixed numbers; choose them by name or "
                         "by colour");
    }
    restyling.by_index = false;
    return restyling;
}

void throw_restyling_error(const Error& error) {
    if (!error.path.empty()) throw Exception(error);
    const bool unknown = error.code == ErrorCode::not_found;
    throw UsageError(error.message + (unknown ? " ('karst info --materials' lists them)" : ""));
}

std::vector<std::string> restyle_or_throw(Scene& scene, std::span<const Volume> terrain,
                                          const io::Restyling& restyling) {
    Result<std::vector<std::string>> warnings = io::restyle(scene, terrain, restyling);
    if (!warnings) throw_restyling_error(warnings.error());
    return std::move(*warnings);
}

StreamedMaterials::StreamedMaterials(World& world, io::Restyling restyling)
    : world_(world), restyling_(std::move(restyling)), given_(world.scene()) {
    restyling_.must_match = false;
    Scene styled = given_;
    restyle_or_throw(styled, {}, restyling_);
    world.models() = styled.models;
    take_over(styled.materials, 1);
}

bool StreamedMaterials::take_over(const MaterialTable& styled, std::size_t first) {
    bool changed = false;
    for (std::size_t number = first; number < styled.size(); ++number) {
        const auto id = static_cast<MaterialId>(number);
        if (styled[id] == given_.materials[id]) continue;
        must(world_.set_material(id, styled[id]));
        changed = true;
    }
    return changed;
}

bool StreamedMaterials::catch_up() {
    const Scene& present = world_.scene();
    const std::size_t known = given_.materials.size();
    if (present.materials.size() == known) return false;
    for (std::size_t id = known; id < present.materials.size(); ++id)
        must(given_.materials.add(present.materials[static_cast<MaterialId>(id)]));
    given_.textures = present.textures;
    Scene styled = given_;
    restyle_or_throw(styled, {}, restyling_);
    return take_over(styled.materials, known);
}

void StreamedMaterials::check() const {
    io::Restyling strict = restyling_;
    strict.must_match = true;
    Scene styled = given_;
    for (const std::string& warning : restyle_or_throw(styled, {}, strict)) warn(warning);
}

}  // namespace karst::app

// The Export dialog: a file prompt with the list of formats beside it, and the chosen one's options under it.
#include <fmt/core.h>

#include <algorithm>

#include "input.h"
#include "karst/formats/animation_file.h"
#include "karst/io/export.h"
#include "sandbox/files/file_actions.h"
#include "sandbox/panels/panels.h"

namespace karst::app::sandbox {
namespace {

namespace fs = std::filesystem;

struct ExportFormat {
    const char *name, *extension, *suffix, *note;
    std::optional<SpriteContent> sprites{};
};

constexpr std::array<ExportFormat, 12> export_formats{{
    {"glTF", ".glb", "", "A mesh for game engines and Blender, with its objects and animation."},
    {"OBJ", ".obj", "", "A mesh with a .mtl file, which any program reads."},
    {"PLY", ".ply", "", "A mesh with a colour at each vertex."},
    {"STL", ".stl", "", "One closed skin, for printing."},
    {"MagicaVoxel", ".vox", "-export", "Voxels with their objects, layers and frames."},
    {"Minecraft", ".schem", "", "A schematic for WorldEdit. Each colour becomes the nearest block."},
    {"Karst", ".karst", "-export", "A copy that holds everything."},
    {"Sprite sheet", ".png", "-sheet", "All frames, with a .json atlas as Aseprite writes one.",
     SpriteContent::animation},
    {"Sprite", ".png", "-sprite", "This frame, as the Sprite panel shows it.", SpriteContent::still},
    {"Animation", ".gif", "", "All frames, as sprites.", SpriteContent::animation},
    {"Replay", ".gif", "-replay", "The drawing, stroke by stroke.", SpriteContent::replay},
    {"Replay sheet", ".png", "-replay", "The drawing, stroke by stroke.", SpriteContent::replay},
}};

/// The format that a name's extension asks for. Of several, it is the one that is most like the chosen one.
std::optional<std::size_t> format_named(const fs::path& name, std::size_t chosen) {
    std::optional<std::size_t> best;
    for (std::size_t i = 0; i < export_formats.size(); ++i) {
        if (extension_of(name) != export_formats[i].extension) continue;
        if (!best || export_formats[i].sprites == export_formats[chosen].sprites) best = i;
    }
    return best;
}

std::string name_for(const Workbench& bench, const ExportFormat& format) {
    return suggested_name(*bench.document, format.suffix) + format.extension;
}

void draw_formats(Workbench& bench, FilePrompt& prompt) {
    std::size_t& chosen = bench.export_choice.format;
    chosen = format_named(prompt.name, chosen).value_or(chosen);
    for (std::size_t i = 0; i < export_formats.size(); ++i) {
        const ExportFormat& format = export_formats[i];
        if (ImGui::Selectable(format.name, i == chosen)) {
            const bool is_suggested =
                prompt.name.empty() || prompt.name == name_for(bench, export_formats[chosen]);
            prompt.name = is_suggested ? name_for(bench, format)
                                       : fs::path(prompt.name).replace_extension(format.extension).string();
            chosen = i;
        }
        ImGui::SameLine(em(7.6f));
        ImGui::TextDisabled("%s", format.extension);
    }
    prompt.extensions = {export_formats[chosen].extension};
}

void draw_mesh_options(ExportChoice& choice, std::string_view extension) {
    MeshFileOptions& mesh = choice.mesh;
    ImGui::DragScalar("Voxel size", ImGuiDataType_Double, &mesh.scale, 0.005f, nullptr, nullptr, "%.4g");
    mesh.scale = std::clamp(mesh.scale, 1e-4, 1e4);
    ImGui::SameLine();
    ImGui::SliderFloat("Simplify", &mesh.simplify, 0, 4, "%.1f", clamped);
    ImGui::SameLine();
    ImGui::Checkbox("Smooth", &choice.smooth);
    ImGui::AlignTextToFramePadding();
    ImGui::TextUnformatted("Origin");
    radio_buttons(
        mesh.origin,
        {{"as it is", MeshOrigin::keep}, {"under it", MeshOrigin::bottom}, {"middle", MeshOrigin::center}});
    if (extension == ".stl") return;
    ImGui::SameLine();
    ImGui::Checkbox("Closed", &mesh.watertight);
    if (bool z_up = mesh.z_up.value_or(false); extension != ".glb") {
        ImGui::SameLine();
        if (ImGui::Checkbox("Z up", &z_up)) mesh.z_up = z_up ? std::optional(true) : std::nullopt;
    }
}

void draw_options(Workbench& bench) {
    ExportChoice& choice = bench.export_choice;
    const ExportFormat& format = export_formats[choice.format];
    const bool is_glb = format.extension == std::string_view(".glb");
    paragraph(format.note, true);
    ImGui::PushItemWidth(em(6));
    if (mesh_format_of(std::string("a") + format.extension)) draw_mesh_options(choice, format.extension);
    if (format.sprites) {
        int look = static_cast<int>(bench.sprite.style.look);
        ImGui::SliderInt("Scale", &bench.sprite.style.scale, 1, 16, "%d", clamped);
        radio_buttons(look, {{"pixels", 0}, {"rectangles", 1}, {"cubes", 2}});
        bench.sprite.style.look = static_cast<LookKind>(look);
        ImGui::SameLine();
        ImGui::Checkbox("Outline", &bench.sprite.style.outline);
    }
    if (is_glb || format.sprites == SpriteContent::animation)
        ImGui::SliderFloat("Frames a second", &bench.timeline.frames_a_second, 1, 50, "%.0f", clamped);
    if (is_glb) {
        ImGui::SameLine();
        ImGui::Checkbox("Animated", &choice.animates);
    } else if (format.sprites == SpriteContent::animation) {
        radio_buttons(choice.directions, {{"1 view", 1}, {"4", 4}, {"8", 8}});
    }
    if (!format.sprites && bench.editor->selection.box())
        ImGui::Checkbox("Only the selection", &choice.only_selection);
    ImGui::PopItemWidth();
}

Exporter sprite_exporter(Workbench& bench, SpriteContent content) {
    const auto check = [content](const fs::path& path, const OutputRule& rule) {
        if (content == SpriteContent::still) return rule.check(path);
        return AnimationWriter::create(path, {1, 1}, 1,
                                       {.sheet = extension_of(path) == ".png", .rule = &rule})
            .map([](const AnimationWriter& /*unused*/) {});
    };
    const auto write = [&bench, content](const fs::path& path, const OutputRule& rule) {
        write_sprites(*bench.document, bench.sprite.style,
                      {content, bench.export_choice.directions, bench.timeline.frames_a_second}, path, rule);
        return std::vector<std::string>();
    };
    return {check, write};
}

io::ExportReport write_voxels(Workbench& bench, const fs::path& path, const OutputRule& rule) {
    const ExportChoice& choice = bench.export_choice;
    const SelectTool& selection = bench.editor->selection;
    const Target target = bench.editor->objects.target();
    Document& document = *bench.document;
    io::ExportOptions options{
        .rule = &rule, .mesh = choice.mesh, .frames_per_second = bench.timeline.frames_a_second};
    options.mesh.jobs = bench.jobs;
    if (extension_of(path) == ".glb" || extension_of(path) == ".stl") options.mesh.z_up.reset();
    if (choice.smooth) options.mesher = Mesher::smooth;
    const bool keeps_frames = extension_of(path) == ".glb"
                                  ? choice.animates
                                  : extension_of(path) == ".vox" || extension_of(path) == ".karst";
    if (!keeps_frames && document.asset()) options.frame = target.place().frame;
    if (!keeps_frames && !document.asset() && extension_of(path) == ".glb") options.frame = document.frame();
    if (selection.box() && choice.only_selection && !(target.is_terrain() && selection.is_whole_box())) {
        World part = must(World::create(must(io::scene_of_asset(target.model_of(selection.voxels(target))))));
        io::ExportReport report = must(io::write(path, part, options));
        report.notes.emplace_back("It has only the selected voxels, as they are in this frame.");
        return report;
    }
    if (choice.only_selection) options.region = selection.box();
    if (!options.region && extension_of(path) != ".karst" && !must(document.world().bounds()))
        throw std::runtime_error("This world has no end. Select the part to export: press C, and drag.");
    return must(io::write(path, document.world(), options));
}

Exporter voxel_exporter(Workbench& bench) {
    return {io::check_output, [&bench](const fs::path& path, const OutputRule& rule) {
                io::ExportReport report = write_voxels(bench, path, rule);
                report.warnings.insert(report.warnings.end(), report.notes.begin(), report.notes.end());
                if (bench.document->joined() && !bench.document->asset())
                    report.warnings.emplace_back(
                        "It has only the edits that you have come near enough to see in full.");
                return report.warnings;
            }};
}

}  // namespace

void ask_to_export(Workbench& bench, std::optional<SpriteContent> content) {
    std::size_t& chosen = bench.export_choice.format;
    // In an object, a selection is more often left over than meant.
    bench.export_choice.only_selection = bench.editor->objects.target().is_terrain();
    if (content)
        chosen = std::ranges::find(export_formats, content, &ExportFormat::sprites) - export_formats.begin();
    const auto accept = [&bench, &chosen](fs::path path) {
        if (!path.has_extension()) path += export_formats[chosen].extension;
        const std::optional<std::size_t> named = format_named(path, chosen);
        if (!named) throw std::runtime_error("The name must end as one of the formats in the list does.");
        const std::optional<SpriteContent> sprites = export_formats[chosen = *named].sprites;
        export_to(bench, path, sprites ? sprite_exporter(bench, *sprites) : voxel_exporter(bench));
    };
    bench.prompt = {"Export",
                    "A copy for another program",
                    folder_of(*bench.document),
                    name_for(bench, export_formats[chosen]),
                    accept,
                    {},
                    [&bench](FilePrompt& prompt) { draw_formats(bench, prompt); },
                    [&bench](FilePrompt& /*prompt*/) { draw_options(bench); }};
}

}  // namespace karst::app::sandbox

// Opens and reloads documents, and the files that go into one. Dialogs do not block, so an action that must
// ask first stores the rest of its work as a callback in the `Question` or the `FilePrompt`.
#include "sandbox/files/file_actions.h"

#include <fmt/chrono.h>

#include <utility>

#include "input.h"
#include "karst/formats/image_file.h"
#include "karst/voxel/summary.h"
#include "sandbox/files/recent.h"

namespace karst::app::sandbox {
namespace {

namespace fs = std::filesystem;

std::optional<fs::file_time_type> time_of_scene(const Document& document) {
    std::error_code error;
    const fs::file_time_type time = fs::last_write_time(document.source().input, error);
    return !error && extension_of(document.source().input) == ".lua" ? std::optional(time) : std::nullopt;
}

void before_dropping_work(Workbench& bench, const Action& act) {
    if (!bench.document->unsaved()) {
        act();
        return;
    }
    bench.accepted_losses.clear();  // This is the last chance to keep them.
    bench.question = {fmt::format("{} has changes that are not saved{}.", bench.document->name(),
                                  bench.session ? ", with any that your guests made" : ""),
                      {{"Save", [&bench, act] { save(bench, act); }}, {"Discard", act, true}}};
}

Opened open_named(const Workbench& bench, const std::string& input) {
    InputOptions options = bench.input;
    options.path = input;
    return open_input(options, bench.jobs);
}

void replace_document(Workbench& bench, std::unique_ptr<Document> document) {
    bench.end_session();
    if (bench.document) bench.document->discard();
    bench.editor.reset();
    bench.document = std::move(document);
    bench.editor = std::make_unique<Editor>(*bench.document, bench.tools, bench.copied);
    bench.editor->follow();
    // These hold ids of the old world.
    if (bench.copied.objects) bench.copied.objects->instance.model = {};
    bench.materials_in_use = {};
    bench.toggled_rows.clear();
    bench.accepted_losses.clear();
    bench.timeline = {};
    bench.sprite.style = std::exchange(bench.sprite, {}).style;
    bench.wants_new_views = true;
    bench.scene_error.clear();
    bench.scene_time = time_of_scene(*bench.document);
}

std::string describe_autosave(const fs::path& path) {
    const AutosaveNotes notes = notes_of(path);
    std::error_code ignored;
    const auto begun = std::chrono::file_clock::to_sys(fs::last_write_time(path, ignored));
    std::string text = fmt::format("Work on {} from {:%e %B, %H:%M} was not saved.",
                                   notes.vox ? notes.vox->path.string() : path.stem().stem().string(),
                                   fmt::localtime(std::chrono::system_clock::to_time_t(
                                       std::chrono::time_point_cast<std::chrono::seconds>(begun))));
    if (notes.vox && fs::last_write_time(notes.vox->path, ignored) != notes.vox->time)
        text += " That file has changed since.";
    return text + " If you cancel, it is offered again next time.";
}

MaterialId first_material(const Document& document) {
    if (const std::shared_ptr<const ModelSet>& asset = document.asset()) {
        for (const Volume& volume : asset->models) {
            const auto counts = summarize(volume, {}).voxels_by_id;
            if (!counts.empty())
                return std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })
                    ->first;
        }
        return asset->materials.size() > starter_color ? starter_color : 1;
    }
    const MaterialTable& materials = document.scene().materials;
    const bool starts_with_default = materials.size() > 2 && materials[1].name == "default";
    return materials.find("orange").value_or(starts_with_default ? 2 : 1);
}

/// Sets the camera, the view and the tools to suit the document.
void start_work(Workbench& bench, const Opened& opened) {
    const Document& document = *bench.document;
    const bool is_asset = document.asset() != nullptr;
    bench.navigator.place(opened.camera);
    bench.navigator.orbits = opened.orbits;
    bench.look = {is_asset && bench.look.mesher == Mesher::none ? ViewMode::modelling : ViewMode::lit,
                  bench.look.mesher, bench.look.path_traced};
    bench.tools = {.shape = opened.orbits ? ToolShape::voxel : ToolShape::brush,
                   .material = first_material(document)};
    bench.tools.plane.level = std::min(opened.bounds.min.y, 0);
    bench.plane_before.reset();
    bench.ramp_end = air;
    bench.timeline.plays = !is_asset;
    if (!bench.session) bench.tab = is_asset ? Tab::objects : Tab::view;
    bench.editor->center_mirrors();
    bench.awaits_asset = document.joined() && !is_asset;
    bench.returns_to_picture = document.has_own_picture();
    bench.wants_cut = true;
    if (!is_asset) return;
    bench.tools.brush_size =
        std::clamp(static_cast<int>(glm::length(glm::dvec3(opened.bounds.size())) / 12), 3, 8);
    const double yaw_deg = Orbit::towards(opened.camera.eye - opened.camera.target).yaw_deg;
    if (bench.sprite.style.angle == SpriteAngle::isometric)
        bench.sprite.style.yaw_deg = (static_cast<int>(std::floor(yaw_deg / 90)) * 90 + 405) % 360;
}

void hold_model(Workbench& bench, const fs::path& path) {
    VoxelFile file = read_file({.path = path.string(), .reading = bench.input.reading}, bench.jobs);
    for (const std::string& warning : file.warnings) bench.say(warning);
    if (!file.left_out.empty()) bench.say(left_out_line(file));
    bench.choose(Tool::object);
    bench.editor->hold(HeldModel::standing(std::move(file.content), path.stem().string()));
    bench.say("Click where it should stand.");
}

}  // namespace

fs::path outside_inputs(const Document& document, fs::path folder) {
    const OutputRule rule = document.output_rule(OutputRule::Replace::nothing);
    while (folder.has_relative_path() && !rule.check_folder(folder)) folder = folder.parent_path();
    return folder;
}

fs::path folder_of(const Document& document) {
    std::error_code ignored;
    const Document::Source& source = document.source();
    const fs::path file = source.vox ? source.vox->path : fs::path(source.input);
    const bool beside = (source.vox || !source.is_autosave) && fs::is_regular_file(file, ignored);
    return outside_inputs(document, beside ? fs::absolute(file).parent_path() : fs::current_path());
}

std::string suggested_name(const Document& document, const char* ending) {
    const std::string stem = fs::path(document.name()).stem().string();
    if (document.joined()) return std::string("shared") + ending;
    return (stem == "empty" ? "untitled" : stem) + ending;
}

void before_leaving(Workbench& bench, const Action& act) {
    bench.stop_playing();
    const Action then = [&bench, act] { before_dropping_work(bench, act); };
    if (bench.session) {
        bench.session->before_leaving(then);
    } else {
        then();
    }
}

void show(Workbench& bench, Opened opened) {
    replace_document(bench, std::move(opened.document));
    start_work(bench, opened);
    const Document& document = *bench.document;
    if (!document.source().is_autosave && !document.joined()) note_recent(document.source().input);
    for (const std::string& remark : opened.remarks) bench.say(remark);
}

void show_arrived_asset(Workbench& bench) {
    Document& document = *bench.document;
    if (!document.asset() || !std::exchange(bench.awaits_asset, false)) return;
    start_work(bench, stage_joined_asset(document));
}

void offer_recovery(Workbench& bench) {
    const std::vector<fs::path> found = abandoned_autosaves();
    if (found.empty()) return;
    const fs::path& path = found[0];
    const auto remove = [&bench, path] {
        must(open_without_terrain(path)).discard_and_close();
        remove_autosave(path);
        offer_recovery(bench);
    };
    bench.question = {
        describe_autosave(path),
        {{"Recover", [&bench, path] { open(bench, path.string()); }}, {"Delete", remove, true}}};
}

void open(Workbench& bench, const std::string& input) {
    std::error_code ignored;
    if (bench.document->has_file() && fs::equivalent(input, bench.document->source().input, ignored)) {
        bench.say(bench.document->name() + " is open already.");
        return;
    }
    // Opened first, so that a bad file costs nothing.
    const fs::file_time_type time = fs::last_write_time(input, ignored);
    const auto opened = std::make_shared<Opened>(open_named(bench, input));
    before_leaving(bench, [&bench, opened, input, time] {
        // The answer may have been to save into this very file.
        std::error_code missing;
        if (io::kind_of(input) == io::InputKind::file && fs::last_write_time(input, missing) != time)
            *opened = open_named(bench, input);
        show(bench, std::move(*opened));
    });
}

void ask_to_open(Workbench& bench) {
    bench.prompt = {"Open", "A world, a scene, a voxel file, a mesh, a PNG, or a Minecraft world's level.dat",
                    folder_of(*bench.document), "",
                    [&bench](const fs::path& path) { open(bench, path.string()); }};
}

void open_empty_world(Workbench& bench) {
    before_leaving(bench, [&bench] { show(bench, open_as_terrain(nullptr, bench.input, bench.jobs)); });
}

void make_world(Workbench& bench, const Action& then) {
    if (!bench.document->asset()) throw std::runtime_error("This is a world already.");
    before_leaving(bench, [&bench, then] {
        const Camera camera = bench.navigator.perspective();
        const bool is_only_copy = bench.document->unsaved();
        show(bench, open_as_terrain(bench.document.get(), bench.input, bench.jobs));
        bench.navigator.place(camera);
        if (is_only_copy) bench.document->mark_unsaved();
        then();
    });
}

void ask_for_model(Workbench& bench) {
    bench.document->check_unlocked();
    bench.prompt = {"Place", "A voxel file, a mesh or a PNG", folder_of(*bench.document), "",
                    [&bench](const fs::path& path) { hold_model(bench, path); }};
}

void take_dropped(Workbench& bench, const std::string& path) {
    if (bench.asks()) return;
    if (io::kind_of(path) != io::InputKind::file) {
        open(bench, path);
        return;
    }
    bench.question = {fmt::format("Place {} here, or open it by itself?", fs::path(path).filename().string()),
                      {{"Place", [&bench, path] { hold_model(bench, path); }},
                       {"Open", [&bench, path] { open(bench, path); }}}};
}

void reload(Workbench& bench) {
    if (!time_of_scene(*bench.document))
        throw std::runtime_error("This world is not that of a scene file, so there is nothing to reload.");
    if (bench.session) throw std::runtime_error("The scene cannot be reloaded while you host its world.");
    bench.scene_time.reset();
}

void reload_if_changed(Workbench& bench) {
    const auto time = time_of_scene(*bench.document);
    if (!time || time == bench.scene_time || bench.asks() || bench.editor->active() || bench.session) return;
    bench.scene_time = time;
    try {
        const auto opened = std::make_shared<Opened>(open_named(bench, bench.document->source().input));
        const Action take = [&bench, opened] { replace_document(bench, std::move(opened->document)); };
        bench.scene_error.clear();
        if (!bench.document->unsaved()) {
            take();
            return;
        }
        bench.question = {
            fmt::format("{} has changed. Reloading it drops the edits that you made here.",
                        bench.document->name()),
            {{"Save them first", [&bench, take] { save_as(bench, take); }}, {"Discard them", take, true}}};
    } catch (const std::exception& error) {
        bench.scene_error = error.what();
    }
}

void ask_for_bitmap(Workbench& bench) {
    const auto accept = [&bench](const fs::path& path) {
        const auto bitmap = std::make_shared<Image>(must(read_png(path)));
        bench.document->begin_step();
        set_bitmap(*bench.document, bench.editor->objects.target().materials()[bench.tools.material].name,
                   bitmap);
        // At this scale its pixels are the sprite's.
        bench.sprite.style.scale = std::clamp(bitmap->width() / 2, 1, 16);
    };
    bench.prompt = {"Use", "A PNG to stamp for each voxel", folder_of(*bench.document), "", accept, {".png"}};
}

void ask_for_palette(Workbench& bench) {
    const auto accept = [&bench](const fs::path& path) {
        bench.document->begin_step();
        load_palette(bench.editor->objects.target(), path);
    };
    bench.prompt = {"Load",
                    "A palette, whose colours replace these in order",
                    folder_of(*bench.document),
                    "",
                    accept,
                    {".png", ".gpl", ".hex", ".vox"}};
}

void ask_for_panorama(Workbench& bench) {
    const auto accept = [&bench](const fs::path& path) {
        Lighting lighting = bench.document->scene().lighting;
        lighting.sky = EnvironmentSky{std::make_shared<Image>(must(read_hdr(path)))};
        lighting.sun.irradiance = glm::vec3(0);
        bench.document->begin_step();
        bench.document->change_picture(bench.document->picture(), lighting);
    };
    bench.prompt = {"Use", "A panorama for the sky", folder_of(*bench.document), "", accept, {".hdr"}};
}

void quit(Workbench& bench) {
    bench.close_dialogs();
    const Action leave = [&bench] { before_leaving(bench, [&bench] { bench.wants_to_quit = true; }); };
    if (!bench.still) {
        leave();
        return;
    }
    bench.question = {"A picture is still being rendered. Karst quits once it is saved.",
                      {{"Wait", [&bench] { quit(bench); }}, {"Drop it", leave, true}},
                      [&bench] { return !bench.still; }};
}

}  // namespace karst::app::sandbox

// Opens, reloads and saves documents. Dialogs do not block, so an action that must ask first stores the rest
// of its work as a callback in the `Question` or the `FilePrompt`.
#include "sandbox/files/file_actions.h"

#include <fmt/core.h>

#include <utility>

#include "input.h"
#include "karst/formats/image_file.h"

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
    bench.document = std::move(document);
    // Their ids and materials are those of the old world.
    bench.tools.cancel();
    bench.tools.clip.reset();
    bench.models = {};
    bench.sprite.style = std::exchange(bench.sprite, {}).style;
    if (bench.tools.options.material >= bench.document->scene().materials.size())
        bench.tools.options.material = 1;
    bench.scene_error.clear();
    bench.scene_time = time_of_scene(*bench.document);
}

void hold_model(Workbench& bench, const fs::path& path) {
    VoxelFile file = read_file({.path = path.string(), .reading = bench.input.reading}, bench.jobs);
    for (const std::string& warning : file.warnings) bench.say(warning);
    if (!file.left_out.empty()) bench.say(left_out_line(file));
    bench.choose(Tool::model);
    bench.models.hold(std::move(file.content), path.stem().string());
    bench.say("Click where it should stand.");
}

/// Calls `write(replace)`, after a question if the file exists.
void before_writing(Workbench& bench, const fs::path& path, const std::function<void(bool)>& write) {
    std::error_code ignored;
    if (!fs::is_directory(path.parent_path(), ignored))
        throw std::runtime_error("There is no folder " + path.parent_path().string());
    if (!fs::exists(path, ignored)) {
        write(false);
        return;
    }
    bench.question = {fmt::format("{} already exists.", path.string()),
                      {{"Replace", [write] { write(true); }, true}}};
}

}  // namespace

fs::path outside_inputs(const Document& document, fs::path folder) {
    const OutputRule rule = document.output_rule(OutputRule::Replace::nothing);
    while (folder.has_relative_path() && !rule.check_folder(folder)) folder = folder.parent_path();
    return folder;
}

fs::path folder_of(const Document& document) {
    std::error_code ignored;
    const bool beside =
        !document.source().is_autosave && fs::is_regular_file(document.source().input, ignored);
    return outside_inputs(document,
                          beside ? fs::absolute(document.source().input).parent_path() : fs::current_path());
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
    bench.navigator.place(opened.camera);
    bench.navigator.orbits = opened.orbits;
    bench.look = {bench.look.mesher, bench.look.path_traced};
    bench.tools = {};
    const MaterialTable& materials = bench.document->scene().materials;
    const bool starts_with_default = materials.size() > 2 && materials[1].name == "default";
    bench.tools.options.material = materials.find("orange").value_or(starts_with_default ? 2 : 1);
    bench.choose(opened.orbits ? Tool::pencil : Tool::add);
    bench.wants_cut = true;
    for (const std::string& remark : opened.remarks) bench.say(remark);
}

void offer_recovery(Workbench& bench) {
    const std::vector<fs::path> found = abandoned_autosaves();
    if (found.empty()) return;
    const fs::path& path = found[0];
    const auto remove = [&bench, path] {
        must(open_saved_world(path)).discard_and_close();
        remove_autosave(path);
        offer_recovery(bench);
    };
    bench.question = {
        fmt::format("Work on {} was not saved when Karst last ended.", path.stem().stem().string()),
        {{"Recover", [&bench, path] { open(bench, path.string()); }}, {"Delete", remove, true}}};
}

void open(Workbench& bench, const std::string& input) {
    std::error_code ignored;
    if (bench.document->has_file() && fs::equivalent(input, bench.document->source().input, ignored)) {
        bench.say(bench.document->name() + " is open already.");
        return;
    }
    // Opened first, so that a bad file costs nothing.
    const auto opened = std::make_shared<Opened>(open_named(bench, input));
    before_leaving(bench, [&bench, opened] { show(bench, std::move(*opened)); });
}

void ask_to_open(Workbench& bench) {
    bench.prompt = {"Open", "A world, a scene, a voxel file, a mesh, a PNG, or a Minecraft world's level.dat",
                    folder_of(*bench.document), "",
                    [&bench](const fs::path& path) { open(bench, path.string()); }};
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
    bench.question = {
        fmt::format("Place {} in this world, or open it by itself?", fs::path(path).filename().string()),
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
    if (!time || time == bench.scene_time || bench.asks() || bench.tools.active() || bench.session) return;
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

void save(Workbench& bench, const Action& then) {
    if (!bench.document->has_file()) {
        save_as(bench, then);
        return;
    }
    if (bench.play) bench.play->store();
    bench.document->save();
    bench.say("Saved " + bench.document->name());
    then();
}

void save_as(Workbench& bench, const Action& then) {
    if (bench.document->joined()) {
        bench.say("The server saves this world as it changes. File > Export writes a copy.");
        return;
    }
    const auto accept = [&bench, then](fs::path path) {
        if (extension_of(path) != ".karst") path += ".karst";
        before_writing(bench, path, [&bench, then, path](bool replace) {
            bench.document->save_as(path, replace);
            bench.scene_error.clear();
            if (bench.session) bench.session->follow_file();
            bench.say("Saved " + bench.document->name());
            then();
        });
    };
    bench.prompt = {"Save", "As a .karst world", folder_of(*bench.document),
                    suggested_name(*bench.document, ".karst"), accept};
}

void ask_for_bitmap(Workbench& bench, MaterialId id) {
    const auto accept = [&bench, id](const fs::path& path) {
        const int width = must(read_png(path)).width();
        set_bitmap(*bench.document, id, fs::absolute(path).string());
        // At this scale its pixels are the sprite's.
        bench.sprite.style.scale = std::clamp(width / 2, 1, 16);
    };
    bench.prompt = {"Use", "A PNG to stamp for each voxel", folder_of(*bench.document), "", accept, {".png"}};
}

void quit(Workbench& bench) {
    bench.close_dialogs();
    before_leaving(bench, [&bench] { bench.wants_to_quit = true; });
}

}  // namespace karst::app::sandbox

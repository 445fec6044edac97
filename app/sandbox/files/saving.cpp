// Saves a document to its `.karst` or `.vox` file, and asks first wherever that would lose something.
#include <fmt/format.h>

#include <algorithm>

#include "input.h"
#include "sandbox/files/file_actions.h"
#include "sandbox/files/recent.h"

namespace karst::app::sandbox {
namespace {

namespace fs = std::filesystem;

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

void report_saved(Workbench& bench, const Action& then) {
    note_recent(bench.document->source().input);
    bench.say("Saved " + bench.document->name());
    then();
}

/// What belongs in a `.karst` file, and is not in the document yet.
void complete(Workbench& bench) {
    if (bench.play) bench.play->store();
    keep_camera(bench);
    embed_bitmaps(*bench.document);
}

void ask_for_name(Workbench& bench, const Action& then, bool offers_vox);

/// Calls `write(losses)`, after a question if a `.vox` would lack something that the user has not yet agreed
/// to.
void before_losing(Workbench& bench, const Action& then,
                   const std::function<void(const std::vector<std::string>&)>& write) {
    Document& document = *bench.document;
    const Question::Answer as_karst{"Save as .karst", [&bench, then] { ask_for_name(bench, then, false); }};
    Result<std::vector<std::string>> losses = document.asset()
                                                  ? vox_losses(*document.asset())
                                                  : tl::unexpected(Error{"it has terrain or placed models"});
    if (!losses) {
        bench.question = {fmt::format("This cannot be saved as a .vox: {}. A .karst file holds everything.",
                                      losses.error().message),
                          {as_karst}};
        return;
    }
    if (document.has_own_picture())
        losses->emplace_back("the light, cameras and other settings of the Render panel");
    if (!bitmaps_of(document).empty()) losses->emplace_back("the sprite's bitmaps");
    if (std::ranges::all_of(*losses, [&](const std::string& loss) {
            return std::ranges::count(bench.accepted_losses, loss) > 0;
        })) {
        write(*losses);
        return;
    }
    const Action anyway = [&bench, write, lost = *losses] {
        bench.accepted_losses = lost;
        write(lost);
    };
    bench.question = {fmt::format("A .vox cannot hold:\n  \u2022 {}\nA .karst file holds everything.",
                                  fmt::join(*losses, "\n  \u2022 ")),
                      {as_karst, {"Write the .vox", anyway, true}}};
}

void write_as_vox(Workbench& bench, const fs::path& path, bool replace, const Action& then) {
    before_losing(bench, then, [&bench, path, replace, then](const std::vector<std::string>& losses) {
        bench.document->save_as_vox(path, replace, losses.empty());
        if (!losses.empty())
            bench.say(fmt::format("Only a .karst file would keep {}.", fmt::join(losses, "; ")));
        report_saved(bench, then);
    });
}

void save_vox(Workbench& bench, const VoxFile& file, const Action& then) {
    const Action write = [&bench, path = file.path, then] { write_as_vox(bench, path, true, then); };
    if (const Result<> writable = OutputRule(OutputRule::Replace::anything).check(file.path); !writable) {
        bench.question = {writable.error().message + ".",
                          {{"Save as", [&bench, then] { save_as(bench, then); }}}};
        return;
    }
    std::error_code missing;
    if (fs::last_write_time(file.path, missing) == file.time || missing) {
        write();
        return;
    }
    bench.question = {fmt::format("Another program has changed {} since it was opened here.",
                                  file.path.filename().string()),
                      {{"Save as", [&bench, then] { save_as(bench, then); }}, {"Replace", write, true}}};
}

void save_under(Workbench& bench, fs::path path, const Action& then) {
    if (extension_of(path) == ".vox") {
        if (!bench.document->asset())
            throw std::runtime_error("A world is saved as .karst. File > Export writes a .vox of it.");
        before_writing(bench, path,
                       [&bench, then, path](bool replace) { write_as_vox(bench, path, replace, then); });
        return;
    }
    if (extension_of(path) != ".karst") path += ".karst";
    before_writing(bench, path, [&bench, then, path](bool replace) {
        complete(bench);
        bench.document->save_as(path, replace);
        bench.scene_error.clear();
        if (bench.session) bench.session->follow_file();
        report_saved(bench, then);
    });
}

void ask_for_name(Workbench& bench, const Action& then, bool offers_vox) {
    const Document& document = *bench.document;
    bench.prompt = {"Save",
                    offers_vox ? "As .karst, which holds everything, or as .vox" : "As a .karst file",
                    folder_of(document),
                    suggested_name(document, offers_vox && document.source().vox ? ".vox" : ".karst"),
                    [&bench, then](const fs::path& path) { save_under(bench, path, then); },
                    {".karst", ".vox"}};
}

}  // namespace

void save(Workbench& bench, const Action& then) {
    if (const std::optional<VoxFile> file = bench.document->source().vox) {
        save_vox(bench, *file, then);
    } else if (bench.document->has_file()) {
        complete(bench);
        bench.document->save();
        report_saved(bench, then);
    } else {
        save_as(bench, then);
    }
}

void save_as(Workbench& bench, const Action& then) {
    if (bench.document->joined()) {
        bench.say("The server saves this world as it changes. File > Export writes a copy.");
        return;
    }
    ask_for_name(bench, then, bench.document->asset() != nullptr);
}

}  // namespace karst::app::sandbox

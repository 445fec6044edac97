// What the File menu does: opening, saving, exporting and quitting. Whatever would drop unsaved work or
// replace a file asks first.
#pragma once

#include "sandbox/files/opening.h"
#include "sandbox/workbench.h"

namespace karst::app::sandbox {

/// Replaces the document with one that has been opened, without asking about unsaved work.
void show(Workbench& bench, Opened opened);
/// A server's models come a moment after its world. If they make it an asset, this shows it as one. The frame
/// loop polls it.
void show_arrived_asset(Workbench& bench);
/// Asks whether to recover or delete the newest autosave that an earlier run left, if there is one.
void offer_recovery(Workbench& bench);

/// Runs `act`, after asking about any work that is unsaved or unconfirmed, and about any guests. `act` must
/// replace the document or end the program, unless it throws.
void before_leaving(Workbench& bench, const Action& act);

void open(Workbench& bench, const std::string& input);
void ask_to_open(Workbench& bench);
void open_empty_world(Workbench& bench);
/// Replaces an asset by a world that has it as terrain. `then` runs once that shows.
void make_world(Workbench& bench, const Action& then = [] {});
void ask_for_model(Workbench& bench);
void take_dropped(Workbench& bench, const std::string& path);
void reload(Workbench& bench);
/// Reloads a scene if its .lua file has changed. The frame loop polls this.
void reload_if_changed(Workbench& bench);

/// These ask for a name if they need one. `then` runs only once the world has been saved.
void save(Workbench& bench, const Action& then = [] {});
void save_as(Workbench& bench, const Action& then = [] {});
/// For the chosen material.
void ask_for_bitmap(Workbench& bench);
void ask_for_palette(Workbench& bench);
void ask_for_panorama(Workbench& bench);
void quit(Workbench& bench);

/// Where file dialogs start: beside the document's source, or else in the working folder.
[[nodiscard]] std::filesystem::path folder_of(const Document& document);
/// The folder, or if that lies in a Minecraft world that the document reads, the one that the world is in.
[[nodiscard]] std::filesystem::path outside_inputs(const Document& document, std::filesystem::path folder);
[[nodiscard]] std::string suggested_name(const Document& document, const char* ending);

/// A kind of export. `check` asks the rule about its files. `write` returns its warnings.
struct Exporter {
    std::function<Result<>(const std::filesystem::path&, const OutputRule&)> check;
    std::function<std::vector<std::string>(const std::filesystem::path&, const OutputRule&)> write;
    bool is_done_at_once = true;
};
/// Asks before it replaces a file. An export holds less than what was opened, so that is never replaced.
void export_to(Workbench& bench, const std::filesystem::path& path, const Exporter& exporter);

/// Opens the Export dialog. With no `content` it starts at the format that was last chosen.
void ask_to_export(Workbench& bench, std::optional<SpriteContent> content = {});
void ask_to_export_palette(Workbench& bench);
/// Starts to render the picture at its full size, in the background.
void ask_to_save_picture(Workbench& bench);
/// Writes that picture once it is done. The frame loop polls this.
void finish_saving_picture(Workbench& bench);
/// Makes the render view's camera that of the document's picture, as a step of undo.
void keep_camera(Workbench& bench);

}  // namespace karst::app::sandbox

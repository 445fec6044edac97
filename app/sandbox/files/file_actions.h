// What the File menu does: opening, saving, exporting and quitting. Whatever would drop unsaved work or
// replace a file asks first.
#pragma once

#include "sandbox/files/opening.h"
#include "sandbox/workbench.h"

namespace karst::app::sandbox {

/// Replaces the document with one that has been opened, without asking about unsaved work.
void show(Workbench& bench, Opened opened);
/// Asks whether to recover or delete the newest autosave that an earlier run left, if there is one.
void offer_recovery(Workbench& bench);

/// Runs `act`, after asking about any work that is unsaved or unconfirmed, and about any guests. `act` must
/// replace the document or end the program, unless it throws.
void before_leaving(Workbench& bench, const Action& act);

void open(Workbench& bench, const std::string& input);
void ask_to_open(Workbench& bench);
void ask_for_model(Workbench& bench);
void take_dropped(Workbench& bench, const std::string& path);
void reload(Workbench& bench);
/// Reloads a scene if its .lua file has changed. The frame loop polls this.
void reload_if_changed(Workbench& bench);

/// These ask for a name if they need one. `then` runs only once the world has been saved.
void save(Workbench& bench, const Action& then = [] {});
void save_as(Workbench& bench, const Action& then = [] {});
void ask_for_bitmap(Workbench& bench, MaterialId id);
void quit(Workbench& bench);

/// Where file dialogs start: beside the document's source, or else in the working folder.
[[nodiscard]] std::filesystem::path folder_of(const Document& document);
/// The folder, or if that lies in a Minecraft world that the document reads, the one that the world is in.
[[nodiscard]] std::filesystem::path outside_inputs(const Document& document, std::filesystem::path folder);
[[nodiscard]] std::string suggested_name(const Document& document, const char* ending);

void ask_to_export(Workbench& bench);
void ask_to_export_sprite(Workbench& bench);
void ask_to_export_replay(Workbench& bench);

}  // namespace karst::app::sandbox

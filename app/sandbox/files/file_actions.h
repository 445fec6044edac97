// Opening, saving and quitting. Whatever would drop unsaved work or replace a file asks first.
#pragma once

#include "sandbox/files/opening.h"
#include "sandbox/workbench.h"

namespace karst::app::sandbox {

/// Starts work on it, with no question.
void show(Workbench& bench, Opened opened);
void offer_recovery(Workbench& bench);

void open(Workbench& bench, const std::string& input);
void ask_to_open(Workbench& bench);
void ask_for_model(Workbench& bench);
void take_dropped(Workbench& bench, const std::string& path);
void reload(Workbench& bench);
/// Call it now and then.
void reload_if_changed(Workbench& bench);

/// `then` runs if it has been saved.
void save(
    Workbench& bench, const Action& then = [] {});
void save_as(
    Workbench& bench, const Action& then = [] {});
void ask_for_bitmap(Workbench& bench, MaterialId id);
void quit(Workbench& bench);

/// Beside the document's source, or else in the working folder.
[[nodiscard]] std::filesystem::path folder_of(const Document& document);
[[nodiscard]] std::string suggested_name(const Document& document, const char* ending);

void ask_to_export(Workbench& bench);
void ask_to_export_sprite(Workbench& bench);
void ask_to_export_replay(Workbench& bench);

}  // namespace karst::app::sandbox

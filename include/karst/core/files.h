// What a program that writes files through Karst may need to know. Any thread may call these.
#pragma once

#include <filesystem>

namespace karst {

/// Karst's folder for this user: `$XDG_CONFIG_HOME/karst`, by default `~/.config/karst`. It may not exist
/// yet. Unsaved work goes there when it cannot be kept beside its world.
[[nodiscard]] std::filesystem::path user_folder();

/// Karst's folder for what it can make again: `$XDG_CACHE_HOME/karst`, by default `~/.cache/karst`.
[[nodiscard]] std::filesystem::path user_cache_folder();

/// For a program that is about to end, as after Ctrl+C. Files that are being put in place get there, and all
/// other unfinished files are deleted. Any thread that writes a file afterwards waits for ever.
/// It takes a lock, so call it from a thread and not from a signal handler.
void abandon_unfinished_files();

}  // namespace karst

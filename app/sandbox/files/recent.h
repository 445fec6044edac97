// The files that were last opened or saved, kept in the user's folder.
#pragma once

#include <filesystem>
#include <vector>

namespace karst::app::sandbox {

/// The newest first, without those that have gone.
[[nodiscard]] std::vector<std::filesystem::path> recent_files();
/// What is no file or folder is passed over. The list is only a convenience, so a failure to write it is too.
void note_recent(const std::filesystem::path& path);

}  // namespace karst::app::sandbox

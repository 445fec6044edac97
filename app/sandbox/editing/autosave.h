// Autosaves: ordinary saves in the user's folder, each with notes on where its work came from.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

namespace karst::app::sandbox {

/// The `.vox` file that a document is saved to.
struct VoxFile {
    std::filesystem::path path;
    std::filesystem::file_time_type time;  ///< When it was last written, as far as the document knows.
};

struct AutosaveNotes {
    /// The files that the document was made from, so that they stay safe from exports after a recovery.
    std::vector<std::filesystem::path> files{};
    std::optional<VoxFile> vox{};
    bool is_saved = false;  ///< Whether the `.vox` has all the work, so that there is nothing to recover.
};

[[nodiscard]] std::filesystem::path autosave_folder();
/// A path for a new one: the name to show, and a random number that makes it unique.
[[nodiscard]] std::filesystem::path new_autosave(const std::string& name);
void write_notes(const std::filesystem::path& autosave, const AutosaveNotes& notes);
[[nodiscard]] AutosaveNotes notes_of(const std::filesystem::path& autosave);
/// Deletes an autosave, which must be closed, and its notes.
void remove_autosave(const std::filesystem::path& autosave);

}  // namespace karst::app::sandbox

// The notes are two small text files beside the autosave. If one is lost or cut short, the work is still
// offered.
#include "sandbox/editing/autosave.h"

#include <fmt/core.h>

#include <fstream>
#include <iterator>
#include <random>

#include "karst/core/files.h"

namespace karst::app::sandbox {
namespace {

namespace fs = std::filesystem;

fs::path source_list_of(fs::path autosave) {
    return autosave += "-sources";
}

fs::path vox_note_of(fs::path autosave) {
    return autosave += "-vox";
}

}  // namespace

fs::path autosave_folder() {
    return user_folder() / "autosave";
}

fs::path new_autosave(const std::string& name) {
    fs::create_directories(autosave_folder());
    return autosave_folder() / fmt::format("{}.{:08x}.karst", fs::path(name).stem().string().substr(0, 100),
                                           std::random_device()());
}

void write_notes(const fs::path& autosave, const AutosaveNotes& notes) {
    std::ofstream list(source_list_of(autosave));
    for (const fs::path& file : notes.files) list << fs::absolute(file) << '\n';
    if (!notes.vox) return;
    std::ofstream(vox_note_of(autosave))
        << fs::absolute(notes.vox->path) << ' ' << notes.vox->time.time_since_epoch().count() << ' '
        << notes.is_saved << '\n';
}

AutosaveNotes notes_of(const fs::path& autosave) {
    std::ifstream list(source_list_of(autosave));
    AutosaveNotes notes{{std::istream_iterator<fs::path>(list), std::istream_iterator<fs::path>()}};
    fs::path path;
    fs::file_time_type::rep ticks = 0;
    if (std::ifstream(vox_note_of(autosave)) >> path >> ticks >> notes.is_saved)
        notes.vox = {path, fs::file_time_type(fs::file_time_type::duration(ticks))};
    return notes;
}

void remove_autosave(const fs::path& autosave) {
    std::error_code ignored;
    for (const fs::path& file : {autosave, source_list_of(autosave), vox_note_of(autosave)})
        fs::remove(file, ignored);
}

}  // namespace karst::app::sandbox

#include "sandbox/files/recent.h"

#include <fstream>

#include "karst/core/files.h"

namespace karst::app::sandbox {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_recent = 10;

fs::path recent_list() {
    return user_folder() / "recent.txt";
}

}  // namespace

std::vector<fs::path> recent_files() {
    std::vector<fs::path> files;
    std::ifstream list(recent_list());
    std::error_code ignored;
    for (fs::path path; files.size() < most_recent && list >> path;) {
        if (fs::exists(path, ignored)) files.push_back(path);
    }
    return files;
}

void note_recent(const fs::path& path) {
    std::error_code error;
    const fs::path whole = fs::canonical(path, error);
    if (error) return;
    std::vector<fs::path> files = recent_files();
    std::erase(files, whole);
    fs::create_directories(user_folder(), error);
    std::ofstream list(recent_list());
    list << whole << '\n';
    for (const fs::path& file : files) list << file << '\n';
}

}  // namespace karst::app::sandbox

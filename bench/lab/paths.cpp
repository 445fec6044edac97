// Looks beside the running program first, since the portable folder can be moved anywhere.
#include "paths.h"

namespace karst::bench {
namespace {

/// Without /proc, this is a path from the current folder.
std::filesystem::path beside_this_program(const char* name) {
    std::error_code ignored;
    return std::filesystem::read_symlink("/proc/self/exe", ignored).replace_filename(name);
}

}  // namespace

std::filesystem::path source_folder() {
    const std::filesystem::path copy = beside_this_program("source");
    return is_directory(copy / "bench") ? copy : KARST_CHECKOUT;
}

std::filesystem::path karst_program() {
    return beside_this_program("karst");
}

}  // namespace karst::bench

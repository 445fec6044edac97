#include "core/nameless_file.h"

#include <fmt/core.h>

#ifdef __linux__
#include <fcntl.h>
#include <unistd.h>
#endif

namespace karst {

#ifdef __linux__
namespace {

std::filesystem::path handle_of(std::FILE* file) {
    return fmt::format("/proc/self/fd/{}", fileno(file));
}

}  // namespace

OpenFile open_nameless(const std::filesystem::path& folder) {
    const int descriptor = open(folder.empty() ? "." : folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
    if (descriptor < 0) return nullptr;
    OpenFile file(fdopen(descriptor, "w+b"));
    if (!file) close(descriptor);
    return file && access(handle_of(file.get()).c_str(), F_OK) == 0 ? std::move(file) : nullptr;
}

bool give_name(std::FILE* file, const std::filesystem::path& name) {
    return linkat(AT_FDCWD, handle_of(file).c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
}
#else
OpenFile open_nameless(const std::filesystem::path&) {
    return nullptr;
}
bool give_name(std::FILE*, const std::filesystem::path&) {
    return false;
}
#endif

}  // namespace karst

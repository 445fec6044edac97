// Finds the memory limit from Linux's control groups, resource limits and physical memory.
#include "core/machine_memory.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <string>

namespace karst {
namespace {

constexpr std::size_t no_memory_limit = std::numeric_limits<std::size_t>::max();

/// The least number in the files of this name, from `folder` down to the group.
std::size_t least_limit(std::filesystem::path folder, const std::filesystem::path& group, const char* name) {
    std::size_t least = no_memory_limit;
    const auto read = [&] {
        if (std::size_t limit = 0; std::ifstream(folder / name) >> limit) least = std::min(least, limit);
    };
    read();
    for (const std::filesystem::path& part : group.relative_path()) {
        folder /= part;
        read();
    }
    return least;
}

}  // namespace

std::size_t cgroup_memory_limit(const std::filesystem::path& root) {
    const std::filesystem::path mount = root / "sys/fs/cgroup";
    std::size_t least = no_memory_limit;
    std::ifstream groups(root / "proc/self/cgroup");
    // Each line is "number:controllers:path". Version 2 names no controllers.
    for (std::string number, controllers, group; std::getline(groups, number, ':') &&
                                                 std::getline(groups, controllers, ':') &&
                                                 std::getline(groups, group);) {
        if (controllers.empty()) least = std::min(least, least_limit(mount, group, "memory.max"));
        if (controllers.find("memory") != std::string::npos)
            least = std::min(least, least_limit(mount / controllers, group, "memory.limit_in_bytes"));
    }
    return least;
}

std::size_t usable_memory() {
    std::size_t least = cgroup_memory_limit("/");
    const long pages = sysconf(_SC_PHYS_PAGES);
    const long page_bytes = sysconf(_SC_PAGESIZE);
    if (pages > 0 && page_bytes > 0)
        least = std::min(least, static_cast<std::size_t>(pages) * static_cast<std::size_t>(page_bytes));
    for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
        if (rlimit limit{}; getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
            least = std::min<std::size_t>(least, limit.rlim_cur);
    }
    return least;
}

std::size_t default_memory_budget() {
    constexpr std::size_t largest = std::size_t{1536} << 20;
    return std::clamp<std::size_t>(usable_memory() / 4, 1, largest);
}

}  // namespace karst

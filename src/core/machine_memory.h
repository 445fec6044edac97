// How much memory this process may use.
#pragma once

#include <cstddef>
#include <filesystem>

namespace karst {

/// The least of the machine's physical memory, the limits of the process's control group, and its limits on
/// address space and data. What is in use at the moment does not count, so every run gets the same answer.
[[nodiscard]] std::size_t usable_memory();

/// The least limit of the process's control groups and their ancestors, in version 1 or 2. The largest value
/// if there is none. `root` is that of the file system.
[[nodiscard]] std::size_t cgroup_memory_limit(const std::filesystem::path& root);

/// A quarter of the usable memory, and at most 1.5 GiB. The rest is for the host, the renderer and its
/// driver.
[[nodiscard]] std::size_t default_memory_budget();

}  // namespace karst

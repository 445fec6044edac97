// The library's only calls to the operating system. Files are still written whole without them.
#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>

namespace karst {

struct CloseFile {
    void operator()(std::FILE* file) const { std::fclose(file); }
};
using OpenFile = std::unique_ptr<std::FILE, CloseFile>;

/// A file that dies with the process until it is given a name. Null where the system has none.
[[nodiscard]] OpenFile open_nameless(const std::filesystem::path& folder);
/// If it fails, `errno` says why.
[[nodiscard]] bool give_name(std::FILE* file, const std::filesystem::path& name);

}  // namespace karst

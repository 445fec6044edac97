// How this module's errors name their files, and how it tells formats by their names.
#pragma once

#include "core/fail.h"
#include "formats/text.h"

namespace karst::io {

/// In lower case, with its dot.
[[nodiscard]] inline std::string extension_of(const std::filesystem::path& path) {
    return lower_case(path.extension().string());
}

/// Makes an error one about `path`, unless it names a file already.
template <class T>
[[nodiscard]] Result<T> about(const std::filesystem::path& path, Result<T> result) {
    if (!result && result.error().path.empty()) return tl::unexpected(in_file(path, result.error()));
    return result;
}

}  // namespace karst::io

#pragma once

#include <fmt/core.h>

#include <utility>

#include "karst/core/result.h"

namespace karst {

/// A failed `Result` of any type, with a formatted message.
template <class... Args>
[[nodiscard]] tl::unexpected<Error> fail(fmt::format_string<Args...> format, Args&&... args) {
    return tl::unexpected(Error{fmt::format(format, std::forward<Args>(args)...)});
}

/// Passes on the error of a failed `Result` as one of another type.
template <class T>
[[nodiscard]] tl::unexpected<Error> pass_on(const Result<T>& failed) {
    return tl::unexpected(failed.error());
}

}  // namespace karst

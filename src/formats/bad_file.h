#pragma once

#include "core/fail.h"

namespace karst {

/// How a reader gives up on a file that breaks its format's rules. Other causes use `throw_error`.
template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) {
    throw_error(ErrorCode::damaged, format, std::forward<Args>(args)...);
}

}  // namespace karst

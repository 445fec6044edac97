// How readers report a bad file, and how an error gets the line of a text file.
#pragma once

#include "core/fail.h"

namespace karst {

/// How a reader gives up on a file that breaks its format's rules. Other causes use `throw_error`.
template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) {
    throw_error(ErrorCode::damaged, format, std::forward<Args>(args)...);
}

/// For the error of a call whose arguments came from a file: what would be the caller's mistake is the
/// file's.
[[nodiscard]] inline Error as_damage(Error error) {
    if (error.code == ErrorCode::invalid_argument || error.code == ErrorCode::already_exists)
        error.code = ErrorCode::damaged;
    return error;
}

/// The error with its line, which also starts the message: "3: CAUSE".
[[nodiscard]] inline Error at_line(std::size_t line, Error error) {
    error.line = static_cast<int>(line);
    return in_context(std::to_string(line), std::move(error));
}

/// Names the file of an error from `at_line`, as compilers do: "FILE:3: CAUSE".
[[nodiscard]] inline Error in_text_file(const std::filesystem::path& path, Error error) {
    error.path = path;
    error.message = fmt::format("{}:{}", path.string(), error.message);
    return error;
}

}  // namespace karst

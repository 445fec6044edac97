// Making errors. Deep inside a module a failure may be thrown as an `Exception`, which keeps parsers and
// set-up code straight. Each public call runs such code under `guarded`, so users get a `Result`.
#pragma once

#include <fmt/core.h>

#include <optional>
#include <system_error>
#include <utility>

#include "karst/core/result.h"

namespace karst {

/// A failed `Result` of any type, with a formatted message.
template <class... Args>
[[nodiscard]] tl::unexpected<Error> fail(ErrorCode code, fmt::format_string<Args...> format, Args&&... args) {
    return tl::unexpected(Error{fmt::format(format, std::forward<Args>(args)...), code});
}

/// The same with the code `invalid_argument`.
template <class... Args>
[[nodiscard]] tl::unexpected<Error> fail(fmt::format_string<Args...> format, Args&&... args) {
    return fail(ErrorCode::invalid_argument, format, std::forward<Args>(args)...);
}

/// Passes on the error of a failed `Result` as one of another type.
template <class T>
[[nodiscard]] tl::unexpected<Error> pass_on(const Result<T>& failed) {
    return tl::unexpected(failed.error());
}

/// The error with "CONTEXT: " before its message. Its code, path and line stay.
[[nodiscard]] inline Error in_context(const std::string& context, Error error) {
    error.message = context + ": " + error.message;
    return error;
}

/// The same with a file's name, which becomes the error's path unless it is about another file already.
[[nodiscard]] inline Error in_file(const std::filesystem::path& path, Error error) {
    if (error.path.empty()) error.path = path;
    return in_context(path.string(), std::move(error));
}

/// A failure about a file, whose name starts the message.
template <class... Args>
[[nodiscard]] tl::unexpected<Error> fail_on(const std::filesystem::path& path, ErrorCode code,
                                            fmt::format_string<Args...> format, Args&&... args) {
    return tl::unexpected(in_file(path, {fmt::format(format, std::forward<Args>(args)...), code}));
}

/// The code for an error of the operating system.
[[nodiscard]] inline ErrorCode code_of(std::error_code error) {
    using enum std::errc;
    if (error == no_such_file_or_directory || error == not_a_directory) return ErrorCode::not_found;
    if (error == file_exists) return ErrorCode::already_exists;
    if (error == permission_denied || error == operation_not_permitted || error == read_only_file_system)
        return ErrorCode::denied;
    return ErrorCode::io;
}

template <class... Args>
[[noreturn]] void throw_error(ErrorCode code, fmt::format_string<Args...> format, Args&&... args) {
    throw Exception(code, fmt::format(format, std::forward<Args>(args)...));
}

/// Throws `invalid_argument` unless the condition holds.
inline void require(bool holds, const char* otherwise) {
    if (!holds) throw Exception(ErrorCode::invalid_argument, otherwise);
}

/// What `guarded` returns for a body that returns `T`.
template <class T>
struct AsResult : std::type_identity<Result<T>> {};
template <class T>
struct AsResult<Result<T>> : std::type_identity<Result<T>> {};

/// Runs `body`, which returns a `Result`, a plain value or nothing. An `Exception` becomes the error.
template <class Body>
typename AsResult<std::invoke_result_t<Body>>::type guarded(Body body) {
    try {
        if constexpr (std::is_void_v<std::invoke_result_t<Body>>) {
            body();
            return {};
        } else {
            return body();
        }
    } catch (const Exception& exception) {
        return tl::unexpected(exception.error);
    }
}

/// Runs `body`, and returns the error that it threw, if any.
template <class Body>
std::optional<Error> failure_of(const Body& body) {
    Result<> done = guarded([&] { body(); });
    return done ? std::nullopt : std::optional(std::move(done.error()));
}

}  // namespace karst

// Damage is the one kind of failure that this module reads past: a damaged record is reported, and the rest
// of the save still opens.
#pragma once

#include <string>

#include "core/fail.h"

namespace karst::save {

[[noreturn]] inline void damaged(const std::string& cause) {
    throw Exception(ErrorCode::damaged, cause);
}

/// The value, or else it throws the error as damage. For checks of what was read from a file.
template <class T>
T valid(Result<T> result) {
    if (!result) damaged(result.error().message);
    if constexpr (!std::is_void_v<T>) return std::move(*result);
}

/// The error with this file as its path. Its message gets the file's name unless it has that already.
[[nodiscard]] inline Error about_save(const std::filesystem::path& path, Error error) {
    if (error.message.find(path.filename().string()) == std::string::npos)
        return in_file(path, std::move(error));
    if (error.path.empty()) error.path = path;
    return error;
}

/// Runs `body`, and returns the cause if it met damage. Other failures are thrown on.
template <class Body>
std::optional<std::string> damage_in(const Body& body) {
    std::optional<Error> failure = failure_of(body);
    if (!failure) return std::nullopt;
    if (failure->code != ErrorCode::damaged) throw Exception(std::move(*failure));
    return std::move(failure->message);
}

}  // namespace karst::save

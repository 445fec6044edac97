// How calls report failure. Plain values, for any thread.
#pragma once

#include <cstdint>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <tl/expected.hpp>
#include <type_traits>
#include <utility>

namespace karst {

/// The kind of a failure. A program decides by this, and never by the words of the message.
enum class ErrorCode : std::uint8_t {
    invalid_argument,  ///< A value is out of range, or the call makes no sense in this state.
    not_found,         ///< There is no such file, id or name.
    already_exists,    ///< A file or a name is taken, and may not be replaced.
    denied,            ///< A file is read-only, or the user may not open it.
    busy,              ///< Another program is using the file. Trying again later may work.
    io,                ///< The system could not read or write, as on a full disk.
    wrong_format,      ///< The input is not of a kind that this call reads.
    damaged,           ///< The input is of the right kind, but breaks its rules.
    unsupported,       ///< The input is valid, but needs a newer Karst or a feature that this one lacks.
    too_large,         ///< It passes one of Karst's stated limits.
    out_of_memory,     ///< It needs more than the memory budget, or than the machine or the device has.
    conflict,          ///< It was made for another state of things, such as another generator.
    cancelled,         ///< The host's own callback asked to stop.
    script,            ///< A Lua script has an error.
    device,            ///< The graphics or sound device is missing, or has failed.
};

/// Why a call failed.
struct Error {
    std::string
        message;  ///< One line, fit to show to a user. It names the file and the line, if there are any.
    ErrorCode code = ErrorCode::invalid_argument;
    std::filesystem::path path{};  ///< The file that it is about, or empty.
    int line = 0;                  ///< In that file, from 1. It is 0 if there is none.
};

/// A value or an `Error`. Bad input comes back this way; the library throws only when memory runs out,
/// or passes on what a function of the host's threw.
template <class T = void>
using Result = tl::expected<T, Error>;

/// An `Error` that is thrown, as by `must`. If one of the host's callbacks throws it, the call that ran the
/// callback may fail with that error.
struct Exception : std::runtime_error {
    explicit Exception(Error cause) : runtime_error(cause.message), error(std::move(cause)) {}
    Exception(ErrorCode code, std::string message) : Exception(Error{std::move(message), code}) {}

    Error error;
};

/// The value, or else it throws the error as an `Exception`. It suits calls whose failure the program has no
/// answer to.
template <class T>
T must(Result<T> result) {
    if (!result) throw Exception(std::move(result.error()));
    if constexpr (!std::is_void_v<T>) return std::move(*result);
}

}  // namespace karst

// Inside this module failures are exceptions. They become a `Result` before they reach a user.
#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>

#include "core/fail.h"

namespace karst::save {

struct Failure : std::runtime_error {
    enum class Kind : std::uint8_t { other, damaged, busy, denied, foreign };

    explicit Failure(const std::string& message, Kind what = Kind::other)
        : runtime_error(message), kind(what) {}

    Kind kind;
};

[[noreturn]] inline void damaged(const std::string& cause) {
    throw Failure(cause, Failure::Kind::damaged);
}

/// The value, or else its error as damage.
template <class T>
T sound(Result<T> result) {
    if (!result) damaged(result.error().message);
    if constexpr (!std::is_void_v<T>) return std::move(*result);
}

/// The value, or else it throws the error.
template <class T>
T or_throw(Result<T> result) {
    if (!result) throw Failure(result.error().message);
    if constexpr (!std::is_void_v<T>) return std::move(*result);
}

/// Runs `body`, and returns its failure if it has one.
template <class Body>
std::optional<Failure> failure_of(const Body& body) {
    try {
        body();
    } catch (const Failure& failure) {
        return failure;
    }
    return std::nullopt;
}

/// Runs `body`, and returns the cause if it met damage.
template <class Body>
std::optional<std::string> damage_in(Body body) {
    try {
        body();
    } catch (const Failure& failure) {
        if (failure.kind != Failure::Kind::damaged) throw;
        return failure.what();
    }
    return std::nullopt;
}

/// Runs `body`, which returns a `Result`.
template <class Body>
auto guarded(Body body) -> decltype(body()) {
    try {
        return body();
    } catch (const Failure& failure) {
        return fail("{}", failure.what());
    }
}

}  // namespace karst::save

// Plain values, for any thread.
#pragma once

#include <stdexcept>
#include <string>
#include <tl/expected.hpp>
#include <type_traits>
#include <utility>

namespace karst {

/// Why a call failed: one line, fit to show to a user.
struct Error {
    std::string message;
};

/// A value or an `Error`. Bad input comes back this way; the library throws only when memory runs out,
/// or passes on what a function of the host's threw.
template <class T = void>
using Result = tl::expected<T, Error>;

/// The value, or else it throws a `std::runtime_error` with the error's message. It suits calls whose failure
/// the program has no answer to.
template <class T>
T must(Result<T> result) {
    if (!result) throw std::runtime_error(result.error().message);
    if constexpr (!std::is_void_v<T>) return std::move(*result);
}

}  // namespace karst

#pragma once

#include <string>
#include <tl/expected.hpp>

namespace karst {

/// Why a call failed: one line, fit to show to a user.
struct Error {
    std::string message;
};

/// A value or an `Error`. Bad input comes back this way; the library throws only when memory runs out.
template <class T = void>
using Result = tl::expected<T, Error>;

}  // namespace karst

// Any thread may ask. The text lasts as long as the program.
#pragma once

#include <string_view>

namespace karst {

/// The library's version, as "major.minor.patch".
[[nodiscard]] std::string_view version();

}  // namespace karst

// Text that comes from the other end of a connection.
#pragma once

#include <string>
#include <string_view>

#include "karst/core/result.h"

namespace karst::net {

/// Fails unless it is UTF-8 of 1 to `most_bytes`, not only spaces, with nothing that could steer a terminal,
/// break a line or reverse the text around it. `what` names it in the error, as in "the name".
[[nodiscard]] Result<> check_text(std::string_view text, std::size_t most_bytes, std::string_view what);

/// With U+FFFD for all that `check_text` refuses, and cut between characters to `most_bytes`.
[[nodiscard]] std::string plain_text(std::string_view text, std::size_t most_bytes);

}  // namespace karst::net

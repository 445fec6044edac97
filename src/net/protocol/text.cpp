#include "net/protocol/text.h"

#include <unictype.h>
#include <unistr.h>

#include "core/fail.h"

namespace karst::net {
namespace {

bool is_plain(ucs4_t c) {
    const bool sets_direction = (c >= 0x202A && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
    return !sets_direction && !uc_is_general_category_withtable(
                                  c, UC_CATEGORY_MASK_Cc | UC_CATEGORY_MASK_Zl | UC_CATEGORY_MASK_Zp);
}

}  // namespace

std::string plain_text(std::string_view text, std::size_t most_bytes) {
    constexpr ucs4_t replacement = 0xFFFD;
    std::string plain;
    while (!text.empty()) {
        ucs4_t c = 0;
        const int length = u8_mbtouc(&c, reinterpret_cast<const std::uint8_t*>(text.data()), text.size());
        const std::string_view next = c != replacement && is_plain(c) ? text.substr(0, length) : "\uFFFD";
        if (plain.size() + next.size() > most_bytes) break;
        plain += next;
        text.remove_prefix(length);
    }
    return plain;
}

Result<> check_text(std::string_view text, std::size_t most_bytes, std::string_view what) {
    if (text.size() > most_bytes)
        return fail(ErrorCode::too_large, "{} is longer than {} bytes", what, most_bytes);
    if (text.find_first_not_of(' ') == std::string_view::npos) return fail("{} is empty", what);
    if (plain_text(text, most_bytes) != text)
        return fail("{} must be UTF-8 without control characters", what);
    return {};
}

}  // namespace karst::net

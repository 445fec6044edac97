// Turns the bytes of a text file into one plain form, and splits that into lines and words. Every reader of
// a text format starts here, so none of them knows of encodings or line endings. libunistring decodes.
#include "formats/text.h"

#include <uniconv.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <memory>
#include <new>

#include "core/fail.h"
#include "core/file.h"
#include "karst/formats/text_file.h"

namespace karst {
namespace {

std::string with_line_feeds(std::string_view text) {
    if (text.ends_with('\x1A')) text.remove_suffix(1);  // DOS ends a file with Ctrl+Z.
    std::string plain;
    plain.reserve(text.size());
    char last = 0;
    for (const char c : text) {
        if (c != '\n' || last != '\r') plain += c == '\r' ? '\n' : c;
        last = c;
    }
    return plain;
}

}  // namespace

std::string plain_text(std::span<const std::uint8_t> bytes) {
    using namespace std::string_view_literals;
    std::string_view raw(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    if (raw.starts_with("\xFF\xFE") || raw.starts_with("\xFE\xFF") || raw.starts_with("\0\0\xFE\xFF"sv))
        throw_error(ErrorCode::unsupported, "it is UTF-16 or UTF-32 text; save it as UTF-8");
    while (raw.starts_with("\xEF\xBB\xBF")) raw.remove_prefix(3);

    // This reads UTF-8, or else Latin-1. Latin-1 gives each byte a character of its own, so two names in any
    // other code page stay two names, which replacement characters would not ensure.
    std::size_t size = 0;
    const std::unique_ptr<std::uint8_t, void (*)(void*)> utf8(
        u8_conv_from_encoding("autodetect_utf8", iconveh_error, raw.data(), raw.size(), nullptr, nullptr,
                              &size),
        std::free);
    if (!utf8 && errno == ENOMEM) throw std::bad_alloc();
    if (!utf8) throw_error(ErrorCode::unsupported, "its encoding cannot be read; save it as UTF-8");
    return with_line_feeds({reinterpret_cast<const char*>(utf8.get()), size});
}

Result<std::string> read_text_file(const std::filesystem::path& path, std::size_t max_bytes) {
    const auto bytes = read_file(path, std::max(max_bytes, max_bytes + 1));  // The sum may wrap round.
    if (!bytes) return pass_on(bytes);
    if (bytes->size() > max_bytes)
        return fail_on(path, ErrorCode::too_large, "it is longer than {} bytes", max_bytes);
    return guarded([&] { return plain_text(*bytes); }).map_error([&](const Error& error) {
        return in_file(path, error);
    });
}

std::string_view trimmed(std::string_view text) {
    constexpr std::string_view blanks = " \t";
    text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
    return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::vector<std::string_view> lines_of(std::string_view text) {
    std::vector<std::string_view> lines;
    while (!text.empty()) lines.push_back(trimmed(take_until(text, '\n')));
    return lines;
}

std::string_view take_until(std::string_view& text, char separator) {
    const std::string_view before = text.substr(0, text.find(separator));
    text.remove_prefix(std::min(before.size() + 1, text.size()));
    return before;
}

std::string_view take_word(std::string_view& text) {
    const auto take_while = [&](bool blank) {
        const auto length =
            std::ranges::find_if(text,
                                 [&](char c) { return (c == ' ' || (c >= '\t' && c <= '\r')) != blank; }) -
            text.begin();
        const std::string_view taken = text.substr(0, length);
        text.remove_prefix(length);
        return taken;
    };
    take_while(true);
    const std::string_view word = take_while(false);
    take_while(true);
    return word;
}

std::string excerpt(std::string_view text, std::size_t length) {
    length = std::min(length, text.size());
    while (length > 0 && length < text.size() && (text[length] & 0xC0) == 0x80)
        --length;  // Not within a character.
    std::string shown(text.substr(0, length));
    std::ranges::replace_if(shown, [](unsigned char c) { return c < ' ' || c == 0x7F; }, '?');
    return length < text.size() ? shown + "..." : shown;
}

std::string listed(const std::vector<std::string>& names) {
    constexpr std::size_t most = 6;
    std::string list;
    for (std::size_t i = 0; i < std::min(names.size(), most); ++i)
        list.append(i == 0 ? "" : ", ").append(excerpt(names[i]));
    return names.size() > most ? list + " and " + std::to_string(names.size() - most) + " more" : list;
}

std::string lower_case(std::string_view text) {
    std::string lower(text);
    for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    return lower;
}

}  // namespace karst

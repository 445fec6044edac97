// Decodes text as UTF-8 to find the bytes that are unsafe on a terminal, and prints messages and progress.
#include "terminal.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdio>
#include <functional>

#include "platform.h"

namespace karst::app {
namespace {

int progress_lines = 0;

/// The bytes of the first character, or 0 if it is not valid UTF-8 or would steer a terminal.
std::size_t printable_length(std::string_view text) {
    const auto lead = static_cast<unsigned char>(text[0]);
    if (lead < 0x80) return lead >= ' ' && lead != 127 ? 1 : 0;
    const auto length = static_cast<std::size_t>(std::countl_one(lead));
    if (length < 2 || length > std::min<std::size_t>(4, text.size())) return 0;
    char32_t code = lead & (0x7Fu >> length);
    for (const char next : text.substr(1, length - 1)) {
        if ((next & 0xC0) != 0x80) return 0;
        code = code << 6 | (next & 0x3Fu);
    }
    constexpr std::array<char32_t, 3> least{0xA0, 0x800, 0x10000};  // The first is past the C1 controls.
    // Separators of lines, and the overrides and isolates that reorder what follows them.
    const bool steers = (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
    const bool surrogate = code >= 0xD800 && code < 0xE000;
    return code < least[length - 2] || code > 0x10FFFF || steers || surrogate ? 0 : length;
}

/// Each byte that is not part of a printable character goes through `escape`.
std::string escaped(std::string_view text, const std::function<std::string(unsigned char)>& escape) {
    std::string shown;
    while (!text.empty()) {
        const std::size_t length = printable_length(text);
        shown +=
            length > 0 ? std::string(text.substr(0, length)) : escape(static_cast<unsigned char>(text[0]));
        text.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return shown;
}

}  // namespace

std::string printable(std::string_view text, std::string_view kept) {
    return escaped(text, [&](unsigned char byte) {
        const auto c = static_cast<char>(byte);
        return kept.find(c) != std::string_view::npos ? std::string(1, c) : fmt::format("\\x{:02x}", byte);
    });
}

std::string shell_word(std::string_view text) {
    constexpr std::string_view plain =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./,:";
    if (!text.empty() && text.find_first_not_of(plain) == std::string_view::npos) return std::string(text);
    const bool by_printf = printable(text) != text;
    std::string quoted = "'";
    for (const char c : text) {
        quoted += c == '\'' ? std::string("'\\''") : std::string(by_printf && c == '\\' ? 2 : 1, c);
    }
    quoted += '\'';
    if (!by_printf) return quoted;
    // Not every shell has $'...'.
    const auto octal = [](unsigned char byte) { return fmt::format("\\0{:03o}", byte); };
    return fmt::format("\"$(printf %b {})\"", escaped(quoted, octal));
}

std::string without_secrets(std::string_view text) {
    constexpr std::string_view start = "karst://";
    std::string shown(text);
    for (std::size_t at = shown.find(start); at != std::string::npos; at = shown.find(start, at)) {
        at += start.size();
        std::size_t end = std::min(shown.find_first_of(" \t\n'\"", at), shown.size());
        if (end > at && shown[end - 1] == ':') --end;
        if (end > at) shown.replace(at, end - at, "...");
    }
    // One that has lost its start still ends in 64 digits, a slash and the secret.
    constexpr std::size_t fingerprint_digits = 64;
    constexpr const char* digits = "0123456789abcdefABCDEF";
    for (std::size_t at = shown.find('/', fingerprint_digits); at != std::string::npos;
         at = shown.find('/', at + 1)) {
        if (shown.find_first_not_of(digits, at - fingerprint_digits) != at) continue;
        shown.replace(at + 1, std::min(shown.find_first_not_of(digits, at + 1), shown.size()) - at - 1,
                      "...");
    }
    return shown;
}

void report(std::string_view message) {
    std::fprintf(stderr, "karst: %s\n", printable(without_secrets(message), "\t").c_str());
}

void note(std::string_view message) {
    report(fmt::format("note: {}", message));
}

void warn(std::string_view message) {
    report(fmt::format("warning: {}", message));
}

ProgressLine::ProgressLine(const char* work)
    : work_(work), on_terminal_(progress_lines++ == 0 && errors_go_to_a_terminal()) {}

ProgressLine::~ProgressLine() {
    --progress_lines;
    if (shown_ != start_) std::fputs("\r\033[K", stderr);
}

void ProgressLine::show(float done) {
    if (!on_terminal_ || done <= 0) return;
    const Clock::time_point now = Clock::now();
    if (now - shown_ < std::chrono::milliseconds(200) && done < 1) return;
    shown_ = now;
    const double left = std::chrono::duration<double>(now - start_).count() * (1 - done) / done;
    const std::string line =
        done < 1 ? fmt::format("{}: {:.0f}%, {:.0f} s left", work_, 100 * done, left) : "Finishing";
    std::fprintf(stderr, "\r%s\033[K", line.c_str());
}

}  // namespace karst::app

// Parses numbers from text with `std::from_chars`.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>
#include <string_view>

namespace karst {

/// Exactly `Count` numbers with blanks around them, whatever the locale.
template <class T, std::size_t Count>
std::optional<std::array<T, Count>> parse_numbers(std::string_view text) {
    const auto skip_blanks = [&] {
        text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
    };
    std::array<T, Count> values{};
    for (T& value : values) {
        skip_blanks();
        const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
        if (error != std::errc()) return std::nullopt;
        text.remove_prefix(end - text.data());
    }
    skip_blanks();
    return text.empty() ? std::optional(values) : std::nullopt;
}

template <class T>
std::optional<T> parse_number(std::string_view text) {
    const auto values = parse_numbers<T, 1>(text);
    return values ? std::optional((*values)[0]) : std::nullopt;
}

}  // namespace karst

// Reads text files in UTF-8 or Latin-1 with any line endings, splits text into lines and words, and shortens
// it for messages.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace karst {

/// UTF-8 with line feeds and no byte order mark, from UTF-8 or Latin-1 with any line endings. It throws
/// `unsupported` if the bytes start with the mark of UTF-16 or UTF-32.
[[nodiscard]] std::string plain_text(std::span<const std::uint8_t> bytes);

/// Without the blanks around it.
[[nodiscard]] std::string_view trimmed(std::string_view text);

/// The lines of plain text, each without the blanks around it.
[[nodiscard]] std::vector<std::string_view> lines_of(std::string_view text);

/// Removes all up to and with the first `separator`, and returns what was before it. With none, that is all.
std::string_view take_until(std::string_view& text, char separator);

/// Removes the first word and the white space around it, and returns the word.
std::string_view take_word(std::string_view& text);

[[nodiscard]] std::string lower_case(std::string_view text);

/// A file's text for a message: short, and with no control characters.
[[nodiscard]] std::string excerpt(std::string_view text, std::size_t length = 60);

/// The first few, with commas, and how many more there are.
[[nodiscard]] std::string listed(const std::vector<std::string>& names);

}  // namespace karst

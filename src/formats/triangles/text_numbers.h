// Parses the statements and numbers of the text mesh formats: OBJ, MTL and STL.
#pragma once

#include <cmath>

#include "formats/bad_file.h"
#include "formats/numbers.h"
#include "formats/text.h"

namespace karst::triangles {

[[nodiscard]] inline std::optional<double> finite_number(std::string_view word) {
    const std::optional<double> value = parse_number<double>(word.substr(word.starts_with('+') ? 1 : 0));
    return value && std::isfinite(*value) ? value : std::nullopt;
}

/// Takes the next word off the line. Throws if it is no number.
[[nodiscard]] inline double take_number(std::string_view& line) {
    const std::string_view word = take_word(line);
    if (word.empty()) refuse("a number is missing");
    const std::optional<double> value = finite_number(word);
    if (!value) refuse("'{}' is not a number", excerpt(word));
    return *value;
}

/// Calls `read(first word, the rest)` for each line, and puts the line's number before what it refuses with.
template <class Read>
void for_each_statement(std::string_view text, Read read) {
    std::size_t number = 0;
    try {
        while (!text.empty()) {
            ++number;
            std::string_view line = take_until(text, '\n');
            const std::string_view keyword = take_word(line);
            read(keyword, trimmed(line));
        }
    } catch (const Exception& refusal) {
        Error error = in_context(fmt::format("line {}", number), refusal.error);
        error.line = static_cast<int>(number);
        throw Exception(std::move(error));
    }
}

}  // namespace karst::triangles

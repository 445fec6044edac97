#include "script/sandbox/suggestion.h"
#include <fmt/core.h>
#include <algorithm>
#include <numeric>
#include <utility>

namespace karst::script {
namespace {

/// The edits that turn one into the other. The same letters in another order count as one.
std::size_t unlikeness(std::string_view a, std::string_view b) {
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : a) {
        std::size_t diagonal = row[0]++;
        for (std::size_t j = 1; j < row.size(); ++j) {
            diagonal = std::exchange(
                row[j], std::min({row[j] + 1, row[j - 1] + 1, diagonal + (letter == b[j - 1] ? 0 : 1)}));
        }
    }
    return std::ranges::is_permutation(a, b) ? 1 : row.back();
}

}  // namespace

std::string suggestion(std::string_view unknown, const std::vector<std::string>& known) {
    constexpr std::size_t longest = 40;
    const auto nearest = std::ranges::min_element(known, {}, [&](std::string_view name) {
        return unlikeness(unknown.substr(0, longest), name.substr(0, longest));
    });
    return nearest == known.end() ? "" : fmt::format("; did you mean '{}'?", *nearest);
}

}  // namespace karst::script

// The rules by which a change to a model is fitted to one that may have moved on since.
#pragma once

#include <cstdint>
#include <map>
#include <optional>

namespace karst {

/// What happens where the change and someone else have both changed a thing. A *clash* is where the two
/// cannot be told apart or put together, as when both have added a volume at one index.
enum class Fit : std::uint8_t {
    commit,  ///< The change wins. A clash throws `conflict`.
    undo,    ///< The other wins. On a clash the whole change is passed over.
    force,   ///< The change wins. On a clash the whole change is passed over.
    values,  ///< The change wins, but no volume, node or material is added, removed or reordered.
};

template <class T>
void fit_value(T& present, const T& before, const T& after, Fit fit) {
    if (before != after && (fit != Fit::undo || present == before)) present = after;
}

template <class Key, class T>
[[nodiscard]] std::optional<T> value_at(const std::map<Key, T>& entries, const Key& key) {
    const auto found = entries.find(key);
    return found == entries.end() ? std::nullopt : std::optional(found->second);
}

/// Calls `fit_entry(key, present, before, after)` with optional values, for each key of the last two maps.
/// It may change `present`.
template <class Key, class T, class FitEntry>
void fit_entries(std::map<Key, T>& present, const std::map<Key, T>& before, const std::map<Key, T>& after,
                 const FitEntry& fit_entry) {
    const auto visit = [&](const Key& key) {
        std::optional<T> value = value_at(present, key);
        fit_entry(key, value, value_at(before, key), value_at(after, key));
        present.erase(key);
        if (value) present.emplace(key, std::move(*value));
    };
    for (const auto& entry : before) visit(entry.first);
    for (const auto& entry : after) {
        if (!before.contains(entry.first)) visit(entry.first);
    }
}

}  // namespace karst

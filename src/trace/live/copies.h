// The two tools with which immutable snapshots are made at a cost that follows the changes. When nothing
// reads a snapshot any more, its arrays become a `Spare`. A `ChangeLog` then says which of their entries are
// out of date, so the next snapshot takes the arrays and rewrites only those.
#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace karst {

/// The latest places at which something has changed, for readers that each remember a version.
template <class Place>
class ChangeLog {
public:
    /// It grows with each change, and is never 0.
    [[nodiscard]] std::uint64_t version() const { return first_ + places_.size(); }

    /// The log keeps at least the last `length` changes, and at most twice as many.
    void note(Place place, std::size_t length) {
        if (places_.size() >= 2 * length) {
            first_ += places_.size() - length;
            places_.erase(places_.begin(), places_.end() - static_cast<std::ptrdiff_t>(length));
        }
        places_.push_back(place);
    }

    /// Counts every place as changed.
    void note_all() {
        first_ = version() + 1;
        places_.clear();
    }

    /// The places that have changed since a version, with repeats. Nothing if any may have, as for version 0.
    [[nodiscard]] std::optional<std::span<const Place>> since(std::uint64_t seen) const {
        if (seen < first_) return std::nullopt;
        return std::span(places_).subspan(seen - first_);
    }

private:
    std::uint64_t first_ = 1;  // The version before the first of `places_`.
    std::vector<Place> places_;
};

/// Holds the newest copy that was handed back, by its member `version`. Any thread may call it.
template <class Copy>
class Spare {
public:
    /// A default one, whose version is 0, if there is none.
    [[nodiscard]] Copy take() {
        const std::scoped_lock lock(mutex_);
        return std::exchange(copy_, {});
    }

    void hand_back(Copy copy) {
        const std::scoped_lock lock(mutex_);
        if (copy.version >= copy_.version) std::swap(copy, copy_);
    }

private:
    std::mutex mutex_;
    Copy copy_;
};

}  // namespace karst

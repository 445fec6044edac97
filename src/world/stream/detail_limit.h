// How much detail the memory budget allows the loaders.
#pragma once

#include <span>

#include "karst/world/world.h"

namespace karst {

/// A rung on a ladder of ever tighter limits, which hold for all loaders alike. The first rungs narrow every
/// level by two chunks at a time, so that its outer shell passes to the next coarser level and the whole view
/// is still covered. Once the levels are as narrow as they can be, the rest halve the view distance.
class DetailLimit {
public:
    /// No limit.
    DetailLimit() = default;

    /// What a valid loader gets.
    [[nodiscard]] Loader applied_to(Loader loader) const;
    [[nodiscard]] bool restricts(std::span<const Loader> loaders) const { return differs({}, loaders); }

    /// The nearest rung that gives some loader less, or nothing if there is none.
    [[nodiscard]] std::optional<DetailLimit> tighter(std::span<const Loader> loaders) const;
    /// The loosest rung that gives the loaders the next larger share, or no limit if they have all they ask.
    [[nodiscard]] DetailLimit looser(std::span<const Loader> loaders) const;

    /// The greater is the tighter.
    friend auto operator<=>(DetailLimit, DetailLimit) = default;

private:
    explicit DetailLimit(int rung) : rung_(rung) {}
    [[nodiscard]] bool differs(DetailLimit other, std::span<const Loader> loaders) const;

    int rung_ = 0;
};

}  // namespace karst

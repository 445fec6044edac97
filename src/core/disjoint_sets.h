// Union-find with path halving (Tarjan and van Leeuwen, 1984).
#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <vector>

namespace karst {

class DisjointSets {
public:
    /// With each number below `count` in a set of its own.
    explicit DisjointSets(std::size_t count) : parents_(count) {
        std::iota(parents_.begin(), parents_.end(), std::size_t{0});
    }

    void unite(std::size_t a, std::size_t b) {
        a = root_of(a);
        b = root_of(b);
        parents_[std::max(a, b)] = std::min(a, b);
    }

    struct Labels {
        std::vector<std::size_t> of;  ///< For each member, the number of its set.
        std::size_t count = 0;
    };
    /// Numbers the sets from 0, in the order of their lowest members.
    [[nodiscard]] Labels labels() const {
        Labels found{std::vector<std::size_t>(parents_.size())};
        for (std::size_t i = 0; i < parents_.size(); ++i)
            found.of[i] = parents_[i] == i ? found.count++ : found.of[parents_[i]];
        return found;
    }

private:
    std::size_t root_of(std::size_t member) {
        while (parents_[member] != member) member = parents_[member] = parents_[parents_[member]];
        return member;
    }

    std::vector<std::size_t> parents_;  // None is greater than its child.
};

}  // namespace karst

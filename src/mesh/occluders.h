// The opaque cubes in and around a chunk as rows of bits, which flood light and the block mesher share.
#pragma once

#include <memory>

#include "mesh/bit_rows.h"
#include "mesh/vicinity.h"

namespace karst {

/// The sections of a chunk and those that touch it. Each coordinate of a place is from -1 to 4.
struct NearSections {
    static constexpr int side = 6;
    static constexpr std::size_t count = std::size_t{side} * side * side;

    static constexpr int index_of(glm::ivec3 place) {
        return place.x + 1 + side * (place.y + 1 + side * (place.z + 1));
    }
};

/// Finds the occluders of each section when they are first asked for. It borrows both of its arguments.
class Occluders {
public:
    Occluders(const Vicinity& vicinity, const BlockTypes& types) : vicinity_(vicinity), types_(types) {}

    [[nodiscard]] const Vicinity& vicinity() const { return vicinity_; }
    [[nodiscard]] const BlockTypes& types() const { return types_; }

    /// For one of the `NearSections`. If its palette settles the answer, that is `no_cells` or `all_cells`
    /// itself, so callers can compare addresses.
    [[nodiscard]] const Rows& at(glm::ivec3 place) {
        const Rows*& known = known_[NearSections::index_of(place)];
        if (known == nullptr) known = &find(place);
        return *known;
    }

private:
    using Storage = std::array<Rows, NearSections::count>;

    const Rows& find(glm::ivec3 place);

    const Vicinity& vicinity_;
    const BlockTypes& types_;
    std::array<const Rows*, NearSections::count> known_{};
    std::unique_ptr<Storage> rows_ = std::make_unique_for_overwrite<Storage>();
    std::size_t used_ = 0;
};

}  // namespace karst

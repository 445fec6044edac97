// The items of a `scatter`, read as one shape.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "field/shape_data.h"

namespace karst::field {

class VariantSet {
public:
    /// There is at least one variant, and each has an end.
    explicit VariantSet(std::vector<Shape> variants);

    [[nodiscard]] std::size_t size() const { return variants_.size(); }
    /// A box that holds them all.
    [[nodiscard]] const Extent& extent() const { return extent_; }
    /// How far they reach from the Y axis, if that is known to be less than the corners of their box do.
    [[nodiscard]] std::optional<double> radius() const;

    /// The fields of the variant with the whole number `choice`, as `remap` reads them at `point`.
    [[nodiscard]] ShapeData read(const Field& choice, const std::array<Field, 3>& point, double zoom) const;

private:
    std::vector<Shape> variants_;
    Extent extent_ = Extent::none();
    /// All the variants side by side along x, `period_` apart, if they are nothing but voxels.
    std::optional<Shape> atlas_;
    int period_ = 0;
};

}  // namespace karst::field

// The nodes of the expression graph behind a `Field`, and the calls that make them and check their arguments.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <string>
#include <vector>

#include "field/ops.h"
#include "karst/field/field.h"
#include "karst/voxel/volume.h"

namespace karst::field {

/// The voxels that an `Op::stamp` reads, and their bounds.
struct Stamp {
    explicit Stamp(Volume voxels)
        : volume(std::move(voxels)),
          bounds(volume.bounds()),
          is_wet(std::ranges::any_of(volume.chunk_positions(),
                                     [&](ChunkPos p) { return volume.chunk(p).has_liquid_levels(); })) {}

    Volume volume;
    Box bounds;
    bool is_wet;  ///< Whether some voxel is partly full of a liquid, or shares one.
};

/// The voxel that holds a coordinate; just outside the world if the coordinate is.
inline int voxel_coordinate(double coordinate) {
    return static_cast<int>(std::clamp(std::floor(coordinate), -1.0 - world_limit, 1.0 * world_limit));
}

inline double stamp_at(const Stamp& stamp, double x, double y, double z) {
    return stamp.volume.get({voxel_coordinate(x), voxel_coordinate(y), voxel_coordinate(z)});
}

/// Stands for "no surface anywhere".
inline constexpr double far = 1e12;
/// The largest number that a size or an offset may be.
inline constexpr double largest_size = 1e10;

/// One operation of an expression. Nodes never change, so expressions share them.
struct Node {
    Op op = Op::constant;
    int depth = 1;
    std::uint32_t seed = 0;
    double value = 0;
    std::vector<Field> arguments{};
    std::shared_ptr<const Stamp> stamp{};        ///< For `Op::stamp`.
    std::shared_ptr<const std::string> error{};  ///< For `Op::invalid`.
};

/// If an argument has an error, that argument is the result.
[[nodiscard]] Field make(Node node);
[[nodiscard]] Field make(Op op, std::initializer_list<Field> arguments, std::uint32_t seed = 0);
[[nodiscard]] Field invalid(std::string message);

/// Collects the first complaint about a function's arguments.
class Checks {
public:
    explicit Checks(const char* function) : function_(function) {}

    Checks& within(const char* name, double value, double low, double high) {
        if (!failed() &&
            !(value >= low && value <= high)) {  // NOLINT(readability-simplify-boolean-expr): NaN fails.
            message_ = fmt::format("{}: {} is {}, but must be from {:g} to {:g}", function_, name,
                                   std::isnan(value) ? "NaN" : fmt::format("{}", value), low, high);
        }
        return *this;
    }
    Checks& size(const char* name, double value) { return within(name, value, 0, largest_size); }
    Checks& offset(const char* name, double value) {
        return within(name, value, -largest_size, largest_size);
    }

    [[nodiscard]] bool failed() const { return !message_.empty(); }
    [[nodiscard]] Field error() const { return invalid(message_); }

private:
    const char* function_;
    std::string message_;
};

[[nodiscard]] Field blur();
[[nodiscard]] Field square(const Field& a);
/// As `Field::at`, for a space in which lengths are `zoom` times as large.
[[nodiscard]] Field remap(const Field& field, const Field& x, const Field& y, const Field& z,
                          const Field& zoom);

}  // namespace karst::field

// The fields of a batch of paths, with an array for each, so that loops over the batch run in SIMD lanes.
#pragma once

#include <array>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>

namespace karst {

/// The paths in a batch. All their columns together fit in the first-level cache.
inline constexpr int batch_capacity = 128;

/// Loops run on to a multiple of this, so a lane past a batch's end holds an old value or zero.
inline constexpr int widest_vector = 16;

[[nodiscard]] constexpr int in_whole_vectors(int count) {
    return (count + widest_vector - 1) & -widest_vector;
}

template <class T>
struct alignas(64) BatchColumn : std::array<T, batch_capacity> {};

struct Vec2Column {
    BatchColumn<float> x{}, y{};

    [[nodiscard]] glm::vec2 operator[](int lane) const { return {x[lane], y[lane]}; }
};

struct Vec3Column {
    BatchColumn<float> x{}, y{}, z{};

    [[nodiscard]] glm::vec3 operator[](int lane) const { return {x[lane], y[lane], z[lane]}; }
    void set(int lane, glm::vec3 value) {
        x[lane] = value.x;
        y[lane] = value.y;
        z[lane] = value.z;
    }
};

}  // namespace karst

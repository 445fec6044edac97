#pragma once

#include <gtest/gtest.h>

#include <glm/geometric.hpp>
#include <glm/vec2.hpp>
#include <ostream>
#include <random>

#include "karst/voxel/edit_view.h"

namespace karst {

template <class Space>
std::ostream& operator<<(std::ostream& out, GridPos<Space> p) {
    return out << "(" << p.x << ", " << p.y << ", " << p.z << ")";
}

}  // namespace karst

namespace karst::test {

/// The same numbers with every standard library.
class Random {
public:
    explicit Random(unsigned seed) : engine_(seed) {}

    /// `high` is excluded.
    int integer(int low, int high) {
        return low + static_cast<int>(engine_() % static_cast<unsigned>(high - low));
    }
    double real(double low = 0, double high = 1) {
        return low + (high - low) * static_cast<double>(engine_() >> 11) / 0x1p53;
    }

    VoxelPos voxel(const Box& box) {
        return {integer(box.min.x, box.max.x), integer(box.min.y, box.max.y), integer(box.min.z, box.max.z)};
    }
    glm::dvec3 point(const Box& box) {
        return glm::dvec3(voxel(box).vec()) + glm::dvec3{real(), real(), real()};
    }

    glm::vec3 direction() {
        for (;;) {
            const glm::dvec3 v{real(-1, 1), real(-1, 1), real(-1, 1)};
            if (glm::length(v) < 1 && glm::length(v) > 0.01) return glm::normalize(v);
        }
    }

private:
    std::mt19937_64 engine_;
};

inline void fill(Volume& volume, const Box& box, MaterialId id) {
    EditView view = volume.edit(box);
    view.fill(box, id);
    volume.commit(view);
}

/// Whether `result` is an error whose message holds `words`.
template <class T>
testing::AssertionResult fails_with(const Result<T>& result, std::string_view words) {
    if (result) return testing::AssertionFailure() << "it did not fail with: " << words;
    if (result.error().message.find(words) != std::string::npos) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "the error was: " << result.error().message;
}

}  // namespace karst::test

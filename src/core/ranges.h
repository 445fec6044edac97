// Checks that numbers from the host are in range, and words the error if they are not.
#pragma once

#include <glm/vec3.hpp>
#include <string_view>
#include "core/fail.h"

namespace karst {

/// Checks values one after another, and keeps the error for the first that is NaN or out of its range.
class Ranges {
public:
    template <class Number>
    Ranges& operator()(std::string_view name, Number value, double low, double high) {
        const bool in_range = value >= low && value <= high;
        if (result_ && !in_range)
            result_ = fail("{} is {}, but must be from {} to {}", name, value, low, high);
        return *this;
    }
    Ranges& operator()(std::string_view name, glm::dvec3 value, double limit) {
        for (int axis = 0; axis < 3; ++axis) (*this)(name, value[axis], -limit, limit);
        return *this;
    }

    [[nodiscard]] Result<> result() const { return result_; }

private:
    Result<> result_;
};

[[nodiscard]] inline Result<> first_failure(std::initializer_list<Result<>> checks) {
    for (const Result<>& check : checks) {
        if (!check) return check;
    }
    return {};
}

template <class Number>
[[nodiscard]] Result<> check_range(std::string_view name, Number value, double low, double high) {
    return Ranges()(name, value, low, high).result();
}

}  // namespace karst

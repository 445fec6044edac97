// Small functions for loops that must vectorise, and so have no branch.
#pragma once

#include <bit>
#include <cstring>
#include <glm/ext/vector_uint4_sized.hpp>

namespace karst::modelling {

/// This and `smaller` give the second if the first is not a number.
inline float larger(float a, float b) {
    return a > b ? a : b;
}

inline float smaller(float a, float b) {
    return a < b ? a : b;
}

/// What is not a number becomes 0.
inline float unit_clamp(float value) {
    return smaller(larger(value, 0), 1);
}

/// Rises from 0 at `from` to 1 at `to`.
inline float ramp(float value, float from, float to) {
    return unit_clamp((value - from) * (1 / (to - from)));
}

/// Byte 0 is the lowest.
inline float byte_of(int word, int byte) {
    return static_cast<float>(word >> 8 * byte & 255);
}

inline int word_of(const glm::u8vec4& bytes) {
    static_assert(std::endian::native == std::endian::little);
    int word = 0;
    std::memcpy(&word, &bytes, sizeof word);
    return word;
}

inline void set_bytes(glm::u8vec4& bytes, int word) {
    std::memcpy(static_cast<void*>(&bytes), &word, sizeof word);
}

/// Rounds values from 0 to 255.
inline int word_of(float first, float second, float third, float fourth) {
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): no value is negative.
    const auto round = [](float value) { return static_cast<int>(value + 0.5f); };
    return round(first) | round(second) << 8 | round(third) << 16 | round(fourth) << 24;
}

}  // namespace karst::modelling

// Numbers that vary through space, as expressions. docs/scenes.md lists them with their Lua names.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

namespace karst::field {

struct Node;

/// An immutable expression of x, y and z, in voxels. Copies are cheap, and any thread may use them.
/// A bad argument, such as NaN, gives a field with an `error`, which passes to all that is built on it.
class Field {
public:
    Field(double constant = 0);

    /// This field, read at another point.
    [[nodiscard]] Field at(const Field& x, const Field& y, const Field& z) const;

    /// Empty if the field is valid.
    [[nodiscard]] std::string_view error() const;

private:
    explicit Field(std::shared_ptr<const Node> node) : node_(std::move(node)) {}
    friend Field field_from(Node node);
    friend const std::shared_ptr<const Node>& node_of(const Field& field) { return field.node_; }

    std::shared_ptr<const Node> node_;
};

[[nodiscard]] Field x();
[[nodiscard]] Field y();
[[nodiscard]] Field z();

[[nodiscard]] Field operator-(const Field& a);
[[nodiscard]] Field operator+(const Field& a, const Field& b);
[[nodiscard]] Field operator-(const Field& a, const Field& b);
[[nodiscard]] Field operator*(const Field& a, const Field& b);
/// A divisor nearer to zero than 1e-12 counts as that.
[[nodiscard]] Field operator/(const Field& a, const Field& b);

[[nodiscard]] Field min(const Field& a, const Field& b);
[[nodiscard]] Field max(const Field& a, const Field& b);
[[nodiscard]] Field abs(const Field& a);
[[nodiscard]] Field floor(const Field& a);
/// Zero below zero.
[[nodiscard]] Field sqrt(const Field& a);
[[nodiscard]] Field sin(const Field& radians);
[[nodiscard]] Field cos(const Field& radians);
[[nodiscard]] Field clamp(const Field& a, const Field& low, const Field& high);
/// `a` where `share` is 0, and `b` where it is 1.
[[nodiscard]] Field mix(const Field& a, const Field& b, const Field& share);
/// Eases from 0, where `a` is at `from`, to 1, where it is at `to`.
[[nodiscard]] Field smoothstep(const Field& from, const Field& to, const Field& a);
[[nodiscard]] Field if_negative(const Field& test, const Field& then, const Field& otherwise);

/// A weighted mean of octaves. Coarse levels leave out octaves smaller than four cells.
struct Noise {
    double size = 64;       ///< Of the largest features, in voxels.
    int octaves = 1;        ///< Up to 16.
    double gain = 0.5;      ///< Each octave's weight over that of the last.
    double lacunarity = 2;  ///< Each octave is this many times smaller than the last.
    bool cellular = false;  ///< The distance to the nearest random point, 0 to 1, in place of -1 to 1 waves.
    bool ridged = false;    ///< Each octave n becomes (1 - |n|)^2: sharp crests, from 0 to 1.
    std::uint32_t seed = 0;
};

/// Varies with x and z only, which is much faster.
[[nodiscard]] Field noise2(const Noise& noise);
[[nodiscard]] Field noise3(const Noise& noise);

}  // namespace karst::field

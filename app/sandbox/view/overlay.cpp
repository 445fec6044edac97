#include "sandbox/view/overlay.h"

#include <cmath>
#include <numbers>

namespace karst::app::sandbox {

void Overlay::add_box(glm::dvec3 low, glm::dvec3 high, Pen pen) {
    const glm::dvec3 size = high - low;
    for (int edge = 0; edge < 12; ++edge) {
        const int axis = edge / 4;
        const glm::dvec3 from =
            low + size * (unit(axis + 1) * double(edge & 1) + unit(axis + 2) * double(edge >> 1 & 1));
        add_line(from, from + size * unit(axis), pen);
    }
}

void Overlay::add_circle(glm::dvec3 middle, int axis, double radius, Pen pen) {
    constexpr int sides = 40;
    const auto corner = [&](int i) {
        const double angle = 2 * std::numbers::pi * i / sides;
        return middle + radius * (std::cos(angle) * unit(axis + 1) + std::sin(angle) * unit(axis + 2));
    };
    for (int i = 0; i < sides; ++i) add_line(corner(i), corner(i + 1), pen);
}

void Overlay::add_grid(glm::dvec3 middle, int axis, int reach) {
    for (const auto& [along, across] :
         {std::pair(unit(axis + 1), unit(axis + 2)), {unit(axis + 2), unit(axis + 1)}}) {
        for (int i = 1 - reach; i < reach; ++i) {
            const glm::dvec3 half = along * std::sqrt(reach * reach - i * i);
            add_line(middle + across * double(i) - half, middle + across * double(i) + half, Pen::faint);
        }
    }
}

}  // namespace karst::app::sandbox

#pragma once

namespace karst {

/// The axes of a `BlockQuad`'s sides, by the axis that it faces along.
constexpr int u_axis_of(int axis) {
    return axis == 0 ? 2 : 0;
}

constexpr int v_axis_of(int axis) {
    return axis == 1 ? 2 : 1;
}

}  // namespace karst

// Conversions between Karst's vectors and Bullet's.
#pragma once

#include <LinearMath/btVector3.h>

#include "physics/collision/geometry.h"

namespace karst::physics {

inline btVector3 to_bullet(Vec v) {
    return {v.x, v.y, v.z};
}

inline Vec from_bullet(const btVector3& v) {
    return {v.x(), v.y(), v.z()};
}

}  // namespace karst::physics

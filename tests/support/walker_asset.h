#pragma once

#include "karst/voxel/model.h"
#include "support/helpers.h"

namespace karst::test {

/// A figure with two frames in a group, and a prop on a layer of its own.
inline ModelSet walker_asset() {
    ModelSet set{.materials = {},
                 .models = std::vector<Volume>(3),
                 .nodes = {{.name = "figure", .layer = 0},
                           {.parent = {1}, .name = "legs", .models = {{0, 0}, {1, 1}}, .layer = 0},
                           {.pose = {{6, 0, 0}}, .name = "staff", .models = {{0, 2}}, .layer = 1}},
                 .layers = {{0, {"body"}}, {1, {"props"}}}};
    const MaterialId red = must(set.materials.add({.name = "palette-1", .color = to_linear({200, 30, 10})}));
    const MaterialId blue = must(set.materials.add({.name = "palette-2", .color = to_linear({9, 60, 220})}));
    fill(set.models[0], {{-2, 0, -1}, {3, 6, 1}}, red);
    fill(set.models[1], {{-2, 0, -2}, {3, 5, 2}}, red);
    fill(set.models[2], {{0, 0, 0}, {1, 8, 1}}, blue);
    return set;
}

}  // namespace karst::test

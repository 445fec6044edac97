// The Lua binding for `tree`, which counts the work and the memory of growing one.
#include <algorithm>

#include "field/shape_data.h"
#include "field/trees/skeleton.h"
#include "karst/field/tree.h"
#include "script/bindings/bindings.h"

namespace karst::script {
namespace {

constexpr double tree_work = 200'000, tree_work_per_voxel = 60;
/// For each voxel of its box while a tree grows: three grids, and the stack of a flood fill.
constexpr double growing_bytes_per_voxel = 12;

void read_leaves(const Value& value, std::vector<MaterialId>& leaves) {
    leaves.clear();
    const auto add = [&](const Value& item) { leaves.push_back(item.material()); };
    if (value.is_table()) {
        value.read_items(add);
    } else if (!value.is_false()) {
        add(value);
    }
}

/// The voxels in the box around a tree. Sizes that `tree` will refuse count as the smallest.
double voxels_around(const field::Tree& options) {
    const auto side = [](double size) { return size >= 3 && size <= 256 ? size + 2 : 3; };
    const double width = side(field::crown_width(options));
    return width * width * 1.1 * side(options.height);
}

int grow_tree(lua_State* lua) {
    field::Tree options;
    argument(lua, 1).read_keys({{"form", choice_into(options.form, {"broadleaf", "conifer", "bush"})},
                                {"height", into(options.height)},
                                {"width", into(options.width)},
                                {"fullness", into(options.fullness)},
                                {"bark", [&](const Value& value) { options.bark = value.material(); }},
                                {"leaves", [&](const Value& value) { read_leaves(value, options.leaves); }},
                                {"seed", into(options.seed)}});
    spend(lua, tree_work + tree_work_per_voxel * voxels_around(options));
    require_memory(lua, static_cast<std::size_t>(growing_bytes_per_voxel * voxels_around(options)));
    const field::Shape shape = field::tree(options);
    if (const std::optional<field::Voxels>& voxels = data_of(shape).voxels) {
        for (const auto& stamp : {voxels->fine, voxels->coarse})
            hold_memory(lua, stamp->volume.memory_bytes(), stamp);
    }
    return push(lua, shape);
}

}  // namespace

void bind_trees(lua_State* lua) {
    add_functions(lua, {{"tree", grow_tree}});
}

}  // namespace karst::script

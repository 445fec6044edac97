// Lua bindings for the shapes of block types, and for `blocks`, which builds a shape from a list of filled
// boxes.
#include <glm/common.hpp>
#include <tuple>
#include <utility>

#include "field/shape_data.h"
#include "karst/voxel/edit_view.h"
#include "script/bindings/bindings.h"

namespace karst::script {
namespace {

constexpr std::size_t max_boxes = 32;
constexpr int max_reach = 256;
// What each counts as towards the limit on a script's size.
constexpr std::size_t section_cost = 64, voxels_per_unit = 256;

void read_shape(const Value& value, Material& m) {
    const std::vector<std::vector<ShapeBox>> boxes{
        {},
        {},
        {{{0, 0, 0}, {1, 0.5f, 1}}},
        {{{0, 0, 0}, {1, 0.5f, 1}}, {{0, 0.5f, 0}, {1, 1, 0.5f}}},
        {{glm::vec3(7, 0, 7) / 16.0f, glm::vec3(9, 10, 9) / 16.0f}}};
    const int chosen = value.choice({"cube", "cross", "slab", "stair", "torch"});
    m.shape = static_cast<BlockShape>(std::min(chosen, static_cast<int>(BlockShape::boxes)));
    m.boxes = boxes[chosen];
}

void read_boxes(const Value& list, Material& m) {
    if (m.shape != BlockShape::cube) list.expected("left out where there is a shape");
    m.shape = BlockShape::boxes;
    list.read_items([&](const Value& item) {
        std::vector<float> n;
        item.read_items([&](const Value& number) { into(n.emplace_back())(number); });
        if (n.size() != 6) item.expected("six numbers from 0 to 1: {x0, y0, z0, x1, y1, z1}");
        if (m.boxes.size() == max_boxes) list.expected(fmt::format("a list of at most {} boxes", max_boxes));
        m.boxes.push_back({{n[0], n[1], n[2]}, {n[3], n[4], n[5]}});
    });
}

/// Turns a material's boxes and textures anticlockwise as seen from above, as `Shape::rotate` does.
void turn(const Value& value, Material& m) {
    const auto on = [&](Face face) -> std::string& { return m.textures[static_cast<int>(face)]; };
    for (int left = value.quarter_turns(); left > 0; --left) {
        for (ShapeBox& box : m.boxes)
            box = {{box.min.z, box.min.y, 1 - box.max.x}, {box.max.z, box.max.y, 1 - box.min.x}};
        for (const Face next : {Face::pos_x, Face::neg_z, Face::neg_x}) std::swap(on(Face::pos_z), on(next));
    }
}

void flip(const Value& value, Material& m) {
    if (!value.boolean()) return;
    for (ShapeBox& box : m.boxes) std::tie(box.min.y, box.max.y) = std::pair(1 - box.max.y, 1 - box.min.y);
}

std::pair<Box, MaterialId> read_fill(const Value& item) {
    std::optional<MaterialId> material;
    std::vector<int> n;
    item.read_items([&](const Value& value) {
        if (!material) {
            material = value.material();
            return;
        }
        n.push_back(value.integer());
        if (std::abs(n.back()) > max_reach) value.expected(fmt::format("from -{0} to {0}", max_reach));
    });
    if (!material || (n.size() != 3 && n.size() != 6))
        item.expected("{material, x, y, z} or {material, x0, y0, z0, x1, y1, z1}");
    const glm::ivec3 first(n[0], n[1], n[2]);
    const glm::ivec3 last(n[n.size() - 3], n[n.size() - 2], n[n.size() - 1]);
    return {{VoxelPos::from(glm::min(first, last)), VoxelPos::from(glm::max(first, last) + 1)}, *material};
}

int blocks(lua_State* lua) {
    Volume volume;
    EditView view = volume.edit(Box::world());
    Box bounds;
    std::size_t paid = 0;
    argument(lua, 1).read_items([&](const Value& item) {
        const auto [box, material] = read_fill(item);
        bounds = enclosing(bounds, box);
        const glm::ivec3 sections = ((bounds.max.vec() - 1) >> 4) - (bounds.min.vec() >> 4) + 1;
        const std::size_t price =
            section_cost * static_cast<std::size_t>(sections.x * sections.y * sections.z);
        const glm::ivec3 size = box.max - box.min;
        charge(lua, price - std::exchange(paid, price) + 1 +
                        static_cast<std::size_t>(size.x * size.y * size.z) / voxels_per_unit);
        view.fill(box, material);
    });
    volume.commit(view);
    const std::size_t bytes = volume.memory_bytes();
    const field::Shape shape = field::stamp(std::move(volume));
    if (const auto& voxels = node_of(data_of(shape).material)->stamp) hold_memory(lua, bytes, voxels);
    return push(lua, shape);
}

}  // namespace

Value::Keys block_shape_keys(Material& material) {
    const auto with = [&material](void (*read)(const Value&, Material&)) {
        return [&material, read](const Value& value) { read(value, material); };
    };
    return {{"shape", with(read_shape)},
            {"boxes", with(read_boxes)},
            {"turn", with(turn)},
            {"upside_down", with(flip)}};
}

void bind_blocks(lua_State* lua) {
    add_functions(lua, {{"blocks", blocks}});
}

}  // namespace karst::script

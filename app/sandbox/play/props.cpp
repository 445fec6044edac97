#include "sandbox/play/props.h"

#include "command.h"
#include "karst/voxel/edit_view.h"

namespace karst::app::sandbox {

double blast_radius_in(double voxel_size) {
    return std::clamp(3 / voxel_size, 1.0, 48.0);
}

double prop_scale(double voxel_size) {
    return std::clamp(0.04 / voxel_size, 0.002, 100.0);
}

ModelSet model_of(Prop prop) {
    constexpr int half = thrown_prop_side / 2;
    ModelSet set{.models = {Volume()}, .nodes = {{.models = {{0, 0}}}}};
    EditView voxels = set.models[0].edit(Box::world());
    const auto fill = [&](const Box& box, const Material& material) {
        const std::optional<MaterialId> known = set.materials.find(material.name);
        voxels.fill(box, known ? *known : must(set.materials.add(material)));
    };
    const Material wood{.name = "wood", .color = {0.3f, 0.15f, 0.06f}, .variation = 0.1f};
    const Material iron{.name = "iron", .color = {0.06f, 0.06f, 0.07f}};
    const Box whole = Box::cube({-half, -half, -half}, thrown_prop_side);
    switch (prop) {
        case Prop::torch:
            fill({{0, -10, 0}, {1, 0, 1}}, {.name = "handle", .color = {0.16f, 0.08f, 0.03f}});
            fill({{0, 0, 0}, {1, 2, 1}},
                 {.name = "flame", .color = {1, 0.6f, 0.2f}, .emission = {900, 450, 140}});
            break;
        case Prop::light:
            fill(whole, {.name = "glow glass", .color = {0.6f, 1, 0.8f}, .emission = {25, 60, 45}});
            break;
        case Prop::charge:
            fill(whole, {.name = "paper", .color = {0.6f, 0.03f, 0.02f}});
            fill({{-half, -1, -half}, {half, 1, half}}, {.name = "band", .emission = {6, 3, 0.6f}});
            break;
        case Prop::door:
            fill({{-door_half_width, 0, -1}, {door_half_width, 52, 1}}, wood);
            for (const int y : {8, 42}) fill({{-door_half_width, y, -1}, {4, y + 2, 1}}, iron);
            fill({{8, 24, -2}, {10, 26, 2}},
                 {.name = "brass", .color = {0.9f, 0.6f, 0.2f}, .metallic = 1, .roughness = 0.4f});
            break;
        case Prop::cart:
            fill({VoxelPos::from(-cart_half_size), VoxelPos::from(cart_half_size)}, wood);
            for (const int z : {-18, 18})
                fill({{-cart_half_size.x - 1, -2, z - 1}, {cart_half_size.x + 1, 2, z + 1}}, iron);
            break;
        case Prop::wheel:
            for_each_voxel({{0, -wheel_radius, -wheel_radius}, {1, wheel_radius, wheel_radius}},
                           [&](VoxelPos p) {
                               const double radius = std::hypot(p.y + 0.5, p.z + 0.5);
                               const bool is_spoke = std::min(std::abs(p.y + 0.5), std::abs(p.z + 0.5)) < 1;
                               const bool is_rim = radius > wheel_radius - 2;
                               if (radius < wheel_radius && (is_rim || is_spoke))
                                   fill({{-1, p.y, p.z}, {1, p.y + 1, p.z + 1}}, is_rim ? iron : wood);
                           });
            break;
        case Prop::creature:
            for (const int x : {-4, 2}) {
                const Material fur{.name = "fur", .color = {0.8f, 0.3f, 0.05f}, .variation = 0.1f};
                fill({{-5, 2, -5}, {5, 9, 5}}, fur);
                fill({{x, 9, 1}, {x + 2, 12, 2}}, fur);
                fill({{x, 0, -4}, {x + 2, 2, 4}}, iron);
                fill({{x, 6, 4}, {x + 2, 8, 5}}, {.name = "eye", .color = glm::vec3(0.01f)});
                fill({{-2, 3, 5}, {2, 5, 6}}, {.name = "muzzle", .color = glm::vec3(0.8f)});
            }
            break;
    }
    set.models[0].commit(voxels);
    return set;
}

}  // namespace karst::app::sandbox

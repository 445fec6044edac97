// Voxels that liquids fill in part or share, and a judge of rays among them by brute force.
#pragma once

#include <algorithm>
#include <glm/common.hpp>

#include "karst/trace/snapshot.h"
#include "support/shaped_blocks.h"
#include "voxel/cells.h"
#include "voxel/liquid_cells.h"

namespace karst::test {

/// Sets the amount in each voxel of a box that has room for it.
inline void pour(Volume& volume, const Box& box, Liquid liquid, const MaterialTable& materials) {
    EditView view = volume.edit(box);
    for_each_voxel(box, [&](VoxelPos p) { view.set_liquid(p, liquid, materials); });
    volume.commit(view);
}

inline Material clear_liquid(glm::vec3 color = glm::vec3(1), float ior = 1) {
    return {.color = color, .opacity = Opacity::translucent, .ior = ior, .state = MatterState::liquid};
}

/// A random jumble of two liquids, at any height, among cubes, stairs, slabs of glass and plants.
class WetJumble {
public:
    static constexpr MaterialId rock = 1, brine = 2, lava = 3, stair = 4, pane = 5, kelp = 6;

    WetJumble(const Box& box, Random& random) : box_(box) {
        for (Material material :
             {Material(), clear_liquid(), Material{.state = MatterState::liquid},
              of_boxes({{{0, 0, 0}, {1, 0.5f, 1}}, {{0, 0.5f, 0}, {1, 1, 0.5f}}}),
              of_boxes({{{0.25f, 0.25f, 0}, {0.75f, 0.75f, 1}}}, {.opacity = Opacity::translucent}),
              Material{.state = MatterState::passable, .shape = BlockShape::cross}}) {
            material.name = std::to_string(materials.size());
            EXPECT_TRUE(materials.add(material));
        }
        constexpr std::array<MaterialId, 12> ids{air, air,  air,   air,  air,  air,
                                                 air, rock, stair, pane, kelp, air};
        for_each_voxel(box, [&](VoxelPos p) {
            // Many are as high as a neighbour, or as the top of a step.
            const std::array amounts{
                0, 0, 128, 128, 256, 256, random.integer(1, 256), random.integer(1, 256)};
            const MaterialId id = ids[random.integer(0, 12)];
            const Liquid liquid{random.integer(0, 8) == 0 ? lava : brine, amounts[random.integer(0, 8)]};
            LiquidCell cell = LiquidCell::of(id, id == rock ? Liquid() : liquid, materials);
            if (cell.fill != 0 && random.integer(0, 10) == 0) cell.fill |= fill_covered;
            if (p.y == box.max.y - 1 && p.x < box.min.x + brick_side)
                cell = {brine, air, 77};  // A level sheet.
            Chunk chunk = volume.chunk(chunk_of(p));
            set_liquid_cell(chunk, local_of(p), cell);
            volume.set_chunk(chunk_of(p), std::move(chunk));
        });
    }

    [[nodiscard]] MaterialId material_at(glm::dvec3 point) const {
        const VoxelPos p = VoxelPos::from(glm::floor(point));
        const glm::dvec3 within = point - glm::dvec3(p.vec());
        const MaterialId id = volume.get(p);
        const auto holds = [&](const ShapeBox& box) {
            return glm::clamp(within, glm::dvec3(box.min), glm::dvec3(box.max)) == within;
        };
        if (id == rock || std::ranges::any_of(materials[id].boxes, holds)) return id;
        return within.y < top_of(p) ? volume.liquid(p, materials).material : air;
    }

    /// Scattered rays and tiles of camera rays. Most know the medium that they start in.
    [[nodiscard]] std::vector<Ray> rays(int count, Random& random) const {
        std::vector<Ray> made;
        for (int tile = 0; tile < count / 256; ++tile) {
            const glm::dvec3 eye = random.point(grown(box_, 6));
            const glm::dvec3 target = random.point(box_);
            for (int i = 0; i < 64; ++i)
                made.push_back({eye, target - eye + 0.1 * glm::dvec3(random.direction())});
        }
        for (int i = 0; std::ssize(made) < count; ++i) {
            Ray& ray = made.emplace_back(Ray{random.point(grown(box_, 1)), random.direction()});
            if (i % 3 == 0) ray.max_distance = static_cast<float>(random.real(0, 2));
            if (i % 7 == 0) ray.direction[i % 3] = 0;
            ray.medium = i % 10 == 0 ? brine : material_at(ray.origin);
        }
        return made;
    }

    /// What is wrong with an answer, or nothing. `normal` is that of the hit.
    [[nodiscard]] std::string fault_of(const Ray& ray, const Hit& hit, glm::vec3 normal) const {
        const auto [distance, material, axis] = trace(ray);
        if (distance >= ray.max_distance) return hit ? "it should miss" : "";
        if (std::abs(hit.distance - distance) > 1e-4) return "it should end at " + std::to_string(distance);
        if (hit.material != material) return "it should enter " + std::to_string(material);
        if (distance == 0) return hit.face == Face::none ? "" : "it should have no face";
        const bool faces_ray =
            glm::dot(normal, ray.direction) < 0 && (axis < 0 || std::abs(normal[axis]) == 1);
        return faces_ray ? "" : "its normal is wrong";
    }

    void expect_right(const Snapshot& snapshot, std::span<const Ray> all, std::span<const Hit> hits) const {
        std::size_t on_levels = 0;
        for (std::size_t i = 0; i < all.size(); ++i) {
            ASSERT_EQ(fault_of(all[i], hits[i], snapshot.normal(hits[i])), "") << "ray " << i;
            const bool is_fluid = hits[i].material == air || hits[i].material == brine;
            on_levels += hits[i].part != 0 && is_fluid ? 1 : 0;
        }
        EXPECT_GT(on_levels, all.size() / 40);
    }

    MaterialTable materials;
    Volume volume;

private:
    struct Event {
        double distance = std::numeric_limits<double>::infinity();
        MaterialId material = air;
        int axis = -1;  // Of the plane, unless that is a plant's.
    };

    [[nodiscard]] double top_of(VoxelPos p) const {
        return drawn_height_of(volume.chunk(chunk_of(p)).fill.get(local_of(p))) / 256.0;
    }

    /// Every plane that could be a surface, in the order in which the ray crosses them.
    [[nodiscard]] std::vector<Event> planes_along(const Ray& ray) const {
        const glm::dvec3 direction = glm::normalize(glm::dvec3(ray.direction));
        std::vector<Event> planes{{0}};
        const auto add = [&](double height, double climb, int axis) {
            if (height / climb > 0 && height / climb < 100) planes.push_back({height / climb, air, axis});
        };
        const glm::dvec3 from = ray.origin - glm::dvec3(box_.min.vec());
        const int steps = 8 * (box_.max.x - box_.min.x);
        for (int step = -steps; step <= steps; ++step) {
            for (int a = 0; a < 3; ++a) add(step / 4.0 - from[a], direction[a], a);
            if (step % 4 != 0) continue;
            add(step / 4.0 - from.x - from.z, direction.x + direction.z, -1);
            add(step / 4.0 - from.x + from.z, direction.x - direction.z, -1);
        }
        std::ranges::sort(planes, {}, &Event::distance);
        for (std::size_t i = 1, count = planes.size(); i < count; ++i) {
            const glm::dvec3 middle = ray.at((planes[i - 1].distance + planes[i].distance) / 2);
            const VoxelPos p = VoxelPos::from(glm::floor(middle));
            const double distance = (p.y + top_of(p) - ray.origin.y) / direction.y;
            if (distance > planes[i - 1].distance + 1e-9 && distance < planes[i].distance - 1e-9)
                planes.push_back({distance, air, 1});
        }
        std::ranges::sort(planes, {}, &Event::distance);
        planes.push_back({101});
        return planes;
    }

    [[nodiscard]] Event trace(const Ray& ray) const {
        const std::vector<Event> planes = planes_along(ray);
        for (std::size_t i = 0; i + 1 < planes.size(); ++i) {
            const auto [distance, unused, axis] = planes[i];
            const glm::dvec3 after = ray.at((distance + planes[i + 1].distance) / 2);
            if (i > 0 && axis < 0 && volume.get(VoxelPos::from(glm::floor(after))) == kelp)
                return {distance, kelp};
            if (material_at(after) != ray.medium) return {distance, material_at(after), axis};
        }
        return {};
    }

    Box box_;
};

}  // namespace karst::test

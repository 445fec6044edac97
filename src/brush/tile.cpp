// Unions and blends of distances leave ghosts of old surfaces, and slopes that drift from 1. So the voxels
// beside the surface are rescaled where they have drifted, and all others are solved outwards from them,
// with the upwind scheme of Rouy and Tourin, "A viscosity solutions approach to shape-from-shading" (1992).
#include "brush/tile.h"

#include <glm/geometric.hpp>

#include "voxel/nearness.h"

namespace karst {
namespace {

// What is this near to right is left as it is, so that mending twice changes nothing.
constexpr float least_slope = 0.7f, greatest_slope = 1.25f, longest_crossing = 1.04f, tolerance = 0.1f;

class Redistancer {
public:
    explicit Redistancer(Tile& tile)
        : values_(tile.distances),
          steps_{-tile.stride.x, tile.stride.x, -tile.stride.y, tile.stride.y, -tile.stride.z, tile.stride.z},
          sizes_(values_.size(), max_surface_distance),
          states_(values_.size(), State::fixed) {
        const Box inner = grown(tile.box, glm::ivec3(-1));
        for_each_voxel(inner, [&](VoxelPos p) {
            const int i = tile.index(p);
            if (std::ranges::any_of(steps_, [&](int step) { return crosses(i, step); })) {
                surface_.push_back(i);
            } else {
                states_[i] = State::free;
            }
        });
    }

    void run() {
        for (const int i : surface_) sizes_[i] = std::abs(values_[i]) / drift(i);
        shorten_crossings();
        spread();
        for (std::size_t i = 0; i < values_.size(); ++i) {
            const bool near_enough = std::abs(std::abs(values_[i]) - sizes_[i]) <= tolerance;
            if (states_[i] == State::fixed || !near_enough) values_[i] = std::copysign(sizes_[i], values_[i]);
        }
    }

private:
    enum class State : std::uint8_t { fixed, free, queued };

    [[nodiscard]] bool crosses(int i, int step) const { return (values_[i] < 0) != (values_[i + step] < 0); }

    /// The slope at a voxel beside the surface, or 1 if it is near that. At a crease central differences read
    /// too low and one-sided ones too high, so each is trusted only the other way.
    [[nodiscard]] float drift(int i) const {
        glm::vec3 central(0);
        glm::vec3 steepest(0);
        for (std::size_t a = 0; a < 3; ++a) {
            const float before = values_[i + steps_[2 * a]];
            const float after = values_[i + steps_[2 * a + 1]];
            central[static_cast<int>(a)] = (after - before) / 2;
            steepest[static_cast<int>(a)] =
                std::max(std::abs(after - values_[i]), std::abs(before - values_[i]));
        }
        if (glm::length(central) > greatest_slope) return glm::length(central);
        return glm::length(steepest) < least_slope ? glm::length(steepest) : 1;
    }

    /// Two voxels with the surface between them are together no further from it than from each other.
    void shorten_crossings() {
        std::vector<float> shortened;
        shortened.reserve(surface_.size());
        for (const int i : surface_) {
            float longest = 0;
            for (const int step : steps_) {
                if (crosses(i, step)) longest = std::max(longest, sizes_[i] + sizes_[i + step]);
            }
            shortened.push_back(longest > longest_crossing ? sizes_[i] / longest : sizes_[i]);
        }
        for (std::size_t n = 0; n < surface_.size(); ++n) sizes_[surface_[n]] = shortened[n];
    }

    [[nodiscard]] float solve(int i) const {
        const auto along = [&](int first) {
            return std::min(sizes_[i + steps_[first]], sizes_[i + steps_[first + 1]]);
        };
        const float x = along(0);
        const float y = along(2);
        const float z = along(4);
        const float a = std::min({x, y, z});
        const float c = std::max({x, y, z});
        const float b = x + y + z - a - c;
        if (a + 1 <= b) return a + 1;
        const float from_two = (a + b + std::sqrt(2 - (a - b) * (a - b))) / 2;
        if (from_two <= c) return from_two;
        const float sum = a + b + c;
        return (sum + std::sqrt(std::max(sum * sum - 3 * (a * a + b * b + c * c - 1), 0.0f))) / 3;
    }

    void spread() {
        std::vector<int> wave;
        std::vector<int> next;
        const auto wake_neighbours = [&](int i) {
            for (const int step : steps_) {
                if (states_[i + step] != State::free || sizes_[i + step] <= sizes_[i]) continue;
                states_[i + step] = State::queued;
                next.push_back(i + step);
            }
        };
        std::ranges::for_each(surface_, wake_neighbours);
        while (!next.empty()) {
            wave = std::exchange(next, {});
            for (const int i : wave) {
                states_[i] = State::free;
                const float size = solve(i);
                if (size > sizes_[i] - 0.01f) continue;
                sizes_[i] = size;
                wake_neighbours(i);
            }
        }
    }

    std::vector<float>& values_;
    std::array<int, 6> steps_;
    std::vector<float> sizes_;
    std::vector<State> states_;
    std::vector<int> surface_;
};

}  // namespace

Tile::Tile(const Volume& volume, const Box& where, const MaterialTable& materials)
    : box(where),
      stride(1, box.size().x, box.size().x * box.size().y),
      ids(static_cast<std::size_t>(voxel_count(box))),
      distances(ids.size()) {
    for_each_cell(box, section_side, [&](VoxelPos corner) {
        const SectionCells cells(volume.chunk(chunk_of(corner)),
                                 child_index(corner.x, corner.y, corner.z, 4));
        for_each_voxel(intersection(box, Box::cube(corner, section_side)), [&](VoxelPos p) {
            const int from = Section::index_of(p.x, p.y, p.z);
            ids[index(p)] = cells.ids[from];
            distances[index(p)] = signed_distance(cells.nearness[from], cells.ids[from], materials);
        });
    });
}

void redistance(Tile& tile) {
    Redistancer(tile).run();
}

void mend_distances(EditBuffer& buffer) {
    std::vector<Box> boxes = buffer.changed_boxes();
    Box all;
    for (const Box& box : boxes) all = enclosing(all, box);
    if (boxes.size() > 1 && std::max({all.size().x, all.size().y, all.size().z}) <= chunk_side) boxes = {all};
    for (const Box& changed : boxes) {
        const Box part = grown(changed, glm::ivec3(4));
        const Box around = grown(part, glm::ivec3(distance_reach));
        Tile tile(buffer.gather(around), around, buffer.materials());
        redistance(tile);
        buffer.rewrite(part, [&](VoxelPos p, std::uint16_t& /*id*/, std::uint16_t& nearness) {
            nearness = nearness_of(tile.distances[tile.index(p)]);
        });
    }
}

}  // namespace karst

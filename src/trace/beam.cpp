// At any distance the rays lie in a small box, the beam's front. Each brick under the front has an empty
// box ahead of it, and the beam advances until its leading corner leaves the union of those. A leaf
// counts as empty there, and is then checked against the voxels that the front swept.
#include "trace/beam.h"

#include <algorithm>
#include <cmath>
#include <glm/common.hpp>
#include <glm/vector_relational.hpp>

namespace karst {
namespace {

// The bounds are widened by far more than the rays' rounding errors.
constexpr float slack_voxels = 1.0f / 256, slack_ratio = 1.0f / (1 << 19);
// A front that spans more bricks than this on an axis costs more than it saves.
constexpr int widest_front = 3;

/// The bits of a leaf from place `low` to `high` of an axis. `first` has those of place 0.
std::uint64_t slab(std::uint64_t first, int stride, int low, int high) {
    return (first << stride * high << stride) - (first << stride * low);
}

class BeamWalker {
public:
    BeamWalker(const Forest& forest, const Beam& beam) : forest_(forest), last_voxel_(forest.side() - 1) {
        for (int a = 0; a < 3; ++a) {
            const Beam::Axis& axis = beam.axes[a];
            const float slack = slack_voxels + (axis.high_origin - axis.low_origin) * slack_ratio;
            mirror_[a] = axis.mirrored ? last_voxel_ : 0;
            // Measuring from below the origins keeps offsets positive, so that truncating them rounds down.
            const int below = static_cast<int>(slack - axis.low_origin + 1) + 1;
            base_[a] = axis.base - below;
            low_origin_[a] = axis.low_origin + static_cast<float>(below) - slack;
            high_origin_[a] = axis.high_origin + static_cast<float>(below) + slack;
            low_speed_[a] = axis.low_speed * (1 - slack_ratio);
            high_speed_[a] = axis.high_speed * (1 + slack_ratio);
            inverse_[a] = 1 / high_speed_[a];
            octant_shift_ += axis.mirrored ? reach_bits << a : 0;
        }
    }

    float run(float limit) {
        float clear = 0;
        glm::ivec3 high = high_corner(0);
        while (clear < limit) {
            const glm::ivec3 low = low_corner(clear);
            if (!look_up_front(low, high)) break;
            const auto leave = [&](int a) {
                if (last_[a] == last_voxel_) return limit;
                return (static_cast<float>(last_[a] + 1 - base_[a]) - high_origin_[a]) * inverse_[a];
            };
            const glm::vec3 exits(leave(0), leave(1), leave(2));
            const float next = std::max(clear, std::min({exits.x, exits.y, exits.z, limit}));
            if (leaf_count_ > 0 && touches_leaves(low, high_corner(next))) {
                // A slanted sweep covers much less in short pieces.
                while (clear < next) {
                    const float piece = std::min(next, clear + 1 + clear * slack_ratio);
                    if (touches_leaves(low_corner(clear), high_corner(piece))) return clear;
                    clear = piece;
                }
            }
            clear = next;
            high = glm::max(high, high_corner(next));
            for (int a = 0; a < 3; ++a)
                high[a] = std::max(high[a], exits[a] <= next ? std::min(last_[a] + 1, last_voxel_) : 0);
        }
        return clear;
    }

private:
    struct Leaf {
        glm::ivec3 corner;  // Mirrored.
        std::uint64_t solid;
    };

    [[nodiscard]] glm::ivec3 voxel_at(glm::vec3 offset) const {
        return glm::clamp(base_ + glm::ivec3(offset), 0, last_voxel_);
    }
    [[nodiscard]] glm::ivec3 low_corner(float t) const { return voxel_at(low_origin_ + t * low_speed_); }
    [[nodiscard]] glm::ivec3 high_corner(float t) const { return voxel_at(high_origin_ + t * high_speed_); }

    /// The last voxel of the empty box, or of the leaf, ahead of a brick. Below zero if it is solid or
    /// coarse.
    glm::ivec3 look_up(glm::ivec3 corner) {
        const Forest::Cell cell = forest_.find(corner ^ mirror_);
        if (cell.word >= solid_word) return glm::ivec3(-1);
        if (cell.word >= 0) return Forest::last_empty(cell, corner, octant_shift_);
        if (cell.level > 0) return glm::ivec3(-1);
        const std::int32_t* const halves = &forest_.words[cell.node - cell.word];
        leaves_[leaf_count_++] = {
            corner, static_cast<std::uint32_t>(halves[0]) | static_cast<std::uint64_t>(halves[1]) << 32};
        return corner | (brick_side - 1);
    }

    /// Sets `leaves_`, and `last_`, which the leading corner may reach. False if the beam ends here.
    bool look_up_front(glm::ivec3 low, glm::ivec3 high) {
        const glm::ivec3 first = low & -brick_side;
        const auto covers = [&](glm::ivec3 last) {
            return last.x >= high.x && last.y >= high.y && last.z >= high.z;
        };
        leaf_count_ = 0;
        last_ = look_up(first);
        if (covers(last_)) return true;
        const glm::ivec3 width = high - first;
        if (last_.x < 0 || std::max({width.x, width.y, width.z}) >= widest_front * brick_side) return false;

        const glm::ivec3 first_last = last_;
        last_ = glm::ivec3(last_voxel_);
        const auto narrow = [&](glm::ivec3 last) {
            // A box that ends inside the front hands its rays on to the next brick's box.
            for (int a = 0; a < 3; ++a)
                last_[a] = std::min(last_[a], last[a] >= high[a] ? last[a] : last_voxel_);
        };
        narrow(first_last);
        for (int y = first.y; y <= high.y; y += brick_side) {
            for (int z = first.z; z <= high.z; z += brick_side) {
                const bool row_begun = y <= first_last.y && z <= first_last.z;
                for (int x = row_begun ? first_last.x + 1 : first.x; x <= high.x;) {
                    const glm::ivec3 last = look_up({x, y, z});
                    if (last.x < 0) return false;
                    narrow(last);
                    x = last.x + 1;
                }
            }
        }
        return true;
    }

    [[nodiscard]] bool touches_leaves(glm::ivec3 low, glm::ivec3 high) const {
        for (const Leaf& leaf : std::span(leaves_).first(leaf_count_)) {
            const auto along = [&](int a, std::uint64_t first, int stride) -> std::uint64_t {
                const int from = std::max(low[a] - leaf.corner[a], 0);
                const int to = std::min(high[a] - leaf.corner[a], 3);
                if (from > to) return 0;
                return mirror_[a] != 0 ? slab(first, stride, 3 - to, 3 - from)
                                       : slab(first, stride, from, to);
            };
            constexpr std::uint64_t both_halves = 0x100000001;
            if ((leaf.solid & along(0, leaf_first_x * both_halves, 1) & along(1, 1, 16) &
                 along(2, leaf_first_z * both_halves, 4)) != 0) {
                return true;
            }
        }
        return false;
    }

    const Forest& forest_;
    int last_voxel_, octant_shift_ = 0;
    glm::ivec3 mirror_{}, base_{}, last_{};
    glm::vec3 low_origin_{}, high_origin_{}, low_speed_{}, high_speed_{}, inverse_{};
    std::array<Leaf, std::size_t{widest_front} * widest_front * widest_front> leaves_;
    std::size_t leaf_count_ = 0;
};

}  // namespace

float clear_distance(const Forest& forest, const Beam& beam) {
    return BeamWalker(forest, beam).run(beam.limit);
}

}  // namespace karst

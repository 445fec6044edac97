// Flips, tips and turns boxes. A box stays aligned with the axes, so a slope or a turn that is not a right
// angle cuts it into steps.
#include "formats/minecraft/blocks/block_placement.h"

#include <algorithm>
#include <cmath>
#include <glm/common.hpp>
#include <glm/vec2.hpp>
#include <numbers>

#include "formats/bad_file.h"
#include "formats/numbers.h"
#include "formats/text.h"

namespace karst::minecraft {
namespace {

constexpr std::size_t max_block_boxes = 32;
constexpr int steps_in_block = 8;
constexpr float step_width = 1.0f / steps_in_block;

ShapeBox quarter_turned(ShapeBox box, std::ptrdiff_t quarters) {
    for (; quarters > 0; --quarters)
        box = {{1 - box.max.z, box.min.y, box.min.x}, {1 - box.min.z, box.max.y, box.max.x}};
    return box;
}

ShapeBox flipped_over(const ShapeBox& box) {
    return {{box.min.x, 1 - box.max.y, box.min.z}, {box.max.x, 1 - box.min.y, box.max.z}};
}

/// The top comes to face north, and the north side down.
ShapeBox tipped_north(const ShapeBox& box) {
    return {{box.min.x, box.min.z, 1 - box.max.y}, {box.max.x, box.max.z, 1 - box.min.y}};
}

/// Each step is a step's height thicker than the box, so that it meets the next.
std::vector<ShapeBox> sloped_steps(const ShapeBox& box) {
    std::vector<ShapeBox> steps;
    for (int step = 0; step < steps_in_block; ++step) {
        const float north = static_cast<float>(step) * step_width;
        const float rise = 1 - north - step_width;
        const ShapeBox part{
            {box.min.x, box.min.y + std::max(rise - step_width / 4, 0.0f), std::max(box.min.z, north)},
            {box.max.x, std::min(box.max.y + rise + step_width / 2, 1.0f),
             std::min(box.max.z, north + step_width)}};
        if (part.min.z < part.max.z && part.min.y < part.max.y) steps.push_back(part);
    }
    return steps;
}

/// Turns a box clockwise by up to 45 degrees either way. Each step is the turned box's section at the middle
/// of a strip that runs from north to south.
std::vector<ShapeBox> spun_steps(const ShapeBox& box, float angle) {
    const glm::vec2 across(std::cos(angle), std::sin(angle));
    const glm::vec2 along(-across.y, across.x);
    const glm::vec2 low = glm::vec2(box.min.x, box.min.z) - 0.5f;
    const glm::vec2 high = glm::vec2(box.max.x, box.max.z) - 0.5f;
    std::vector<ShapeBox> steps;
    const auto add = [&](glm::vec2 from, glm::vec2 to) {
        from = glm::max(from + 0.5f, 0.0f);
        to = glm::min(to + 0.5f, 1.0f);
        if (from.x < to.x && from.y < to.y)
            steps.push_back({{from.x, box.min.y, from.y}, {to.x, box.max.y, to.y}});
    };
    const glm::vec2 half = (high - low) / 2.0f;
    if (std::max(half.x, half.y) <= step_width / 2) {  // A post only moves.
        const glm::vec2 middle = across * (low.x + half.x) + along * (low.y + half.y);
        add(middle - half, middle + half);
        return steps;
    }
    for (int step = 0; step < steps_in_block; ++step) {
        const float x = (static_cast<float>(step) + 0.5f) * step_width - 0.5f;
        const glm::vec2 start(x * across.x, x * along.x);
        const glm::vec2 to_low = (low - start) / glm::vec2(across.y, along.y);
        const glm::vec2 to_high = (high - start) / glm::vec2(across.y, along.y);
        const glm::vec2 enters = glm::min(to_low, to_high);
        const glm::vec2 leaves = glm::max(to_low, to_high);
        add({x - step_width / 2, std::max(enters.x, enters.y)},
            {x + step_width / 2, std::min(leaves.x, leaves.y)});
    }
    return steps;
}

/// What a state does to the boxes, in the order of the members.
struct Orientation {
    bool slopes = false, flips = false, tips = false;
    int axis = 1;
    int spin = 0;  ///< Sixteenths of a turn, from -2 to 1.
    std::ptrdiff_t quarters = 0;

    Orientation(const BlockAppearance& look, const BlockState& state)
        : slopes(look.model.slopes),
          flips(look.upside_down != (look.model.aims && state["facing"] == "down")) {
        const auto side = std::ranges::find(compass, state["facing"]) - compass.begin();
        tips = look.model.aims && side < 4;
        if (state["axis"] == "x") axis = 0;
        if (state["axis"] == "z") axis = 2;
        const int rotation = look.model.spins ? parse_number<int>(state["rotation"]).value_or(0) & 15 : 0;
        spin = (rotation + 2) % 4 - 2;
        quarters = (side + look.model.quarter_turns + (rotation + 2) / 4) % 4;
    }

    void place(const BlockBox& drawn, std::vector<BlockBox>& placed) const {
        for (ShapeBox box : slopes ? sloped_steps(drawn.bounds) : std::vector{drawn.bounds}) {
            if (flips) box = flipped_over(box);
            if (tips) box = tipped_north(box);
            std::swap(box.min.y, box.min[axis]);
            std::swap(box.max.y, box.max[axis]);
            const float angle = static_cast<float>(spin) * std::numbers::pi_v<float> / 8;
            for (const ShapeBox& step : spin != 0 ? spun_steps(box, angle) : std::vector{box})
                placed.push_back({quarter_turned(step, quarters), drawn.color, drawn.takes_accent});
        }
    }
};

void check_box_count(std::size_t count, const BlockState& state) {
    if (count > max_block_boxes)
        throw_error(ErrorCode::too_large, "the block table gives '{}' more than {} boxes",
                    excerpt(state.name), max_block_boxes);
}

}  // namespace

PlacedBlock place_block(const BlockAppearance& look, const BlockState& state) {
    const Orientation orientation(look, state);
    PlacedBlock placed{.axis = orientation.axis};
    if (orientation.tips) placed.axis = orientation.quarters % 2 == 0 ? 2 : 0;
    check_box_count(look.model.paint.size(), state);
    for (const BlockBox& box : look.model.paint) orientation.place(box, placed.paint);
    if (look.material.shape != BlockShape::boxes) return placed;

    check_box_count(look.model.boxes.size(), state);
    for (const BlockBox& box : look.model.boxes) orientation.place(box, placed.boxes);
    for (int quarters = 0; quarters < 4; ++quarters) {
        const std::string_view link = state[compass[quarters]];
        if (link.empty() || link == "false" || link == "none") continue;
        for (const BlockBox& box : look.arm)
            placed.boxes.push_back({quarter_turned(box.bounds, quarters), box.color, box.takes_accent});
    }
    check_box_count(placed.boxes.size(), state);
    return placed;
}

}  // namespace karst::minecraft

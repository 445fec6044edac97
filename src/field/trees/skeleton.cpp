// Grows the skeleton of a tree. A broadleaf grows backwards: clumps of leaves are spread over its crown, and
// branches are then found for them by halving the set of clumps again and again. So it always fits its
// height and width. A conifer has whorls of boughs around a straight trunk.
//
// No expression here draws two random numbers, since compilers differ in the order of operands.
#include "field/trees/skeleton.h"

#include <algorithm>
#include <cmath>
#include <glm/common.hpp>
#include <span>

#include "field/ops.h"

namespace karst::field {
namespace {

class TreeRandom {
public:
    explicit TreeRandom(std::uint32_t seed) : seed_(noise::mix_seed(seed, 0)) {}

    double between(double low, double high) {
        return low + (high - low) * (noise::mix_seed(seed_, count_++) * 0x1p-32);
    }
    /// Each coordinate is within `reach` of zero.
    glm::dvec3 offset(double reach) {
        return glm::dvec3{between(-1, 1), between(-1, 1), between(-1, 1)} * reach;
    }

private:
    std::uint32_t seed_, count_ = 0;
};

glm::dvec3 level_direction(double turns) {
    return {sine_of_turns(turns + 0.25), 0, sine_of_turns(turns)};
}

/// The ellipsoid that holds the centres of a crown's clumps.
struct Crown {
    glm::dvec3 center, radii;
    double lowest;  ///< The part below this share of its vertical radius is left empty.
};

/// A point in the outer part of a crown, where the light is.
glm::dvec3 point_in(const Crown& crown, TreeRandom& random) {
    const double up = random.between(crown.lowest, 1);
    const glm::dvec3 out = level_direction(random.between(0, 1)) * std::sqrt(1 - up * up);
    return crown.center + glm::dvec3(out.x, up, out.z) * crown.radii * random.between(0.7, 1);
}

/// Of a few random points, the one that is furthest from all clumps. After Mitchell, "Spectrally optimal
/// sampling for distribution ray tracing" (1991).
glm::dvec3 free_point_in(const Crown& crown, std::span<const Clump> clumps, TreeRandom& random) {
    constexpr int candidates = 5;
    glm::dvec3 best(0);
    double most_room = -1;
    for (int i = 0; i < candidates; ++i) {
        const glm::dvec3 point = point_in(crown, random);
        double room = 1e9;
        for (const Clump& clump : clumps) room = std::min(room, squared_length(clump.center - point));
        if (room <= most_room) continue;
        most_room = room;
        best = point;
    }
    return best;
}

std::vector<Clump> spread_clumps(const Crown& crown, double radius, int count, TreeRandom& random) {
    std::vector<Clump> clumps;
    for (int i = 0; i < count; ++i) {
        const glm::dvec3 center =
            i == 0 ? crown.center + glm::dvec3(0, crown.radii.y, 0) : free_point_in(crown, clumps, random);
        const double size = radius * random.between(0.75, 1.15);
        const double up = ((center.y - crown.center.y) / crown.radii.y - crown.lowest) / (1 - crown.lowest);
        clumps.push_back({center, size, 0.66 * size, up + random.between(-0.3, 0.3)});
    }
    return clumps;
}

/// Orders clumps along the axis on which they are spread most widely. Height counts for half, so that
/// branches fork sideways.
void sort_along_widest_axis(std::span<Clump> clumps) {
    glm::dvec3 low = clumps[0].center;
    glm::dvec3 high = low;
    for (const Clump& clump : clumps) {
        low = glm::min(low, clump.center);
        high = glm::max(high, clump.center);
    }
    const glm::dvec3 spread = high - low;
    int axis = spread.x > spread.z ? 0 : 2;
    if (spread.y / 2 > spread[axis]) axis = 1;
    std::ranges::stable_sort(clumps, {}, [axis](const Clump& clump) { return clump.center[axis]; });
}

/// Adds the limbs that lead from `fork` to the clumps. The area of a limb's cross-section follows the number
/// of clumps that it carries, as Leonardo da Vinci observed.
void branch(glm::dvec3 fork, std::span<Clump> clumps, double twig_radius, TreeRandom& random,
            std::vector<Limb>& limbs) {
    const auto count = static_cast<double>(clumps.size());
    const double radius = twig_radius * std::sqrt(count);
    if (clumps.size() == 1) {
        limbs.push_back({fork, clumps[0].center, radius, radius});
        return;
    }
    glm::dvec3 middle(0);
    for (const Clump& clump : clumps) middle += clump.center / count;
    const glm::dvec3 way = (middle - fork) * random.between(0.3, 0.5);
    const glm::dvec3 next = fork + way + random.offset(0.2 * std::sqrt(squared_length(way)));
    limbs.push_back({fork, next, radius, 0.85 * radius});
    sort_along_widest_axis(clumps);
    const auto split = static_cast<std::size_t>(1 + (count - 1) * random.between(0.3, 0.7));
    branch(next, clumps.first(split), twig_radius, random, limbs);
    branch(next, clumps.subspan(split), twig_radius, random, limbs);
}

Skeleton grow_broadleaf(const Tree& options, TreeRandom& random) {
    const bool bush = options.form == TreeForm::bush;
    const double width = crown_width(options);
    const double depth = options.height * (bush ? 2 : 0.92);  // Of the whole ellipsoid.
    const double size = std::sqrt(width * depth);
    // A larger crown has more clumps, and not only larger ones.
    const double radius =
        std::min({(bush ? 0.22 : 0.14) * size, 2 + 0.075 * size, 0.3 * std::min(width, depth)});
    const Crown crown{{0, options.height - depth / 2, 0},
                      {width / 2 - radius, depth / 2 - 0.8 * radius, width / 2 - radius},
                      bush ? 0.05 : -0.55};
    const double room = (1 - crown.lowest) * crown.radii.x * crown.radii.y / (radius * radius);
    const int count = std::clamp(static_cast<int>(room * (0.8 + 1.7 * options.fullness)), 7, 128);
    Skeleton skeleton{{}, spread_clumps(crown, radius, count, random)};

    const double trunk = bush ? 0.5 : 0.036 * width + 0.005 * options.height + 0.3;
    const glm::dvec3 lean = level_direction(random.between(0, 1)) * (0.04 * width);
    const glm::dvec3 knee(0, bush ? 0 : 0.07 * options.height, 0);
    const glm::dvec3 fork = bush ? knee : lean + glm::dvec3(0, 0.22 * options.height, 0);
    skeleton.limbs = {{{0, -root_depth(options), 0}, knee, 1.8 * trunk, 1.1 * trunk},
                      {knee, fork, 1.1 * trunk, trunk}};
    branch(fork, skeleton.clumps, trunk / std::sqrt(count), random, skeleton.limbs);
    return skeleton;
}

/// A bough droops from the trunk, under flat clumps that narrow towards its tip.
void add_bough(glm::dvec3 root, glm::dvec3 way, double thickness, double tone, Skeleton& skeleton) {
    const double length = std::sqrt(squared_length(way));
    const glm::dvec3 tip = root + 1.1 * way - glm::dvec3(0, 0.45 * length, 0);
    skeleton.limbs.push_back({root, root + (tip - root) * 0.8, 0.03 * length, 0});
    for (const double along : {0.25, 0.45, 0.65, 0.85}) {
        skeleton.clumps.push_back({root + (tip - root) * along + glm::dvec3(0, 0.6 * thickness, 0),
                                   0.9 + length * 0.4 * (1.05 - along), thickness * (1.35 - 0.6 * along),
                                   tone + 0.8 * (along - 0.55)});
    }
}

Skeleton grow_conifer(const Tree& options, TreeRandom& random) {
    const double height = options.height;
    const double reach = crown_width(options) / 2 - 0.5;
    const double trunk = 0.02 * height + 0.5;
    Skeleton skeleton{{{{0, -root_depth(options), 0}, {0, 0.9 * height, 0}, 1.2 * trunk, 0.3}},
                      {{{0.5, 0.91 * height, 0.5}, 0.7 + 0.01 * height, 0.1 * height, 1}}};
    const double lowest = random.between(0.2, 0.28) * height;
    const int tiers = std::clamp(static_cast<int>(1.15 * std::sqrt(height)), 2, 14);
    const double gap = (0.94 * height - lowest) / tiers;
    for (int tier = 0; tier < tiers; ++tier) {
        const double up = static_cast<double>(tier) / tiers;
        const int boughs = static_cast<int>(4 + 3 * options.fullness + 2 * (1 - up));
        const double first_turn = random.between(0, 1);
        for (int i = 0; i < boughs; ++i) {
            const double y = lowest + gap * (tier + random.between(-0.2, 0.2));
            const glm::dvec3 out = level_direction(first_turn + (i + random.between(-0.25, 0.25)) / boughs);
            const double length = reach * (1 - 0.9 * up) * random.between(0.6 + 0.2 * options.fullness, 1);
            const double tone = 0.3 + 0.4 * up + random.between(-0.2, 0.2);
            add_bough({0, y, 0}, out * length, std::max(0.3 * gap, 1.0), tone, skeleton);
        }
    }
    return skeleton;
}

}  // namespace

double crown_width(const Tree& options) {
    const double tree_share = options.form == TreeForm::conifer ? 0.45 : 0.8;
    const double share = options.form == TreeForm::bush ? 1.5 : tree_share;
    return options.width.value_or(std::clamp(share * options.height, 3.0, 256.0));
}

double root_depth(const Tree& options) {
    return std::ceil(options.height / 10);
}

Skeleton grow_skeleton(const Tree& options) {
    TreeRandom random(options.seed);
    return options.form == TreeForm::conifer ? grow_conifer(options, random)
                                             : grow_broadleaf(options, random);
}

}  // namespace karst::field

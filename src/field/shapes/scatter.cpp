// Scatters copies of a shape over the ground, on a jittered grid. Each square of the grid has one site, whose
// position, height, scale, turn and variant are functions of the square alone, so no chunk needs to know of
// another. A point evaluates only one copy in each layer. Neighbouring squares go into different layers,
// whose union lets the copies overlap.
#include <algorithm>
#include <glm/common.hpp>

#include "field/shape_data.h"
#include "field/shapes/variant_set.h"
#include "karst/field/variants.h"

namespace karst::field {
namespace {

constexpr int max_layers_across = 4;
constexpr std::size_t max_variants = 64;

struct GroundHit {
    Field height;
    Field miss;  // Below zero if there is ground at that height.
};

GroundHit find_ground(const Scatter& options, const Field& site_x, const Field& site_z) {
    const auto distance_at = [&](const Field& height) {
        return options.ground.distance().at(site_x, height, site_z);
    };
    if (data_of(options.ground).is_height) return {-distance_at(0), -1};
    // Bisection keeps a solid voxel below and air above, so it ends on a surface that faces up.
    const auto voxel_at = [&](const Field& height) { return distance_at(height + 0.5); };
    Field solid = std::floor(options.lowest);
    double step = 1;
    while (2 * step < options.highest - options.lowest) step *= 2;
    for (auto rise = static_cast<std::int64_t>(step); rise > 0; rise /= 2) {
        const Field higher = min(solid + static_cast<double>(rise), std::floor(options.highest));
        solid = if_negative(voxel_at(higher), higher, solid);
    }
    return {solid + 1, if_negative(voxel_at(solid + 1), 1, voxel_at(solid))};
}

/// One of the sites of a layer, as fields of its numbers along x and z.
struct Site {
    Field x, z;
    Field height, unused;  // The site is used if `unused` is below zero.
    Field scale, angle;
};

/// The layer has every `stride`th square, from square (i, k) on.
Site site_of(const Scatter& options, int stride, int i, int k) {
    const Field square_x = x() * stride + i;
    const Field square_z = z() * stride + k;
    const auto random = [&](std::uint32_t salt) {
        return make(Op::random, {square_x, square_z}, noise::mix_seed(options.seed, salt));
    };
    // Whole voxels, so that all copies of a thin trunk look alike.
    const Field site_x = floor((square_x + random(0)) * options.spacing);
    const Field site_z = floor((square_z + random(1)) * options.spacing);
    const GroundHit ground = find_ground(options, site_x, site_z);
    const Field site_y = floor(ground.height + 0.5);
    return {site_x,
            site_z,
            site_y,
            max(ground.miss, random(2) - options.chance.at(site_x, site_y, site_z)),
            options.min_scale + random(3) * (options.max_scale - options.min_scale),
            random(4) * two_pi};
}

Shape layer(const VariantSet& items, const Scatter& options, int stride, int i, int k) {
    const auto number_along = [&](const Field& axis, int first) {
        return floor(axis * (1 / (stride * options.spacing)) + (0.5 - (first + 0.5) / stride));
    };
    const Field number_x = number_along(x(), i);
    const Field number_z = number_along(z(), k);
    const auto look_up = [&](const Field& first, const Field& second) {
        const std::vector arguments{number_x, number_z, first, second};
        return std::pair(make({.op = Op::lookup, .value = 0, .arguments = arguments}),
                         make({.op = Op::lookup, .value = 1, .arguments = arguments}));
    };
    const Site site = site_of(options, stride, i, k);
    const auto [site_y, unused] = look_up(site.height, site.unused);
    const auto [site_x, site_z] = look_up(site.x, site.z);
    const auto [sine, cosine] = look_up(sin(site.angle), cos(site.angle));
    const auto [scale, zoom] = look_up(site.scale, 1 / site.scale);
    const Field dx = (x() - site_x) * zoom;
    const Field dz = (z() - site_z) * zoom;
    const Field u = options.random_turn ? dx * cosine + dz * sine : dx;
    const Field w = options.random_turn ? dz * cosine - dx * sine : dz;
    const Field v = (y() - site_y) * zoom;
    const Field luck =
        make(Op::random, {number_x * stride + i, number_z * stride + k}, noise::mix_seed(options.seed, 5));
    const ShapeData item = items.read(floor(luck * static_cast<double>(items.size())), {u, v, w},
                                      2 / (options.min_scale + options.max_scale));
    ShapeData data =
        item.map([test = unused, size = scale](const Field& d) { return if_negative(test, d * size, far); });
    data.extent = {.stamped = items.extent().stamped};
    return shape_from(std::move(data));
}

/// How far a copy can reach from its site along x or z.
double reach_of(const VariantSet& items, const Scatter& options) {
    const glm::dvec3 half = glm::max(-items.extent().low, items.extent().high) * options.max_scale;
    if (!options.random_turn) return 1 + std::max(half.x, half.z);
    const std::optional<double> radius = items.radius();
    return 1 + (radius ? *radius * options.max_scale : std::sqrt(half.x * half.x + half.z * half.z));
}

}  // namespace

Shape scatter(const Shape& item, const Scatter& options) {
    return scatter(std::vector<Shape>(1, item), options);
}

Shape scatter(const std::vector<Shape>& variants, const Scatter& options) {
    Checks checks("scatter");
    checks.within("spacing", options.spacing, 1, 1e9)
        .offset("lowest", options.lowest)
        .within("highest", options.highest, options.lowest, largest_size);
    checks.within("min_scale", options.min_scale, 1e-3, 1e3)
        .within("max_scale", options.max_scale, options.min_scale, 1e3);
    checks.within("the number of variants", static_cast<double>(variants.size()), 1, max_variants);
    if (checks.failed()) return failed_shape(checks.error());
    for (const Shape& item : variants) {
        if (!item.error().empty()) return item;
        if (const Extent& box = data_of(item).extent; !box.empty() && !box.ends())
            return failed_shape(invalid("scatter: the item has no end; intersect it with a box"));
    }
    const VariantSet items(variants);
    const Extent& box = items.extent();
    if (box.empty()) return variants[0];

    const double reach = reach_of(items, options);
    const double needed = 1 + std::ceil(2 * reach / options.spacing);
    if (needed > max_layers_across) {
        return failed_shape(
            invalid(fmt::format("scatter: the item reaches {:.0f} voxels from its origin, so spacing must be "
                                "at least {}, or the item cut to a box",
                                reach, std::ceil(2 * reach / (max_layers_across - 1)))));
    }
    const int stride = static_cast<int>(needed);
    std::vector<Shape> layers;
    layers.reserve(static_cast<std::size_t>(stride) * stride);
    for (int n = 0; n < stride * stride; ++n)
        layers.push_back(layer(items, options, stride, n % stride, n / stride));
    const glm::dvec3 size = (box.high - box.low) * options.max_scale;
    return union_of(layers).detail(std::max({size.x, size.y, size.z}) / 5);
}

}  // namespace karst::field

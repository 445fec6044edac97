// The flow keeps no velocities, so a current is worked out from the slope of the surface, by Chezy's formula
// for open channels. A viscous liquid is no faster than its laminar film, and a falling one has the speed of
// its fall.
#include "physics/liquids/wetness.h"

#include <numbers>

#include "voxel/liquid_cells.h"

namespace karst::physics {
namespace {

/// The most voxels that are searched for a surface or a bed.
constexpr int deepest_search = 16;
/// The flow leaves a surface alone whose neighbours differ by no more than this.
constexpr double still_difference = 2.0 / Liquid::full;
/// Gravity over the square of Chezy's coefficient. It is that of a very rough bed.
constexpr double bed_roughness = 0.04;

constexpr glm::ivec3 one_up{0, 1, 0};

struct LiquidVoxel {
    Liquid liquid{};
    bool falls = false;
    /// It is solid and dry, or has not loaded.
    bool closed = false;

    [[nodiscard]] bool partly_full() const { return liquid && liquid.amount < Liquid::full; }
};

LiquidVoxel liquid_voxel(Voxels& voxels, VoxelPos p) {
    const Chunk* const chunk = voxels.chunk(chunk_of(p));
    if (chunk == nullptr) return {.closed = true};
    const LiquidCell cell = chunk->has_liquid_levels() ? liquid_cell(*chunk, local_of(p))
                                                       : LiquidCell{chunk->ids.get(local_of(p))};
    if (cell == LiquidCell()) return {};
    const Liquid liquid = cell.held(voxels.materials());
    return {liquid, liquid && (cell.fill & fill_covered) != 0, !liquid && voxels.solid(cell.id)};
}

/// The top of a column of liquid, or the bed of a dry one.
struct FreeSurface {
    VoxelPos voxel;
    double fill = 0;
    bool partly_full = false;

    [[nodiscard]] double above(const FreeSurface& other) const {
        return voxel.y - other.voxel.y + fill - other.fill;
    }
};

/// Searches up from a wet voxel, or a little way down from a dry one. There is none in a wall or under a
/// roof.
std::optional<FreeSurface> free_surface(Voxels& voxels, VoxelPos p) {
    constexpr int longest_drop = 2;
    LiquidVoxel here = liquid_voxel(voxels, p);
    if (here.closed) return std::nullopt;
    for (int drop = 0; !here.liquid; ++drop) {
        here = liquid_voxel(voxels, p - one_up);
        if (here.closed || drop == longest_drop) return FreeSurface{p};
        p = p - one_up;
    }
    for (int rise = 0; rise < deepest_search; ++rise, p = p + one_up) {
        if (here.partly_full()) return FreeSurface{p, here.liquid.fill(), true};
        here = liquid_voxel(voxels, p + one_up);
        if (here.closed) break;
        if (!here.liquid || here.falls) return FreeSurface{p, 1};
    }
    return std::nullopt;
}

/// How many voxels of liquid follow one in a direction.
int liquid_beyond(Voxels& voxels, VoxelPos p, glm::ivec3 step) {
    int count = 0;
    while (count < deepest_search && liquid_voxel(voxels, p + step * (count + 1)).liquid) ++count;
    return count;
}

/// It points downhill. Liquid that stands in whole voxels has never flowed, and has no slope.
Vec surface_slope(Voxels& voxels, const FreeSurface& own) {
    Vec slope(0);
    for (const int axis : {0, 2}) {
        int sides = 0;
        for (const int sign : {-1, 1}) {
            glm::ivec3 step(0);
            step[axis] = sign;
            const std::optional<FreeSurface> other = free_surface(voxels, own.voxel + step);
            if (!other) continue;
            ++sides;
            const double drop = own.above(*other);
            if (std::abs(drop) > still_difference && (own.partly_full || other->partly_full))
                slope[axis] += sign * drop;
        }
        slope[axis] /= std::max(sides, 1);
    }
    return slope;
}

}  // namespace

Wetness wetness(Voxels& voxels, Vec foot, double height) {
    Wetness found;
    for_each_voxel(Bounds{foot, foot + height * up}.voxels(), [&](VoxelPos p) {
        const LiquidVoxel here = liquid_voxel(voxels, p);
        if (!here.liquid) return;
        // What falls is spread over the voxel's whole height.
        const double top = std::min(p.y + (here.falls ? 1 : here.liquid.fill()), foot.y + height);
        const double share =
            (top - std::max<double>(p.y, foot.y)) / height * (here.falls ? here.liquid.fill() : 1);
        if (share <= 0) return;
        found = {found.share + share, found.falling + (here.falls ? share : 0), here.liquid.material, top};
    });
    return found;
}

Vec current_along(Voxels& voxels, Vec foot, const Wetness& wet, double gravity, double voxel_size) {
    if (wet.share <= 0 || gravity <= 0) return Vec(0);
    const Vec highest(foot.x, wet.top - 1e-4, foot.z);
    const VoxelPos p = Bounds{highest, highest}.voxels().min;
    const LiquidVoxel here = liquid_voxel(voxels, p);
    if (!here.liquid) return Vec(0);
    const Material& liquid = voxels.material(here.liquid.material);
    // In voxels squared a second.
    const double viscosity =
        liquid.viscosity / std::max<double>(liquid.density, 1e-6) / (voxel_size * voxel_size);
    const auto film_speed = [&](double slope, double depth) {
        return gravity * slope * depth * depth / std::max(3 * viscosity, 1e-12);
    };
    if (here.falls) {
        const double fallen = liquid_beyond(voxels, p, one_up) + 0.5;
        return -up * std::min(std::sqrt(2 * gravity * fallen), film_speed(1, 1)) * (wet.falling / wet.share);
    }
    const std::optional<FreeSurface> surface = free_surface(voxels, p);
    const Vec downhill = surface ? surface_slope(voxels, *surface) : Vec(0);
    if (!surface || downhill == Vec(0)) return Vec(0);
    const double slope = glm::length(downhill);
    const double depth = liquid_beyond(voxels, surface->voxel, -one_up) + surface->fill;
    const double chezy = std::sqrt(gravity / bed_roughness * depth * slope);
    // Not even the front of a broken dam is faster.
    const double fastest = 2 * std::sqrt(gravity * depth);
    return downhill * (std::min({chezy, fastest, film_speed(slope, depth)}) / slope);
}

double viscous_drag(const Material& liquid, double volume) {
    return 6 * std::numbers::pi * liquid.viscosity * std::cbrt(volume * 0.75 / std::numbers::pi);
}

}  // namespace karst::physics

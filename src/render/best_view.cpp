// Chooses the side from which to show a model. It traces a small picture from each of four sides, and scores
// two things in it: how much structure it shows, and how many of the model's materials it shows best. The
// first finds the open side of a room and the broad side of a sign. The second finds a face, whose eyes and
// skin are materials that the back lacks. Counting edges would do neither, since a tiled roof or a brick wall
// has the most.
#include "karst/render/best_view.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <glm/geometric.hpp>
#include <map>
#include <tuple>
#include <vector>

#include "render/camera_rays.h"

namespace karst {
namespace {

constexpr int probe_side = 192;
/// The turns that are tried, in order. From the default orbit the second still shows MagicaVoxel's front.
constexpr std::array<double, 4> probe_turns_deg{0, -90, 90, 180};
/// Most authors put the front where it belongs, so another side must be clearly better. Among the others, a
/// near tie goes to the earlier.
constexpr double gain_over_preferred = 1.3, gain_over_other = 1.05;
/// A model lies flat if its width and its depth are both this many times its height.
constexpr int flat_ratio = 5;
constexpr double pitch_over_flat_deg = 45;

/// What a small picture from one side shows.
struct SideProbe {
    /// The sum of the square roots of the areas of its patches, where a patch is all of one material in one
    /// plane. A blank wall counts for little, and so does a patterned one, however often its pattern repeats.
    double structure = 0;
    std::map<MaterialId, int> pixels_by_material;
};

SideProbe probe_from(const Snapshot& voxels, Orbit orbit) {
    const Box bounds = voxels.bounds();
    const glm::dvec3 half = glm::dvec3(bounds.size()) / 2.0;
    const glm::dvec3 center = glm::dvec3(bounds.min.vec()) + half;
    const Camera camera{center + orbit.direction() * (glm::length(half) + 1), center, 90,
                        Projection::orthographic};
    const std::vector<Ray> rays = CameraRays(camera, {probe_side, probe_side}).through_pixels();
    std::vector<Hit> hits(rays.size());
    voxels.trace(rays, hits);

    SideProbe probe;
    std::map<std::tuple<std::uint32_t, MaterialId, Face, int>, int> patches;
    for (const Hit& hit : hits) {
        if (!hit || hit.face == Face::none) continue;
        ++patches[{hit.model, hit.material, hit.face, hit.voxel.vec()[static_cast<int>(hit.face) / 2]}];
        ++probe.pixels_by_material[hit.material];
    }
    for (const auto& [patch, pixels] : patches) probe.structure += std::sqrt(pixels);
    return probe;
}

/// Each material has one vote, however little there is of it, and splits that among the sides that show it.
double votes_of_materials(const SideProbe& probe, const std::map<MaterialId, int>& pixels_from_all_sides) {
    double votes = 0;
    for (const auto& [material, pixels] : probe.pixels_by_material)
        votes += 1.0 * pixels / pixels_from_all_sides.at(material);
    return votes;
}

bool lies_flat(const Box& bounds) {
    return !bounds.empty() && std::min(bounds.size().x, bounds.size().z) / flat_ratio >= bounds.size().y;
}

}  // namespace

Orbit best_orbit(const Snapshot& voxels, Orbit preferred) {
    if (lies_flat(voxels.bounds())) preferred.pitch_deg = std::max(preferred.pitch_deg, pitch_over_flat_deg);
    const auto turned = [&](std::size_t side) {
        return Orbit{preferred.yaw_deg + probe_turns_deg[side], preferred.pitch_deg};
    };
    std::array<SideProbe, probe_turns_deg.size()> probes;
    std::map<MaterialId, int> pixels_from_all_sides;
    for (std::size_t side = 0; side < probes.size(); ++side) {
        probes[side] = probe_from(voxels, turned(side));
        for (const auto& [material, pixels] : probes[side].pixels_by_material)
            pixels_from_all_sides[material] += pixels;
    }
    std::size_t best = 0;
    double to_beat = 0;
    for (std::size_t side = 0; side < probes.size(); ++side) {
        // Squared, the structure grows with the area that is seen, as the votes do.
        const SideProbe& probe = probes[side];
        const double score =
            probe.structure * probe.structure * votes_of_materials(probe, pixels_from_all_sides);
        if (score <= to_beat) continue;
        best = side;
        to_beat = score * (side == 0 ? gain_over_preferred : gain_over_other);
    }
    return turned(best);
}

}  // namespace karst

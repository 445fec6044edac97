// A few dozen cameras around the start are tried with a few dozen rays each. A view is good if its rays go
// far, meet many materials, and do not fall past the edge of what the game has generated.
#include "io/minecraft/start_view.h"

#include <algorithm>
#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <ranges>
#include <set>

#include "karst/scene/presets.h"

namespace karst::minecraft {
namespace {

constexpr double view_fov_deg = 52;
constexpr int probe_reach = 140, turns_tried = 12;

/// The blocks of the finest level, as they count from afar.
class Probe {
public:
    Probe(Columns& columns, const MaterialSink& sink) : columns_(columns), sink_(sink) {}

    /// Air for all that fills too little of its voxel.
    MaterialId at(VoxelPos p) {
        const Column& column = column_at(p.x, p.z);
        const auto chunk = column.chunks.find(p.y >> chunk_shift);
        const MaterialId id = chunk == column.chunks.end() ? air : chunk->second.ids.get(local_of(p));
        return columns_.catalog().far_look(id).fills ? id : air;
    }

    /// The y of the highest block.
    std::optional<int> top(int x, int z) {
        for (const auto& [chunk_y, chunk] : column_at(x, z).chunks | std::views::reverse) {
            for (int y = (chunk_y + 1) * chunk_side - 1; y >= chunk_y * chunk_side; --y) {
                if (columns_.catalog().far_look(chunk.ids.get(local_of({x, y, z}))).fills) return y;
            }
        }
        return std::nullopt;
    }

    /// Some block of the highest section that has any, in the column around a place.
    std::optional<VoxelPos> any_block(int x, int z) {
        const Column& column = column_at(x, z);
        if (column.chunks.empty()) return std::nullopt;
        const auto& [y, chunk] = *column.chunks.rbegin();
        std::optional<VoxelPos> found;
        chunk.for_each_section(
            {x >> chunk_shift, y, z >> chunk_shift}, [&](VoxelPos corner, const Section& section) {
                section.for_each_nonzero(
                    [&](int index, MaterialId) { found = corner + Section::offset_of(index); });
            });
        return found;
    }

    bool is_named(VoxelPos p, std::string_view name) {
        return at(p) != air && columns_.catalog().name_of(at(p)) == name;
    }

private:
    const Column& column_at(int x, int z) {
        const PlanPos place = PlanPos{x, z} >> chunk_shift;
        if (!last_ || place != last_place_) last_ = columns_.get({0, place}, sink_);
        last_place_ = place;
        return *last_;
    }

    Columns& columns_;
    const MaterialSink& sink_;
    Columns::Shared last_;
    PlanPos last_place_{};
};

/// Of the places with terrain in a square, the nearest to `wanted`, or to the mean of them all.
std::optional<VoxelPos> ground_in(Probe& probe, PlanPos corner, int side, std::optional<glm::dvec3> wanted) {
    std::vector<VoxelPos> grounds;
    glm::dvec3 sum(0);
    for (int z = corner.z + section_side / 2; z < corner.z + side; z += section_side) {
        for (int x = corner.x + section_side / 2; x < corner.x + side; x += section_side) {
            const std::optional<int> top = probe.top(x, z);
            if (!top) continue;
            grounds.push_back({x, *top, z});
            sum += glm::dvec3(x, 0, z);
        }
    }
    // A small island in the void may lie between all those.
    for (int i = 0; i < side / chunk_side * (side / chunk_side) && grounds.empty(); ++i) {
        const int across = side / chunk_side;
        if (const auto block =
                probe.any_block(corner.x + i % across * chunk_side, corner.z + i / across * chunk_side))
            return block;
    }
    if (grounds.empty()) return std::nullopt;
    const glm::dvec3 aim = wanted.value_or(sum / static_cast<double>(grounds.size()));
    return std::ranges::min(grounds, {}, [&](VoxelPos p) { return std::hypot(p.x - aim.x, p.z - aim.z); });
}

/// The top of the ground at a start, or near it if the player is over nothing.
std::optional<VoxelPos> ground_at(Probe& probe, glm::dvec3 position) {
    const VoxelPos p = VoxelPos::from(glm::floor(position));
    if (const std::optional<int> top = probe.top(p.x, p.z)) return VoxelPos{p.x, *top, p.z};
    return ground_in(probe, {p.x - 2 * chunk_side, p.z - 2 * chunk_side}, 4 * chunk_side, position);
}

/// The largest regions are those with the most in them.
std::optional<VoxelPos> middle_of_terrain(Probe& probe, const Regions& regions) {
    constexpr std::size_t regions_tried = 8;
    constexpr int region_side = 1 << (region_shift + game_chunk_shift);
    std::vector<PlanPos> places;
    for (const auto& [place, region] : regions.all()) places.push_back(place);
    std::ranges::stable_sort(places, std::greater(), [&](PlanPos place) {
        return std::pair(regions.all().at(place).status.size,
                         -std::abs(2 * place.x + 1) - std::abs(2 * place.z + 1));
    });
    for (const PlanPos place : std::span(places).first(std::min(places.size(), regions_tried))) {
        if (const auto ground =
                ground_in(probe, {place.x * region_side, place.z * region_side}, region_side, {}))
            return ground;
    }
    return std::nullopt;
}

double score_of(Probe& probe, const Camera& camera) {
    constexpr glm::ivec2 rays(9, 6);
    constexpr double too_near = 16;
    constexpr double far_enough = 80;
    std::set<MaterialId> seen;
    double score = 0;
    for (int i = 0; i < rays.x * rays.y; ++i) {
        const Ray ray = camera.ray_through(glm::dvec2(i % rays.x, i / rays.x) + 0.5, glm::dvec2(rays));
        MaterialId hit = air;
        VoxelPos p{};
        int distance = 0;
        for (; distance < probe_reach && hit == air; ++distance) {
            p = VoxelPos::from(glm::floor(ray.origin + glm::dvec3(ray.direction) * (1.0 * distance)));
            hit = probe.at(p);
        }
        if (hit != air) {
            seen.insert(hit);
            score += distance < too_near ? -2 : std::min(distance / far_enough, 1.0);
        } else if (probe.top(p.x, p.z)) {
            score += 0.6;
        }
    }
    return score + static_cast<double>(seen.size());
}

/// Cameras that look down at the ground from a little way off, with the horizon in view.
std::vector<Camera> cameras_above(Probe& probe, VoxelPos ground) {
    constexpr double stand_off = 56;
    constexpr double clearance = 10;
    constexpr double rise_of_aim = 8;
    std::vector<Camera> cameras;
    const glm::dvec3 foot = glm::dvec3(ground.vec()) + 0.5;
    for (const double pitch_deg : {12.0, 21.0}) {
        for (int turn = 0; turn < turns_tried; ++turn) {
            const glm::dvec3 target = foot + glm::dvec3(0, rise_of_aim, 0);
            // Off the axes, so that two sides of the blocks show.
            glm::dvec3 eye =
                target + stand_off * Orbit{(turn + 0.5) * 360 / turns_tried, pitch_deg}.direction();
            const VoxelPos under = VoxelPos::from(glm::floor(eye));
            eye.y = std::max(eye.y, probe.top(under.x, under.z).value_or(ground.y) + clearance);
            cameras.push_back({eye, target, view_fov_deg});
        }
    }
    return cameras;
}

/// Cameras in the highest caves near a place, which look around.
std::vector<Camera> cameras_in_caves(Probe& probe, VoxelPos roof) {
    constexpr int reach = 48;
    constexpr int step = 12;
    constexpr int depth = 128;
    constexpr std::size_t caves_tried = 4;
    std::vector<std::pair<int, VoxelPos>> caves;
    for (int z = roof.z - reach; z <= roof.z + reach; z += step) {
        for (int x = roof.x - reach; x <= roof.x + reach; x += step) {
            int height = 0;
            for (int y = roof.y - 1; y > roof.y - depth; --y) {
                const bool is_open = probe.at({x, y, z}) == air;
                if (!is_open && height > 2) caves.emplace_back(height, VoxelPos{x, y + 1 + height / 2, z});
                height = is_open ? height + 1 : 0;
            }
        }
    }
    std::ranges::stable_sort(caves, std::greater(), [](const auto& cave) { return cave.first; });
    std::vector<Camera> cameras;
    for (const auto& [height, middle] : std::span(caves).first(std::min(caves.size(), caves_tried))) {
        const glm::dvec3 eye = glm::dvec3(middle.vec()) + 0.5;
        for (int turn = 0; turn < turns_tried; ++turn)
            cameras.push_back(
                {eye, eye - 32.0 * Orbit{(turn + 0.5) * 360 / turns_tried, 12}.direction(), view_fov_deg});
    }
    return cameras;
}

Camera best_of(Probe& probe, const std::vector<Camera>& cameras, std::optional<double> players_yaw_deg) {
    constexpr double worth_of_players_way = 3;
    std::vector<double> scores;
    scores.reserve(cameras.size());
    for (const Camera& camera : cameras) {
        const double agreement =
            players_yaw_deg ? glm::dot(camera.axes().forward, Orbit{-*players_yaw_deg, 0}.direction()) : 0;
        scores.push_back(score_of(probe, camera) + worth_of_players_way * agreement);
    }
    return cameras[std::ranges::max_element(scores) - scores.begin()];
}

void set_light(Scene& scene, const Camera& camera, bool is_roofed, bool is_end) {
    const LightSetup day = light_setup(LightPreset::day, Orbit::towards(camera.eye - camera.target));
    scene.lighting = day.lighting;
    scene.finish = day.finish;
    if (is_roofed) {
        // Lava and glowstone light it. The sky shows only where the game has generated nothing.
        scene.lighting.sun.irradiance = {};
        scene.lighting.sky = UniformSky{{0.12f, 0.015f, 0.01f}};
        scene.exposure = 0.4f;
        scene.finish.bloom = 0.05f;
    } else if (is_end) {
        scene.lighting.sun.irradiance = {0.9f, 0.8f, 1.1f};
        scene.lighting.sky = NightSky{4};
        scene.exposure = 0.7f;
    } else {
        scene.lighting.fog = {.distance = 5000, .start = 100, .height = 64, .falloff = 600, .blueness = 0.5f};
        scene.lighting.clouds = {.cover = 0.2f, .height = 1400, .size = 1100, .wind = {6, 0}};
        scene.exposure = 0.3f;
    }
}

}  // namespace

bool set_start_view(Scene& scene, Columns& columns, const MaterialSink& sink, const std::string& dimension,
                    std::span<const Whereabouts> starts) {
    constexpr int lowest_roof = 100;
    Probe probe(columns, sink);
    std::optional<VoxelPos> ground;
    std::optional<double> yaw_deg;
    for (const Whereabouts& start : starts) {
        if (ground || start.dimension != dimension) continue;
        ground = ground_at(probe, start.position);
        yaw_deg = ground ? start.yaw_deg : std::nullopt;
    }
    if (!ground) ground = middle_of_terrain(probe, columns.regions());
    const VoxelPos place = ground.value_or(VoxelPos{0, 64, 0});

    // Mushrooms aside, which fill nothing, the top of the Nether is its roof.
    std::vector<Camera> cameras;
    if (place.y > lowest_roof && probe.is_named(place, "bedrock")) cameras = cameras_in_caves(probe, place);
    const bool is_roofed = !cameras.empty();
    if (!is_roofed) cameras = cameras_above(probe, place);
    const Camera camera = best_of(probe, cameras, yaw_deg);
    scene.camera = camera;
    set_light(scene, camera, is_roofed, dimension == "end");
    return ground.has_value();
}

}  // namespace karst::minecraft

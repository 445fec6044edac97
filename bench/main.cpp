// Runs the benchmarks, prints their rows, and holds them to their floors.
#include <fmt/core.h>
#include <hwy/targets.h>

#include <CLI/CLI.hpp>
#include <cstdio>
#include <nlohmann/json.hpp>

#include "benchmarks.h"
#include "denoise.h"
#include "floors.h"

namespace karst::bench {
namespace {

constexpr const char* performance_page =
#include "performance_page.inc"
    ;

struct Options {
    std::string filter;
    bool json = false;
    bool check = false;
    bool avx2_only = false;
};

Benchmarks list_benchmarks(const std::vector<Terrain>& terrains, const Options& options) {
    Benchmarks all;
    for (const auto& [name, run] :
         {std::pair("rays/bounce", &rays_bounce), std::pair("rays/primary", &rays_primary),
          std::pair("rays/single", &rays_single), std::pair("rays/build", &rays_build),
          std::pair("store/memory", &store_memory), std::pair("store/memory-trees", &store_memory_with_trees),
          std::pair("store/get", &store_get), std::pair("store/carve", &store_carve),
          std::pair("store/carve-torus", &store_carve_torus), std::pair("store/file", &store_file),
          std::pair("mesh/blocks", &mesh_plain_blocks), std::pair("mesh/blocks-ao", &mesh_occluded_blocks),
          std::pair("mesh/blocks-lit", &mesh_lit_blocks), std::pair("gpu/primary", &gpu_primary),
          std::pair("gpu/frame", &gpu_frame), std::pair("physics/step", &physics_step)}) {
        for (const Terrain& terrain : terrains)
            all.emplace_back(fmt::format("{}/{}", name, terrain.name),
                             std::bind_front(run, Input{terrain, options.avx2_only}));
    }
    all.insert(all.end(), {{"save/open", save_open},
                           {"noise/grid", noise_grid},
                           {"noise/points", noise_points},
                           {"field/prune", field_prune},
                           {"world/first", world_first},
                           {"world/threads", world_threads},
                           {"world/distance", world_distance},
                           {"world/flight", world_flight},
                           {"frame/dig", frame_dig},
                           {"frame/flight", frame_flight},
                           {"frame/save", frame_save},
                           {"sprite/recolor", sprite_recolor},
                           {"sprite/buffer", [] { return sprite_drawing(false); }},
                           {"sprite/sort", [] { return sprite_drawing(true); }},
                           {"gpu/models", gpu_models}});
    add_real_rays(all, options.avx2_only);
    all.emplace_back("mesh/smooth", [&] { return mesh_smooth_ground(terrains.back()); });
    add_whole_jobs(all, terrains.front());
    add_frames(all);
    add_scaling(all);
    add_physics_frames(all);
    all.insert(all.end(), {{"liquid/still", liquid_still}, {"liquid/flow", liquid_flow}});
    all.insert(all.end(),
               {{"net/clients", net_clients}, {"net/join", net_join}, {"net/join-bytes", net_join_bytes}});
    all.insert(all.end(),
               {{"anvil/read", anvil_read}, {"anvil/memory", anvil_memory}, {"anvil/again", anvil_again}});
    add_collapses(all);
    add_navigation(all);
    add_cycles(all);
    add_pictures(all);
    add_denoising(all);
    std::ranges::move(light_benchmarks(), std::back_inserter(all));
    all.emplace_back("editor/view", editor_view);
    all.emplace_back("sandbox/first-lamp", sandbox_first_lamp);
    // It takes ten minutes, so it runs only when asked for.
    if (options.filter.starts_with("sandbox")) all.emplace_back("sandbox/flight", sandbox_flight);
    return all;
}

nlohmann::ordered_json as_json(const std::string& name, const Row& row) {
    const auto with_peer = [&](const auto& value) {
        return row.baseline.empty() ? nlohmann::ordered_json() : nlohmann::ordered_json(value);
    };
    return {{"name", name},
            {"value", row.value},
            {"unit", row.unit},
            {"baseline", with_peer(row.baseline)},
            {"baseline_value", with_peer(row.baseline_value)},
            {"ratio", with_peer(row.ratio)},
            {"spread", row.spread ? nlohmann::ordered_json(*row.spread) : nlohmann::ordered_json()}};
}

void print_row(const std::string& name, const Row& row) {
    const bool alone = row.baseline.empty();
    fmt::print("{:<27} {:>7} {:>6} {:8.4g} {:<14} {}\n", name, alone ? "" : fmt::format("{:.2f}x", row.ratio),
               row.spread ? fmt::format("+-{:.0f}%", 100 * *row.spread) : "", row.value, row.unit,
               alone ? "" : fmt::format("against {:8.4g}  {}", row.baseline_value, row.baseline));
    std::fflush(stdout);
}

using NamedRows = std::vector<std::pair<std::string, Row>>;

/// Names the rows that are under their floors, and returns whether there are none.
bool check_floors(const NamedRows& rows, const Floors& floors, int skipped) {
    int judged = 0;
    int under = 0;
    for (const auto& [name, row] : rows) {
        const std::optional<double> floor = floors.of(name);
        if (!floor || row.baseline.empty()) continue;
        ++judged;
        if (row.ratio >= *floor) continue;
        ++under;
        fmt::print(stderr, "{} is under its floor: {:.4g} against {}\n", name, row.ratio, *floor);
    }
    fmt::print(
        stderr,
        "Rows at or above their floor: {}. Under it: {}. With no floor or no ratio: {}. Skipped: {}.\n",
        judged - under, under, std::ssize(rows) - judged, skipped);
    return under == 0;
}

/// Returns whether all gave the right answers and, if that is asked for, reached their floors.
bool run(const Options& options) {
    if (options.avx2_only) hwy::DisableTargets(HWY_AVX3 | HWY_AVX3_DL);
    const Floors floors(options.check ? performance_page : "");
    const std::vector<Terrain> terrains = make_terrains();
    nlohmann::ordered_json json = nlohmann::ordered_json::array();
    NamedRows rows;
    int skipped = 0;
    bool matched = false;
    bool all_right = true;
    for (const auto& [name, measure] : list_benchmarks(terrains, options)) {
        if (!name.starts_with(options.filter)) continue;
        matched = true;
        try {
            const Row row = measure();
            rows.emplace_back(name, row);
            json.push_back(as_json(name, row));
            if (!options.json) print_row(name, row);
        } catch (const Skipped& reason) {
            fmt::print(stderr, "{} is skipped: {}\n", name, reason.what());
            ++skipped;
        } catch (const std::exception& error) {
            fmt::print(stderr, "{} failed: {}\n", name, error.what());
            all_right = false;
        }
    }
    require(matched, fmt::format("no benchmark's name starts with '{}'", options.filter));
    if (options.json) fmt::print("{}\n", json.dump(2));
    return (!options.check || check_floors(rows, floors, skipped)) && all_right;
}

}  // namespace
}  // namespace karst::bench

int main(int argc, char** argv) try {
    karst::bench::Options options;
    CLI::App app("Times Karst against its peers. A ratio above 1 means that Karst is ahead.");
    app.add_option("--filter", options.filter, "Run the benchmarks whose names start with this");
    app.add_flag("--json", options.json, "Print a JSON list");
    app.add_flag("--check", options.check, "Exit with 1 if a row is under its floor in docs/performance.md");
    app.add_flag("--avx2", options.avx2_only, "Keep Karst and Embree from using AVX-512");
    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : 2;
    }
    return karst::bench::run(options) ? 0 : 1;
} catch (const std::exception& error) {
    std::fprintf(stderr, "karst-bench: %s\n", error.what());
    return 1;
}

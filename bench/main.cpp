#include <fmt/core.h>
#include <hwy/targets.h>

#include <CLI/CLI.hpp>
#include <array>
#include <cstdio>

#include "benchmarks.h"

namespace karst::bench {
namespace {

struct Benchmark {
    const char* name;
    Row (*run)(const Input&);
};

constexpr std::array benchmarks{
    Benchmark{"rays/bounce", rays_bounce},   Benchmark{"rays/primary", rays_primary},
    Benchmark{"rays/single", rays_single},   Benchmark{"rays/build", rays_build},
    Benchmark{"store/memory", store_memory}, Benchmark{"store/get", store_get},
};

struct Options {
    std::string filter;
    bool json = false;
    bool avx2_only = false;
};

void run(const Options& options) {
    if (options.avx2_only) hwy::DisableTargets(HWY_AVX3 | HWY_AVX3_DL);
    const std::vector<Terrain> terrains = make_terrains();
    std::string json;
    bool matched = false;
    for (const Benchmark& benchmark : benchmarks) {
        for (const Terrain& terrain : terrains) {
            const std::string name = fmt::format("{}/{}", benchmark.name, terrain.name);
            if (!name.starts_with(options.filter)) continue;
            const Row row = benchmark.run({terrain, options.avx2_only});
            json += fmt::format(
                R"({}  {{"name": "{}", "value": {:.4g}, "unit": "{}", "baseline": "{}", "baseline_value": {:.4g}, "ratio": {:.4g}}})",
                matched ? ",\n" : "", name, row.value, row.unit, row.baseline, row.baseline_value, row.ratio);
            matched = true;
            if (options.json) continue;
            fmt::print("{:<20} {:6.2f}x {:8.3g} {:<14} against {:8.3g}  {}\n", name, row.ratio, row.value,
                       row.unit, row.baseline_value, row.baseline);
            std::fflush(stdout);
        }
    }
    require(matched, fmt::format("no benchmark's name starts with '{}'", options.filter));
    if (options.json) fmt::print("[\n{}\n]\n", json);
}

}  // namespace
}  // namespace karst::bench

int main(int argc, char** argv) try {
    karst::bench::Options options;
    CLI::App app("Times Karst against its peers, on one thread. A ratio above 1 means that Karst is ahead.");
    app.add_option("--filter", options.filter, "Run the benchmarks whose names start with this");
    app.add_flag("--json", options.json, "Print a JSON list");
    app.add_flag("--avx2", options.avx2_only, "Keep Karst and Embree from using AVX-512");
    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : 2;
    }
    karst::bench::run(options);
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "karst-bench: %s\n", error.what());
    return 1;
}

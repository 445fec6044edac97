// Holds each compute pass of the real-time methods to a budget of registers on AMD's RDNA2. A shader that
// takes more runs fewer waves at a time, and one that spills waits for memory. Lavapipe shows neither.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <exception>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "amd_compiler.h"
#include "gpu/frame/passes.h"
#include "gpu/shaders/frame_data.h"

namespace karst::test {
namespace {

/// Another version of the compiler gives other counts.
constexpr std::string_view budgeted_mesa = "22.3";

/// No budget allows scratch memory or spilled vector registers.
struct RegisterBudget {
    std::string_view name;
    int features;
    int vector_registers;
    int opaque_vector_registers;  ///< For the variants of the ray passes that most pixels take.
    bool may_spill_scalars;       ///< Those go into lanes of vector registers, and not to memory.
};

constexpr int demo_features = gpu::glass_feature | gpu::patterns_feature | gpu::lamps_feature |
                              gpu::deep_trees_feature | gpu::foliage_feature | gpu::fog_feature |
                              gpu::sky_detail_feature | gpu::ripples_feature | gpu::backlight_feature;
constexpr int village_features =
    (demo_features & ~gpu::foliage_feature) | gpu::metal_feature | gpu::shapes_feature;
constexpr int full_village_features = village_features | gpu::foliage_feature | gpu::overlay_feature;
constexpr int all_features = full_village_features | gpu::models_feature | gpu::panorama_feature;

// The limits with models are what the shaders reach, so lower them when a change gains.
constexpr std::array register_budgets{
    RegisterBudget{"demo", demo_features, 112, 72, false},
    RegisterBudget{"village", village_features, 128, 128, false},
    RegisterBudget{"village+foliage+overlay", full_village_features, 128, 128, false},
    RegisterBudget{"village+faces+wet",
                   village_features | gpu::faces_feature | gpu::joined_feature | gpu::wet_feature, 128, 128,
                   true},
    RegisterBudget{
        "village+pack",
        village_features | gpu::faces_feature | gpu::joined_feature | gpu::wet_feature | gpu::glow_feature,
        128, 128, true},
    RegisterBudget{"demo+models", demo_features | gpu::models_feature, 104, 80, false},
    RegisterBudget{"demo+smooth", demo_features | gpu::smooth_feature, 128, 112, false},
    RegisterBudget{"demo+smooth+wet", demo_features | gpu::smooth_feature | gpu::wet_feature, 136, 112,
                   false},
    RegisterBudget{"demo+smooth+models", demo_features | gpu::smooth_feature | gpu::models_feature, 152, 128,
                   false},
    RegisterBudget{"all", all_features, 144, 120, true}};

struct NamedPass {
    std::string name;
    const gpu::Pass* pass;
};

/// Lists each once. Passes that share a name are numbered, in the order of `passes_for`.
std::vector<NamedPass> real_time_compute_passes() {
    std::vector<NamedPass> listed;
    std::map<std::string, int> uses;
    for (const auto& [method, prefix] :
         {std::pair(RenderMethod::traced, "traced"), std::pair(RenderMethod::meshes, "meshes")}) {
        for (const gpu::Pass* const pass : gpu::passes_for(method, all_features)) {
            if (pass->draws() || std::ranges::count(listed, pass, &NamedPass::pass) > 0) continue;
            const std::string name = fmt::format("{}/{}", prefix, pass->name);
            const int nth = ++uses[name];
            listed.push_back({nth == 1 ? name : fmt::format("{} #{}", name, nth), pass});
        }
    }
    return listed;
}

bool runs_with(const gpu::Pass* pass, int features) {
    return std::ranges::any_of(
        std::array{RenderMethod::traced, RenderMethod::meshes},
        [&](RenderMethod method) { return std::ranges::count(gpu::passes_for(method, features), pass) > 0; });
}

std::string describe_use(const RegisterUse& use) {
    std::string text = std::to_string(use.vector_registers);
    if (use.spilled_vectors > 0) text += fmt::format(" +{}v", use.spilled_vectors);
    if (use.spilled_scalars > 0) text += fmt::format(" +{}s", use.spilled_scalars);
    if (use.scratch_bytes > 0) text += fmt::format(" +{}B", use.scratch_bytes);
    return text;
}

/// Prints the pass's row of the table, and adds a line to `faults` for each budget that it exceeds.
void measure_pass(const AmdCompiler& compiler, const NamedPass& named, std::string& faults) {
    const gpu::Pass& pass = *named.pass;
    std::map<int, RegisterUse> compiled;
    fmt::print("{:<24}", named.name);
    for (const RegisterBudget& budget : register_budgets) {
        std::string cell = "-";
        if (runs_with(&pass, budget.features)) {
            const int specialization = (budget.features & pass.features) | pass.variant;
            if (!compiled.contains(specialization))
                compiled[specialization] = compiler.compile(pass, specialization);
            const RegisterUse& use = compiled.at(specialization);
            const int limit = pass.variant == gpu::opaque_variant ? budget.opaque_vector_registers
                                                                  : budget.vector_registers;
            cell = describe_use(use);
            if (use.vector_registers > limit || use.spilled_vectors > 0 || use.scratch_bytes > 0 ||
                (use.spilled_scalars > 0 && !budget.may_spill_scalars))
                faults += fmt::format("{} takes {} in '{}', whose budget is {}\n", named.name, cell,
                                      budget.name, limit);
        }
        fmt::print("{:<{}}", cell, std::max<std::size_t>(budget.name.size() + 2, 12));
    }
    fmt::print("\n");
}

TEST(RealTimePasses, KeepToTheirRegisterBudgets) {
    const bool may_skip = std::getenv("CI") == nullptr;
    const auto driver = AmdCompiler::find_driver();
    if (!driver) {
        ASSERT_TRUE(may_skip) << "CI must have Mesa's RADV driver";
        GTEST_SKIP() << "Mesa's RADV driver is not installed";
    }
    std::optional<AmdCompiler> compiler;
    try {
        compiler.emplace(*driver);
    } catch (const std::exception& error) {
        ASSERT_TRUE(may_skip) << error.what();
        GTEST_SKIP() << error.what();
    }

    fmt::print(
        "Vector registers on RDNA2 with Mesa {}, + spilled vectors (v) and scalars (s), + scratch "
        "(B)\n{:<24}",
        compiler->mesa_version(), "");
    for (const RegisterBudget& budget : register_budgets) fmt::print("{:<10}  ", budget.name);
    fmt::print("\n");
    std::string faults;
    for (const NamedPass& pass : real_time_compute_passes()) measure_pass(*compiler, pass, faults);
    if (may_skip && compiler->mesa_version() != budgeted_mesa)
        GTEST_SKIP() << "the budgets are for Mesa " << budgeted_mesa;
    EXPECT_TRUE(faults.empty()) << faults;
}

}  // namespace
}  // namespace karst::test

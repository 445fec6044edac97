// Exports the voxels, the sprite or the replay of a drawing. An `OutputRule` protects the files that the
// document came from.
#include "sandbox/files/file_actions.h"

#include <fmt/format.h>

#include "input.h"
#include "karst/formats/animation_file.h"
#include "karst/io/export.h"

namespace karst::app::sandbox {
namespace {

namespace fs = std::filesystem;
using Replace = OutputRule::Replace;

/// A kind of export. `check` asks the rule about its files. `write` returns its warnings.
struct Exporter {
    std::function<Result<>(const fs::path&, const OutputRule&)> check;
    std::function<std::vector<std::string>(const fs::path&, const OutputRule&)> write;
};

OutputRule rule_for(Document& document, Replace replace) {
    OutputRule rule = document.output_rule(replace);
    for (const auto& [material, file] : bitmaps_of(document)) rule.add_input(file);
    return rule;
}

fs::path unused_name(const fs::path& taken) {
    const std::string stem = taken.stem().string() + "-export";
    fs::path path = fs::path(taken).replace_filename(stem + taken.extension().string());
    for (int copy = 2; fs::exists(path); ++copy)
        path.replace_filename(fmt::format("{}-{}{}", stem, copy, taken.extension().string()));
    return path;
}

/// Asks before it replaces a file. An export holds less than what was opened, so that is never replaced.
void export_to(Workbench& bench, const fs::path& path, const Exporter& exporter) {
    const OutputRule careful = rule_for(*bench.document, Replace::nothing);
    if (careful.is_input(path)) {
        const fs::path other = unused_name(path);
        bench.question = {
            fmt::format("This work comes from {}, and an export would lose some of what that holds. "
                        "Export it as {}?",
                        path.filename().string(), other.filename().string()),
            {{"Export", [&bench, other, exporter] { export_to(bench, other, exporter); }}}};
        return;
    }
    const auto write = [&bench, path, exporter](bool replace) {
        const OutputRule rule = rule_for(*bench.document, replace ? Replace::anything : Replace::nothing);
        const std::vector<std::string> warnings = exporter.write(path, rule);
        bench.say("Exported " + path.string());
        // As one notice, since only the last few show.
        if (!warnings.empty()) bench.say(fmt::to_string(fmt::join(warnings, "\n")));
    };
    must(exporter.check(path, rule_for(*bench.document, Replace::anything)));
    if (const Result<> free = exporter.check(path, careful); !free) {
        bench.question = {free.error().message + ".", {{"Replace", [write] { write(true); }, true}}};
        return;
    }
    write(false);
}

}  // namespace

void ask_to_export(Workbench& bench) {
    const std::optional<Box> selection = bench.tools.selection;
    const auto write = [&bench, selection](const fs::path& path, const OutputRule& rule) {
        io::ExportReport report =
            must(io::write(path, bench.document->world(),
                           {.rule = &rule, .region = selection, .mesh = {.jobs = bench.jobs}}));
        report.warnings.insert(report.warnings.end(), report.notes.begin(), report.notes.end());
        if (bench.document->joined())
            report.warnings.emplace_back(
                "It has only the edits that you have come near enough to see in full.");
        return report.warnings;
    };
    const auto accept = [&bench, selection, write](const fs::path& path) {
        const io::OutputKind kind = must(io::output_kind_of(path));
        if (!selection && kind != io::OutputKind::save && !must(bench.document->world().bounds()))
            throw std::runtime_error("This world has no end. Select the part to export: press C, and drag.");
        export_to(bench, path, {io::check_output, write});
    };
    bench.prompt = {
        "Export",
        fmt::format("{}, as {}", selection ? "The selection" : "All the voxels", io::output_formats),
        folder_of(*bench.document),
        suggested_name(*bench.document, "-export.karst"),
        accept,
        {".karst", ".vox", ".schem", ".glb", ".obj", ".ply", ".stl"}};
}

void ask_to_export_sprite(Workbench& bench) {
    const auto check = [](const fs::path& path, const OutputRule& rule) { return rule.check(path); };
    const auto write = [&bench](const fs::path& path, const OutputRule& rule) {
        write_sprite(*bench.document, bench.sprite.style, path, rule);
        return std::vector<std::string>();
    };
    const auto accept = [&bench, check, write](const fs::path& path) {
        if (extension_of(path) != ".png") throw std::runtime_error("The sprite's name must end in .png.");
        export_to(bench, path, {check, write});
    };
    bench.prompt = {"Export",
                    "The sprite, as .png",
                    folder_of(*bench.document),
                    suggested_name(*bench.document, "-sprite.png"),
                    accept,
                    {".png"}};
}

void ask_to_export_replay(Workbench& bench) {
    const auto check = [](const fs::path& path, const OutputRule& rule) {
        return AnimationWriter::create(path, {1, 1}, 1,
                                       {.sheet = extension_of(path) == ".png", .rule = &rule})
            .map([](const AnimationWriter& /*unused*/) {});
    };
    const auto write = [&bench](const fs::path& path, const OutputRule& rule) {
        write_replay(*bench.document, bench.sprite.style, path, rule);
        return std::vector<std::string>();
    };
    const auto accept = [&bench, check, write](const fs::path& path) {
        if (extension_of(path) != ".png" && extension_of(path) != ".gif")
            throw std::runtime_error("The replay's name must end in .gif or .png.");
        export_to(bench, path, {check, write});
    };
    bench.prompt = {"Export",
                    "The drawing stroke by stroke, as .gif or a .png sheet",
                    folder_of(*bench.document),
                    suggested_name(*bench.document, "-replay.gif"),
                    accept,
                    {".gif", ".png"}};
}

}  // namespace karst::app::sandbox

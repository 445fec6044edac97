// Writes copies: exports, the palette and the rendered picture. An `OutputRule` protects the files that the
// document came from.
#include "sandbox/files/file_actions.h"

#include <fmt/format.h>

#include "input.h"
#include "karst/formats/image_file.h"

namespace karst::app::sandbox {
namespace {

namespace fs = std::filesystem;
using Replace = OutputRule::Replace;

fs::path unused_name(const fs::path& taken) {
    const std::string stem = taken.stem().string() + "-export";
    fs::path path = fs::path(taken).replace_filename(stem + taken.extension().string());
    for (int copy = 2; fs::exists(path); ++copy)
        path.replace_filename(fmt::format("{}-{}{}", stem, copy, taken.extension().string()));
    return path;
}

Result<> check_one_file(const fs::path& path, const OutputRule& rule) {
    return rule.check(path);
}

}  // namespace

void export_to(Workbench& bench, const fs::path& path, const Exporter& exporter) {
    const OutputRule careful = bench.document->output_rule(Replace::nothing);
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
        const OutputRule rule = bench.document->output_rule(replace ? Replace::anything : Replace::nothing);
        const std::vector<std::string> warnings = exporter.write(path, rule);
        if (exporter.is_done_at_once) bench.say("Exported " + path.string());
        // As one notice, since only the last few show.
        if (!warnings.empty()) bench.say(fmt::to_string(fmt::join(warnings, "\n")));
    };
    must(exporter.check(path, bench.document->output_rule(Replace::anything)));
    if (const Result<> free = exporter.check(path, careful); !free) {
        bench.question = {free.error().message + ".", {{"Replace", [write] { write(true); }, true}}};
        return;
    }
    write(false);
}

void ask_to_export_palette(Workbench& bench) {
    const auto write = [&bench](const fs::path& path, const OutputRule& rule) {
        save_palette(bench.editor->objects.target(), path, rule);
        return std::vector<std::string>();
    };
    bench.prompt = {
        "Save",
        "The palette, as .png, .gpl or .hex",
        folder_of(*bench.document),
        suggested_name(*bench.document, "-palette.png"),
        [&bench, write](const fs::path& path) { export_to(bench, path, {check_one_file, write}); },
        {".png", ".gpl", ".hex"}};
}

void keep_camera(Workbench& bench) {
    Document& document = *bench.document;
    io::PictureSetup setup = document.picture();
    const Camera camera = with_lens(bench.navigator.camera(), setup);
    if (bench.look.mode != ViewMode::render || !document.has_own_picture() || document.locked() ||
        setup.camera == camera)
        return;
    setup.camera = camera;
    document.begin_step();
    document.change_picture(setup, document.scene().lighting);
}

void ask_to_save_picture(Workbench& bench) {
    if (bench.still) throw std::runtime_error("The last picture is still being rendered.");
    const auto start = [&bench](const fs::path& path, const OutputRule& rule) {
        keep_camera(bench);
        const Document& document = *bench.document;
        bench.still = std::make_unique<Refinement>(
            shot_of(document, bench.navigator.camera(), bench.look.lighting(document.scene())), false,
            bench.jobs);
        bench.write_still = [&bench, path, rule](const Image& picture) {
            must(write_image(path, picture, rule));
            bench.say("Saved " + path.string());
        };
        return std::vector<std::string>();
    };
    const auto accept = [&bench, start](fs::path path) {
        if (extension_of(path) != ".png") path += ".png";
        export_to(bench, path, {check_one_file, start, false});
    };
    const ImageSize size = bench.document->picture().size;
    bench.prompt = {"Render",
                    fmt::format("The picture at {}x{}, as .png", size.width, size.height),
                    folder_of(*bench.document),
                    suggested_name(*bench.document, ".png"),
                    accept,
                    {".png"}};
}

void finish_saving_picture(Workbench& bench) {
    if (!bench.still || !bench.still->ended()) return;
    const std::unique_ptr<Refinement> ended = std::move(bench.still);
    if (const std::optional<Image> picture = ended->take()) bench.write_still(*picture);
}

}  // namespace karst::app::sandbox

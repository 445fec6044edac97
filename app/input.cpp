// Opens a command's input, warns of options that do not apply to it, and adds the names of helpful options to
// the library's errors.
#include "input.h"

#include <fmt/format.h>

#include <algorithm>

#include "karst/save/check.h"
#include "terminal.h"

#if KARST_HAS_NET
#include "karst/net/transport.h"
#endif

namespace karst::app {
namespace {

/// Adds a warning for each option that was given, but does not apply to this kind of file.
void note_idle_options(VoxelFile& file, const InputOptions& options) {
    const ReadOptions& reading = options.reading;
    const auto check_use = [&](bool given, bool used, const char* remark) {
        if (given && !used) file.warnings.emplace_back(remark);
    };
    check_use(reading.resolution != ReadOptions().resolution || reading.fill ||
                  (reading.z_up && !options.up_fits_output),
              file.kind == FileKind::mesh, "--resolution, --fill and --up are for meshes");
    check_use(reading.height > 0 || !reading.color_map.empty(), file.kind == FileKind::height_map,
              "--height and --color-map are for height maps");
    check_use(!reading.blocks.empty(), file.kind == FileKind::minecraft, "--blocks is for Minecraft builds");
    check_use(!reading.resource_packs.empty(), file.kind == FileKind::minecraft,
              "--resource-pack is for Minecraft builds and worlds");
    check_use(reading.picture != PictureUse::by_content,
              file.kind == FileKind::height_map || file.kind == FileKind::flat_picture,
              "--as is for pictures");
    check_use(!options.dimension.empty(), false, "--dimension is for Minecraft worlds");
    check_use(options.seed != 0, options.seeds_noise, "--seed is for scenes");
}

}  // namespace

io::InputOptions for_library(const InputOptions& options, JobSystem* jobs) {
    return {.reading = options.reading,
            .seed = options.seed,
            .smooth = options.smooth,
            .save = {.read_only = !options.recover},
            .world = {.jobs = jobs, .memory_bytes = options.memory_bytes},
            .print = report,
            .on_read = options.on_read,
            .minecraft = {.dimension = options.dimension}};
}

Result<World> open_saved_world(const std::filesystem::path& path, const OpenOptions& open,
                               const WorldOptions& world) {
    if (io::kind_of(path) != io::InputKind::save)
        return World::open(path, open, world);  // It says what is wrong.
    Result<io::Input> input = io::open(path, {.save = open, .world = world});
    if (!input) return tl::unexpected(input.error());
    std::optional<World>& opened = input->world;
    if (!opened) throw std::runtime_error(path.string() + ": it has changed while it was opened");
    return std::move(*opened);
}

bool names_a_server(std::string_view word) {
#if KARST_HAS_NET
    return net::is_invitation(word);
#else
    return word.starts_with("karst://");
#endif
}

void refuse_invitation(std::string_view word) {
    if (names_a_server(word))
        throw UsageError("this needs a file, not an invitation; only view, edit and info join a server");
}

std::vector<std::string> idle_options_for_world(const InputOptions& options, bool saved) {
    std::vector<std::string> lines;
    if (saved && options.seed != 0)
        lines.emplace_back(
            "--seed does not change a saved world, which keeps the seed that it was made with");
    const bool only_up = options.reading_words == " --up y" || options.reading_words == " --up z";
    if (!options.reading_words.empty() && !(only_up && options.up_fits_output)) {
        lines.push_back(
            fmt::format("{} is for meshes, pictures and Minecraft files, and does not apply to a {}",
                        options.reading_words.substr(1), saved ? "saved world" : "scene"));
    }
    return lines;
}

bool has_minecraft_blocks(io::Input& input) {
    return input.minecraft ||
           (input.world && !input.world->data(io::converted_minecraft_key).value_or("").empty());
}

VoxelFile read_file(const InputOptions& options, JobSystem* jobs) {
    ReadOptions reading = options.reading;
    reading.jobs = jobs;
    reading.on_read = options.on_read;
    VoxelFile file = must(read_voxel_file(options.path, reading));
    note_idle_options(file, options);
    return file;
}

std::string left_out_line(const VoxelFile& file) {
    return fmt::format("left out {}", fmt::join(file.left_out, "; "));
}

std::optional<Scene> load_scene(const InputOptions& options) {
    if (io::kind_of(options.path) != io::InputKind::scene) return std::nullopt;
    return must(io::load_scene(options.path, for_library(options, nullptr)));
}

io::Input load_input(const InputOptions& options, JobSystem* jobs) {
    io::Input input = must(io::open(options.path, for_library(options, jobs)));
    std::vector<std::string> warnings;
    if (input.file) {
        note_idle_options(*input.file, options);
        warnings = input.file->warnings;
        if (options.uses_authored && input.file->format.starts_with("MagicaVoxel")) {
            std::erase_if(input.file->left_out, [](const std::string& part) {
                return part == "cameras" || part == "render settings";
            });
        }
        if (!input.file->left_out.empty() && !options.converts)
            note(fmt::format("{}: {}", options.path, left_out_line(*input.file)));
        if (const int last = input.file->content.frames().last; options.frame > last)
            warnings.push_back(fmt::format(
                "the last frame is {}, so in frame {} only what loops has moved on", last, options.frame));
    } else if (input.kind == io::InputKind::minecraft || (!options.recover && has_minecraft_blocks(input))) {
        VoxelFile as_file{.kind = FileKind::minecraft};
        InputOptions others = options;
        if (input.kind == io::InputKind::minecraft) others.dimension.clear();
        note_idle_options(as_file, others);
        warnings = as_file.warnings;
    } else if (input.world) {
        warnings = idle_options_for_world(options, input.kind == io::InputKind::save);
        if (options.frame > 0 && input.world->scene().models.models().empty())
            warnings.emplace_back("--frame is for models, and it has none");
    }
    for (const std::string& warning : warnings) warn(fmt::format("{}: {}", options.path, warning));
    if (input.world && input.kind != io::InputKind::minecraft) warn_of_problems(*input.world);
    return input;
}

void check_that_it_ends(io::Input& input, const InputOptions& options) {
    if (input.world && !options.region && !must(input.world->bounds()))
        throw UsageError(options.path + ": the world has no end, so it needs --region x0,y0,z0,x1,y1,z1");
}

Volume load_volume(io::Input& input, const InputOptions& options, std::optional<Mesher> drawn_with) {
    check_that_it_ends(input, options);
    Result<Volume> volume =
        input.volume(options.region, options.frame, {.skip_damaged = true, .drawn_with = drawn_with});
    if (input.world) warn_of_problems(*input.world);
    return must(std::move(volume).map_error(with_advice));
}

bool warn_of_problems(World& world) {
    constexpr std::size_t most_shown = 10;
    std::vector<Error> problems = world.take_problems();
    // The last notice about a file that was opened without its unsaved work says so.
    const auto notice =
        std::ranges::find(problems.rbegin(), problems.rend(), ErrorCode::conflict, &Error::code);
    if (notice != problems.rend() && !world.unsaved() && has_unsaved_work(notice->path).value_or(false))
        notice->message += recovery_advice;
    std::ranges::sort(problems, {}, &Error::message);
    for (const Error& problem : std::span(problems).first(std::min(problems.size(), most_shown)))
        warn(problem.message);
    if (problems.size() > most_shown) warn("there are more such problems; 'karst check' lists them");
    return !problems.empty();
}

std::string message_with_advice(const std::exception& failure) {
    const auto* const exception = dynamic_cast<const Exception*>(&failure);
    if (exception == nullptr || io::kind_of(exception->error.path) != io::InputKind::save)
        return failure.what();
    const Error& error = exception->error;
    if (error.code == ErrorCode::damaged)
        return error.message + " ('karst check --repair' saves what it can)";
    return error.message + (error.code == ErrorCode::wrong_format ? "; 'karst check' tells which" : "");
}

Error with_advice(Error error) {
    if (error.code == ErrorCode::out_of_memory)
        error.message += "; --region takes a part, and --memory raises the budget";
    return error;
}

std::filesystem::path name_of_input(const std::filesystem::path& path) {
    std::error_code ignored;
    if (path.filename() != "level.dat" && !is_directory(path, ignored)) return path.filename();
    const std::filesystem::path whole = std::filesystem::absolute(path, ignored).lexically_normal();
    return (whole.has_filename() && whole.filename() != "level.dat" ? whole : whole.parent_path()).filename();
}

std::string extension_of(const std::filesystem::path& path) {
    std::string extension = path.extension().string();
    std::ranges::transform(extension, extension.begin(), [](unsigned char c) { return std::tolower(c); });
    return extension;
}

}  // namespace karst::app

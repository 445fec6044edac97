// Writes frames as numbered pictures, as a GIF, or as a sprite sheet with an atlas in Aseprite's JSON and
// perhaps a normal map. A series that replaces an older one is staged whole, and committed with its last
// frame.
#include "karst/formats/animation_file.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/fail.h"
#include "core/files/file_set.h"
#include "formats/images/encoders.h"
#include "formats/images/normal_map.h"
#include "formats/text.h"
#include "karst/core/version.h"

namespace karst {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

constexpr int longest_side = 32768;
constexpr double most_sheet_pixels = 1 << 26, most_gif_pixels = 1 << 29;
/// Rows wrap here, so that any GPU takes the sheet as a texture.
constexpr int widest_row = 4096;

Json rectangle(glm::ivec2 corner, glm::ivec2 size) {
    return {{"x", corner.x}, {"y", corner.y}, {"w", size.x}, {"h", size.y}};
}

}  // namespace

struct AnimationWriter::State {
    fs::path path;
    glm::ivec2 size;
    int count;
    AnimationOptions options;
    int added = 0;
    std::vector<BytePicture> frames{}, normal_frames{};
    FileSet files{};
    std::vector<std::string> notes{};
    bool replaces_frames = false;  // Then they wait in `files` for the last one.

    [[nodiscard]] bool is_gif() const { return lower_case(path.extension().string()) == ".gif"; }
    [[nodiscard]] fs::path atlas_path() const { return fs::path(path).replace_extension(".json"); }
    [[nodiscard]] fs::path numbered(int frame) const {
        return fs::path(path).replace_filename(
            fmt::format("{}-{:04}{}", path.stem().string(), frame, path.extension().string()));
    }

    [[nodiscard]] int run_length() const {
        return count / std::max(static_cast<int>(options.tags.size()), 1);
    }
    [[nodiscard]] int columns() const {
        return std::clamp((widest_row - options.padding) / (size.x + options.padding), 1, run_length());
    }
    [[nodiscard]] glm::ivec2 cell_of(int frame) const {
        const int rows_a_run = (run_length() - 1) / columns() + 1;
        const int step = frame % run_length();
        return {step % columns(), frame / run_length() * rows_a_run + step / columns()};
    }
    [[nodiscard]] glm::ivec2 grid() const { return {columns(), cell_of(count - 1).y + 1}; }
    [[nodiscard]] glm::ivec2 corner_of(int frame) const {
        return cell_of(frame) * (size + options.padding) + options.padding;
    }
    /// In doubles, since it is asked before it is known to be small.
    [[nodiscard]] glm::dvec2 sheet_size() const {
        return glm::dvec2(grid()) * glm::dvec2(size + options.padding) + 1.0 * options.padding;
    }

    [[nodiscard]] Mark mark(Mark kind = Mark::picture) const {
        return options.rule != nullptr ? kind : Mark::none;
    }
    [[nodiscard]] Result<> check_file(const fs::path& file) const {
        return options.rule != nullptr ? options.rule->check(file) : check_writable(file);
    }
    /// Whether a file is a frame left from an earlier, longer series, and may be deleted.
    [[nodiscard]] bool is_stale_frame(const fs::path& file) const {
        return options.rule != nullptr && read_mark(file) == Mark::frame && options.rule->check(file);
    }
    /// The files that continue the series' numbers, across any short gap.
    [[nodiscard]] std::vector<fs::path> later_frames() const {
        constexpr int longest_gap = 100;
        std::vector<fs::path> found;
        for (int frame = count, last = count; frame < last + longest_gap; ++frame) {
            if (!file_id(numbered(frame))) continue;
            found.push_back(numbered(frame));
            last = frame;
        }
        return found;
    }
    [[nodiscard]] Result<> commit() { return files.commit(std::bind_front(&State::check_file, this)); }

    [[nodiscard]] Result<> check();
    [[nodiscard]] Result<> check_frames();
    [[nodiscard]] Result<> check_sheet() const;
    [[nodiscard]] std::string atlas() const;
    [[nodiscard]] Result<> write_frame(int number, const Image& frame);
    [[nodiscard]] Result<> stage_sheet(const fs::path& file, std::span<const BytePicture> cells,
                                       glm::u8vec4 clear, Mark kind);
    [[nodiscard]] Result<> write_sheet();
    [[nodiscard]] Result<> write_gif();
};

Result<> AnimationWriter::State::check() {
    const std::string name = path.string();
    if (count < 1 || std::min(size.x, size.y) < 1 || std::max(size.x, size.y) > longest_side)
        return fail("{}: an animation needs a frame, of 1 to {} pixels on a side", name, longest_side);
    if (std::isnan(options.fps) || options.fps < 0.01 || options.fps > 50)
        return fail("{}: {} frames a second is not from 0.01 to 50", name, options.fps);
    if (options.sheet) return check_sheet();
    if (options.padding != 0 || options.normal_map)
        return fail("{}: only a sheet can have padding or a normal map", name);
    if (!is_gif()) return check_frames();
    if (1.0 * size.x * size.y * count > most_gif_pixels)
        return fail(ErrorCode::too_large,
                    "{}: {} frames of {}x{} are too much for a GIF; make them fewer or smaller", name, count,
                    size.x, size.y);
    return check_file(path);
}

Result<> AnimationWriter::State::check_frames() {
    if (const auto format = image_format_of(path); !format) return pass_on(format);
    for (int frame = 0; frame < count; ++frame) {
        // Once one name has been tried, a free one beside it needs no trial.
        if (frame > 0 && !file_id(numbered(frame))) continue;
        if (Result<> allowed = check_file(numbered(frame)); !allowed) return allowed;
        replaces_frames = replaces_frames || file_id(numbered(frame));
    }
    replaces_frames = replaces_frames || !later_frames().empty();
    return {};
}

Result<> AnimationWriter::State::check_sheet() const {
    const std::string name = path.string();
    if (lower_case(path.extension().string()) != ".png")
        return fail("{}: a sheet's name must end in .png", name);
    if (!options.tags.empty() && count % options.tags.size() != 0)
        return fail("{}: {} frames do not fall into {} equal runs", name, count, options.tags.size());
    if (options.padding < 0 || options.padding > AnimationOptions::max_padding)
        return fail("{}: a padding of {} is not from 0 to {} pixels", name, options.padding,
                    AnimationOptions::max_padding);
    if (sheet_size().x * sheet_size().y > most_sheet_pixels)
        return fail(ErrorCode::too_large,
                    "{}: {} frames of {}x{} are too much for a sheet; make them fewer or smaller", name,
                    count, size.x, size.y);
    return check_file(path).and_then([&] { return check_file(atlas_path()); }).and_then([&] {
        return options.normal_map ? check_file(normal_map_path(path)) : Result<>();
    });
}

std::string AnimationWriter::State::atlas() const {
    const glm::ivec2 whole(sheet_size());
    Json cells = Json::array();
    for (int i = 0; i < count; ++i) {
        cells.push_back({{"filename", fmt::format("{} {}", path.stem().string(), i)},
                         {"frame", rectangle(corner_of(i), size)},
                         {"rotated", false},
                         {"trimmed", false},
                         {"spriteSourceSize", rectangle({0, 0}, size)},
                         {"sourceSize", {{"w", size.x}, {"h", size.y}}},
                         {"duration", std::lround(1000 / options.fps)}});
    }
    Json tags = Json::array();
    for (const std::string& name : options.tags) {
        const int first = static_cast<int>(tags.size()) * run_length();
        tags.push_back(
            {{"name", name}, {"from", first}, {"to", first + run_length() - 1}, {"direction", "forward"}});
    }
    const Json key{{"frame", 0},
                   {"bounds", rectangle({0, 0}, size)},
                   {"pivot", {{"x", options.pivot.x}, {"y", options.pivot.y}}}};
    const Json slice{{"name", "pivot"}, {"color", "#0000ffff"}, {"keys", Json::array({key})}};
    Json meta{{"app", "Karst"},
              {"version", version()},
              {"image", path.filename().string()},
              {"format", "RGBA8888"},
              {"size", {{"w", whole.x}, {"h", whole.y}}},
              {"scale", "1"},
              {"frameTags", tags},
              {"layers", Json::array()},
              {"slices", Json::array({slice})}};
    if (options.normal_map) meta["normalMap"] = normal_map_path(path).filename().string();
    if (mark() != Mark::none) meta["mark"] = blank_mark;
    return Json{{"frames", cells}, {"meta", meta}}.dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

Result<> AnimationWriter::State::write_frame(int number, const Image& frame) {
    Result<> done =
        encode_image(numbered(number), frame, mark(Mark::frame)).and_then([&](const FileBytes& file) {
            return files.add(numbered(number), std::as_bytes(std::span(file)));
        });
    if (!done) added = count;  // A series with a gap must never be committed.
    if (!done || (replaces_frames && number + 1 < count)) return done;
    if (!replaces_frames) return commit();
    std::vector<fs::path> deleted;
    std::vector<fs::path> left;
    for (const fs::path& file : later_frames()) (is_stale_frame(file) ? deleted : left).push_back(file);
    for (const fs::path& file : deleted) done = done.and_then([&] { return files.remove(file); });
    const auto remark = [&](const std::vector<fs::path>& which, const char* fate) {
        if (!which.empty())
            notes.push_back(
                fmt::format("{} later frames, from {}, {}", which.size(), which[0].string(), fate));
    };
    return done.and_then([&] { return commit(); }).map([&] {
        remark(deleted, "were those of an earlier render, and are deleted");
        remark(left, "are not part of this render, and are left as they were");
    });
}

Result<> AnimationWriter::State::stage_sheet(const fs::path& file, std::span<const BytePicture> cells,
                                             glm::u8vec4 clear, Mark kind) {
    const glm::ivec2 whole(sheet_size());
    BytePicture sheet{whole.x, whole.y, std::vector(static_cast<std::size_t>(whole.x) * whole.y, clear)};
    for (int i = 0; i < count; ++i) {
        const glm::ivec2 corner = corner_of(i);
        for (std::ptrdiff_t y = 0; y < size.y; ++y)
            std::copy_n(cells[i].pixels.begin() + y * size.x, size.x,
                        sheet.pixels.begin() + (corner.y + y) * whole.x + corner.x);
    }
    FileBytes png = encode_png(sheet);
    if (png.empty())
        return fail(ErrorCode::out_of_memory, "{}: the picture could not be encoded", file.string());
    if (mark() != Mark::none) add_blank_mark_to_png(png);
    fill_mark(png, mark(kind));
    return files.add(file, std::as_bytes(std::span(png)));
}

Result<> AnimationWriter::State::write_sheet() {
    const std::string text = atlas();
    FileBytes json(text.begin(), text.end());
    fill_mark(json, mark());
    return stage_sheet(path, frames, glm::u8vec4(0), Mark::picture)
        .and_then([&] { return files.add(atlas_path(), std::as_bytes(std::span(json))); })
        .and_then([&] {
            if (options.normal_map)
                return stage_sheet(normal_map_path(path), normal_frames, clear_normal, Mark::normal_map);
            return options.rule != nullptr ? remove_old_normal_map(files, path, *options.rule) : Result<>();
        })
        .and_then([&] { return commit(); });
}

Result<> AnimationWriter::State::write_gif() {
    const FileBytes gif = encode_gif(frames, options.fps, options.dither, mark());
    if (gif.empty())
        return fail(ErrorCode::out_of_memory, "{}: the animation could not be encoded", path.string());
    return files.add(path, std::as_bytes(std::span(gif))).and_then([&] { return commit(); });
}

AnimationWriter::AnimationWriter(std::unique_ptr<State> state) : state_(std::move(state)) {}
AnimationWriter::AnimationWriter(AnimationWriter&&) noexcept = default;
AnimationWriter& AnimationWriter::operator=(AnimationWriter&&) noexcept = default;
AnimationWriter::~AnimationWriter() = default;

Result<AnimationWriter> AnimationWriter::create(const fs::path& path, glm::ivec2 size, int frame_count,
                                                AnimationOptions options) {
    auto state = std::make_unique<State>(State{path, size, frame_count, std::move(options)});
    if (const Result<> checked = state->check(); !checked) return pass_on(checked);
    return AnimationWriter(std::move(state));
}

std::span<const std::string> AnimationWriter::notes() const {
    return state_->notes;
}

Result<> AnimationWriter::add(const Image& frame) {
    return add(frame, Image());
}

Result<> AnimationWriter::add(const Image& frame, const Image& normals) {
    State& s = *state_;
    if (s.added == s.count || glm::ivec2(frame.width(), frame.height()) != s.size)
        return fail("{}: it takes {} frames of {}x{}", s.path.string(), s.count, s.size.x, s.size.y);
    if (s.options.normal_map && glm::ivec2(normals.width(), normals.height()) != s.size)
        return fail("{}: its normal map needs normals of {}x{} with each frame", s.path.string(), s.size.x,
                    s.size.y);
    const int number = s.added++;
    if (!s.options.sheet && !s.is_gif()) return s.write_frame(number, frame);
    s.frames.push_back(to_bytes(frame));
    if (s.options.normal_map) s.normal_frames.push_back(normals_to_bytes(normals, s.frames.back()));
    if (s.added < s.count) return {};
    return s.options.sheet ? s.write_sheet() : s.write_gif();
}

}  // namespace karst

// Palettes from GIMP's .gpl, lists of hex colours, and PNG strips. The text formats have a colour on each
// line and no library of their own, so they are parsed here.
#include "karst/formats/palette_file.h"

#include <algorithm>
#include <glm/vec2.hpp>
#include <numeric>

#include "core/file.h"
#include "core/files/file_set.h"
#include "formats/bad_file.h"
#include "formats/images/encoders.h"
#include "formats/numbers.h"
#include "formats/pictures/picture_decoder.h"
#include "formats/text.h"
#include "karst/formats/image_file.h"

namespace karst {
namespace {

using Palette = std::vector<Srgb8>;

constexpr std::size_t most_colors = 65535, most_text_bytes = 16 << 20;

/// The size of the cells that an enlarged strip or grid is made of: the greatest common divisor of the places
/// where the colour changes.
glm::ivec2 cell_size(const Image& image) {
    glm::ivec2 size(image.width(), image.height());
    // A single row or column is not enlarged, so colours that repeat keep their numbers.
    if (std::min(size.x, size.y) == 1) return {1, 1};
    for (int y = 0; y < image.height(); ++y) {
        for (int x = 0; x < image.width(); ++x) {
            if (x > 0 && image.at(x, y) != image.at(x - 1, y)) size.x = std::gcd(size.x, x);
            if (y > 0 && image.at(x, y) != image.at(x, y - 1)) size.y = std::gcd(size.y, y);
        }
    }
    return size;
}

Palette colors_of(const Image& image) {
    const glm::ivec2 cell = cell_size(image);
    Palette colors;
    for (int y = 0; y < image.height(); y += cell.y) {
        for (int x = 0; x < image.width(); x += cell.x) {
            const glm::vec4 pixel = image.at(x, y);
            if (pixel.a > 0) colors.push_back(to_srgb8(glm::vec3(pixel) / pixel.a));
        }
    }
    return colors;
}

/// Three numbers, which an alpha or a name may follow.
std::optional<Srgb8> parse_gimp_color(std::string_view line) {
    std::array<std::uint8_t, 3> rgb{};
    for (std::uint8_t& channel : rgb) {
        const std::string_view word = line.substr(0, line.find_first_of(" \t"));
        const auto value = parse_number<std::uint8_t>(word);
        if (!value) return std::nullopt;
        channel = *value;
        line = trimmed(line.substr(word.size()));
    }
    return Srgb8{rgb[0], rgb[1], rgb[2]};
}

bool is_gimp_remark(std::string_view line) {
    const std::string lower = lower_case(line);
    return std::ranges::any_of(std::array{"gimp palette", "name:", "columns:", "channels:", "#"},
                               [&](const char* start) { return lower.starts_with(start); });
}

bool is_hex_remark(std::string_view line) {
    return line.starts_with(';') || line.starts_with("//") || line.starts_with("# ") || line == "#";
}

Result<Palette> parse_text(std::string_view text, const std::string& name) {
    const std::vector<std::string_view> lines = lines_of(text);
    const bool is_gimp = std::ranges::any_of(
        lines, [](std::string_view line) { return lower_case(line).starts_with("gimp palette"); });
    Palette colors;
    for (std::size_t i = 0; i < lines.size(); ++i) {
        const std::string_view line = lines[i];
        if (line.empty() || (is_gimp ? is_gimp_remark(line) : is_hex_remark(line))) continue;
        std::optional<Srgb8> color = is_gimp ? parse_gimp_color(line) : std::nullopt;
        if (const Result<Srgb8> hex = parse_srgb8(line); hex && !is_gimp) color = *hex;
        if (!color) {
            const std::string cause =
                fmt::format("expected {}, not '{}'",
                            is_gimp ? "red, green and blue, from 0 to 255" : "a colour such as #ff8800",
                            line.substr(0, 60));
            return tl::unexpected(in_text_file(name, at_line(i + 1, {cause, ErrorCode::damaged})));
        }
        colors.push_back(*color);
    }
    return colors;
}

Result<Palette> read_colors(const std::filesystem::path& path) {
    const auto bytes = read_file(path, most_text_bytes + 1);
    if (!bytes) return pass_on(bytes);
    if (is_png(*bytes)) return read_png(path).map(colors_of);
    const Result<std::string> text = guarded([&] { return plain_text(*bytes); });
    if (!text) return tl::unexpected(in_file(path, text.error()));
    if (bytes->size() > most_text_bytes || text->find('\0') != std::string::npos)
        return fail_on(path, ErrorCode::wrong_format, "it is not a PNG, .gpl or .hex palette");
    return parse_text(*text, path.string());
}

/// Clear pixels are no colours, so they pad the picture.
BytePicture picture_of_palette(std::span<const Srgb8> colors) {
    constexpr int widest = 4096;  // That `read_png` takes.
    const auto count = static_cast<int>(colors.size());
    const int across = count <= widest ? count : widest - 1;
    // MagicaVoxel's strip has a 256th pixel, which stands for no colour.
    BytePicture picture{count == 255 ? 256 : count, 1, {}};
    // A clear last row and column keep a grid with repeats from being taken for an enlarged one.
    if (count > widest) picture = {widest, (count + across - 1) / across + 1, {}};
    picture.pixels.resize(static_cast<std::size_t>(picture.width) * picture.height, glm::u8vec4(0));
    for (int i = 0; i < count; ++i)
        picture.pixels[i / across * picture.width + i % across] = {colors[i].r, colors[i].g, colors[i].b,
                                                                   255};
    return picture;
}

FileBytes gimp_text_of(std::span<const Srgb8> colors, std::string name) {
    std::ranges::replace_if(name, [](unsigned char c) { return c < ' '; }, ' ');
    std::string text = fmt::format("GIMP Palette\nName: {}\nColumns: 8\n#\n", name);
    for (const Srgb8 c : colors)
        text += fmt::format("{0:3} {1:3} {2:3}\t{0:02x}{1:02x}{2:02x}\n", c.r, c.g, c.b);
    return {text.begin(), text.end()};
}

FileBytes hex_text_of(std::span<const Srgb8> colors) {
    std::string text;
    for (const Srgb8 c : colors) text += fmt::format("{:02x}{:02x}{:02x}\n", c.r, c.g, c.b);
    return {text.begin(), text.end()};
}

}  // namespace

Result<> write_palette(const std::filesystem::path& path, std::span<const Srgb8> colors,
                       const OutputRule& rule) {
    const std::string extension = lower_case(path.extension().string());
    if (extension != ".png" && extension != ".gpl" && extension != ".hex")
        return fail_on(path, ErrorCode::wrong_format, "a palette's name must end in .png, .gpl or .hex");
    if (colors.empty() || colors.size() > most_colors)
        return fail_on(path, colors.empty() ? ErrorCode::invalid_argument : ErrorCode::too_large,
                       "there are {} colours, but a palette has from 1 to {}", colors.size(), most_colors);
    if (Result<> allowed = rule.check(path); !allowed) return allowed;
    // It gets no mark, since a later render must not replace an artist's palette.
    FileBytes bytes;
    if (extension == ".png") bytes = encode_png(picture_of_palette(colors));
    if (extension == ".gpl") bytes = gimp_text_of(colors, path.stem().string());
    if (extension == ".hex") bytes = hex_text_of(colors);
    if (bytes.empty()) return fail_on(path, ErrorCode::out_of_memory, "the picture could not be encoded");
    return write_file(path, bytes, std::bind_front(&OutputRule::check, &rule));
}

Result<Palette> read_palette(const std::filesystem::path& path) {
    Result<Palette> colors = read_colors(path);
    if (colors && (colors->empty() || colors->size() > most_colors))
        return fail_on(path, colors->empty() ? ErrorCode::damaged : ErrorCode::too_large,
                       "it has {} colours, but a palette has from 1 to {}", colors->size(), most_colors);
    return colors;
}

}  // namespace karst

// Radiance pictures, after Ward, "Real pixels" (Graphics Gems II). stb_image reads them too, but takes a
// file that is cut short for a whole one, and refuses a header with CRLF.
#include <cmath>

#include "core/byte_reader.h"
#include "core/fail.h"
#include "core/file.h"
#include "formats/numbers.h"
#include "karst/formats/image_file.h"

namespace karst {
namespace {

constexpr std::string_view hdr_magic = "#?";
constexpr int max_hdr_side = 1 << 15, max_hdr_pixels = 1 << 27;

struct Layout {
    int width, height;
    bool bottom_up;
};

Result<Layout> read_header(ByteReader& reader) {
    if (reader.text(hdr_magic.size()) != hdr_magic)
        return fail(ErrorCode::wrong_format, "not a Radiance .hdr picture: it does not start with '#?'");
    reader.line();
    for (std::string_view line = reader.line(); !line.empty(); line = reader.line()) {
        if (line.starts_with("FORMAT=") && line.find("xyze") != std::string_view::npos) {
            return fail(ErrorCode::unsupported, "the picture's colours are XYZ, and only RGB is supported");
        }
    }
    const std::string_view size = reader.line();
    if (reader.overrun()) return fail(ErrorCode::damaged, "the file is cut short inside its header");
    const std::size_t x = size.find("+X");
    if ((!size.starts_with("-Y") && !size.starts_with("+Y")) || x == std::string_view::npos) {
        return fail(ErrorCode::unsupported, "the picture's size is not given as '-Y height +X width'");
    }
    const int height = parse_number<int>(size.substr(2, x - 2)).value_or(0);
    const int width = parse_number<int>(size.substr(x + 2)).value_or(0);
    if (std::min(width, height) < 1 || std::max(width, height) > max_hdr_side) {
        return fail(std::min(width, height) < 1 ? ErrorCode::damaged : ErrorCode::too_large,
                    "a side of the picture is not from 1 to {}", max_hdr_side);
    }
    if (width * height > max_hdr_pixels)
        return fail(ErrorCode::too_large, "the picture is {}x{}, and the limit is {} pixels", width, height,
                    max_hdr_pixels);
    return Layout{width, height, size[0] == '+'};
}

/// Fills `row` with four bytes for each pixel. False if a run is impossible.
bool read_row(ByteReader& reader, std::span<std::uint8_t> row) {
    const std::size_t width = row.size() / 4;
    const auto start = ByteReader(reader).bytes(4);
    const bool in_runs = width >= 8 && !start.empty() && start[0] == 2 && start[1] == 2 && start[2] < 128;
    if (!in_runs) {
        std::ranges::copy(reader.bytes(row.size()), row.begin());
        return true;
    }
    reader.bytes(4);
    if (start[2] * std::size_t{256} + start[3] != width) return false;
    for (std::size_t channel = 0; channel < 4; ++channel) {
        for (std::size_t x = 0; x < width;) {
            const std::size_t code = reader.u8();
            const bool repeats = code > 128;
            const std::size_t end = x + (repeats ? code - 128 : code);
            if (end == x || end > width) return false;
            const std::uint8_t repeated = repeats ? reader.u8() : 0;
            for (; x < end; ++x) row[4 * x + channel] = repeats ? repeated : reader.u8();
        }
    }
    return true;
}

Result<Image> decode_hdr(std::span<const std::uint8_t> bytes) {
    ByteReader reader(bytes);
    const Result<Layout> layout = read_header(reader);
    if (!layout) return pass_on(layout);
    // A dry run first, so that a size which the file cannot back takes no memory.
    std::vector<std::uint8_t> row(std::size_t{4} * layout->width);
    ByteReader trial = reader;
    for (int y = 0; y < layout->height; ++y) {
        const bool valid = read_row(trial, row);
        if (trial.overrun())
            return fail(ErrorCode::damaged, "the file is cut short in row {} of {}", y + 1, layout->height);
        if (!valid) return fail(ErrorCode::damaged, "row {} of the picture is damaged", y + 1);
    }
    Image image(layout->width, layout->height);
    for (int y = 0; y < layout->height; ++y) {
        read_row(reader, row);
        for (int x = 0; x < layout->width; ++x) {
            const auto pixel = std::span(row).subspan(std::size_t{4} * x, 4);
            const float scale = pixel[3] == 0 ? 0 : std::ldexp(1.0f, pixel[3] - 136);
            image.at(x, layout->bottom_up ? layout->height - 1 - y : y) = {
                glm::vec3(pixel[0], pixel[1], pixel[2]) * scale, 1};
        }
    }
    return image;
}

}  // namespace

Result<Image> read_hdr(const std::filesystem::path& path) {
    auto bytes = read_file(path, hdr_magic.size());
    if (bytes && std::ranges::equal(*bytes, hdr_magic)) bytes = read_file(path);
    if (!bytes) return pass_on(bytes);
    Result<Image> image = decode_hdr(*bytes);
    if (!image) return tl::unexpected(in_file(path, image.error()));
    return image;
}

}  // namespace karst

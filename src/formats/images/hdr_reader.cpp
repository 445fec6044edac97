// Reads Radiance pictures, after Ward's "Real pixels" (Graphics Gems II) and Radiance's own color.c and
// resolu.c. stb_image reads them too, but takes a file that is cut short for a whole one, and knows neither
// the first kind of run nor seven of the eight orientations.
#include <algorithm>
#include <array>
#include <cmath>
#include <glm/common.hpp>
#include <glm/mat3x3.hpp>
#include <glm/matrix.hpp>
#include <optional>

#include "core/byte_reader.h"
#include "core/fail.h"
#include "core/file.h"
#include "formats/numbers.h"
#include "formats/text.h"
#include "karst/formats/image_file.h"

namespace karst {
namespace {

constexpr std::string_view hdr_magic = "#?";
constexpr int max_hdr_side = 1 << 15, max_hdr_pixels = 1 << 27;

/// One half of the line that gives the size, such as "-Y 512".
struct ScanAxis {
    int axis = 0;  ///< 0 across the picture, and 1 down it.
    bool backwards = false;
    int count = 0;

    [[nodiscard]] int pixel(int step) const { return backwards ? count - 1 - step : step; }
};

struct HdrLayout {
    ScanAxis rows, columns;  ///< How the file's rows follow each other, and how the pixels of one do.
    bool is_xyz;
};

/// Radiance's Y points up, so the usual "-Y" runs from the top down.
std::optional<ScanAxis> take_scan_axis(std::string_view& line) {
    line = trimmed(line);
    const std::string_view name = line.substr(0, 2);
    if (name != "+X" && name != "-X" && name != "+Y" && name != "-Y") return std::nullopt;
    line.remove_prefix(2);
    return ScanAxis{name[1] == 'Y' ? 1 : 0, name == "-X" || name == "+Y",
                    parse_number<int>(take_word(line)).value_or(0)};
}

Result<HdrLayout> read_hdr_header(ByteReader& reader) {
    if (reader.text(hdr_magic.size()) != hdr_magic)
        return fail(ErrorCode::wrong_format, "not a Radiance .hdr picture: it does not start with '#?'");
    reader.line();
    std::string_view format = "32-bit_rle_rgbe";
    for (std::string_view line = reader.line(); !line.empty(); line = reader.line()) {
        if (take_until(line, '=') == "FORMAT") format = trimmed(line);
    }
    std::string_view size = reader.line();
    if (reader.overrun()) return fail(ErrorCode::damaged, "the file is cut short inside its header");
    if (!format.ends_with("rgbe") && !format.ends_with("xyze"))
        return fail(ErrorCode::unsupported, "its format is '{}', and only RGBE and XYZE are read",
                    excerpt(format));
    const std::optional<ScanAxis> rows = take_scan_axis(size);
    const std::optional<ScanAxis> columns = take_scan_axis(size);
    if (!rows || !columns || rows->axis == columns->axis)
        return fail(ErrorCode::damaged,
                    "the picture's size is not given in a form such as '-Y height +X width'");
    const auto [shorter, longer] = std::minmax(rows->count, columns->count);
    if (shorter < 1 || longer > max_hdr_side) {
        return fail(shorter < 1 ? ErrorCode::damaged : ErrorCode::too_large,
                    "a side of the picture is not from 1 to {}", max_hdr_side);
    }
    if (shorter * longer > max_hdr_pixels)
        return fail(ErrorCode::too_large, "the picture is {}x{}, and the limit is {} pixels", columns->count,
                    rows->count, max_hdr_pixels);
    return HdrLayout{*rows, *columns, format.ends_with("xyze")};
}

/// From CIE XYZ in lumens to Radiance's RGB in watts, whose white has equal energy and 179 lumens to the
/// watt.
glm::mat3 radiance_from_xyz() {
    glm::mat3 primaries({0.64f, 0.33f, 0.03f}, {0.29f, 0.60f, 0.11f}, {0.15f, 0.06f, 0.79f});
    const glm::vec3 in_white = glm::inverse(primaries) * glm::vec3(179);
    for (int i = 0; i < 3; ++i) primaries[i] *= in_white[i];
    return glm::inverse(primaries);
}

/// Reads whole pixels. One of (1, 1, 1, n) repeats the last n times, and each such pixel that follows at once
/// gives a higher byte of the count. As in Radiance, a run stops at the row's end.
bool read_old_row(ByteReader& reader, std::span<std::uint8_t> row) {
    int shift = 0;
    for (std::size_t at = 0; at < row.size();) {
        std::span<const std::uint8_t> pixel = reader.bytes(4);
        if (pixel.empty()) return false;
        const bool is_run = pixel[0] == 1 && pixel[1] == 1 && pixel[2] == 1;
        if (is_run && at == 0) return false;
        std::size_t count = is_run ? std::size_t{pixel[3]} << shift : 1;
        shift = is_run ? std::min(shift + 8, 16) : 0;
        if (is_run) pixel = row.subspan(at - 4, 4);
        for (; count > 0 && at < row.size(); --count, at += 4) std::ranges::copy(pixel, &row[at]);
    }
    return true;
}

/// Fills `row` with four bytes for each pixel. False if a run is impossible.
bool read_row(ByteReader& reader, std::span<std::uint8_t> row) {
    const std::size_t width = row.size() / 4;
    const auto start = ByteReader(reader).bytes(4);
    // The second kind of run keeps the channels apart, and only rows of these widths can have it.
    const bool by_channel =
        width >= 8 && width < 0x8000 && !start.empty() && start[0] == 2 && start[1] == 2 && start[2] < 128;
    if (!by_channel) return read_old_row(reader, row);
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
    const Result<HdrLayout> layout = read_hdr_header(reader);
    if (!layout) return pass_on(layout);
    const auto [rows, columns, is_xyz] = *layout;
    // A dry run first, so that a size which the file cannot back takes no memory.
    std::vector<std::uint8_t> row(std::size_t{4} * columns.count);
    ByteReader trial = reader;
    for (int y = 0; y < rows.count; ++y) {
        const bool valid = read_row(trial, row);
        if (trial.overrun())
            return fail(ErrorCode::damaged, "the file is cut short in row {} of {}", y + 1, rows.count);
        if (!valid) return fail(ErrorCode::damaged, "row {} of the picture is damaged", y + 1);
    }
    // The old kind of run can fill a vast picture from a few bytes a row. The newer kind gives under 64
    // pixels a byte.
    if (std::size_t{1} * rows.count * columns.count > (std::size_t{1} << 23) + 64 * bytes.size()) {
        return fail(ErrorCode::too_large, "the picture is {}x{}, which is too large for a file of {} bytes",
                    columns.count, rows.count, bytes.size());
    }
    const glm::mat3 from_xyz = radiance_from_xyz();
    Image image = rows.axis == 1 ? Image(columns.count, rows.count) : Image(rows.count, columns.count);
    std::array<int, 2> place{};
    for (int y = 0; y < rows.count; ++y) {
        read_row(reader, row);
        place[rows.axis] = rows.pixel(y);
        for (int x = 0; x < columns.count; ++x) {
            const auto pixel = std::span(row).subspan(std::size_t{4} * x, 4);
            const float scale = pixel[3] == 0 ? 0 : std::ldexp(1.0f, pixel[3] - 136);
            const glm::vec3 color = glm::vec3(pixel[0], pixel[1], pixel[2]) * scale;
            place[columns.axis] = columns.pixel(x);
            image.at(place[0], place[1]) = {is_xyz ? glm::max(from_xyz * color, 0.0f) : color, 1};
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

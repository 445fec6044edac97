// Codes a picture as its size and its raw pixels. Pixels pass through a small buffer, so that a large picture
// is not copied whole. A reader that only checks a save goes through the same bytes without keeping them.
#include "save/codecs/material_codec.h"

#include <cstring>

#include "core/srgb8_pixel.h"

namespace karst::save {
namespace {

static_assert(std::endian::native == std::endian::little && sizeof(glm::vec4) == 16,
              "Pixels are copied to and from a record as they lie in memory.");

/// Pixels pass through a buffer of this many.
constexpr std::size_t pixel_batch = 4096;

std::span<std::uint8_t> bytes_of_pixels(std::span<glm::vec4> pixels) {
    return {reinterpret_cast<std::uint8_t*>(pixels.data()), pixels.size_bytes()};
}

/// Appends the 8-bit form of each pixel, up to the first that has none. Returns whether all had one.
bool append_exact(std::span<const glm::vec4> pixels, std::vector<glm::u8vec4>& bytes) {
    for (const glm::vec4& pixel : pixels) {
        const std::optional<glm::u8vec4> exact = exact_srgb8(pixel);
        if (!exact) return false;
        bytes.push_back(*exact);
    }
    return true;
}

/// Reads past float pixels without keeping them. It counts the same memory as `read_pixels`, so it fails on
/// the same records.
void skip_pixels(Reader& in, std::size_t count) {
    std::vector<glm::vec4> batch;
    bool exact = in.format == 1;
    for (std::size_t left = count; left > 0; left -= batch.size()) {
        batch.resize(std::min(pixel_batch, left));
        in.raw(bytes_of_pixels(batch));
        exact = exact && std::ranges::all_of(batch, [](glm::vec4 p) { return exact_srgb8(p).has_value(); });
    }
    if (!exact) in.count_memory(count, sizeof(glm::vec4) - sizeof(glm::u8vec4));
}

/// Reads 8-bit pixels. If the reader keeps no pictures, the result holds only the last batch.
std::vector<glm::u8vec4> read_srgb8(Reader& in, std::size_t count) {
    std::vector<glm::u8vec4> pixels;
    if (in.keeps_pictures) pixels.reserve(count);
    for (std::size_t left = count; left > 0;) {
        const std::size_t batch = std::min(pixel_batch, left);
        pixels.resize((in.keeps_pictures ? pixels.size() : 0) + batch);
        in.raw(
            {reinterpret_cast<std::uint8_t*>(&pixels[pixels.size() - batch]), batch * sizeof(glm::u8vec4)});
        left -= batch;
    }
    return pixels;
}

/// Reads float pixels. Format 1 stored every picture as floats, so a picture from it is kept in 8 bits if
/// that loses nothing.
Image read_pixels(Reader& in, int width, int height) {
    const std::size_t count = static_cast<std::size_t>(width) * height;
    std::vector<glm::u8vec4> bytes;
    bytes.reserve(count);
    std::vector<glm::vec4> batch;
    while (bytes.size() < count) {
        const std::size_t start = bytes.size();
        batch.resize(std::min(pixel_batch, count - start));
        in.raw(bytes_of_pixels(batch));
        if (in.format == 1 && append_exact(batch, bytes)) continue;

        in.count_memory(count, sizeof(glm::vec4) - sizeof(glm::u8vec4));
        Image floats(width, height);
        const std::span<glm::vec4> pixels = floats.pixels();
        std::ranges::transform(bytes, pixels.begin(), pixel_from_srgb8);
        std::ranges::copy(batch, pixels.subspan(start).begin());
        in.raw(bytes_of_pixels(pixels.subspan(start + batch.size())));
        return floats;
    }
    return Image::from_srgb8(width, height, std::move(bytes));
}

}  // namespace

void describe(Writer& out, std::shared_ptr<const Image>& image) {
    const std::size_t count = image ? static_cast<std::size_t>(image->width()) * image->height() : 0;
    out(image ? image->width() : 0, count);
    if (count == 0) return;
    const std::span<const glm::u8vec4> bytes = image->srgb8();
    const std::span<const std::byte> raw = bytes.empty() ? as_bytes(image->pixels()) : as_bytes(bytes);
    out(!bytes.empty());
    out.count_memory(1, sizeof(Image) + raw.size());
    Bytes piece;
    for (std::size_t at = 0; at < raw.size(); at += piece.size()) {
        piece.resize(std::min(raw.size() - at, pixel_batch * sizeof(glm::vec4)));
        std::memcpy(piece.data(), &raw[at], piece.size());
        out.raw(piece);
    }
}

void describe(Reader& in, std::shared_ptr<const Image>& image) {
    const int width = in.read<int>();
    const auto count = in.read<std::uint64_t>();
    if (count == 0) return;
    if (width <= 0 || count % width != 0) damaged("a picture in it has no whole number of rows");
    in.count_memory(1, sizeof(Image));
    in.count_memory(count, sizeof(glm::u8vec4));
    const auto height = static_cast<int>(count / width);
    if (in.format > 1 && in.read<bool>()) {
        std::vector<glm::u8vec4> pixels = read_srgb8(in, count);
        if (in.keeps_pictures)
            image = std::make_shared<Image>(Image::from_srgb8(width, height, std::move(pixels)));
    } else if (in.keeps_pictures) {
        image = std::make_shared<Image>(read_pixels(in, width, height));
    } else {
        skip_pixels(in, count);
    }
}

}  // namespace karst::save

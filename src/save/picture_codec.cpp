#include "save/picture_codec.h"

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

/// Fails where `read_pixels` would.
void skip_pixels(Reader& in, std::size_t count) {
    std::vector<glm::vec4> batch;
    bool exact = true;
    for (std::size_t left = count; left > 0; left -= batch.size()) {
        batch.resize(std::min(pixel_batch, left));
        in.raw(bytes_of_pixels(batch));
        exact = exact && std::ranges::all_of(batch, [](glm::vec4 p) { return exact_srgb8(p).has_value(); });
    }
    if (!exact) in.count_memory(count, sizeof(glm::vec4) - sizeof(glm::u8vec4));
}

Image read_pixels(Reader& in, int width, int height) {
    const std::size_t count = static_cast<std::size_t>(width) * height;
    std::vector<glm::u8vec4> bytes;
    bytes.reserve(count);
    std::vector<glm::vec4> batch;
    while (bytes.size() < count) {
        const std::size_t start = bytes.size();
        batch.resize(std::min(pixel_batch, count - start));
        in.raw(bytes_of_pixels(batch));
        if (append_exact(batch, bytes)) continue;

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
    const Image none;
    const Image& shown = image ? *image : none;
    const std::size_t count = static_cast<std::size_t>(shown.width()) * shown.height();
    out(shown.width(), count);
    if (count == 0) return;
    out.count_memory(1, sizeof(Image) + std::min(shown.memory_bytes(), count * sizeof(glm::vec4)));
    std::vector<glm::vec4> row(shown.width());
    for (int y = 0; y < shown.height(); ++y) {
        for (int x = 0; x < shown.width(); ++x) row[x] = shown.at(x, y);
        out.raw(bytes_of_pixels(row));
    }
}

void describe(Reader& in, std::shared_ptr<const Image>& image) {
    const int width = in.read<int>();
    const auto count = in.read<std::uint64_t>();
    if (count == 0) return;
    if (width <= 0 || count % width != 0) damaged("a picture in it has no whole number of rows");
    in.count_memory(1, sizeof(Image));
    in.count_memory(count, sizeof(glm::u8vec4));
    if (in.keeps_pictures) {
        image = std::make_shared<Image>(read_pixels(in, width, static_cast<int>(count / width)));
    } else {
        skip_pixels(in, count);
    }
}

}  // namespace karst::save

// Decodes PNG with libspng and JPEG with stb_image. The size in the header is checked against the limits
// before any pixels are allocated.
#include "formats/pictures/picture_decoder.h"

#include <spng.h>
#include <stb_image.h>

#include <algorithm>
#include <array>
#include <memory>

#include "core/file.h"
#include "formats/bad_file.h"
#include "formats/limits.h"
#include "karst/formats/image_file.h"

namespace karst {
namespace {

void check_sides(std::int64_t width, std::int64_t height, std::int64_t max_side) {
    if (std::max(width, height) > max_side)
        throw_error(ErrorCode::too_large, "the picture is {}x{}, but may be at most {} on a side", width,
                    height, max_side);
    if (static_cast<std::size_t>(width * height) > limits::pixels)
        throw_error(ErrorCode::too_large, "the picture is {}x{}, but may have at most {} pixels", width,
                    height, limits::pixels);
}

class PngDecoder {
public:
    PngDecoder(std::span<const std::uint8_t> bytes, const ReadOptions& options, std::int64_t max_side) {
        if (!context_) throw std::bad_alloc();
        spng_set_png_buffer(context_.get(), bytes.data(), bytes.size());
        spng_set_chunk_limits(context_.get(), limits::unpacked_bytes / 8, limits::unpacked_bytes / 4);
        if (spng_get_ihdr(context_.get(), &header) != 0) refuse("the picture's header is damaged");
        check_sides(header.width, header.height, max_side);
        if (count() * header.bit_depth / 8 > bytes.size() * limits::deflate_ratio) refuse_damage();
        limits::request_memory(options, count() * sizeof(glm::u8vec4));
    }

    template <class Pixel>
    std::vector<Pixel> pixels(spng_format format) {
        std::vector<Pixel> all(count());
        if (spng_decode_image(context_.get(), all.data(), all.size() * sizeof(Pixel), format,
                              SPNG_DECODE_TRNS) != 0)
            refuse_damage();
        return all;
    }

    spng_ihdr header{};

private:
    [[nodiscard]] std::size_t count() const { return std::size_t{header.width} * header.height; }
    [[noreturn]] static void refuse_damage() { refuse("the picture is damaged or cut short"); }

    std::unique_ptr<spng_ctx, void (*)(spng_ctx*)> context_{spng_ctx_new(0), spng_ctx_free};
};

BytePicture decode_jpeg(std::span<const std::uint8_t> bytes, const ReadOptions& options, int max_side) {
    const auto size = static_cast<int>(std::min(bytes.size(), limits::unpacked_bytes));
    BytePicture picture;
    if (stbi_info_from_memory(bytes.data(), size, &picture.width, &picture.height, nullptr) == 0)
        refuse("the picture's header is damaged");
    check_sides(picture.width, picture.height, max_side);
    limits::request_memory(options, sizeof(glm::u8vec4) * picture.width * picture.height);
    const std::unique_ptr<stbi_uc, void (*)(void*)> decoded(
        stbi_load_from_memory(bytes.data(), size, &picture.width, &picture.height, nullptr, 4),
        stbi_image_free);
    if (!decoded) refuse("the picture is damaged or cut short");
    picture.pixels.resize(static_cast<std::size_t>(picture.width) * picture.height);
    std::ranges::copy_n(decoded.get(), std::ssize(picture.pixels) * 4, &picture.pixels[0].r);
    return picture;
}

template <class Pixel>
std::vector<std::uint16_t> levels_of(const std::vector<Pixel>& pixels, int scale) {
    std::vector<std::uint16_t> levels(pixels.size());
    std::ranges::transform(pixels, levels.begin(), [&](Pixel p) {
        return static_cast<std::uint16_t>((p.r + p.g + p.b) * scale / 3);
    });
    return levels;
}

constexpr int max_png_side = 4096;
constexpr std::size_t max_png_bytes = 256 << 20;

Image decode_png(std::span<const std::uint8_t> bytes) {
    if (!is_png(bytes)) throw_error(ErrorCode::wrong_format, "it is not a PNG picture");
    BytePicture picture = decode_picture(bytes, {}, max_png_side);
    return Image::from_srgb8(picture.width, picture.height, std::move(picture.pixels));
}

}  // namespace

bool is_png(std::span<const std::uint8_t> bytes) {
    constexpr std::array<std::uint8_t, 8> signature{0x89, 'P', 'N', 'G', '\r', '\n', 0x1A, '\n'};
    return bytes.size() >= signature.size() && std::ranges::equal(bytes.first(signature.size()), signature);
}

bool is_jpeg(std::span<const std::uint8_t> bytes) {
    return bytes.size() >= 3 && bytes[0] == 0xFF && bytes[1] == 0xD8 && bytes[2] == 0xFF;
}

BytePicture decode_picture(std::span<const std::uint8_t> bytes, const ReadOptions& options, int max_side) {
    if (is_jpeg(bytes)) return decode_jpeg(bytes, options, max_side);
    if (!is_png(bytes)) throw_error(ErrorCode::wrong_format, "it is neither a PNG nor a JPEG picture");
    PngDecoder png(bytes, options, max_side);
    return {static_cast<int>(png.header.width), static_cast<int>(png.header.height),
            png.pixels<glm::u8vec4>(SPNG_FMT_RGBA8)};
}

GreyPicture decode_grey_png(std::span<const std::uint8_t> bytes, const ReadOptions& options) {
    PngDecoder png(bytes, options, limits::side);
    return {static_cast<int>(png.header.width), static_cast<int>(png.header.height),
            png.header.bit_depth == 16 ? levels_of(png.pixels<glm::u16vec4>(SPNG_FMT_RGBA16), 1)
                                       : levels_of(png.pixels<glm::u8vec4>(SPNG_FMT_RGBA8), 257)};
}

Result<Image> read_png(const std::filesystem::path& path) {
    const auto bytes = read_file(path, max_png_bytes);
    if (!bytes) return pass_on(bytes);
    Result<Image> image = guarded([&] { return decode_png(*bytes); });
    if (!image) return tl::unexpected(in_file(path, image.error()));
    return image;
}

}  // namespace karst

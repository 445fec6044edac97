// Decodes PNG with libspng, WebP with libwebp, and JPEG, BMP and TGA with stb_image. The size in the header
// is checked against the limits before any pixels are allocated.
#include "formats/pictures/picture_decoder.h"

#include <spng.h>
#include <stb_image.h>
#include <webp/decode.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>
#include <optional>

#include "core/byte_reader.h"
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

[[noreturn]] void refuse_damaged_picture() {
    refuse("the picture is damaged or cut short");
}

class PngDecoder {
public:
    PngDecoder(std::span<const std::uint8_t> bytes, const ReadOptions& options, std::int64_t max_side) {
        if (!context_) throw std::bad_alloc();
        spng_set_png_buffer(context_.get(), bytes.data(), bytes.size());
        spng_set_chunk_limits(context_.get(), limits::unpacked_bytes / 8, limits::unpacked_bytes / 4);
        if (spng_get_ihdr(context_.get(), &header) != 0) refuse("the picture's header is damaged");
        check_sides(header.width, header.height, max_side);
        if (count() * header.bit_depth / 8 > bytes.size() * limits::deflate_ratio) refuse_damaged_picture();
        limits::request_memory(options, count() * sizeof(glm::u8vec4));
    }

    template <class Pixel>
    std::vector<Pixel> pixels(spng_format format) {
        std::vector<Pixel> all(count());
        if (spng_decode_image(context_.get(), all.data(), all.size() * sizeof(Pixel), format,
                              SPNG_DECODE_TRNS) != 0)
            refuse_damaged_picture();
        return all;
    }

    spng_ihdr header{};

private:
    [[nodiscard]] std::size_t count() const { return std::size_t{header.width} * header.height; }

    std::unique_ptr<spng_ctx, void (*)(spng_ctx*)> context_{spng_ctx_new(0), spng_ctx_free};
};

BytePicture copy_of_rgba(const std::uint8_t* decoded, int width, int height) {
    if (decoded == nullptr || width <= 0 || height <= 0) refuse_damaged_picture();
    BytePicture picture{width, height, std::vector<glm::u8vec4>(static_cast<std::size_t>(width) * height)};
    std::ranges::copy_n(decoded, std::ssize(picture.pixels) * 4, &picture.pixels[0].r);
    return picture;
}

BytePicture decode_with_stb(std::span<const std::uint8_t> bytes, const ReadOptions& options, int max_side) {
    const auto size = static_cast<int>(std::min(bytes.size(), limits::unpacked_bytes));
    int width = 0;
    int height = 0;
    if (stbi_info_from_memory(bytes.data(), size, &width, &height, nullptr) == 0)
        refuse("the picture's header is damaged");
    // A BMP whose top row comes first has a negative height.
    const std::int64_t rows = std::abs(std::int64_t{height});
    check_sides(width, rows, max_side);
    limits::request_memory(options, sizeof(glm::u8vec4) * width * rows);
    const std::unique_ptr<stbi_uc, void (*)(void*)> decoded(
        stbi_load_from_memory(bytes.data(), size, &width, &height, nullptr, 4), stbi_image_free);
    return copy_of_rgba(decoded.get(), width, height);
}

bool is_webp_picture(std::span<const std::uint8_t> bytes) {
    const std::string_view start = ByteReader(bytes).text(12);
    return start.starts_with("RIFF") && start.ends_with("WEBP");
}

BytePicture decode_webp(std::span<const std::uint8_t> bytes, const ReadOptions& options, int max_side) {
    WebPBitstreamFeatures header{};
    if (WebPGetFeatures(bytes.data(), bytes.size(), &header) != VP8_STATUS_OK) refuse_damaged_picture();
    if (header.has_animation != 0)
        throw_error(ErrorCode::unsupported, "the picture is an animated WebP; save one frame of it");
    check_sides(header.width, header.height, max_side);
    limits::request_memory(options, sizeof(glm::u8vec4) * header.width * header.height);
    BytePicture picture{header.width, header.height,
                        std::vector<glm::u8vec4>(static_cast<std::size_t>(header.width) * header.height)};
    if (WebPDecodeRGBAInto(bytes.data(), bytes.size(), &picture.pixels[0].r, picture.pixels.size() * 4,
                           header.width * 4) == nullptr)
        refuse_damaged_picture();
    return picture;
}

int take_header_u16(ByteReader& in) {
    const int low = in.u8();
    return low | in.u8() << 8;
}

/// stb_image takes the pixels that a BMP lacks as black, so its length is checked here.
void check_bmp(std::span<const std::uint8_t> bytes) {
    ByteReader in(bytes);
    in.bytes(10);
    const std::uint64_t start = in.u32();
    const std::int64_t header_size = in.u32();
    const bool short_header = header_size == 12;
    const std::int64_t width = short_header ? take_header_u16(in) : in.i32();
    const std::int64_t height = std::abs(std::int64_t{short_header ? take_header_u16(in) : in.i32()});
    in.bytes(2);  // The planes.
    const int bits = take_header_u16(in);
    const std::uint32_t compression = short_header ? 0 : in.u32();
    if (in.overrun() || width <= 0 || height == 0 || bits == 0 || bits > 32) refuse_damaged_picture();
    constexpr std::uint32_t bit_fields = 3;
    if (compression != 0 && compression != bit_fields)
        throw_error(ErrorCode::unsupported, "the picture is a compressed BMP; save it as a PNG");
    check_sides(width, height, limits::side);
    const std::int64_t padded_row = (width * bits + 31) / 32 * 4;
    if (start + padded_row * (height - 1) + (width * bits + 7) / 8 > bytes.size()) refuse_damaged_picture();
    if (bits > 8) return;
    // stb_image counts the palette so, and would take colours beyond it from uninitialised memory.
    const auto offset = static_cast<std::int64_t>(start);
    const std::int64_t colors = short_header ? (offset - 38) / 3 : (offset - 14 - header_size) / 4;
    if (8 % bits != 0) refuse_damaged_picture();
    for (std::int64_t y = 0; colors < (1 << bits) && y < height; ++y) {
        for (std::int64_t bit = 0; bit < width * bits; bit += bits) {
            const int byte = bytes[offset + y * padded_row + bit / 8];
            if ((byte >> (8 - bits - bit % 8) & ((1 << bits) - 1)) >= colors) refuse_damaged_picture();
        }
    }
}

struct TgaHeader {
    std::size_t start, pixels, pixel_size;
    bool has_runs, has_alpha, right_to_left;
};

/// TGA has no signature, so this is nothing unless the header's fields make sense.
std::optional<TgaHeader> read_tga_header(std::span<const std::uint8_t> bytes) {
    ByteReader in(bytes);
    const std::size_t id_size = in.u8();
    const int has_map = in.u8();
    const int type = in.u8();
    in.bytes(2);  // The map's first index.
    const std::size_t map_length = take_header_u16(in);
    const std::size_t map_size = map_length * ((in.u8() + 7) / 8);
    in.bytes(4);  // The origin.
    const std::size_t width = take_header_u16(in);
    const std::size_t pixels = width * take_header_u16(in);
    const int bits = in.u8();
    const int descriptor = in.u8();
    constexpr std::array types{1, 2, 3, 9, 10, 11};
    constexpr std::array depths{8, 15, 16, 24, 32};
    if (in.overrun() || has_map > 1 || pixels == 0 || std::ranges::count(types, type) == 0 ||
        std::ranges::count(depths, bits) == 0)
        return std::nullopt;
    return TgaHeader{.start = 18 + id_size + has_map * map_size,
                     .pixels = pixels,
                     .pixel_size = static_cast<std::size_t>(bits + 7) / 8,
                     .has_runs = type > 8,
                     .has_alpha = (descriptor & 0x0F) != 0,
                     .right_to_left = (descriptor & 0x10) != 0};
}

/// stb_image does not notice that a TGA is cut short either.
void check_tga_length(std::span<const std::uint8_t> bytes, const TgaHeader& header) {
    ByteReader in(bytes);
    in.bytes(header.start + (header.has_runs ? 0 : header.pixels * header.pixel_size));
    for (std::size_t done = 0; header.has_runs && done < header.pixels && !in.overrun();) {
        const std::uint8_t packet = in.u8();
        const std::size_t length = std::min<std::size_t>(packet % 128 + 1, header.pixels - done);
        in.bytes((packet < 128 ? length : 1) * header.pixel_size);
        done += length;
    }
    if (in.overrun()) refuse_damaged_picture();
}

BytePicture decode_tga(std::span<const std::uint8_t> bytes, const TgaHeader& header,
                       const ReadOptions& options, int max_side) {
    check_tga_length(bytes, header);
    BytePicture picture = decode_with_stb(bytes, options, max_side);
    std::vector<glm::u8vec4>& pixels = picture.pixels;
    // Some programs pad each pixel with a byte of 0, and others store alpha without saying so.
    if (!header.has_alpha && std::ranges::all_of(pixels, [](glm::u8vec4 p) { return p.a == 0; })) {
        for (glm::u8vec4& pixel : pixels) pixel.a = 255;
    }
    for (auto row = pixels.begin(); header.right_to_left && row != pixels.end(); row += picture.width)
        std::reverse(row, row + picture.width);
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
    if (is_png(bytes)) {
        PngDecoder png(bytes, options, max_side);
        return {static_cast<int>(png.header.width), static_cast<int>(png.header.height),
                png.pixels<glm::u8vec4>(SPNG_FMT_RGBA8)};
    }
    if (is_webp_picture(bytes)) return decode_webp(bytes, options, max_side);
    if (const std::optional<TgaHeader> tga = read_tga_header(bytes))
        return decode_tga(bytes, *tga, options, max_side);
    if (ByteReader(bytes).text(2) == "BM") {
        check_bmp(bytes);
    } else if (!is_jpeg(bytes)) {
        throw_error(ErrorCode::wrong_format, "it is not a PNG, JPEG, WebP, BMP or TGA picture");
    }
    return decode_with_stb(bytes, options, max_side);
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

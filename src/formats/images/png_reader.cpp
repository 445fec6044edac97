#include "core/file.h"
#include "formats/bad_file.h"
#include "formats/pictures/picture_decoder.h"
#include "karst/formats/image_file.h"

namespace karst {
namespace {

constexpr int max_png_side = 4096;
constexpr std::size_t max_png_bytes = 256 << 20;

Image decode_png(std::span<const std::uint8_t> bytes) {
    if (!is_png(bytes)) throw_error(ErrorCode::wrong_format, "it is not a PNG picture");
    BytePicture picture = decode_picture(bytes, {}, max_png_side);
    return Image::from_srgb8(picture.width, picture.height, std::move(picture.pixels));
}

}  // namespace

Result<Image> read_png(const std::filesystem::path& path) {
    const auto bytes = read_file(path, max_png_bytes);
    if (!bytes) return pass_on(bytes);
    Result<Image> image = guarded([&] { return decode_png(*bytes); });
    if (!image) return tl::unexpected(in_file(path, image.error()));
    return image;
}

}  // namespace karst

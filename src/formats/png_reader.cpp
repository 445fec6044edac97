#include <algorithm>

#include "core/file.h"
#include "formats/bad_file.h"
#include "formats/pictures/picture_decoder.h"
#include "karst/core/color.h"
#include "karst/formats/image_file.h"

namespace karst {
namespace {

constexpr int max_png_side = 4096;
constexpr std::size_t max_png_bytes = 256 << 20;

Image decode_png(std::span<const std::uint8_t> bytes) {
    if (!is_png(bytes)) refuse("it is not a PNG picture");
    const BytePicture picture = decode_picture(bytes, max_png_side);
    Image image(picture.width, picture.height);
    std::ranges::transform(picture.pixels, image.pixels().begin(), [](glm::u8vec4 p) {
        return glm::vec4(to_linear({p.r, p.g, p.b}), 1) * (static_cast<float>(p.a) / 255);
    });
    return image;
}

}  // namespace

Result<Image> read_png(const std::filesystem::path& path) {
    const auto bytes = read_file(path, max_png_bytes);
    if (!bytes) return pass_on(bytes);
    Result<Image> image = guarded([&] { return decode_png(*bytes); });
    if (!image) return fail("{}: {}", path.string(), image.error().message);
    return image;
}

}  // namespace karst

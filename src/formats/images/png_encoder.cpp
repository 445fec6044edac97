#include "formats/images/png_encoder.h"

#include <stb_image_write.h>

#include <algorithm>
#include <cmath>
#include <iterator>

#include "karst/core/color.h"

namespace karst {

BytePicture to_bytes(const Image& image) {
    BytePicture picture{image.width(), image.height(), {}};
    picture.pixels.reserve(image.pixels().size());
    for (const glm::vec4& pixel : image.pixels()) {
        const float alpha = pixel.a > 0 ? std::min(pixel.a, 1.0f) : 0;
        const Srgb8 color = alpha > 0 ? to_srgb8(glm::vec3(pixel) / alpha) : Srgb8{};
        picture.pixels.emplace_back(color.r, color.g, color.b, std::lround(alpha * 255));
    }
    return picture;
}

FileBytes encode_png(const Image& image) {
    return encode_png(to_bytes(image));
}

FileBytes encode_png(const BytePicture& picture) {
    const int channels =
        std::ranges::all_of(picture.pixels, [](glm::u8vec4 pixel) { return pixel.a == 255; }) ? 3 : 4;
    FileBytes samples;
    samples.reserve(picture.pixels.size() * channels);
    for (const glm::u8vec4 pixel : picture.pixels) {
        for (int channel = 0; channel < channels; ++channel) samples.push_back(pixel[channel]);
    }
    FileBytes file;
    const auto append = [](void* out, void* data, int size) {
        std::copy_n(static_cast<const std::uint8_t*>(data), size,
                    std::back_inserter(*static_cast<FileBytes*>(out)));
    };
    stbi_write_png_to_func(append, &file, picture.width, picture.height, channels, samples.data(), 0);
    return file;
}

}  // namespace karst

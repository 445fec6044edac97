#include <stb_image.h>

#include <algorithm>
#include <array>
#include <memory>

#include "core/fail.h"
#include "core/file.h"
#include "karst/core/color.h"
#include "karst/formats/image_file.h"

namespace karst {
namespace {

constexpr std::array<std::uint8_t, 8> signature{0x89, 'P', 'N', 'G', '\r', '\n', 0x1A, '\n'};
constexpr int max_side = 4096;
constexpr std::size_t max_bytes = 256 << 20;

Result<Image> decode_png(std::span<const std::uint8_t> bytes) {
    // Checked here, since the decoder would try other formats too.
    if (bytes.size() < signature.size() || !std::ranges::equal(bytes.first(signature.size()), signature))
        return fail("it is not a PNG picture");
    const int size = static_cast<int>(bytes.size());
    int width = 0;
    int height = 0;
    if (stbi_info_from_memory(bytes.data(), size, &width, &height, nullptr) == 0)
        return fail("the picture's header is damaged");
    if (std::max(width, height) > max_side)
        return fail("the picture is {}x{}, but may be at most {} on a side", width, height, max_side);
    const std::unique_ptr<stbi_uc, void (*)(void*)> decoded(
        stbi_load_from_memory(bytes.data(), size, &width, &height, nullptr, 4), stbi_image_free);
    if (!decoded) return fail("the picture is damaged or cut short");
    Image image(width, height);
    const stbi_uc* rgba = decoded.get();
    for (glm::vec4& pixel : image.pixels()) {
        pixel = glm::vec4(to_linear({rgba[0], rgba[1], rgba[2]}), 1) * (static_cast<float>(rgba[3]) / 255);
        rgba += 4;
    }
    return image;
}

}  // namespace

Result<Image> read_png(const std::filesystem::path& path) {
    const auto bytes = read_file(path, max_bytes);
    if (!bytes) return pass_on(bytes);
    Result<Image> image = decode_png(*bytes);
    if (!image) return fail("{}: {}", path.string(), image.error().message);
    return image;
}

}  // namespace karst

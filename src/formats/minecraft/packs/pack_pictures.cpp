// A picture is drawn by looking up each of its pixels in its layers, at the resolution of the finest. Tints
// and overlays are worked out on the bytes of sRGB, as the game does.
#include "formats/minecraft/packs/pack_pictures.h"

#include <xxhash.h>

#include <algorithm>
#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "formats/bad_file.h"
#include "formats/color_table.h"
#include "formats/pictures/picture_decoder.h"

namespace karst::minecraft {
namespace {

constexpr std::size_t max_texture_file_bytes = 64 << 20, max_texture_pixels = 1 << 25;
constexpr int max_kept_side = 512, max_measured_side = 64;
/// The game leaves out a pixel with less than a tenth of alpha.
constexpr int least_seen_alpha = 26, least_solid_alpha = 243, least_uncut_alpha = 128;

BytePicture decode_texture(PackFiles& files, const std::string& path) {
    const std::vector<std::uint8_t> bytes = files.read(path, max_texture_file_bytes);
    const auto on_allocate = [&](std::uint64_t size) {
        if (size > max_texture_pixels * sizeof(glm::u8vec4))
            throw_error(ErrorCode::too_large, "it has more than {} pixels", max_texture_pixels);
        files.work(size / sizeof(glm::u8vec4));
        files.request_memory(size);
        return Result<>();
    };
    return decode_picture(bytes, {.on_allocate = on_allocate});
}

/// The corner and the size of the frame that an animation shows first. Frames lie in rows.
std::pair<glm::ivec2, glm::ivec2> first_frame(const json::Json& animation, glm::ivec2 whole) {
    const bool is_square = !animation.contains("width") && !animation.contains("height");
    const glm::dvec2 usual(is_square ? glm::ivec2(std::min(whole.x, whole.y)) : whole);
    const glm::dvec2 given(json::number(animation, "width", usual.x),
                           json::number(animation, "height", usual.y));
    if (std::min(given.x, given.y) < 1 || given.x > whole.x || given.y > whole.y)
        refuse("its frames do not fit in the picture");
    const glm::ivec2 size(given);
    const glm::ivec2 count = whole / size;
    const json::Json& frames = json::member(animation, "frames");
    double index = 0;
    if (!frames.empty())
        index = (frames.at(0).is_object() ? frames.at(0).at("index") : frames.at(0)).get<double>();
    const int frame = index >= 0 && index < count.x * count.y ? static_cast<int>(index) : 0;
    return {glm::ivec2(frame % count.x, frame / count.x) * size, size};
}

/// The mean of a block of pixels. Where those are only solid or clear, so is the result.
glm::u8vec4 mean_of_block(const BytePicture& picture, glm::ivec2 low, glm::ivec2 high) {
    glm::dvec4 sum(0);
    bool is_binary = true;
    for (int y = low.y; y < high.y; ++y) {
        for (int x = low.x; x < high.x; ++x) {
            const glm::u8vec4 pixel = picture.pixels[static_cast<std::size_t>(y) * picture.width + x];
            sum += glm::dvec4(pixel.r, pixel.g, pixel.b, 1) * static_cast<double>(pixel.a);
            is_binary = is_binary && pixel.a % 255 == 0;
        }
    }
    const double alpha = sum.a / ((high.x - low.x) * (high.y - low.y));
    const glm::dvec4 mean(glm::dvec3(sum) / std::max(sum.a, 1.0),
                          is_binary ? 255 * std::round(alpha / 255) : alpha);
    return glm::u8vec4(glm::round(mean));
}

glm::u8vec4 pixel_of_layers(const PictureLayers& layers, glm::vec2 point) {
    glm::vec4 sum(0);  // Premultiplied.
    for (const PictureLayer& layer : layers) {
        if (glm::clamp(point, layer.low, layer.high) != point) continue;
        const glm::vec4 texel(layer.texture->at(layer.uv_from_picture * glm::vec3(point, 1)));
        const glm::vec4 tint = glm::vec4(layer.tint.r, layer.tint.g, layer.tint.b, 1) / 255.0f;
        sum = glm::mix(sum, glm::vec4(glm::vec3(texel * tint), 1), texel.a * tint.a);
    }
    return sum.a > 0 ? glm::u8vec4(glm::round(glm::vec4(glm::vec3(sum) / sum.a, 255 * sum.a)))
                     : glm::u8vec4(0);
}

BytePicture draw_layers(const PictureLayers& layers, int max_side, PackFiles& files) {
    glm::vec2 finest(1);
    for (const PictureLayer& layer : layers) {
        const glm::vec2 texels(layer.texture->image->width(), layer.texture->image->height());
        finest = glm::max(finest, {glm::length(layer.uv_from_picture[0] * texels),
                                   glm::length(layer.uv_from_picture[1] * texels)});
    }
    const glm::ivec2 size(glm::min(glm::ceil(finest - 0.01f), static_cast<float>(max_side)));
    files.work(layers.size() * size.x * size.y);
    BytePicture picture{size.x, size.y, {}};
    for (int y = 0; y < size.y; ++y) {
        for (int x = 0; x < size.x; ++x)
            picture.pixels.push_back(pixel_of_layers(layers, (glm::vec2(x, y) + 0.5f) / glm::vec2(size)));
    }
    return picture;
}

/// Clear pixels would be white on an opaque material, where a coarse level shows the whole picture.
void fill_holes(std::span<glm::u8vec4> pixels) {
    glm::dvec4 sum(0);
    for (const glm::u8vec4 pixel : pixels)
        sum += glm::dvec4(pixel.r, pixel.g, pixel.b, 1) * static_cast<double>(pixel.a);
    const glm::u8vec3 mean(glm::dvec3(sum) / std::max(sum.a, 1.0));
    for (glm::u8vec4& pixel : pixels) pixel = {pixel.a < least_seen_alpha ? mean : glm::u8vec3(pixel), 255};
}

/// A material is equally clear all over, so the denser pixels are made the brighter ones.
void divide_by_color(std::span<glm::u8vec4> pixels, glm::u8vec3 color) {
    float densest = 1;
    for (const glm::u8vec4 pixel : pixels) densest = std::max<float>(densest, pixel.a);
    for (glm::u8vec4& pixel : pixels) {
        const glm::vec3 share = glm::min((glm::vec3(pixel) + 1.0f) / (glm::vec3(color) + 1.0f), 1.0f);
        pixel = {glm::u8vec3(glm::round(255.0f * share * std::sqrt(static_cast<float>(pixel.a) / densest))),
                 255};
    }
}

std::string recipe_of(const PictureLayers& layers, const PictureFinish& finish) {
    std::string text = fmt::format("{} {} {} {}", static_cast<int>(finish.opacity), finish.color.r,
                                   finish.color.g, finish.color.b);
    for (const PictureLayer& layer : layers) {
        text += fmt::format(" {} {}", layer.texture->path, paint_of(layer.tint));
        const glm::mat3x2& map = layer.uv_from_picture;
        for (const glm::vec2 pair : {map[0], map[1], map[2], layer.low, layer.high})
            text += fmt::format(" {} {}", pair.x, pair.y);
    }
    return text;
}

}  // namespace

glm::u8vec4 PackTexture::at(glm::vec2 uv) const {
    const glm::ivec2 size(image->width(), image->height());
    const glm::ivec2 pixel = glm::min(glm::ivec2(glm::fract(uv) * glm::vec2(size)), size - 1);
    return image->srgb8()[static_cast<std::size_t>(pixel.y) * size.x + pixel.x];
}

PackTexture read_pack_texture(PackFiles& files, const std::string& path) {
    const BytePicture whole = parse_pack_file(path, [&] { return decode_texture(files, path); });
    std::pair<glm::ivec2, glm::ivec2> frame({0, 0}, {whole.width, whole.height});
    // What an earlier pack says of its own texture does not apply to one that replaces it.
    if (const std::string notes = path + ".mcmeta"; files.layer_of(notes) >= files.layer_of(path)) {
        parse_pack_file(notes, [&] {
            const json::Json parsed = files.read_json(notes);
            if (parsed.contains("animation")) frame = first_frame(parsed.at("animation"), frame.second);
        });
    }
    const auto [corner, full_size] = frame;
    const glm::ivec2 size = glm::min(full_size, max_kept_side);
    files.keep(sizeof(glm::u8vec4) * size.x * size.y);
    std::vector<glm::u8vec4> pixels;
    pixels.reserve(static_cast<std::size_t>(size.x) * size.y);
    for (int i = 0; i < size.x * size.y; ++i) {
        const glm::ivec2 pixel(i % size.x, i / size.x);
        pixels.push_back(
            mean_of_block(whole, corner + pixel * full_size / size, corner + (pixel + 1) * full_size / size));
    }
    const bool is_opaque = std::ranges::all_of(pixels, [](glm::u8vec4 pixel) { return pixel.a == 255; });
    return {path, std::make_shared<const Image>(Image::from_srgb8(size.x, size.y, std::move(pixels))),
            is_opaque};
}

void Coverage::add(const Coverage& other) {
    solid += other.solid;
    translucent += other.translucent;
    clear += other.clear;
    has_holes = has_holes || other.has_holes;
    alpha += other.alpha;
    brightest = glm::max(brightest, other.brightest);
}

Coverage PackPictures::coverage(const PictureLayers& layers, float area) {
    const auto hides_all = [](const PictureLayer& layer) {
        return layer.texture->is_opaque && layer.low == glm::vec2(0) && layer.high == glm::vec2(1);
    };
    // One that is solid all over has only its colour left to tell.
    const BytePicture picture =
        draw_layers(layers, std::ranges::any_of(layers, hides_all) ? 2 : max_measured_side, files_);
    const float each = area / static_cast<float>(picture.pixels.size());
    Coverage sums;
    for (const glm::u8vec4 pixel : picture.pixels) {
        sums.has_holes = sums.has_holes || pixel.a < least_uncut_alpha;
        sums.alpha += each * static_cast<float>(pixel.a) / 255;
        if (pixel.a < least_seen_alpha) {
            sums.clear += each;
            continue;
        }
        (pixel.a < least_solid_alpha ? sums.translucent : sums.solid) += each;
        sums.brightest = glm::max(sums.brightest, glm::u8vec3(pixel));
    }
    return sums;
}

std::string PackPictures::make(const PictureLayers& layers, const PictureFinish& finish, Textures& used) {
    const std::string recipe = recipe_of(layers, finish);
    if (!names_.contains(recipe)) {
        BytePicture picture = draw_layers(layers, max_kept_side, files_);
        if (finish.opacity == Opacity::opaque) fill_holes(picture.pixels);
        if (finish.opacity == Opacity::translucent) divide_by_color(picture.pixels, finish.color);
        const std::size_t bytes = std::span(picture.pixels).size_bytes();
        // The writer of schematics knows a block by the start of this name.
        const std::string name = fmt::format(
            "block-pack-{:016x}", XXH3_64bits_withSeed(picture.pixels.data(), bytes, picture.width));
        files_.keep(recipe.size() + (made_.contains(name) ? 0 : bytes));
        picture.pixels.shrink_to_fit();
        made_.try_emplace(name, std::make_shared<const Image>(Image::from_srgb8(picture.width, picture.height,
                                                                                std::move(picture.pixels))));
        names_.emplace(recipe, name);
    }
    const std::string& name = names_.at(recipe);
    used.emplace(name, made_.at(name));
    return name;
}

}  // namespace karst::minecraft

// Writes animated GIFs with giflib. One palette is quantised from all the frames, with ordered dithering if
// that is asked for and colours were lost.
#include "formats/images/encoders.h"

#include <gif_lib.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <glm/common.hpp>
#include <unordered_map>

#include "formats/images/color_reducer.h"
#include "karst/formats/palette_file.h"

namespace karst {
namespace {

constexpr int clear_index = 255;

bool is_clear(glm::u8vec4 pixel) {
    return pixel.a < 128;
}

std::uint32_t key_of(glm::ivec3 color) {
    return static_cast<std::uint32_t>(color.r << 16 | color.g << 8 | color.b);
}

Srgb8 color_of(std::uint32_t key) {
    return {static_cast<std::uint8_t>(key >> 16), static_cast<std::uint8_t>(key >> 8),
            static_cast<std::uint8_t>(key)};
}

/// From 0 to 15, by Bayer's pattern. It stays put from frame to frame, as diffused error would not.
int dither_step(int x, int y) {
    const auto two_by_two = [](int u, int v) { return ((u ^ v) & 1) * 2 + (v & 1); };
    return 4 * two_by_two(x, y) + two_by_two(x / 2, y / 2);
}

class SharedPalette {
public:
    SharedPalette(std::span<const BytePicture> frames, bool dither) {
        std::unordered_map<std::uint32_t, double> counts;
        for (const BytePicture& frame : frames) {
            for (const glm::u8vec4 pixel : frame.pixels) {
                has_clear_ = has_clear_ || is_clear(pixel);
                if (!is_clear(pixel)) ++counts[key_of(pixel)];
            }
        }
        std::vector<WeightedColor> used;
        used.reserve(counts.size());
        // Weighting by the square root keeps a wide sky from taking the colours of a small model.
        for (const auto& [key, count] : counts) used.push_back({color_of(key), std::sqrt(count)});
        std::ranges::sort(used, {},
                          [](const WeightedColor& u) { return key_of({u.color.r, u.color.g, u.color.b}); });
        colors_ = reduce_colors(used, has_clear_ ? 255 : 256);
        dithers_ = dither && colors_.size() < used.size();
    }

    [[nodiscard]] bool has_clear() const { return has_clear_; }

    [[nodiscard]] std::array<GifColorType, 256> table() const {
        std::array<GifColorType, 256> table{};
        std::ranges::transform(colors_, table.begin(), [](Srgb8 c) { return GifColorType{c.r, c.g, c.b}; });
        return table;
    }

    FileBytes indices_of(const BytePicture& frame) {
        FileBytes indices;
        indices.reserve(frame.pixels.size());
        for (int y = 0; y < frame.height; ++y) {
            for (int x = 0; x < frame.width; ++x) {
                const glm::u8vec4 pixel = frame.pixels[indices.size()];
                const int offset = dithers_ ? dither_step(x, y) / 2 - 4 : 0;
                indices.push_back(is_clear(pixel) ? clear_index
                                                  : index_of(glm::clamp(glm::ivec3(pixel) + offset, 0, 255)));
            }
        }
        return indices;
    }

private:
    std::uint8_t index_of(glm::ivec3 color) {
        const auto [entry, is_new] = nearest_.try_emplace(key_of(color));
        if (is_new) entry->second = static_cast<std::uint8_t>(nearest_color(colors_, color_of(entry->first)));
        return entry->second;
    }

    std::vector<Srgb8> colors_;
    std::unordered_map<std::uint32_t, std::uint8_t> nearest_;
    bool has_clear_ = false, dithers_ = false;
};

bool put_endless_loop(GifFileType* gif) {
    constexpr std::string_view name = "NETSCAPE2.0";
    constexpr std::array<std::uint8_t, 3> for_ever{1, 0, 0};
    return EGifPutExtensionLeader(gif, APPLICATION_EXT_FUNC_CODE) == GIF_OK &&
           EGifPutExtensionBlock(gif, name.size(), name.data()) == GIF_OK &&
           EGifPutExtensionBlock(gif, for_ever.size(), for_ever.data()) == GIF_OK &&
           EGifPutExtensionTrailer(gif) == GIF_OK;
}

bool put_frame(GifFileType* gif, const BytePicture& frame, SharedPalette& palette, int hundredths) {
    const GraphicsControlBlock control{palette.has_clear() ? DISPOSE_BACKGROUND : DISPOSE_DO_NOT, false,
                                       hundredths, palette.has_clear() ? clear_index : NO_TRANSPARENT_COLOR};
    std::array<GifByteType, 4> block{};
    EGifGCBToExtension(&control, block.data());
    FileBytes indices = palette.indices_of(frame);
    return EGifPutExtension(gif, GRAPHICS_EXT_FUNC_CODE, block.size(), block.data()) == GIF_OK &&
           EGifPutImageDesc(gif, 0, 0, frame.width, frame.height, false, nullptr) == GIF_OK &&
           EGifPutLine(gif, indices.data(), static_cast<int>(indices.size())) == GIF_OK;
}

}  // namespace

FileBytes encode_gif(std::span<const BytePicture> frames, double fps, bool dither, Mark mark) {
    SharedPalette palette(frames, dither);
    std::array<GifColorType, 256> table = palette.table();
    const ColorMapObject colors{table.size(), 8, false, table.data()};
    FileBytes file;
    const auto append = [](GifFileType* gif, const GifByteType* data, int size) {
        std::copy_n(data, size, std::back_inserter(*static_cast<FileBytes*>(gif->UserData)));
        return size;
    };
    GifFileType* const gif = EGifOpen(&file, append, nullptr);
    if (gif == nullptr) return {};
    EGifSetGifVersion(gif, true);
    bool good =
        EGifPutScreenDesc(gif, frames[0].width, frames[0].height, 8, clear_index, &colors) == GIF_OK &&
        put_endless_loop(gif) &&
        (mark == Mark::none || EGifPutComment(gif, std::string(blank_mark).c_str()) == GIF_OK);
    // Rounding the start of each frame, and not its length, keeps the speed right.
    const auto start_of = [&](std::size_t i) { return std::llround(static_cast<double>(i) * 100 / fps); };
    for (std::size_t i = 0; good && i < frames.size(); ++i)
        good = put_frame(gif, frames[i], palette, static_cast<int>(start_of(i + 1) - start_of(i)));
    good = EGifCloseFile(gif, nullptr) == GIF_OK && good;
    if (!good) return {};
    fill_mark(file, mark);
    return file;
}

}  // namespace karst

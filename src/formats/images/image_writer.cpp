// Writes still pictures: PNG through stb_image_write, OpenEXR through tinyexr, and PFM, which is only a
// header and raw floats.
#include "formats/images/encoders.h"

#include <stb_image_write.h>
#include <tinyexr.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <iterator>
#include <memory>

#include "core/fail.h"
#include "core/files/file_set.h"
#include "formats/images/normal_map.h"
#include "formats/text.h"
#include "karst/core/color.h"

namespace karst {
namespace {

// The encoders count bytes in an int.
constexpr std::size_t max_encoded_pixels = std::size_t{1} << 26;

int channels_of(const Image& image) {
    return std::ranges::all_of(image.pixels(), [](const glm::vec4& pixel) { return pixel.a >= 1; }) ? 3 : 4;
}

/// Empty on failure, as are the other encoders.
FileBytes encode_exr(const Image& image, bool marked) {
    // EXR keeps each channel in a plane, in the order of their names.
    const int count = channels_of(image);
    std::vector<std::vector<float>> planes(count);
    std::vector<unsigned char*> plane_bytes;
    std::vector<EXRChannelInfo> channels(count);
    std::vector<int> types(count, TINYEXR_PIXELTYPE_FLOAT);
    for (int i = 0; i < count; ++i) {
        const int component = count - 1 - i;
        channels[i].name[0] = std::string_view("RGBA")[component];
        for (const glm::vec4& pixel : image.pixels()) planes[i].push_back(pixel[component]);
        plane_bytes.push_back(reinterpret_cast<unsigned char*>(planes[i].data()));
    }
    EXRHeader header;
    InitEXRHeader(&header);
    header.num_channels = count;
    header.channels = channels.data();
    header.pixel_types = header.requested_pixel_types = types.data();
    header.compression_type = TINYEXR_COMPRESSIONTYPE_ZIP;
    FileBytes text(blank_mark.begin(), blank_mark.end());
    EXRAttribute software{"software", "string", text.data(), static_cast<int>(text.size()), 0};
    header.num_custom_attributes = marked ? 1 : 0;
    header.custom_attributes = &software;
    EXRImage exr;
    InitEXRImage(&exr);
    exr.num_channels = count;
    exr.images = plane_bytes.data();
    exr.width = image.width();
    exr.height = image.height();
    unsigned char* memory = nullptr;
    const std::size_t size = SaveEXRImageToMemory(&exr, &header, &memory, nullptr);
    const std::unique_ptr<unsigned char, void (*)(void*)> owner(memory, std::free);
    return {memory, memory + size};
}

FileBytes encode_pfm(const Image& image, bool marked) {
    const std::string header =
        fmt::format("PF\n{} {}\n{}\n", image.width(), image.height(), marked ? blank_pfm_mark : "-1.0");
    FileBytes file(header.begin(), header.end());
    for (int y = image.height() - 1; y >= 0; --y) {
        for (int i = 0; i < 3 * image.width(); ++i) {
            const auto bits = std::bit_cast<std::uint32_t>(image.at(i / 3, y)[i % 3]);
            for (int shift = 0; shift < 32; shift += 8)
                file.push_back(static_cast<std::uint8_t>(bits >> shift));
        }
    }
    return file;
}

FileBytes encode(const Image& image, ImageFormat format, bool marked) {
    if (format == ImageFormat::exr) return encode_exr(image, marked);
    if (format == ImageFormat::pfm) return encode_pfm(image, marked);
    FileBytes png = encode_png(image);
    if (marked && !png.empty()) add_blank_mark_to_png(png);
    return png;
}

}  // namespace

Result<ImageFormat> image_format_of(const std::filesystem::path& path) {
    const std::string extension = lower_case(path.extension().string());
    if (extension == ".png") return ImageFormat::png;
    if (extension == ".exr") return ImageFormat::exr;
    if (extension == ".pfm") return ImageFormat::pfm;
    return fail_on(path, ErrorCode::wrong_format, "a picture's name must end in .png, .exr or .pfm");
}

Result<> check_image_path(const std::filesystem::path& path) {
    if (const auto format = image_format_of(path); !format) return pass_on(format);
    return check_writable(path);
}

Result<FileBytes> encode_image(const std::filesystem::path& path, const Image& image, Mark mark) {
    const Result<ImageFormat> format = image_format_of(path);
    if (!format) return pass_on(format);
    if (image.pixels().empty() || image.pixels().size() > max_encoded_pixels) {
        return fail_on(path, image.empty() ? ErrorCode::invalid_argument : ErrorCode::too_large,
                       "a picture must have from 1 to {} pixels", max_encoded_pixels);
    }
    FileBytes file = encode(image, *format, mark != Mark::none);
    if (file.empty()) return fail_on(path, ErrorCode::out_of_memory, "the picture could not be encoded");
    fill_mark(file, mark, path);
    return file;
}

Result<> write_image(const std::filesystem::path& path, const Image& image) {
    return encode_image(path, image, Mark::none).and_then([&](const FileBytes& file) {
        return write_file(path, file);
    });
}

Result<> write_image(const std::filesystem::path& path, const Image& image, const OutputRule& rule) {
    const Result<FileBytes> file = encode_image(path, image, rule.marks(path) ? Mark::picture : Mark::none);
    if (!file) return pass_on(file);
    FileSet files;
    return files.add(path, std::as_bytes(std::span(*file))).and_then([&] {
        return commit_picture(files, path, rule);
    });
}

Result<> commit_picture(FileSet& files, const std::filesystem::path& path, const OutputRule& rule) {
    Result<> done;
    // The atlas and the normal map of a sheet that this picture replaces would describe frames that are gone.
    const std::filesystem::path atlas = std::filesystem::path(path).replace_extension(".json");
    if (image_format_of(path) == ImageFormat::png && file_id(path) && read_mark(atlas) != Mark::none &&
        rule.check(atlas))
        done = files.remove(atlas);
    done = done.and_then([&] { return remove_old_normal_map(files, path, rule); });
    return done.and_then([&] { return files.commit(std::bind_front(&OutputRule::check, &rule)); });
}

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

std::vector<std::uint8_t> to_rgba8(const Image& image) {
    const BytePicture picture = to_bytes(image);
    std::vector<std::uint8_t> bytes;
    bytes.reserve(4 * picture.pixels.size());
    for (const glm::u8vec4 pixel : picture.pixels)
        bytes.insert(bytes.end(), {pixel.r, pixel.g, pixel.b, pixel.a});
    return bytes;
}

Result<std::vector<std::uint8_t>> png_bytes(const Image& image) {
    return encode_image("picture.png", image, Mark::none);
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

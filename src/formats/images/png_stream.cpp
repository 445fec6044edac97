// Uses libspng's progressive encoder.
#include "formats/images/png_stream.h"

#include <spng.h>

#include <cassert>

#include "core/fail.h"

namespace karst {
namespace {

// One thread compresses while the others wait, so speed counts for more than the last few per cent.
constexpr int quick_compression = 3;

int append_encoded(spng_ctx* /*encoder*/, void* bytes, void* data, std::size_t size) try {
    FileBytes& file = *static_cast<FileBytes*>(bytes);
    const std::span more(static_cast<const std::uint8_t*>(data), size);
    file.insert(file.end(), more.begin(), more.end());
    return 0;
} catch (const std::bad_alloc&) {
    return SPNG_IO_ERROR;
}

}  // namespace

PngStream::PngStream(std::filesystem::path path, int width, int height, bool has_alpha,
                     const OutputRule& rule)
    : path_(std::move(path)),
      rule_(rule),
      channels_(has_alpha ? 4 : 3),
      rows_left_(height),
      file_(must(files_.create(path_))),
      encoder_(spng_ctx_new(SPNG_CTX_ENCODER), spng_ctx_free) {
    if (!encoder_) throw std::bad_alloc();
    spng_ihdr header{};
    header.width = width;
    header.height = height;
    header.bit_depth = 8;
    header.color_type = has_alpha ? SPNG_COLOR_TYPE_TRUECOLOR_ALPHA : SPNG_COLOR_TYPE_TRUECOLOR;
    check(spng_set_png_stream(encoder_.get(), append_encoded, &pending_));
    check(spng_set_ihdr(encoder_.get(), &header));
    check(spng_set_option(encoder_.get(), SPNG_IMG_COMPRESSION_LEVEL, quick_compression));
    check(spng_set_option(encoder_.get(), SPNG_FILTER_CHOICE, SPNG_FILTER_CHOICE_SUB));
    check(spng_encode_image(encoder_.get(), nullptr, 0, SPNG_FMT_PNG,
                            SPNG_ENCODE_PROGRESSIVE | SPNG_ENCODE_FINALIZE));
    head_.swap(pending_);
    if (rule_.marks(path_)) add_blank_mark_to_png(head_);
    file_.write(head_);
}

void PngStream::check(int status) const {
    if (status == 0 || status == SPNG_EOI) return;
    throw Exception(
        in_file(path_, {fmt::format("the picture could not be encoded: {}", spng_strerror(status)),
                        ErrorCode::out_of_memory}));
}

void PngStream::add(const BytePicture& rows) {
    assert(rows.height <= rows_left_);
    FileBytes row(static_cast<std::size_t>(rows.width) * channels_);
    auto pixel = rows.pixels.begin();
    for (int y = 0; y < rows.height; ++y, --rows_left_) {
        for (auto sample = row.begin(); sample != row.end(); ++pixel) {
            for (int channel = 0; channel < channels_; ++channel) *sample++ = (*pixel)[channel];
        }
        check(spng_encode_row(encoder_.get(), row.data(), row.size()));
        if (pending_.empty()) continue;
        tail_.add(pending_);
        file_.write(pending_);
        pending_.clear();
    }
    must(file_.status());
}

void PngStream::commit() {
    assert(rows_left_ == 0);
    if (rule_.marks(path_)) fill_mark(head_, Mark::picture, path_, tail_);
    file_.seek(0);
    file_.write(head_);
    must(file_.close());
    must(commit_picture(files_, path_, rule_));
}

}  // namespace karst

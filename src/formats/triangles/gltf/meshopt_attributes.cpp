// Decodes version 1 of meshopt's attribute stream, from appendix A of KHR_meshopt_compression. Debian's
// meshoptimizer 0.18 knows only version 0.
//
// Elements come in blocks of up to 256. A block has a plane for each byte of an element, and a plane holds
// the differences between neighbouring elements, packed in groups of 16. Four planes make a channel, whose
// mode says how those differences were taken.
#include <algorithm>
#include <array>
#include <bit>
#include <vector>

#include "core/byte_reader.h"
#include "formats/triangles/gltf/meshopt.h"

namespace karst::triangles::gltf {
namespace {

constexpr std::size_t delta_group_size = 16, max_block_elements = 256;
using DeltaPlane = std::array<std::uint8_t, max_block_elements>;

/// Reads 16 values of `bits` bits. One with all its bits set stands for a whole byte, which follows them.
void read_delta_group(ByteReader& in, int bits, std::span<std::uint8_t> values) {
    const Bytes packed = in.bytes(bits * delta_group_size / 8);
    if (packed.empty()) return;
    const int escape = (1 << bits) - 1;
    for (int i = 0; i < std::ssize(values); ++i) {
        // Single bits start at the low end of a byte, and wider values at the high end.
        const int shift = bits == 1 ? i % 8 : 8 - bits - i * bits % 8;
        const int value = packed[i * bits / 8] >> shift & escape;
        values[i] = value == escape && bits < 8 ? in.u8() : static_cast<std::uint8_t>(value);
    }
}

DeltaPlane read_delta_plane(ByteReader& in, int control, std::size_t count) {
    constexpr int all_zero = 2;
    constexpr int literal = 3;
    constexpr std::array widths{0, 1, 2, 4, 8};
    DeltaPlane plane{};
    if (control == literal) std::ranges::copy(in.bytes(count), plane.begin());
    if (control >= all_zero) return plane;
    const std::size_t groups = (count + delta_group_size - 1) / delta_group_size;
    const Bytes header = in.bytes((groups + 3) / 4);
    for (std::size_t group = 0; group < groups && !in.overrun(); ++group) {
        const int choice = header[group / 4] >> group % 4 * 2 & 3;
        read_delta_group(in, widths[control + choice],
                         std::span(plane).subspan(group * delta_group_size, delta_group_size));
    }
    return plane;
}

bool is_channel_mode(std::uint8_t mode) {
    return mode < 2 || mode % 16 == 2;
}

/// Modes 0 and 1 add zigzag differences to parts of 8 or 16 bits. Mode 2 flips bits, which are stored rotated
/// left by the mode's high half.
std::uint32_t apply_delta(std::uint32_t previous, std::uint32_t delta, std::uint8_t mode) {
    if (mode % 16 == 2) return previous ^ std::rotr(delta, mode / 16);
    const int bits = 8 << mode;
    const std::uint32_t mask = (1u << bits) - 1;
    std::uint32_t next = 0;
    for (int shift = 0; shift < 32; shift += bits) {
        const std::uint32_t zigzag = delta >> shift & mask;
        const std::uint32_t step = zigzag % 2 == 0 ? zigzag / 2 : ~(zigzag / 2);
        next |= (((previous >> shift) + step) & mask) << shift;
    }
    return next;
}

struct DeltaChannel {
    std::uint32_t value = 0;  ///< In the element before.
    std::uint8_t mode = 0;
};

void read_element_block(ByteReader& in, std::vector<DeltaChannel>& channels, std::span<std::uint8_t> block) {
    const std::size_t stride = 4 * channels.size();
    const std::size_t count = block.size() / stride;
    const Bytes controls = in.bytes(channels.size());
    for (std::size_t c = 0; c < controls.size(); ++c) {
        std::array<DeltaPlane, 4> planes{};
        for (int byte = 0; byte < 4; ++byte)
            planes[byte] = read_delta_plane(in, controls[c] >> 2 * byte & 3, count);
        DeltaChannel& channel = channels[c];
        for (std::size_t i = 0; i < count; ++i) {
            std::uint32_t delta = 0;
            for (int byte = 0; byte < 4; ++byte) delta |= std::uint32_t{planes[byte][i]} << 8 * byte;
            channel.value = apply_delta(channel.value, delta, channel.mode);
            for (int byte = 0; byte < 4; ++byte)
                block[i * stride + 4 * c + byte] = static_cast<std::uint8_t>(channel.value >> 8 * byte);
        }
    }
}

}  // namespace

bool decode_meshopt_attributes_v1(Bytes stream, std::size_t stride, std::span<std::uint8_t> elements) {
    // The tail has the element before the first, and then the channels' modes.
    const std::size_t tail_size = stride + stride / 4;
    const std::size_t padded_size = std::max<std::size_t>(tail_size, 24);
    if (stream.size() < 1 + padded_size) return false;
    ByteReader tail(stream.last(tail_size));
    std::vector<DeltaChannel> channels(stride / 4);
    for (DeltaChannel& channel : channels) channel.value = tail.u32();
    for (DeltaChannel& channel : channels) channel.mode = tail.u8();
    if (!std::ranges::all_of(channels, is_channel_mode, &DeltaChannel::mode)) return false;

    ByteReader in(stream.subspan(1, stream.size() - 1 - padded_size));
    const std::size_t block_size =
        stride * std::min(8192 / stride / delta_group_size * delta_group_size, max_block_elements);
    for (std::size_t at = 0; at < elements.size() && !in.overrun(); at += block_size)
        read_element_block(in, channels, elements.subspan(at, std::min(block_size, elements.size() - at)));
    return !in.overrun() && in.remaining() == 0;
}

}  // namespace karst::triangles::gltf

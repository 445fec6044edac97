// Checks a compressed view against the extension's rules, since meshoptimizer asserts them, and then has
// that library decode and filter it. The colour filter is newer than Debian's meshoptimizer 0.18, so it is
// written here from appendix B of KHR_meshopt_compression.
#include "formats/triangles/gltf/meshopt.h"

#include <meshoptimizer.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "formats/bad_file.h"
#include "formats/text.h"

namespace karst::triangles::gltf {
namespace {

/// At best, one control byte stands for four bytes in each of 256 elements.
constexpr std::size_t best_meshopt_ratio = 1024;
constexpr std::uint8_t meshopt_v1_header = 0xA1;

struct MeshoptLayout {
    std::string mode, filter;
    std::size_t count, stride;
};

bool is_allowed(const MeshoptLayout& layout) {
    const auto& [mode, filter, count, stride] = layout;
    if (mode == "TRIANGLES" || mode == "INDICES")
        return filter == "NONE" && (stride == 2 || stride == 4) && (mode == "INDICES" || count % 3 == 0);
    if (mode != "ATTRIBUTES" || stride == 0 || stride % 4 != 0 || stride > 256) return false;
    if (filter == "OCTAHEDRAL" || filter == "COLOR") return stride <= 8;
    if (filter == "QUATERNION") return stride == 8;
    return filter == "EXPONENTIAL" || filter == "NONE";
}

bool decode_stream(Bytes stream, const MeshoptLayout& layout, std::span<std::uint8_t> elements) {
    if (layout.mode == "ATTRIBUTES" && stream[0] == meshopt_v1_header)
        return decode_meshopt_attributes_v1(stream, layout.stride, elements);
    auto* decode = meshopt_decodeVertexBuffer;
    if (layout.mode == "TRIANGLES") decode = meshopt_decodeIndexBuffer;
    if (layout.mode == "INDICES") decode = meshopt_decodeIndexSequence;
    return decode(elements.data(), layout.count, layout.stride, stream.data(), stream.size()) == 0;
}

/// Turns YCoCg and alpha into RGBA. The highest bit that is set in alpha tells how many bits are in use.
template <class Unsigned>
void undo_color_filter(std::span<std::uint8_t> elements) {
    constexpr std::int64_t full = std::numeric_limits<Unsigned>::max();
    std::array<Unsigned, 4> color{};
    for (std::size_t at = 0; at < elements.size(); at += sizeof(color)) {
        std::memcpy(color.data(), &elements[at], sizeof(color));
        const int most = std::max((1 << std::bit_width(color[3])) - 1, 1);
        const auto signed_at = [&](int i) { return color[i] - (color[i] > full / 2 ? full + 1 : 0); };
        const std::int64_t luma = color[0];
        const std::int64_t orange = signed_at(1);
        const std::int64_t green = signed_at(2);
        const std::int64_t alpha = color[3] & most / 2;
        const std::array rgba{luma + orange - green, luma + green, luma - orange - green,
                              2 * alpha + alpha % 2};
        std::ranges::transform(rgba, color.begin(), [&](std::int64_t value) {
            return static_cast<Unsigned>((std::clamp<std::int64_t>(value, 0, most) * full + most / 2) / most);
        });
        std::memcpy(&elements[at], color.data(), sizeof(color));
    }
}

void undo_filter(const MeshoptLayout& layout, std::span<std::uint8_t> elements) {
    const auto& [mode, filter, count, stride] = layout;
    if (filter == "OCTAHEDRAL") meshopt_decodeFilterOct(elements.data(), count, stride);
    if (filter == "QUATERNION") meshopt_decodeFilterQuat(elements.data(), count, stride);
    if (filter == "EXPONENTIAL") meshopt_decodeFilterExp(elements.data(), count, stride);
    if (filter == "COLOR" && stride == 4) undo_color_filter<std::uint8_t>(elements);
    if (filter == "COLOR" && stride == 8) undo_color_filter<std::uint16_t>(elements);
}

}  // namespace

std::vector<std::uint8_t> decode_meshopt(Bytes stream, const Json& packing, UnpackBudget& budget) {
    const MeshoptLayout layout{packing.value("mode", ""), packing.value("filter", "NONE"),
                               whole(packing, "count"), whole(packing, "byteStride")};
    if (!is_allowed(layout))
        refuse(
            "meshopt compression does not allow the mode '{}' with the filter '{}' for {} elements of {} "
            "bytes",
            excerpt(layout.mode), excerpt(layout.filter), layout.count, layout.stride);
    const std::size_t size = layout.count * layout.stride;
    if (size == 0) return {};
    if (size > stream.size() * best_meshopt_ratio)
        refuse("a meshopt stream of {} bytes cannot hold {} elements", stream.size(), layout.count);
    budget.spend(size);
    std::vector<std::uint8_t> elements(size);
    if (!decode_stream(stream, layout, elements)) refuse("a meshopt stream is damaged or cut short");
    undo_filter(layout, elements);
    return elements;
}

}  // namespace karst::triangles::gltf

// Reads binary and text STL, with both of the conventions for colour in binary files.
#include "core/byte_reader.h"
#include "formats/triangles/mesh_readers.h"
#include "formats/triangles/text_numbers.h"

namespace karst::triangles {
namespace {

constexpr std::size_t title_bytes = 80, triangle_bytes = 50;

/// Materialise Magics marks its files in the title. It has red in the low bits and clears the top one for a
/// colour; VisCAM and SolidView do the opposite in both.
class StlColors {
public:
    explicit StlColors(std::string_view title) {
        constexpr std::string_view mark = "COLOR=";
        const std::size_t at = title.find(mark);
        if (at == std::string_view::npos || at + mark.size() + 3 > title.size()) return;
        const auto byte = [&](int i) { return static_cast<std::uint8_t>(title[at + mark.size() + i]); };
        magics_default_ = Srgb8{byte(0), byte(1), byte(2)};
    }

    [[nodiscard]] std::optional<Srgb8> operator()(unsigned word) const {
        if ((word >> 15 == 1) == magics_default_.has_value()) return magics_default_;
        const auto channel = [&](int shift) {
            return static_cast<std::uint8_t>((word >> shift & 31) * 255 / 31);
        };
        return magics_default_ ? Srgb8{channel(0), channel(5), channel(10)}
                               : Srgb8{channel(10), channel(5), channel(0)};
    }

private:
    std::optional<Srgb8> magics_default_;
};

TriangleMesh read_binary(std::span<const std::uint8_t> bytes) {
    ByteReader in(bytes);
    const StlColors colors(in.text(title_bytes));
    const std::uint32_t count = in.u32();
    if (in.overrun()) refuse("the file is cut short inside its header");
    if (count > in.remaining() / triangle_bytes)
        refuse("it is cut short or no STL: it has {} of its {} triangles", in.remaining() / triangle_bytes,
               count);
    check_triangle_count(count);
    TriangleMesh mesh;
    mesh.triangles.reserve(count);
    for (std::uint32_t i = 0; i < count; ++i) {
        in.bytes(3 * sizeof(float));  // The normal.
        Triangle triangle;
        for (Corner& corner : triangle.corners) corner.position = mesh.local({in.f32(), in.f32(), in.f32()});
        const unsigned low = in.u8();
        if (const std::optional<Srgb8> color = colors(low | in.u8() << 8)) {
            triangle.material = TriangleMesh::white;
            for (Corner& corner : triangle.corners) corner.color = to_linear(*color);
        }
        mesh.add(triangle);
    }
    return mesh;
}

TriangleMesh read_text(std::string_view text, VoxelFile& file) {
    TriangleMesh mesh;
    Triangle triangle;
    std::size_t corners = 0;
    bool ended = false;
    for_each_statement(text, [&](std::string_view keyword, std::string_view rest) {
        if (!keyword.empty()) ended = keyword == "endsolid";
        if (keyword == "endloop" && std::exchange(corners, 0) < 3)
            refuse("a facet has fewer than three vertices");
        if (keyword != "vertex") return;
        if (corners >= 3) triangle.corners[1] = triangle.corners[2];
        triangle.corners[std::min<std::size_t>(corners, 2)].position =
            mesh.local({take_number(rest), take_number(rest), take_number(rest)});
        if (++corners >= 3) mesh.add(triangle);
    });
    if (!ended) file.warnings.emplace_back("it does not end with 'endsolid', so it may be cut short");
    return mesh;
}

}  // namespace

bool is_binary_stl(std::span<const std::uint8_t> start, std::uint64_t size) {
    ByteReader in(start);
    in.bytes(title_bytes);
    const std::uint64_t count = in.u32();
    return !in.overrun() && size == title_bytes + 4 + count * triangle_bytes;
}

TriangleMesh read_stl(std::span<const std::uint8_t> bytes, SideFiles& /*side_files*/, VoxelFile& file) {
    file.format = "STL mesh";
    if (is_binary_stl(bytes, bytes.size())) return read_binary(bytes);
    // A binary file's title may start with "solid" too.
    const std::string start = lower_case(plain_text(bytes.first(std::min<std::size_t>(bytes.size(), 1024))));
    std::string_view words = start;
    const bool is_text = take_word(words) == "solid" && start.find('\0') == std::string::npos;
    return is_text ? read_text(lower_case(plain_text(bytes)), file) : read_binary(bytes);
}

}  // namespace karst::triangles

// Decodes a mesh with libdraco. The library allocates whatever a stream's counts ask for, so each count is
// checked first: those at the start by reading ahead, and the later ones from the decoder's virtual
// functions. The layout is that of the Draco bitstream specification, version 2.2.
#include "formats/triangles/gltf/draco_mesh.h"

#include <draco/compression/entropy/symbol_decoding.h>
#include <draco/compression/mesh/mesh_edgebreaker_decoder.h>
#include <draco/compression/mesh/mesh_sequential_decoder.h>

#include <algorithm>
#include <optional>

#include "core/byte_reader.h"
#include "formats/bad_file.h"
#include "formats/triangles/triangle_mesh.h"

namespace karst::triangles::gltf {
namespace {

/// A flat, regular grid is the best case, and stays well under this.
constexpr std::uint64_t max_draco_elements_per_byte = 4096;
constexpr int max_draco_attributes = 64, max_draco_components = 16;

[[noreturn]] void refuse_draco_damage() {
    refuse("a Draco mesh is damaged or cut short");
}

std::uint32_t take_draco_varint(ByteReader& in) {
    std::uint32_t value = 0;
    for (int shift = 0; shift < 32; shift += 7) {
        const std::uint8_t byte = in.u8();
        value |= (byte & 0x7Fu) << shift;
        if (byte < 0x80 && !in.overrun()) return value;
    }
    refuse_draco_damage();
}

/// Skips a tree of metadata. Its nodes are stored depth first, each with its number of children.
void skip_draco_metadata_tree(ByteReader& in) {
    for (std::uint64_t pending = 1; pending > 0;) {
        for (std::uint32_t entries = take_draco_varint(in); entries > 0; --entries) {
            in.bytes(in.u8());                // The key.
            in.bytes(take_draco_varint(in));  // The value.
        }
        pending = pending - 1 + take_draco_varint(in);
        if (pending > 0) in.bytes(in.u8());  // The next node's name.
    }
}

void skip_draco_metadata(ByteReader& in) {
    for (std::uint32_t attributes = take_draco_varint(in); attributes > 0; --attributes) {
        take_draco_varint(in);  // The attribute's id.
        skip_draco_metadata_tree(in);
    }
    skip_draco_metadata_tree(in);
}

struct DracoCounts {
    bool edgebreaker = false;
    std::uint64_t faces = 0, points = 0;
    std::uint64_t seam_sets = 0;  ///< Attributes with a connectivity of their own.
};

DracoCounts read_draco_counts(std::span<const std::uint8_t> stream) {
    ByteReader in(stream);
    if (in.text(5) != "DRACO") refuse_draco_damage();
    const int major = in.u8();
    const int minor = in.u8();
    const int geometry = in.u8();
    const int method = in.u8();
    in.u8();  // The low byte of the flags.
    const bool has_metadata = in.u8() >= 0x80;
    if (in.overrun() || geometry != draco::TRIANGULAR_MESH || method > draco::MESH_EDGEBREAKER_ENCODING)
        refuse_draco_damage();
    if (major != 2 || minor != 2)
        throw_error(ErrorCode::unsupported, "a Draco mesh has version {}.{}, and glTF allows only 2.2", major,
                    minor);
    if (has_metadata) skip_draco_metadata(in);
    DracoCounts counts{.edgebreaker = method == draco::MESH_EDGEBREAKER_ENCODING};
    if (counts.edgebreaker) {
        in.u8();  // The kind of traversal.
        counts.points = take_draco_varint(in);
        counts.faces = take_draco_varint(in);
        counts.seam_sets = in.u8();
    } else {
        counts.faces = take_draco_varint(in);
        counts.points = take_draco_varint(in);
    }
    return counts;
}

void check_draco_counts(const DracoCounts& counts, std::size_t stream_size, UnpackBudget& budget) {
    const std::uint64_t elements = std::max(counts.faces, counts.points);
    if (elements * std::max<std::uint64_t>(counts.seam_sets, 1) > stream_size * max_draco_elements_per_byte)
        refuse("a Draco mesh of {} bytes cannot hold {} triangles and {} vertices", stream_size, counts.faces,
               counts.points);
    check_triangle_count(std::max(counts.faces, counts.points / 3));
    // The scratch memory is the corner table, and another for each set of seams.
    budget.spend(counts.faces * 3 * sizeof(std::uint32_t), counts.faces * (64 + 32 * counts.seam_sets));
}

/// One of libdraco's decoders, which checks the attributes once it knows them and before it allocates them.
template <class Decoder>
class CheckedDracoDecoder : public Decoder {
public:
    CheckedDracoDecoder(const draco::DecoderBuffer& stream, UnpackBudget& budget)
        : stream_(stream), budget_(budget) {}

    /// The library calls this when it has read how an attribute is predicted, just before the values.
    [[nodiscard]] const draco::MeshAttributeIndicesEncodingData* GetAttributeEncodingData(
        int id) const override {
        const draco::MeshAttributeIndicesEncodingData* const encoding = Decoder::GetAttributeEncodingData(id);
        if (encoding != nullptr)
            check_orientations(encoding->num_values, this->point_cloud()->attribute(id)->num_components());
        return encoding;
    }

protected:
    bool DecodeAllAttributes() override {
        const draco::PointCloud& mesh = *this->point_cloud();
        if (mesh.num_attributes() > max_draco_attributes)
            throw_error(ErrorCode::too_large, "a Draco mesh has more than {} attributes",
                        max_draco_attributes);
        std::uint64_t bytes = 0;
        for (int id = 0; id < mesh.num_attributes(); ++id) {
            const draco::PointAttribute& attribute = *mesh.attribute(id);
            if (attribute.num_components() > max_draco_components) refuse_draco_damage();
            bytes += std::uint64_t{mesh.num_points()} * attribute.num_components() *
                     std::max(draco::DataTypeLength(attribute.data_type()), 4);
        }
        budget_.spend(bytes, 3 * bytes);
        return Decoder::DecodeAllAttributes();
    }

private:
    /// The predictors of texture coordinates follow their values with a count of orientations, at most one
    /// for each value. Draco 1.5.5 trusts it, and would allocate and decode billions.
    void check_orientations(std::uint32_t values, int components) const {
        const char method = *(stream_.data_head() - 2);
        const char transform = *(stream_.data_head() - 1);
        const bool portable = method == draco::MESH_PREDICTION_TEX_COORDS_PORTABLE;
        if (!portable && method != draco::MESH_PREDICTION_TEX_COORDS_DEPRECATED) return;
        if (transform != draco::PREDICTION_TRANSFORM_WRAP) refuse_draco_damage();
        draco::DecoderBuffer ahead = stream_;
        skip_values(ahead, values * components, components);
        ByteReader in({reinterpret_cast<const std::uint8_t*>(ahead.data_head()),
                       static_cast<std::size_t>(std::max<std::int64_t>(ahead.remaining_size(), 0))});
        if ((portable ? in.u32() : take_draco_varint(in)) > values) refuse_draco_damage();
    }

    static void skip_values(draco::DecoderBuffer& in, std::uint32_t count, int components) {
        std::uint8_t compressed = 0;
        std::uint8_t width = 0;
        if (!in.Decode(&compressed)) refuse_draco_damage();
        if (compressed != 0) {
            std::vector<std::uint32_t> symbols(count);
            if (!draco::DecodeSymbols(count, components, &in, symbols.data())) refuse_draco_damage();
        } else if (in.Decode(&width) && std::int64_t{width} * count <= in.remaining_size()) {
            in.Advance(std::int64_t{width} * count);
        } else {
            refuse_draco_damage();
        }
    }

    const draco::DecoderBuffer& stream_;
    UnpackBudget& budget_;
};

template <class Decoder>
void run_draco_decoder(std::span<const std::uint8_t> stream, UnpackBudget& budget, draco::Mesh& mesh) {
    draco::DecoderBuffer buffer;
    buffer.Init(reinterpret_cast<const char*>(stream.data()), stream.size());
    CheckedDracoDecoder<Decoder> decoder(buffer, budget);
    if (!decoder.Decode(draco::DecoderOptions(), &buffer, &mesh).ok()) refuse_draco_damage();
}

std::optional<ComponentType> component_type_of(draco::DataType type) {
    switch (type) {
        case draco::DT_INT8: return ComponentType::int8;
        case draco::DT_UINT8: return ComponentType::uint8;
        case draco::DT_INT16: return ComponentType::int16;
        case draco::DT_UINT16: return ComponentType::uint16;
        case draco::DT_INT32: return ComponentType::int32;
        case draco::DT_UINT32: return ComponentType::uint32;
        case draco::DT_FLOAT32: return ComponentType::float32;
        default: return std::nullopt;
    }
}

/// Draco shares values between points, while glTF has a value for each.
DracoMesh::Attribute unshared(const draco::PointAttribute& source, ComponentType type, std::uint32_t points) {
    const std::size_t size = source.num_components() * size_of(type);
    if (source.buffer() == nullptr || (!source.is_mapping_identity() && source.indices_map_size() < points))
        refuse_draco_damage();
    DracoMesh::Attribute made{{.count = points,
                               .width = source.num_components(),
                               .type = type,
                               .normalized = source.normalized(),
                               .stride = size},
                              std::vector<std::uint8_t>(points * size)};
    for (std::uint32_t point = 0; point < points; ++point) {
        const std::size_t offset = source.mapped_index(draco::PointIndex(point)).value() * size;
        if (offset + size > source.buffer()->data_size()) refuse_draco_damage();
        std::copy_n(source.buffer()->data() + offset, size, &made.values[point * size]);
    }
    return made;
}

}  // namespace

Accessor DracoMesh::indices() const {
    return {
        .count = corners.size(),
        .width = 1,
        .type = ComponentType::uint32,
        .stride = sizeof(std::uint32_t),
        .dense = {reinterpret_cast<const std::uint8_t*>(corners.data()), std::span(corners).size_bytes()}};
}

Accessor DracoMesh::attribute(std::size_t id) const {
    const auto found = attributes.find(id);
    if (found == attributes.end()) refuse("a Draco mesh lacks attribute {}, which its primitive names", id);
    Accessor made = found->second.layout;
    made.dense = found->second.values;
    return made;
}

DracoMesh decode_draco(std::span<const std::uint8_t> stream, UnpackBudget& budget) {
    const DracoCounts counts = read_draco_counts(stream);
    check_draco_counts(counts, stream.size(), budget);
    draco::Mesh mesh;
    if (counts.edgebreaker) {
        run_draco_decoder<draco::MeshEdgebreakerDecoder>(stream, budget, mesh);
    } else {
        run_draco_decoder<draco::MeshSequentialDecoder>(stream, budget, mesh);
    }
    DracoMesh made;
    made.corners.reserve(std::size_t{3} * mesh.num_faces());
    for (std::uint32_t face = 0; face < mesh.num_faces(); ++face) {
        for (const draco::PointIndex& point : mesh.face(draco::FaceIndex(face)))
            made.corners.push_back(point.value());
    }
    for (int id = 0; id < mesh.num_attributes(); ++id) {
        const draco::PointAttribute& source = *mesh.attribute(id);
        if (const std::optional<ComponentType> type = component_type_of(source.data_type()))
            made.attributes[source.unique_id()] = unshared(source, *type, mesh.num_points());
    }
    return made;
}

}  // namespace karst::triangles::gltf

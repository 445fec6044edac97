#include "formats/vox/vox_reader.h"

#include <zlib.h>

#include <set>

#include "core/byte_reader.h"
#include "formats/bad_file.h"
#include "formats/limits.h"
#include "formats/numbers.h"
#include "formats/vox/vox_dictionary.h"
#include "formats/vox/vox_frame.h"
#include "formats/vox/vox_graph.h"
#include "formats/vox/vox_materials.h"
#include "voxel/volume_builder.h"

namespace karst {
namespace {

constexpr int newest_version = 200;

/// A chunk's id, safe to put in a message.
std::string printable(std::string_view id) {
    std::string shown(id);
    std::ranges::replace_if(shown, [](char c) { return c < ' ' || c > '~'; }, '?');
    return shown;
}

class VoxReader {
public:
    explicit VoxReader(const ReadOptions& options) : options_(options) {}

    /// `whole` is the chunk with its header and its children.
    Result<> read_chunk(std::string_view id, ByteReader& content, std::span<const std::uint8_t> whole) {
        if (id == "SIZE") return read_size(content);
        if (id == "XYZI") return read_voxels(content);
        if (id == "nTRN") return graph_.read_transform(content);
        if (id == "nGRP") return graph_.read_group(content);
        if (id == "nSHP") return graph_.read_shape(content);
        if (id == "TDCZ") return read_packed_voxels(content);
        if (id == "LAYR") {
            graph_.read_layer(content);
        } else if (id == "META") {
            read_range(content);
        } else if (id != "PACK") {
            materials_.read(id, content);
            keep(id, whole);
        }
        return {};
    }

    Result<VoxelFile> finish(int version) {
        if (size_) return fail(ErrorCode::damaged, "model {} has a size but no voxel list", models_.size());
        const bool reversed = version >= first_reversed_vox_version;
        // The writer always gives the palette, and such a file must read as this one does.
        if (std::ranges::count(foreign_, "vox/RGBA", &ForeignData::kind) == 0)
            foreign_.insert(foreign_.begin(), {"vox/RGBA", materials_.palette_chunk()});
        if (reversed) foreign_.push_back({std::string(vox_reversed_kind)});
        for (Volume& model : models_) model = model.remapped(materials_.ids());
        auto materials = materials_.table();
        if (!materials) return tl::unexpected(as_damage(materials.error()));
        VoxelFile file{fmt::format("MagicaVoxel {}", version),
                       {.materials = std::move(*materials),
                        .models = std::move(models_),
                        .nodes = graph_.empty() ? frames_as_nodes() : graph_.nodes(reversed, options_),
                        .canvases = std::move(canvases_),
                        .layers = graph_.layers(),
                        .range = range_,
                        .foreign = std::move(foreign_)}};
        file.left_out = unused_vox_parts(file.content);
        if (const Result<> checked = file.content.check(); !checked)
            return tl::unexpected(as_damage(checked.error()));
        if (version > newest_version) {
            file.warnings.push_back(fmt::format("version {} is read as version {}", version, newest_version));
        }
        if (strays_ > 0) {
            file.warnings.push_back(
                fmt::format("kept voxels that lie outside their model's size: {}", strays_));
        }
        return file;
    }

private:
    void keep(std::string_view id, std::span<const std::uint8_t> whole) {
        if (foreign_.size() == limits::models)
            throw_error(ErrorCode::too_large, "it has more than {} chunks beside its models", limits::models);
        limits::request_memory(options_, 2 * sizeof(ForeignData) + whole.size());
        foreign_.push_back({fmt::format("{}{}", vox_kind_prefix, id), {whole.begin(), whole.end()}});
    }

    /// It reads from a copy, since a range that cannot be read is no reason to refuse the voxels.
    void read_range(ByteReader content) {
        const auto ends = parse_numbers<int, 2>(VoxDictionary(content).get("_anim_range"));
        if (ends && (*ends)[0] >= 0 && (*ends)[0] <= (*ends)[1]) range_ = FrameRange{(*ends)[0], (*ends)[1]};
    }

    Result<> read_size(ByteReader& content) {
        if (size_) return fail(ErrorCode::damaged, "model {} has a size but no voxel list", models_.size());
        if (models_.size() == limits::models)
            return fail(ErrorCode::too_large, "it has more than {} models", limits::models);
        const glm::ivec3 size{content.i32(), content.i32(), content.i32()};
        if (std::min({size.x, size.y, size.z}) < 0 || std::max({size.x, size.y, size.z}) > max_vox_side) {
            return fail(ErrorCode::damaged, "model {} claims a size of {}x{}x{}, but a side is from 0 to {}",
                        models_.size(), size.x, size.y, size.z, max_vox_side);
        }
        size_ = size;
        return {};
    }

    /// Starts the model that the last size is for. It is kept with its pivot, the middle of that size, at the
    /// origin.
    glm::ivec3 begin_model() {
        if (!size_) throw_error(ErrorCode::damaged, "model {} has voxels but no size", models_.size());
        const glm::ivec3 size = *size_;
        const glm::ivec3 pivot = pivots_.emplace_back(size / 2);
        size_.reset();
        const VoxelPos low{-pivot.x, -pivot.z, pivot.y - size.y};
        canvases_.push_back({low, low + glm::ivec3(size.x, size.z, size.y)});
        return size;
    }

    /// From a cell of the model that was last begun.
    [[nodiscard]] VoxelPos voxel_of(int x, int y, int z) const {
        const glm::ivec3 pivot = pivots_.back();
        return {x - pivot.x, z - pivot.z, pivot.y - 1 - y};
    }

    Result<> read_voxels(ByteReader& content) {
        const glm::ivec3 size = begin_model();
        const std::uint32_t count = content.u32();
        if (count > content.remaining() / 4) {
            return fail(ErrorCode::damaged, "model {} claims {} voxels, but its data holds {}",
                        models_.size(), count, content.remaining() / 4);
        }
        VolumeBuilder builder;
        for (std::uint32_t i = 0; i < count; ++i) {
            const auto v = content.bytes(4);
            if (v[3] == air) continue;
            strays_ += v[0] >= size.x || v[1] >= size.y || v[2] >= size.z ? 1 : 0;
            builder.add(voxel_of(v[0], v[1], v[2]), v[3]);
        }
        models_.push_back(builder.finish());
        return {};
    }

    /// Teardown's variant: the size again, and then zlib data with a byte for each cell, x fastest and then
    /// y.
    Result<> read_packed_voxels(ByteReader& content) {
        const glm::ivec3 size = begin_model();
        if (glm::ivec3{content.i32(), content.i32(), content.i32()} != size)
            return fail(ErrorCode::damaged, "model {} has two sizes that differ", models_.size());
        const auto count = static_cast<std::size_t>(size.x) * size.y * size.z;
        unpacked_ += count;
        if (unpacked_ > limits::voxels)
            return fail(ErrorCode::too_large, "its compressed models have more than {} cells",
                        limits::voxels);
        limits::request_memory(options_, count);
        const auto packed = content.bytes(content.remaining());
        // A few bytes cannot hold many cells, so a false size allocates nothing.
        std::vector<std::uint8_t> cells(std::min(count, packed.size() * limits::deflate_ratio));
        uLongf filled = cells.size();
        if (count > 0 &&
            (uncompress(cells.data(), &filled, packed.data(), packed.size()) != Z_OK || filled != count))
            return fail(ErrorCode::damaged, "the compressed voxels of model {} are damaged", models_.size());
        VolumeBuilder builder;
        auto cell = cells.begin();
        for (int row = 0; row < size.y * size.z; ++row) {
            for (int x = 0; x < size.x; ++x, ++cell) {
                if (*cell != air) builder.add(voxel_of(x, row % size.y, row / size.y), *cell);
            }
        }
        models_.push_back(builder.finish());
        return {};
    }

    /// With no scene graph, the models are the frames of an animation, each with its corner at the origin.
    [[nodiscard]] std::vector<Instance> frames_as_nodes() const {
        if (pivots_.empty()) return {};
        Instance node;
        for (std::uint32_t i = 0; i < pivots_.size(); ++i) {
            node.models.push_back({static_cast<int>(i), i});
            node.poses.push_back({static_cast<int>(i), {{pivots_[i].x, pivots_[i].z, -pivots_[i].y}}});
        }
        if (std::ranges::adjacent_find(pivots_, std::not_equal_to()) == pivots_.end())
            node.pose = std::exchange(node.poses, {})[0].value;
        node.playback.slides = !node.poses.empty();
        return {node};
    }

    const ReadOptions& options_;
    std::optional<glm::ivec3> size_;  // Of the model whose voxels come next.
    std::vector<Volume> models_;
    std::vector<glm::ivec3> pivots_;
    std::vector<Box> canvases_;
    std::vector<ForeignData> foreign_;
    std::optional<FrameRange> range_;
    std::uint64_t strays_ = 0, unpacked_ = 0;
    VoxGraph graph_;
    VoxMaterials materials_;
};

}  // namespace

std::vector<std::string> unused_vox_parts(const ModelSet& content) {
    std::set<std::string> parts;
    for (const auto& [kind, bytes] : content.foreign) {
        if (kind == "vox/rCAM") {
            parts.emplace("cameras");
        } else if (kind == "vox/NOTE") {
            parts.emplace("the palette's notes");
        } else if (kind == "vox/POST" || kind.starts_with("vox/r")) {
            parts.emplace("render settings");
        }
    }
    return {parts.begin(), parts.end()};
}

Result<VoxelFile> decode_vox(std::span<const std::uint8_t> bytes, const ReadOptions& options) {
    ByteReader header(bytes.subspan(vox_magic.size()));
    const int version = header.i32();
    const std::string_view first_id = header.text(4);
    const std::uint32_t content_size = header.u32();
    const std::uint32_t children_size = header.u32();
    if (header.overrun()) return fail(ErrorCode::damaged, "the file is cut short inside its header");
    if (first_id != "MAIN")
        return fail(ErrorCode::damaged, "the first chunk is '{}', not 'MAIN'", printable(first_id));
    if (const auto wanted = std::uint64_t{content_size} + children_size; wanted > header.remaining()) {
        return fail(ErrorCode::damaged, "the file is cut short: it has {} of its {} bytes", bytes.size(),
                    bytes.size() - header.remaining() + wanted);
    }
    header.bytes(content_size);

    // A writer that never went back to fill in the size left it at zero.
    const auto children = header.bytes(children_size != 0 ? children_size : header.remaining());
    ByteReader chunks(children);
    VoxReader reader(options);
    while (chunks.remaining() > 0) {
        const auto rest = children.last(chunks.remaining());
        const std::string id = printable(chunks.text(4));
        const std::uint32_t size = chunks.u32();
        const std::uint32_t nested_size = chunks.u32();
        ByteReader content(chunks.bytes(size));
        chunks.bytes(nested_size);
        if (chunks.overrun())
            return fail(ErrorCode::damaged, "a chunk named '{}' runs past the end of the file", id);
        const Result<> read = reader.read_chunk(id, content, rest.first(rest.size() - chunks.remaining()));
        if (content.overrun())
            return fail(ErrorCode::damaged, "a chunk named '{}' is too short for what it claims to hold", id);
        if (!read) return pass_on(read);
    }
    Result<VoxelFile> file = reader.finish(version);
    if (file && header.remaining() > 0) {
        file->warnings.push_back(fmt::format("ignored bytes after the last chunk: {}", header.remaining()));
    }
    return file;
}

}  // namespace karst

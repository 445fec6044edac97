// Writes version 2 of the Sponge schematic (github.com/SpongePowered/Schematic-Specification), which more
// programs read than version 3. The blocks are compressed as they are read, a strip at a time.
#include <zlib.h>

#include <algorithm>
#include <map>

#include "core/files/file_set.h"
#include "formats/bad_file.h"
#include "formats/limits.h"
#include "formats/minecraft/files/nbt.h"
#include "formats/minecraft/files/writer/build_blocks.h"
#include "formats/minecraft/files/writer/saved_block.h"
#include "karst/formats/schematic_file.h"
#include "karst/voxel/summary.h"

namespace karst::minecraft {
namespace {

constexpr std::int64_t max_sponge_side = 65535, max_sponge_cells = 1 << 28, strip_cells = 1 << 20;
/// From the bedrock to the build limit.
constexpr std::int64_t world_height = 384;

class GzipWriter {
public:
    explicit GzipWriter(StagedFile& file) : file_(file), room_(1 << 16) {
        if (deflateInit2(&stream_, Z_DEFAULT_COMPRESSION, Z_DEFLATED, 16 + MAX_WBITS, 8,
                         Z_DEFAULT_STRATEGY) != Z_OK)
            throw std::bad_alloc();
    }
    GzipWriter(const GzipWriter&) = delete;
    GzipWriter& operator=(const GzipWriter&) = delete;
    ~GzipWriter() { deflateEnd(&stream_); }

    void write(std::string_view bytes, int flush = Z_NO_FLUSH) {
        stream_.next_in = reinterpret_cast<const Bytef*>(bytes.data());
        stream_.avail_in = static_cast<uInt>(bytes.size());
        do {
            stream_.next_out = room_.data();
            stream_.avail_out = static_cast<uInt>(room_.size());
            deflate(&stream_, flush);
            file_.write(std::span(room_).first(room_.size() - stream_.avail_out));
        } while (stream_.avail_out == 0);
    }

private:
    StagedFile& file_;
    std::vector<std::uint8_t> room_;
    z_stream stream_{};
};

std::string nbt_number(std::int64_t value, int bytes) {
    std::string text;
    for (int i = bytes - 1; i >= 0; --i) text += static_cast<char>(value >> 8 * i);
    return text;
}

/// What comes before a tag's payload.
std::string nbt_head(nbt::Type type, std::string_view name) {
    return (static_cast<char>(type) + nbt_number(std::ssize(name), 2)).append(name);
}

std::string nbt_int(std::string_view name, std::int64_t value) {
    return nbt_head(nbt::Type::int32, name) + nbt_number(value, 4);
}

std::string varint_of(std::size_t index) {
    std::string bytes;
    for (; index >= 0x80; index >>= 7) bytes += static_cast<char>(index | 0x80);
    return bytes + static_cast<char>(index);
}

/// A block that older games know by another name. It does not raise a file's version.
struct RenamedBlock {
    std::string_view name, old_name;
    DataVersion since;  ///< The first version that is written and has the new name.
};
constexpr std::array<RenamedBlock, 3> renamed_blocks{
    {{"dirt_path", "grass_path", 3465}, {"short_grass", "grass", 3955}, {"iron_chain", "chain", 4671}}};

struct SpongePalette {
    std::map<std::string, std::size_t> indices{{"minecraft:air", 0}};
    std::vector<std::string> varints;  ///< By id.
    DataVersion version = version_for({"air"});

    void add(MaterialId id, const BlockState& state) {
        const std::string text =
            (state.name.find(':') == std::string::npos ? "minecraft:" : "") + state.text();
        varints[id] = varint_of(indices.try_emplace(text, indices.size()).first->second);
        if (std::ranges::count(renamed_blocks, state.name, &RenamedBlock::name) == 0)
            version = std::max(version, version_for(state));
    }

    /// Call it once all blocks are there.
    void use_names_of_its_version() {
        for (const auto& [text, index] : std::exchange(indices, {})) {
            std::string written = text;
            for (const auto& [name, old_name, since] : renamed_blocks) {
                const std::string id = fmt::format("minecraft:{}", name);
                if (version < since && text.substr(0, text.find('[')) == id)
                    written = fmt::format("minecraft:{}{}", old_name, text.substr(id.size()));
            }
            indices.emplace(std::move(written), index);
        }
    }
};

SpongePalette make_sponge_palette(const VolumeSummary& summary, const std::vector<BlockState>& states) {
    SpongePalette palette;
    palette.varints.assign(states.size(), varint_of(0));
    for (const auto& [id, count] : summary.voxels_by_id) palette.add(id, states[id]);
    palette.use_names_of_its_version();
    return palette;
}

void check_sponge_size(limits::Size size) {
    if (std::max({size.x, size.y, size.z}) > max_sponge_side)
        throw_error(ErrorCode::too_large, "a .schem holds up to {} blocks a side, and this is {}x{}x{}",
                    max_sponge_side, size.x, size.y, size.z);
    if (size.x * size.y * size.z > max_sponge_cells)
        throw_error(
            ErrorCode::too_large,
            "a .schem stores every cell of its box, air too, and {}x{}x{} is more than the limit of {} cells",
            size.x, size.y, size.z, max_sponge_cells);
}

/// All of the file up to the first block.
std::string sponge_header(limits::Size size, const SpongePalette& palette, std::int64_t block_bytes) {
    using nbt::Type;
    std::string bytes = nbt_head(Type::compound, "Schematic") + nbt_int("Version", 2) +
                        nbt_int("DataVersion", palette.version);
    bytes += nbt_head(Type::int16, "Width") + nbt_number(size.x, 2);
    bytes += nbt_head(Type::int16, "Height") + nbt_number(size.y, 2);
    bytes += nbt_head(Type::int16, "Length") + nbt_number(size.z, 2);
    bytes += nbt_head(Type::int32s, "Offset") + nbt_number(3, 4) + std::string(12, '\0');
    bytes += nbt_head(Type::compound, "Metadata") + nbt_int("WEOffsetX", 0) + nbt_int("WEOffsetY", 0) +
             nbt_int("WEOffsetZ", 0) + '\0';
    bytes += nbt_head(Type::list, "BlockEntities") + static_cast<char>(Type::compound) + nbt_number(0, 4);
    bytes += nbt_int("PaletteMax", std::ssize(palette.indices)) + nbt_head(Type::compound, "Palette");
    for (const auto& [state, index] : palette.indices)
        bytes += nbt_int(state, static_cast<std::int64_t>(index));
    return bytes + '\0' + nbt_head(Type::bytes, "BlockData") + nbt_number(block_bytes, 4);
}

/// Reads several layers at once where they are small, since reading unpacks whole sections.
void write_sponge_blocks(GzipWriter& out, const Volume& voxels, const Box& box,
                         const SpongePalette& palette) {
    const limits::Size size = box.size();
    const std::int64_t layers =
        std::clamp<std::int64_t>(16 * strip_cells / (size.x * size.z), 1, section_side);
    const std::int64_t rows = layers > 1 ? size.z : std::max<std::int64_t>(strip_cells / size.x, 1);
    std::vector<MaterialId> ids;
    std::string bytes;
    for (std::int64_t y = 0; y < size.y; y += layers) {
        for (std::int64_t z = 0; z < size.z; z += rows) {
            const limits::Size part(size.x, std::min(layers, size.y - y), std::min(rows, size.z - z));
            const VoxelPos first = box.min + glm::ivec3(0, y, z);
            ids.resize(part.x * part.y * part.z);
            must(voxels.read({first, first + glm::ivec3(part)}, ids));
            for (std::int64_t row = 0; row < part.y * part.z; ++row) {
                for (const MaterialId id :
                     std::span(ids).subspan(part.x * (row / part.z + row % part.z * part.y), part.x)) {
                    for (const char byte : palette.varints[id]) bytes.push_back(byte);
                }
            }
            out.write(bytes);
            bytes.clear();
        }
    }
}

std::vector<std::string> write_sponge(StagedFile& file, const Volume& voxels, const MaterialTable& materials,
                                      const Textures& textures) {
    std::vector<std::string> warnings;
    Box box = voxels.bounds();
    if (box.empty()) {
        warnings.emplace_back("there are no voxels");
        box = Box::cube({}, 1);
    }
    const limits::Size size = box.size();
    check_sponge_size(size);
    if (size.y > world_height)
        warnings.push_back(
            fmt::format("it is {} blocks high, and Minecraft's world only {}", size.y, world_height));
    const BuildBlocks blocks = blocks_of_build(voxels, materials, textures, warnings);
    const VolumeSummary summary = summarize(blocks.voxels, materials);
    const SpongePalette palette = make_sponge_palette(summary, blocks.states);
    std::int64_t block_bytes = size.x * size.y * size.z;
    for (const auto& [id, count] : summary.voxels_by_id)
        block_bytes += static_cast<std::int64_t>(count * (palette.varints[id].size() - 1));

    GzipWriter out(file);
    out.write(sponge_header(size, palette, block_bytes));
    write_sponge_blocks(out, blocks.voxels, box, palette);
    out.write(std::string(1, '\0'), Z_FINISH);
    return warnings;
}

}  // namespace
}  // namespace karst::minecraft

namespace karst {

Result<std::vector<std::string>> write_schematic(const std::filesystem::path& path, const Volume& voxels,
                                                 const MaterialTable& materials, const Textures& textures,
                                                 const SchematicFileOptions& options) {
    FileSet files;
    Result<StagedFile> file = files.create(path);
    if (!file) return pass_on(file);
    const FileSet::Check check = options.replace ? FileSet::Check() : refuse_replacing;
    if (check && file_id(path)) return pass_on(check(path));
    auto warnings = guarded([&] { return minecraft::write_sponge(*file, voxels, materials, textures); });
    if (!warnings) return tl::unexpected(in_file(path, warnings.error()));
    if (const Result<> done = file->close().and_then([&] { return files.commit(check); }); !done)
        return pass_on(done);
    return warnings;
}

}  // namespace karst

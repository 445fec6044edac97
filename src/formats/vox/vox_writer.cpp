#include "core/files/file_set.h"
#include "formats/bad_file.h"
#include "formats/vox/vox_chunk.h"
#include "formats/vox/vox_frame.h"
#include "formats/vox/vox_layout.h"
#include "formats/vox/vox_palette.h"
#include "formats/vox/vox_reader.h"
#include "karst/voxel/summary.h"
#include "voxel/has_distances.h"
#include "voxel/liquid_rewrite.h"

namespace karst {
namespace {

/// The most widely read. It is written unless the asset came from a file of the reversed version.
constexpr int usual_version = 150;
/// Sizes in the file are signed 32-bit numbers.
constexpr std::uint64_t max_bytes = std::numeric_limits<std::int32_t>::max() - 20;

std::string chunks_of(const VoxLayout::Tile& tile, const ModelSet& set, const VoxPalette& palette) {
    VoxChunk voxels;
    voxels.word(0);
    const auto add_section = [&](VoxelPos corner, const Section& section) {
        section.for_each_nonzero([&](int index, MaterialId id) {
            const VoxelPos p = corner + Section::offset_of(index);
            const glm::vec<4, char> bytes(p.x - tile.box.min.x, tile.box.max.z - 1 - p.z,
                                          p.y - tile.box.min.y, palette.entry_of[id]);
            voxels.content.append({bytes.x, bytes.y, bytes.z, bytes.w});
        });
    };
    for (const ChunkPos position : tile.chunks)
        set.models[tile.model].chunk(position).for_each_section(position, add_section);
    voxels.content.replace(0, 4, VoxChunk().count(voxels.content.size() / 4 - 1).content);
    const auto size = tile.box.size();
    return VoxChunk().word(size.x).word(size.z).word(size.y).named("SIZE") + voxels.named("XYZI");
}

void check_bytes(std::uint64_t bytes) {
    if (bytes > max_bytes)
        throw_error(ErrorCode::too_large, "a .vox holds 2 GiB, at 4 bytes a voxel, and this needs {} MiB",
                    bytes >> 20);
}

std::string header_of(bool reversed, std::size_t children_size) {
    return std::string(vox_magic) +
           VoxChunk().word(reversed ? first_reversed_vox_version : usual_version).content +
           VoxChunk().named("MAIN", children_size);
}

/// MagicaVoxel would show barriers. A material of an artist's own palette stays, whatever it looks like.
/// Returns whether that drops any voxel.
bool drop_invisible(ModelSet& set) {
    std::vector<MaterialId> ids(set.materials.size());
    for (std::size_t i = 1; i < ids.size(); ++i) {
        const Material& material = set.materials[static_cast<MaterialId>(i)];
        ids[i] = is_invisible(material) && !material.name.starts_with("palette-")
                     ? air
                     : static_cast<MaterialId>(i);
    }
    bool any = false;
    for (Volume& model : set.models) {
        Volume visible = model.remapped(ids);
        any = any || visible != model;
        model = std::move(visible);
    }
    return any;
}

/// A voxel has one material there, and is whole. Returns whether that changes any.
bool round_levels(ModelSet& set) {
    bool any = false;
    for (Volume& model : set.models) {
        model = rewritten_levels(model, [&](LiquidCell cell) {
            const int height = drawn_height_of(cell.fill);
            const bool is_alone = is_liquid(cell.id, set.materials);
            any = any || !is_alone || height < Liquid::full;
            return LiquidCell{is_alone && 2 * height < Liquid::full ? air : cell.id};
        });
    }
    return any;
}

/// All that is decided before a byte is written.
struct VoxPlan {
    ModelSet set;
    bool reversed = false;
    VoxPalette palette{};
    VoxLayout layout{};
    VoxLosses losses{};
};

VoxPlan plan_vox(const ModelSet& content) {
    must(content.check());
    VoxPlan plan{content, std::ranges::count(content.foreign, vox_reversed_kind, &ForeignData::kind) > 0};
    ModelSet& set = plan.set;
    VoxLosses& losses = plan.losses;
    if (drop_invisible(set)) losses.add("invisible voxels");
    if (round_levels(set))
        losses.add(
            "levels of liquid",
            "a .vox has no levels of liquid, so it keeps the voxels that are at least half full, and blocks "
            "that stood in a liquid are dry");
    if (std::ranges::any_of(set.models, has_distances)) losses.add("smooth surfaces");
    if (!set.textures.empty()) losses.add("the textures of its materials");
    if (std::ranges::any_of(set.foreign,
                            [](const auto& data) { return !data.kind.starts_with(vox_kind_prefix); }))
        losses.add("what it keeps of a file in another format");
    std::map<MaterialId, std::uint64_t> voxels_by_id;
    std::uint64_t voxels = 0;
    for (const Volume& model : set.models) {
        const VolumeSummary summary = summarize(model, set.materials);
        for (const auto& [id, count] : summary.voxels_by_id) voxels_by_id[id] += count;
        voxels += summary.voxels;
    }
    check_bytes(4 * voxels);
    if (voxels == 0) losses.warnings.emplace_back("there are no voxels");
    plan.palette = make_vox_palette(set, voxels_by_id, losses);
    plan.layout = lay_out_vox(set, plan.reversed, losses);
    return plan;
}

std::vector<std::string> write(StagedFile& file, const VoxPlan& plan) {
    const ModelSet& set = plan.set;
    const VoxPalette& palette = plan.palette;
    const VoxLayout& layout = plan.layout;
    std::uint64_t size = 0;
    const auto append = [&](const std::string& chunks) {
        check_bytes(size += chunks.size());
        file.write(chunks);
    };
    file.write(header_of(plan.reversed, 0));
    if (set.range) {
        append(VoxChunk()
                   .dictionary({{"_anim_range", fmt::format("{} {}", set.range->first, set.range->last)}})
                   .named("META"));
    }
    for (const VoxLayout::Tile& tile : layout.tiles) append(chunks_of(tile, set, palette));
    append(layout.graph);
    append(palette.chunks);
    file.seek(0);
    file.write(header_of(plan.reversed, size));
    return plan.losses.warnings;
}

}  // namespace

Result<std::vector<std::string>> vox_losses(const ModelSet& content) {
    return guarded([&] { return plan_vox(content).losses.phrases; });
}

Result<std::vector<std::string>> write_vox(const std::filesystem::path& path, const ModelSet& content,
                                           const VoxFileOptions& options) {
    FileSet files;
    Result<StagedFile> file = files.create(path);
    if (!file) return pass_on(file);
    const FileSet::Check check = options.replace ? FileSet::Check() : refuse_replacing;
    if (check && file_id(path)) return pass_on(check(path));
    auto warnings = guarded([&] { return write(*file, plan_vox(content)); });
    if (!warnings) return tl::unexpected(in_file(path, warnings.error()));
    if (const Result<> done = file->close().and_then([&] { return files.commit(check); }); !done)
        return pass_on(done);
    return warnings;
}

}  // namespace karst

// Counts colours in a hash map. If there are more than material ids allow, `group_colors` quantises them,
// weighted by how many voxels have each.
#include "formats/color_table.h"

#include <algorithm>

#include "formats/bad_file.h"
#include "formats/images/color_reducer.h"

namespace karst {
namespace {

constexpr std::size_t max_materials = 65535;
/// Leaves ids for what a scene or an artist adds later.
constexpr std::size_t reduced_materials = 65000;
/// With more, colours lose their lowest bits as they are counted, which bounds the memory.
constexpr std::size_t max_counted = 1 << 21;

Material material_of(Srgb8 color, const Finish& finish, std::uint32_t number) {
    Material material{.name = fmt::format("color-{:06x}", paint_of(color)),
                      .color = to_linear(color),
                      .emission = to_linear(color) * finish.emit + finish.glow,
                      .metallic = finish.metal,
                      .roughness = finish.rough};
    if (number != 0) material.name += fmt::format("-{}", number);
    if (finish.glass > 0) {
        material.opacity = Opacity::translucent;
        material.transmission = finish.glass;
        material.ior = finish.ior;
        material.tint_depth = finish.tint_depth;
    }
    return material;
}

}  // namespace

std::uint8_t Finishes::number_of(const Finish& finish) {
    const auto number = std::ranges::find(list, finish) - list.begin();
    if (number > 255) {
        overflowed = true;
        return 0;
    }
    if (number == std::ssize(list)) list.push_back(finish);
    return static_cast<std::uint8_t>(number);
}

void ColorTable::count(Paint paint, std::uint64_t voxels) {
    entries_[paint & kept_bits_].voxels += voxels;
    if (entries_.size() > max_counted) drop_a_bit();
}

void ColorTable::drop_a_bit() {
    kept_bits_ = (kept_bits_ << 1 & 0x00FEFEFE) | 0xFF000000;
    std::unordered_map<Paint, Entry> merged;
    for (const auto& [paint, entry] : entries_) merged[paint & kept_bits_].voxels += entry.voxels;
    entries_ = std::move(merged);
}

void ColorTable::make_materials(VoxelFile& file) {
    std::vector<Paint> paints;
    paints.reserve(entries_.size());
    for (const auto& entry : entries_) paints.push_back(entry.first);
    std::ranges::sort(paints);
    std::vector<WeightedColor> colors;
    colors.reserve(paints.size());
    for (const Paint paint : paints) {
        const glm::vec<3, std::uint8_t> bytes(paint >> 16, paint >> 8, paint);
        colors.push_back(
            {{bytes.r, bytes.g, bytes.b}, static_cast<double>(entries_[paint].voxels), paint >> 24});
    }

    const ColorGroups groups =
        group_colors(colors, colors.size() > max_materials ? reduced_materials : max_materials);
    MaterialTable& table = file.content.materials;
    std::vector<MaterialId> ids;
    for (const WeightedColor& mean : groups.means) {
        Material material = material_of(mean.color, finishes.list[mean.kind], mean.kind);
        const std::optional<MaterialId> same = table.find(material.name);
        ids.push_back(same ? *same : must(table.add(std::move(material)).map_error(as_damage)));
    }
    for (std::size_t i = 0; i < paints.size(); ++i) entries_[paints[i]].id = ids[groups.group_of[i]];

    if (finishes.overflowed)
        file.warnings.emplace_back("it has over 255 kinds of lamp, glass and metal; the rest are plain");
    const bool coarse = kept_bits_ != ~Paint{0};
    if (coarse || colors.size() > max_materials) {
        file.warnings.push_back(
            fmt::format("it has {}{} colours, more than there are material ids; they were reduced to {}",
                        coarse ? "over " : "", coarse ? max_counted : colors.size(), table.size() - 1));
    }
}

}  // namespace karst

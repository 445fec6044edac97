// Turns a Goxel project into an asset with a named node for each layer. A clone that stays on the grid shows
// its base's model, and any other layer has a model of its own.
#include <cmath>
#include <map>
#include <set>

#include "formats/bad_file.h"
#include "formats/color_table.h"
#include "formats/grids/gox_tiles.h"
#include "formats/limits.h"
#include "formats/minecraft/files/gzip.h"
#include "formats/readers.h"
#include "formats/text.h"
#include "formats/vox/vox_frame.h"
#include "voxel/volume_builder.h"

namespace karst::gox {
namespace {

/// What a layer's material makes of its voxels.
class LayerLook {
public:
    LayerLook(const Project& project, int index, Finishes& finishes) {
        if (index < 0 || index >= std::ssize(project.materials)) return;
        const LayerMaterial& material = project.materials[index];
        tint_ = material.color;
        Finish finish{.glass = 1 - material.color.a};
        // Every new project has a material with these two values, which stand for no choice of the artist's.
        const bool untouched = material.metallic == 0.2f && material.roughness == 0.5f;
        finish.metal = untouched ? 0 : material.metallic;
        if (finish.metal > 0 || finish.glass > 0) finish.rough = material.roughness;
        // The editor keeps the emission a multiple of the material's colour.
        if (const float light = brightest(material.emission); light > 0) {
            if (brightest(tint_) < 1e-3f) tint_ = material.emission / light;
            finish.emit = light / brightest(tint_);
        }
        finish_ = finishes.number_of(finish);
    }

    /// Calls `visit(offset in the tile, Paint)` for the voxels that Goxel shows.
    template <class Visit>
    void for_each_paint(const Tile& tile, Visit visit) const {
        std::uint32_t last = 0;
        Paint paint = 0;
        for (int i = 0; i < std::ssize(tile); ++i) {
            if (!is_shown(tile[i])) continue;
            if (std::exchange(last, tile[i]) != tile[i]) paint = paint_of_voxel(tile[i]);
            visit(offset_in_tile(i), paint);
        }
    }

private:
    [[nodiscard]] Paint paint_of_voxel(std::uint32_t voxel) const {
        const glm::vec<3, std::uint8_t> bytes(voxel, voxel >> 8, voxel >> 16);
        const Srgb8 color{bytes.r, bytes.g, bytes.b};
        return paint_of(tint_ == glm::vec3(1) ? color : to_srgb8(to_linear(color) * tint_), finish_);
    }

    glm::vec3 tint_{1};
    std::uint8_t finish_ = 0;
};

/// How a clone's matrix moves whole voxels, or nothing if it takes them off the grid.
std::optional<GridTransform> clone_transform(const glm::mat4& matrix) {
    GridTransform transform;
    unsigned axes = 0;
    for (int row = 0; row < 3; ++row) {
        float ones = 0;
        for (int column = 0; column < 4; ++column) {
            const float value = std::round(matrix[column][row]);
            const bool whole = std::abs(matrix[column][row] - value) < (column < 3 ? 1e-5f : 1e-2f);
            if (!whole || std::abs(value) > 1e6f) return std::nullopt;
            if (column == 3 || value == 0) continue;
            ones += std::abs(value);
            axes |= 1U << column;
            transform.source_axis[row] = static_cast<std::uint8_t>(column);
            transform.negated[row] = value < 0;
        }
        if (ones != 1) return std::nullopt;
        // Goxel sends the index c to -c, where a transform of points sends it to -1 - c.
        transform.shift[row] = std::lround(matrix[3][row]) + (transform.negated[row] ? 1 : 0);
    }
    return axes == 7 ? std::optional(karst_from_vox * transform * vox_from_karst) : std::nullopt;
}

class ProjectReader {
public:
    ProjectReader(const Project& project, const ReadOptions& options)
        : project_(project), layers_(project.layers), tiles_(project, options) {}

    VoxelFile read() {
        VoxelFile file{.format = fmt::format("Goxel {}", project_.version)};
        apply_modes();
        for (std::size_t i = 0; i < layers_.size(); ++i) file.content.nodes.push_back(node_of(i));
        build_models(file);
        report(file);
        return file;
    }

private:
    /// Goxel draws visible layers in groups. A layer that adds starts a new group if its material is another,
    /// and a layer with any other mode acts on the group before it.
    void apply_modes() {
        std::vector<std::size_t> group;
        for (std::size_t i = 0; i < layers_.size(); ++i) {
            const ProjectLayer& layer = layers_[i];
            if (layer.mode != LayerMode::add && (!group.empty() || !layer.visible)) operators_.insert(i);
            if (!layer.visible) continue;
            if (!operators_.contains(i)) {
                if (!group.empty() && layers_[group.back()].material != layer.material) group.clear();
                group.push_back(i);
                continue;
            }
            for (const std::size_t below : group) {
                Tiles& changed = changed_.try_emplace(below, tiles_.of(below)).first->second;
                tiles_.apply(layer.mode, tiles_.of(i), changed);
            }
        }
    }

    Instance node_of(std::size_t index) {
        const ProjectLayer& layer = layers_[index];
        Instance node{.hidden = !layer.visible || operators_.contains(index),
                      .name = std::string(layer.name)};
        std::size_t shown = index;
        const std::optional<std::size_t> base = tiles_.base_of(index);
        const std::optional<GridTransform> transform = clone_transform(layer.matrix);
        if (base && transform && layers_[*base].material == layer.material && !tiles_.base_of(*base) &&
            !changed_.contains(index) && !changed_.contains(*base)) {
            shown = *base;
            node.pose = transform->pose();
        }
        const auto [model, is_new] = model_of_layer_.try_emplace(shown, model_layers_.size());
        if (is_new) model_layers_.push_back(shown);
        node.models = {{0, model->second}};
        return node;
    }

    const Tiles& final_tiles(std::size_t layer) {
        const auto changed = changed_.find(layer);
        return changed != changed_.end() ? changed->second : tiles_.of(layer);
    }

    /// A tile that occurs many times with one material is counted and packed once.
    void build_models(VoxelFile& file) {
        ColorTable colors;
        std::map<int, LayerLook> looks;
        std::map<std::pair<int, const Tile*>, Section> sections;
        for (const std::size_t layer : model_layers_) {
            const int material = layers_[layer].material;
            const LayerLook& look =
                looks.try_emplace(material, project_, material, colors.finishes).first->second;
            for (const auto& [corner, tile] : final_tiles(layer)) {
                if (sections.try_emplace({material, tile.get()}).second)
                    look.for_each_paint(*tile, [&](glm::ivec3, Paint paint) { colors.count(paint); });
            }
        }
        colors.make_materials(file);
        for (auto& [key, section] : sections) {
            Section::Values ids{};
            looks.at(key.first).for_each_paint(*key.second, [&](glm::ivec3 p, Paint paint) {
                ids[Section::index_of(p.x, p.z, tile_side - 1 - p.y)] = colors.id(paint);
            });
            section = Section(ids);
        }
        for (const std::size_t layer : model_layers_) {
            VolumeBuilder builder;
            for (const auto& [corner, tile] : final_tiles(layer))
                builder.add_section({corner.x, corner.z, -corner.y - tile_side},
                                    sections.at({layers_[layer].material, tile.get()}));
            file.content.models.push_back(builder.finish());
        }
    }

    void report(VoxelFile& file) const {
        std::vector<std::string> orphans;
        for (std::size_t i = 0; i < layers_.size(); ++i) {
            if (layers_[i].base_id != 0 && layers_[i].shape.empty() && !tiles_.base_of(i))
                orphans.emplace_back(layers_[i].name);
        }
        if (!orphans.empty())
            file.warnings.push_back("clones of layers that it does not have are empty: " + listed(orphans));
        if (project_.cameras > 0) file.left_out.push_back(fmt::format("cameras ({})", project_.cameras));
        if (project_.has_light) file.left_out.emplace_back("the light");
        if (const auto pictures = std::ranges::count_if(layers_, &ProjectLayer::has_picture); pictures > 0)
            file.left_out.push_back(fmt::format("reference pictures ({})", pictures));
        if (!operators_.empty())
            file.left_out.push_back(fmt::format(
                "the modes of layers that subtract, intersect or paint ({}), but not their effect",
                operators_.size()));
    }

    const Project& project_;
    const std::vector<ProjectLayer>& layers_;
    LayerTiles tiles_;
    std::set<std::size_t> operators_;       // The layers that act on others and are not drawn.
    std::map<std::size_t, Tiles> changed_;  // The layers that those have acted on.
    std::map<std::size_t, std::uint32_t> model_of_layer_;
    std::vector<std::size_t> model_layers_;
};

}  // namespace
}  // namespace karst::gox

namespace karst {

VoxelFile decode_gox(std::span<const std::uint8_t> bytes, const ReadOptions& options) {
    // Early versions of Goxel could save a .gox.gz.
    const Unpacked unpacked = is_gzip(bytes) ? gunzip(bytes) : Unpacked{nullptr, bytes};
    if (unpacked.owner) limits::request_memory(options, unpacked.bytes.size());
    const gox::Project project = gox::parse_project(unpacked.bytes);
    return gox::ProjectReader(project, options).read();
}

}  // namespace karst

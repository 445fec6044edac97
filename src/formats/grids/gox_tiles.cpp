// A .gox file stores no voxels for clones and shapes, and stores layers before their modes are applied. This
// works them out by the rules of Goxel's `image_update` and `volume_merge`.
#include "formats/grids/gox_tiles.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/matrix.hpp>
#include <set>

#include "formats/bad_file.h"
#include "formats/limits.h"
#include "formats/pictures/picture_decoder.h"
#include "formats/text.h"

namespace karst::gox {
namespace {

constexpr std::uint64_t max_tiles = 1 << 17;
/// A few bytes can ask for these, and each is worked out voxel by voxel.
constexpr std::uint64_t max_sampled_tiles = 1 << 14;
constexpr int tile_voxels = std::tuple_size_v<Tile>;

VoxelPos tile_corner_of(VoxelPos p) {
    return VoxelPos::from(p.vec() & -tile_side);
}

int index_in_tile(VoxelPos p) {
    const glm::ivec3 offset = p.vec() & (tile_side - 1);
    return offset.x + tile_side * (offset.y + tile_side * offset.z);
}

/// The tiles that a box touches once it is moved, in units of tiles.
Box tiles_touched(const glm::dmat4& matrix, glm::dvec3 middle, double half_side) {
    const glm::dvec3 centre = matrix * glm::dvec4(middle, 1);
    const glm::dvec3 reach = (glm::abs(matrix[0]) + glm::abs(matrix[1]) + glm::abs(matrix[2])) * half_side;
    for (int axis = 0; axis < 3; ++axis) {
        const double farthest = std::abs(centre[axis]) + reach[axis];
        if (std::isnan(farthest) || farthest > limits::side)
            throw_error(ErrorCode::too_large,
                        "a clone or a shape reaches more than {} voxels from the origin", limits::side);
    }
    constexpr double side = tile_side;
    return {VoxelPos::from(glm::floor((centre - reach) / side)),
            VoxelPos::from(glm::floor((centre + reach) / side) + 1.0)};
}

std::uint64_t tile_count(const Box& box) {
    return box.size().x * box.size().y * box.size().z;
}

/// A layer's matrix without projection, or nothing if it squashes space flat.
std::optional<glm::dmat4> affine_matrix(const ProjectLayer& layer) {
    glm::dmat4 matrix(layer.matrix);
    for (int column = 0; column < 4; ++column) matrix[column][3] = column == 3 ? 1 : 0;
    const double determinant = glm::determinant(matrix);
    if (!std::isfinite(determinant))
        refuse("the matrix of the layer '{}' is not finite", excerpt(layer.name));
    return std::abs(determinant) > 1e-12 ? std::optional(matrix) : std::nullopt;
}

/// Adds the tile whose voxels are `voxel_at(position)`, unless it is empty.
template <class VoxelAt>
void add_sampled_tile(Tiles& tiles, VoxelPos corner, VoxelAt voxel_at) {
    auto tile = std::make_shared<Tile>();
    for (int i = 0; i < tile_voxels; ++i) (*tile)[i] = voxel_at(glm::dvec3(corner.vec() + offset_in_tile(i)));
    if (std::ranges::none_of(*tile, [](std::uint32_t voxel) { return voxel >> 24 != 0; })) return;
    // The inside of a large shape is one tile over and over.
    const auto before = tiles.find(corner + glm::ivec3(-tile_side, 0, 0));
    tiles[corner] = before != tiles.end() && *before->second == *tile ? before->second : std::move(tile);
}

/// A sphere, a cube or a cylinder that fills the cube from -1 to 1, moved by a matrix.
class ShapeTest {
public:
    ShapeTest(std::string_view shape, glm::dmat4 matrix)
        : sphere_(shape == "sphere"), cylinder_(shape == "cylinder") {
        // The scale is kept apart, so that a face which passes through voxels' centres is met exactly.
        for (int axis = 0; axis < 3; ++axis) {
            half_size_[axis] = glm::length(matrix[axis]);
            matrix[axis] /= half_size_[axis];
        }
        local_from_image_ = glm::inverse(matrix);
    }

    [[nodiscard]] bool contains(glm::dvec3 point) const {
        const glm::dvec3 p = glm::dvec3(local_from_image_ * glm::dvec4(point, 1)) / half_size_;
        if (sphere_) return glm::dot(p, p) <= 1;
        if (cylinder_) return p.x * p.x + p.y * p.y <= 1 && std::abs(p.z) <= 1;
        return std::min({p.x, p.y, p.z}) >= -1 && std::max({p.x, p.y, p.z}) < 1;
    }

private:
    bool sphere_, cylinder_;
    glm::dvec3 half_size_{};
    glm::dmat4 local_from_image_{};
};

std::uint32_t combined_voxel(LayerMode mode, std::uint32_t above, std::uint32_t below) {
    const std::uint32_t cover = above >> 24;
    const std::uint32_t alpha = below >> 24;
    const std::uint32_t color = below & 0xFFFFFF;
    if (mode == LayerMode::subtract) return color | (alpha - std::min(alpha, cover)) << 24;
    if (mode == LayerMode::intersect) return color | std::min(alpha, cover) << 24;
    std::uint32_t painted = alpha << 24;
    for (const int shift : {0, 8, 16})
        painted |= ((below >> shift & 255) * (255 - cover) + (above >> shift & 255) * cover) / 255 << shift;
    return painted;
}

}  // namespace

LayerTiles::LayerTiles(const Project& project, const ReadOptions& options)
    : project_(project), options_(options), blocks_(project.blocks.size()) {
    for (std::size_t i = 0; i < project.layers.size(); ++i) {
        if (project.layers[i].id != 0) by_id_.emplace(project.layers[i].id, i);
    }
}

void LayerTiles::spend(std::uint64_t tiles, bool shared) {
    spent_ += tiles;
    if (spent_ > max_tiles)
        throw_error(ErrorCode::too_large, "it is too large: its layers take more than {} blocks of {} a side",
                    max_tiles, tile_side);
    if (!shared) limits::request_memory(options_, tiles * sizeof(Tile));
}

void LayerTiles::spend_on_sampling(std::uint64_t tiles) {
    sampled_ += tiles;
    if (sampled_ > max_sampled_tiles)
        throw_error(ErrorCode::too_large,
                    "it is too large: its shapes and its turned or scaled clones take more than {} blocks of "
                    "{} a side",
                    max_sampled_tiles, tile_side);
    spend(tiles);
}

std::optional<std::size_t> LayerTiles::base_of(std::size_t layer) const {
    const auto found = by_id_.find(project_.layers[layer].base_id);
    if (found == by_id_.end() || !project_.layers[layer].shape.empty()) return std::nullopt;
    return found->second;
}

const Tiles& LayerTiles::of(std::size_t layer, int depth) {
    if (const auto known = layers_.find(layer); known != layers_.end()) return known->second;
    const ProjectLayer& stored = project_.layers[layer];
    if (depth > limits::nesting)
        refuse("the layer '{}' is a clone of itself, or of more than {} clones in a row",
               excerpt(stored.name), limits::nesting);
    if (const std::optional<std::size_t> base = base_of(layer)) {
        Tiles tiles = from_base(stored, of(*base, depth + 1));
        return layers_[layer] = std::move(tiles);
    }
    return layers_[layer] = stored.shape.empty() ? from_blocks(stored) : from_shape(stored);
}

std::shared_ptr<const Tile> LayerTiles::block(std::uint32_t index) {
    if (blocks_[index]) return blocks_[index];
    constexpr int picture_side = 64;
    if (!is_png(project_.blocks[index])) refuse("block {} is not a PNG", index);
    const auto decoded =
        guarded([&] { return decode_picture(project_.blocks[index], options_, picture_side); });
    if (!decoded) throw Exception(in_context(fmt::format("block {}", index), decoded.error()));
    const BytePicture& picture = *decoded;
    if (picture.pixels.size() != tile_voxels)
        refuse("block {} is a picture of {}x{}, and not of 64x64", index, picture.width, picture.height);
    auto tile = std::make_shared<Tile>();
    std::memcpy(tile->data(), picture.pixels.data(), sizeof(Tile));
    return blocks_[index] = std::move(tile);
}

Tiles LayerTiles::from_blocks(const ProjectLayer& layer) {
    spend(layer.blocks.size(), true);
    Tiles tiles;
    const auto is_aligned = [](const PlacedBlock& placed) {
        return index_in_tile(VoxelPos::from(placed.corner)) == 0;
    };
    if (std::ranges::all_of(layer.blocks, is_aligned)) {
        for (const PlacedBlock& placed : layer.blocks)
            tiles[VoxelPos::from(placed.corner)] = block(placed.index);
        return tiles;
    }
    // Blocks of version 1 lie off the grid of tiles, and overlap. The later one wins, even with its air.
    std::map<VoxelPos, std::shared_ptr<Tile>> drafts;
    for (const PlacedBlock& placed : layer.blocks) {
        const std::shared_ptr<const Tile> source = block(placed.index);
        Tile* draft = nullptr;
        for (int i = 0; i < tile_voxels; ++i) {
            const VoxelPos p = VoxelPos::from(placed.corner + offset_in_tile(i));
            if (i % tile_side == 0 || p.x % tile_side == 0) {
                std::shared_ptr<Tile>& slot = drafts[tile_corner_of(p)];
                if (!slot) spend(1);
                if (!slot) slot = std::make_shared<Tile>();
                draft = slot.get();
            }
            (*draft)[index_in_tile(p)] = (*source)[i];
        }
    }
    return {drafts.begin(), drafts.end()};
}

Tiles LayerTiles::from_shape(const ProjectLayer& layer) {
    if (layer.shape != "sphere" && layer.shape != "cube" && layer.shape != "cylinder")
        throw_error(ErrorCode::unsupported, "the layer '{}' has the unknown shape '{}'", excerpt(layer.name),
                    excerpt(layer.shape));
    const std::optional<glm::dmat4> matrix = affine_matrix(layer);
    if (!matrix) return {};
    const ShapeTest shape(layer.shape, *matrix);
    std::optional<ShapeTest> image;
    Box touched = tiles_touched(*matrix, glm::dvec3(0), 1);
    if (project_.image_box) {
        image.emplace("cube", glm::dmat4(*project_.image_box));
        touched = intersection(touched, tiles_touched(glm::dmat4(*project_.image_box), glm::dvec3(0), 1));
    }
    spend_on_sampling(tile_count(touched));
    Tiles tiles;
    for_each_voxel(touched, [&](VoxelPos tile) {
        add_sampled_tile(tiles, VoxelPos::from(tile.vec() * tile_side), [&](glm::dvec3 p) {
            return shape.contains(p + 0.5) && (!image || image->contains(p + 0.5)) ? layer.shape_color : 0;
        });
    });
    return tiles;
}

// Goxel moves the indices of voxels and not their centres, and takes the nearest.
Tiles LayerTiles::from_base(const ProjectLayer& layer, const Tiles& base) {
    const std::optional<glm::dmat4> matrix = affine_matrix(layer);
    if (!matrix) return {};
    spend(base.size(), true);
    std::set<VoxelPos> corners;
    for (const auto& [corner, tile] : base) {
        const Box touched = tiles_touched(*matrix, glm::dvec3(corner.vec()) + 7.5, 8);
        // The boxes of a sheared clone overlap, so looking at places counts too.
        probed_ += tile_count(touched);
        if (probed_ > 64 * max_tiles) spend(probed_);
        for_each_voxel(touched, [&](VoxelPos place) {
            if (corners.insert(VoxelPos::from(place.vec() * tile_side)).second) spend_on_sampling(1);
        });
    }
    const glm::dmat4 base_from_clone = glm::inverse(*matrix);
    Tiles tiles;
    auto source = base.end();
    for (const VoxelPos corner : corners) {
        add_sampled_tile(tiles, corner, [&](glm::dvec3 p) {
            const glm::dvec3 nearest = glm::round(glm::dvec3(base_from_clone * glm::dvec4(p, 1)));
            const VoxelPos from = VoxelPos::from(glm::clamp(nearest, -1e9, 1e9));
            if (source == base.end() || source->first != tile_corner_of(from))
                source = base.find(tile_corner_of(from));
            return source == base.end() ? 0 : (*source->second)[index_in_tile(from)];
        });
    }
    return tiles;
}

void LayerTiles::apply(LayerMode mode, const Tiles& above, Tiles& below) {
    if (mode == LayerMode::intersect)
        std::erase_if(below, [&](const auto& entry) { return !above.contains(entry.first); });
    spend(std::min(above.size(), below.size()), true);
    for (const auto& entry : above.size() < below.size() ? above : below) {
        const auto top = above.find(entry.first);
        const auto bottom = below.find(entry.first);
        if (top == above.end() || bottom == below.end()) continue;
        limits::request_memory(options_, sizeof(Tile));
        auto tile = std::make_shared<Tile>();
        std::ranges::transform(*top->second, *bottom->second, tile->begin(),
                               [&](std::uint32_t a, std::uint32_t b) { return combined_voxel(mode, a, b); });
        bottom->second = std::move(tile);
    }
}

}  // namespace karst::gox

// Each volume is traced by the tiles of its box, and drawn against a depth buffer. A ray that meets glass
// leaves a pane in its pixel's list and goes straight on, so the glass of several volumes is blended in
// order.
#include "render/modelling/band.h"

#include <algorithm>
#include <cmath>
#include <glm/common.hpp>

#include "render/camera_rays.h"

namespace karst::modelling {
namespace {

constexpr float nothing = std::numeric_limits<float>::infinity();
constexpr int tile_side = PixelTile::side;
constexpr std::size_t tile_pixels = std::size_t{tile_side} * tile_side;
/// Enough to keep the SIMD lanes full, and few enough to stay in the cache.
constexpr std::size_t rays_per_batch = 1024;
/// A ray ends after so many faces of glass, by when nothing shows through them.
constexpr int most_crossings = 32;
/// How much the solid that the eye is in hides.
constexpr float buried_alpha = 0.6f;

/// What becomes of a face that a ray meets.
struct Meeting {
    float alpha = 0;  // As `Band::Destination::alpha`. With 0 it is hidden.
    bool goes_on = false;
};

glm::u8vec4 to_pixel(glm::vec3 color) {
    return {glm::ivec3(color + 0.5f), 255};
}

/// Moves a ray just beyond its hit, into the material there. Returns how far that is, in its own voxels.
float pass_through(Ray& ray, const Hit& hit) {
    ray.medium = hit.material;
    if (hit.face == Face::none) return 0;
    const bool on_cube = hit.part == 0;
    const float distance = hit.distance + (on_cube ? 0 : depth_tolerance(hit.distance));
    ray.origin = ray.at(distance);
    ray.max_distance -= distance;
    constexpr double inset = 1.0 / (1 << 16);
    const glm::dvec3 corner(hit.voxel.vec());
    if (on_cube) ray.origin = glm::clamp(ray.origin, corner + inset, corner + (1 - inset));
    return distance;
}

}  // namespace

Band::Band(std::span<glm::u8vec4> picture, ImageSize size, int top, const FaceStyle& style)
    : width_(size.width),
      top_(top),
      rows_(std::min(most_rows, size.height - top)),
      pixels_(
          picture.subspan(static_cast<std::size_t>(top) * width_, static_cast<std::size_t>(rows_) * width_)),
      style_(style),
      depths_(pixels_.size(), nothing),
      models_(pixels_.size()),
      outlines_(pixels_.size()),
      rays_(rays_per_batch),
      starts_(rays_per_batch),
      hits_(rays_per_batch),
      destinations_(FaceColumns::capacity) {
    for (int y = 0; y < rows_; ++y)
        std::ranges::fill(row(y), to_pixel(background_color(top + y, size.height)));
}

/// Adds a tile's rays, unless the volume is hidden in all its pixels. The tracer makes a beam of each 64
/// rays, so a tile is always whole: its pixels that are outside the band get rays that miss.
void Band::start_tile(const VolumeInView& volume, glm::ivec2 low) {
    const PixelRays rays = volume.rays;
    const glm::ivec2 last(width_ - 1, top_ + rows_ - 1);
    std::size_t count = ray_count_;
    bool may_show = false;
    for (glm::ivec2 pixel = low; pixel.y < low.y + tile_side; ++pixel.y) {
        for (pixel.x = low.x; pixel.x < low.x + tile_side; ++pixel.x) {
            float limit = pixel.x <= last.x && pixel.y <= last.y ? depths_[index_of(pixel)] : -1;
            const glm::vec3 direction = rays.direction_at(pixel);
            if (limit != nothing) limit += 2 * depth_tolerance(limit);
            may_show = may_show || limit >= volume.box.depth;
            rays_[count] = {rays.origin_at(pixel), direction,
                            limit != nothing ? limit * glm::length(direction) : limit};
            starts_[count++] = {pixel, 0};
        }
    }
    if (may_show) ray_count_ = count;
}

void Band::finish_faces(FaceShader& shader) {
    const int count = shader.finish();
    for (int i = 0; i < count; ++i) {
        const auto [index, alpha] = destinations_[i];
        if (alpha == opaque) {
            shader.read(i, pixels_[index], outlines_[index]);
            continue;
        }
        Pane& pane = panes_.emplace_back();
        shader.read(i, pane.color, pane.outline);
        pane.alpha = alpha;
        link_last_pane(index);
    }
}

template <class Meet>
void Band::follow_rays(const VoxelLayer& layer, const VolumeInView& volume, FaceShader& shader, Meet& meet) {
    std::size_t count = std::exchange(ray_count_, 0);
    for (int crossing = 0; count > 0 && crossing < most_crossings; ++crossing) {
        layer.trace(volume, std::span(rays_).first(count), std::span(hits_).first(count));
        std::size_t kept = 0;
        for (std::size_t i = 0; i < count; ++i) {
            const Hit& hit = hits_[i];
            if (!hit) continue;
            const Start start = starts_[i];
            const float depth_per_voxel = 1 / glm::length(rays_[i].direction);
            if (hit.material != air) {
                const int index = index_of(start.pixel);
                const float depth = start.depth + hit.distance * depth_per_voxel;
                const Meeting meeting = meet(index, hit, depth);
                if (meeting.alpha == 0) continue;
                if (shader.full()) finish_faces(shader);
                destinations_[shader.size()] = {index, meeting.alpha};
                shader.add(start.pixel, hit, depth);
                if (!meeting.goes_on) continue;
            }
            rays_[kept] = rays_[i];
            starts_[kept] = {start.pixel, start.depth + pass_through(rays_[kept], hit) * depth_per_voxel};
            ++kept;
        }
        count = kept;
    }
}

/// Draws the faces that each pixel's ray meets, as `Meeting meet(int index, Hit, float depth)` says.
template <class Meet>
void Band::trace(const VoxelLayer& layer, const VolumeInView& volume, Meet meet) {
    if (!meets(volume.box)) return;
    FaceShader shader(layer, volume, style_, *columns_);
    const auto [left, right] = volume.box.columns_in(top_, top_ + rows_);
    const int bottom = std::min(volume.box.high.y, top_ + rows_);
    for (int x = left; x < right; x += tile_side) {
        for (int y = std::max(volume.box.low.y / tile_side * tile_side, top_); y < bottom; y += tile_side) {
            if (ray_count_ + tile_pixels > rays_per_batch) follow_rays(layer, volume, shader, meet);
            start_tile(volume, {x, y});
        }
    }
    follow_rays(layer, volume, shader, meet);
    finish_faces(shader);
}

void Band::link_last_pane(int index) {
    if (farthest_panes_.empty()) farthest_panes_.assign(pixels_.size(), no_pane);
    const float depth = panes_.back().outline.depth;
    int* link = &farthest_panes_[index];
    while (*link != no_pane && panes_[*link].outline.depth > depth) link = &panes_[*link].nearer;
    panes_.back().nearer = std::exchange(*link, static_cast<int>(panes_.size()) - 1);
}

void Band::draw_voxels(const VoxelLayer& layer) {
    for (const VolumeInView& volume : layer.volumes()) {
        trace(layer, volume, [&](int index, const Hit& hit, float depth) -> Meeting {
            // Where two volumes have a face in one plane, that of the later one shows.
            const float lead =
                volume.model > models_[index] ? depth_tolerance(depth) : -depth_tolerance(depth);
            if (depth - lead >= depths_[index]) return {};
            const Optics& optics = layer.optics()[hit];
            if (optics.translucent) return {1 - 0.65f * optics.transmission, true};
            if (hit.face == Face::none && depth == 0) return {buried_alpha, true};
            depths_[index] = depth;
            models_[index] = volume.model;
            return {opaque};
        });
    }
}

/// Blends a pixel's panes that are at least so deep, and takes them off its list.
inline void Band::blend_panes(int index, float from_depth) {
    int& next = farthest_panes_[index];
    for (; next != no_pane && panes_[next].outline.depth >= from_depth; next = panes_[next].nearer) {
        const Pane& pane = panes_[next];
        if (pane.outline.depth > depths_[index]) continue;
        // Glass also filters what is behind it, by its hue.
        const glm::vec3 color = pane.color;
        const glm::vec3 filter = 0.6f + color * (0.4f / std::max({color.r, color.g, color.b, 1.0f}));
        pixels_[index] = to_pixel(glm::mix(glm::vec3(pixels_[index]) * filter, color, pane.alpha));
        if (pane.outline.depth > 0) outlines_[index].cover_with(pane.outline);
    }
}

void Band::draw_glass_and_grid(const Grid* grid) {
    Grid::Run run{};
    for (int y = top_; grid != nullptr && y < top_ + rows_; ++y) {
        for (int x = 0; x < width_; x += Grid::run_length) {
            if (!grid->draw({x, y}, run)) continue;
            const int first = index_of({x, y});
            const int count = std::min(Grid::run_length, width_ - x);
            for (int i = 0; i < count && !panes_.empty(); ++i) blend_panes(first + i, run.depth[i]);
            run.blend(pixels_.subspan(first, count), std::span(depths_).subspan(first, count));
        }
    }
    for (int index = 0; index < std::ssize(farthest_panes_); ++index) blend_panes(index, 0);
}

void Band::draw_ghost(const VoxelLayer& layer, float opacity) {
    panes_.clear();
    farthest_panes_.clear();
    for (const VolumeInView& volume : layer.volumes()) {
        trace(layer, volume, [&](int index, const Hit& /*hit*/, float depth) {
            return Meeting{depth - depth_tolerance(depth) <= depths_[index] ? opacity : 0};
        });
    }
    // Only the nearest face of all its volumes shows.
    for (std::size_t index = 0; index < farthest_panes_.size(); ++index) {
        int nearest = farthest_panes_[index];
        if (nearest == no_pane) continue;
        while (panes_[nearest].nearer != no_pane) nearest = panes_[nearest].nearer;
        const Pane& pane = panes_[nearest];
        pixels_[index] = to_pixel(glm::mix(glm::vec3(pixels_[index]), glm::vec3(pane.color), opacity));
        if (pane.outline.depth > 0) outlines_[index].cover_with(pane.outline);
    }
}

std::pair<SavedRow, SavedRow> Band::smooth() {
    std::vector<glm::u8vec4> colors(pixels_.begin(), pixels_.end());
    const auto outlined = [&](int y) {
        const std::size_t first = static_cast<std::size_t>(y) * width_;
        return OutlinedRow{std::span(colors).subspan(first, width_),
                           std::span(outlines_).subspan(first, width_), row(y)};
    };
    for (int y = 0; y < rows_; ++y) smooth_along(outlined(y));
    std::ranges::copy(pixels_, colors.begin());
    for (int y = 1; y < rows_; ++y) smooth_between(outlined(y - 1), outlined(y));
    const auto saved = [](OutlinedRow kept) {
        return SavedRow{{kept.colors.begin(), kept.colors.end()},
                        {kept.outlines.begin(), kept.outlines.end()}};
    };
    return {saved(outlined(0)), saved(outlined(rows_ - 1))};
}

}  // namespace karst::modelling

// Finds the tufts by rays down the columns of voxels that are in view, and gathers them in patches of 4x4
// columns, under a hierarchy of boxes.
#include "render/path/meadow.h"

#include <algorithm>
#include <glm/trigonometric.hpp>

#include "render/shading/foliage.h"
#include "render/smooth_color.h"

namespace karst {
namespace {

constexpr int patch_side = 4;
/// No grass grows further than this along x or z from the middle of the meadow, which bounds its cost.
constexpr int widest_meadow = 1024;
/// Beyond about this many tufts, some are left out everywhere. Each takes 56 bytes.
constexpr float most_tufts = 1 << 21;
/// A column is followed down through this many changes of material.
constexpr int most_layers = 24;

class Planter {
public:
    Planter(const Snapshot& voxels, const OpticsTable& optics, const Camera& camera,
            const PathOptions& options)
        : voxels_(voxels),
          optics_(optics),
          voxel_size_(static_cast<float>(std::clamp(options.voxel_size, 1e-3, 1e3))),
          height_(shading::tuft_height / voxel_size_) {
        const bool parallel = camera.projection == Projection::orthographic;
        const Camera::Axes axes = camera.axes();
        const double half_height = std::tan(glm::radians(camera.fov_deg) / 2) *
                                   (parallel ? glm::distance(camera.eye, camera.target) : 1);
        // All windows on one picture must plant the same tufts.
        const ImageSize size = options.window ? options.window->whole : options.size;
        const double half_width = half_height * size.width / size.height;
        const auto side = [&](glm::dvec3 inward, double half) {
            if (!parallel) inward = glm::normalize(inward + half * axes.forward);
            return glm::dvec4(
                inward, (parallel ? half : 0) + height_ + 2 + camera.aperture - glm::dot(inward, camera.eye));
        };
        sides_ = {side(axes.right, half_width), side(-axes.right, half_width), side(axes.up, half_height),
                  side(-axes.up, half_height)};

        const double pixels_tall = double{height_} * size.height / (2 * half_height);  // At a distance of 1.
        const Box bounds = voxels.bounds();
        const glm::dvec3 extent = glm::dvec3(bounds.max.vec()) - glm::dvec3(bounds.min.vec());
        const double seen = parallel ? glm::step(1.0, pixels_tall) * 1e14 : pixels_tall;
        const bool wide = std::max(extent.x, extent.z) > 2 * widest_meadow;
        middle_ = parallel ? camera.target : camera.eye;
        reach_ = wide ? std::min<double>(seen, widest_meadow) : seen;
        low_ = glm::clamp(middle_ - reach_, glm::dvec3(bounds.min.vec()), glm::dvec3(bounds.max.vec()));
        high_ = glm::clamp(middle_ + reach_, glm::dvec3(bounds.min.vec()), glm::dvec3(bounds.max.vec()));

        constexpr std::size_t sampled_row = 32;
        std::size_t sampled = 0;
        for (std::size_t row = sampled_row / 2; row < rows(); row += sampled_row)
            sampled += plant_row(row).size();
        kept_share_ = most_tufts / static_cast<float>(sampled * sampled_row + 1);
    }

    /// The rows of patches, each `patch_side` columns wide.
    [[nodiscard]] std::size_t rows() const { return (high_.z - low_.z + patch_side - 1) / patch_side; }

    [[nodiscard]] std::vector<Meadow::Tuft> plant_row(std::size_t row) const {
        std::vector<Ray> rays;
        const int first_z = low_.z + static_cast<int>(row) * patch_side;
        for (int x = low_.x; x < high_.x; ++x) {
            for (int z = first_z; z < std::min(first_z + patch_side, high_.z); ++z)
                add_column(x + 0.5, z + 0.5, rays);
        }
        std::vector<Meadow::Tuft> tufts;
        std::vector<Hit> hits;
        for (int layer = 0; layer < most_layers && !rays.empty(); ++layer) {
            hits.resize(rays.size());
            voxels_.trace(rays, hits);
            std::size_t kept = 0;
            for (std::size_t i = 0; i < rays.size(); ++i) {
                if (!hits[i]) continue;
                Ray ray = rays[i];
                if (ray.medium == air) plant_on(ray, hits[i], tufts);
                // A little further, so that rounding cannot leave it before the face.
                const float step = hits[i].distance + 0.01f;
                ray.origin.y -= step;
                ray.max_distance -= step;
                ray.medium = hits[i].material;
                if (ray.max_distance > 0) rays[kept++] = ray;
            }
            rays.resize(kept);
        }
        return tufts;
    }

    /// Tufts of one patch have the same number.
    [[nodiscard]] std::pair<int, int> patch_of(const Meadow::Tuft& tuft) const {
        return {static_cast<int>(tuft.root.x - low_.x) / patch_side,
                static_cast<int>(tuft.root.y - low_.y) / patch_side};
    }

private:
    /// Adds a ray down the part of a column that is in view, if any is.
    void add_column(double x, double z, std::vector<Ray>& rays) const {
        double bottom = low_.y;
        double top = high_.y + 1;
        for (const glm::dvec4& side : sides_) {
            const double at_zero = side.x * x + side.z * z + side.w;
            if (side.y == 0 && at_zero < 0) return;
            if (side.y > 0) bottom = std::max(bottom, -at_zero / side.y);
            if (side.y < 0) top = std::min(top, -at_zero / side.y);
        }
        if (top > bottom && glm::distance(glm::dvec2(x, z), glm::dvec2(middle_.x, middle_.z)) < reach_)
            rays.push_back({{x, top, z}, {0, -1, 0}, static_cast<float>(top - bottom)});
    }

    void plant_on(const Ray& ray, const Hit& hit, std::vector<Meadow::Tuft>& tufts) const {
        const Optics& ground = optics_[hit];
        if (hit.face == Face::none || ground.shape || ground.foliage == Foliage()) return;
        const bool smooth = is_on_triangle(voxels_, hit);
        if (smooth && voxels_.shading_normal(ray, hit).y < shading::steepest_meadow) return;
        const glm::dvec3 top(ray.origin.x, ray.origin.y - hit.distance, ray.origin.z);
        const auto fade =
            static_cast<float>(1 - glm::smoothstep(0.6, 1.0, glm::distance(top, middle_) / reach_));
        const glm::ivec3 voxel = hit.voxel.vec();
        for (int spot = 0; fade > 0 && spot < shading::tuft_spots(voxel_size_); ++spot) {
            const int kind =
                shading::tuft_kind(voxel, spot, voxel_size_, ground.foliage.grass, ground.foliage.flowers);
            if (kind == shading::no_tuft) continue;
            const shading::Tuft tuft = shading::tuft_at(voxel, spot, kind, 0);
            if (shading::unit_float(shading::mix_bits(tuft.bits)) >= kept_share_) continue;
            const float scale = tuft.scale * fade / voxel_size_;
            const glm::dvec3 level = top + glm::dvec3(tuft.root) - glm::dvec3(0.5, 1, 0.5);
            if (const std::optional<glm::dvec3> root = smooth ? on_smooth_ground(level) : level)
                tufts.push_back({*root, tuft.stem * (shading::tuft_height * scale),
                                 shading::tuft_half_width * scale, color_of_hit(optics_, voxels_, ray, hit),
                                 tuft.bits});
        }
    }

    /// Where a root stands that is within a voxel over or under a point. Nothing at a brink or under water.
    [[nodiscard]] std::optional<glm::dvec3> on_smooth_ground(glm::dvec3 point) const {
        const Ray down{point + glm::dvec3(0, 1, 0), {0, -1, 0}, 2};
        const Hit hit = voxels_.trace(down);
        if (!is_on_triangle(voxels_, hit)) return std::nullopt;
        const SmoothPoint at = smooth_point(voxels_, hit, down.at(hit.distance));
        return at.point + at.gap() + glm::dvec3(at.lift);
    }

    const Snapshot& voxels_;
    const OpticsTable& optics_;
    float voxel_size_, height_;
    std::array<glm::dvec4, 4> sides_{};  // Planes around the view, with room for a tuft that leans into it.
    glm::dvec3 middle_{0};
    double reach_ = 0;
    float kept_share_ = 1;
    glm::ivec3 low_{0}, high_{0};
};

}  // namespace

Meadow::Meadow(const Snapshot& voxels, const OpticsTable& optics, const Camera& camera,
               const PathOptions& options)
    : across_(camera.axes().right) {
    if (std::ranges::all_of(optics.all(), [](const Optics& o) { return o.foliage == Foliage(); })) return;
    const Snapshot terrain = with_models_of(voxels, Snapshot());
    if (terrain.bounds().empty()) return;
    const Planter planter(terrain, optics, camera, options);
    const auto patch_of = [&](const Tuft& tuft) { return planter.patch_of(tuft); };
    std::vector<std::vector<Tuft>> rows(planter.rows());
    parallel_for(options.jobs, rows.size(), [&](std::size_t row) {
        rows[row] = planter.plant_row(row);
        std::ranges::stable_sort(rows[row], {}, patch_of);
    });

    std::size_t count = 0;
    for (const std::vector<Tuft>& row : rows) count += row.size();
    tufts_.reserve(count);
    std::vector<Bounds> boxes;
    for (std::vector<Tuft>& row : rows) {
        for (std::size_t i = 0; i < row.size(); ++i) {
            const Tuft& tuft = row[i];
            if (i == 0 || patch_of(tuft) != patch_of(row[i - 1])) {
                patch_starts_.push_back(static_cast<std::uint32_t>(tufts_.size()));
                boxes.emplace_back();
            }
            const glm::vec3 wide = glm::abs(across_) * tuft.half_width;
            boxes.back().add({tuft.root + glm::dvec3(glm::min(tuft.stem, 0.0f) - wide),
                              tuft.root + glm::dvec3(glm::max(tuft.stem, 0.0f) + wide)});
            tufts_.push_back(tuft);
        }
        row = {};
    }
    patch_starts_.push_back(static_cast<std::uint32_t>(tufts_.size()));
    patches_.fit(boxes);
}

std::optional<Meadow::Blade> Meadow::trace(const Ray& ray, float limit) const {
    std::optional<Blade> nearest;
    // Across both the ray and the billboards, so that it measures the height of a hit along a stem.
    const glm::vec3 upwards = glm::cross(across_, ray.direction);
    patches_.trace(ray.origin, ray.direction, limit, [&](std::uint32_t patch) {
        for (std::uint32_t i = patch_starts_[patch]; i < patch_starts_[patch + 1]; ++i) {
            const Tuft& tuft = tufts_[i];
            const glm::vec3 from_root(ray.origin - tuft.root);
            const float up = glm::dot(from_root, upwards) / glm::dot(tuft.stem, upwards);
            if (up < 0 || up > 1) continue;
            const glm::vec3 normal = glm::cross(across_, tuft.stem);
            const float distance = -glm::dot(from_root, normal) / glm::dot(ray.direction, normal);
            const float aside =
                glm::dot(from_root + distance * ray.direction - up * tuft.stem, across_) / tuft.half_width;
            // A ray along the billboard gives NaN, and misses.
            const bool on_board = distance > 0 && distance < limit && std::abs(aside) < 1;
            if (!on_board) continue;
            const glm::vec4 color = shading::tuft_color({aside, up}, tuft.bits, tuft.ground);
            if (color.a == 0) continue;
            limit = distance;
            nearest = Blade{distance, tuft.root, color};
        }
    });
    return nearest;
}

}  // namespace karst

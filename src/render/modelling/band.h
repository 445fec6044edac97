// Some whole rows of the modelling view, which one thread draws.
#pragma once

#include <memory>
#include <vector>

#include "render/modelling/backdrop.h"
#include "render/modelling/face_shader.h"

namespace karst::modelling {

/// A copy of an `OutlinedRow`.
struct SavedRow {
    std::vector<glm::u8vec4> colors;
    std::vector<Outline> outlines;
};

/// The steps come in the order of their calls here.
class Band {
public:
    static constexpr int most_rows = 16;

    /// It draws into `picture`, from the row `top` on. It borrows that and the style.
    Band(std::span<glm::u8vec4> picture, ImageSize size, int top, const FaceStyle& style);

    /// Draws what is opaque over the background, and notes the glass before it.
    void draw_voxels(const VoxelLayer& layer);
    /// Blends that glass and the grid, which may be null, in the order of their depths.
    void draw_glass_and_grid(const Grid* grid);
    void draw_ghost(const VoxelLayer& layer, float opacity);
    /// Anti-aliases between its own pixels. Returns its first and last rows, for the same between bands.
    [[nodiscard]] std::pair<SavedRow, SavedRow> smooth();

private:
    static constexpr int no_pane = -1;

    /// A face that is seen through.
    struct Pane {
        glm::u8vec4 color;
        Outline outline;
        float alpha;
        int nearer;  // The next pane of its pixel.
    };
    /// A ray's pixel, and the depth of its origin.
    struct Start {
        glm::ivec2 pixel;
        float depth;
    };

    /// Where a face goes once it is shaded.
    struct Destination {
        int index;
        float alpha;  // Of its pane, or `opaque`.
    };
    static constexpr float opaque = 2;

    [[nodiscard]] std::span<glm::u8vec4> row(int y) const {
        return pixels_.subspan(static_cast<std::size_t>(y) * width_, width_);
    }
    [[nodiscard]] int index_of(glm::ivec2 pixel) const { return (pixel.y - top_) * width_ + pixel.x; }
    [[nodiscard]] bool meets(const ScreenBox& box) const {
        return box.low.y < top_ + rows_ && box.high.y > top_;
    }
    void start_tile(const VolumeInView& volume, glm::ivec2 low);
    template <class Meet>
    void trace(const VoxelLayer& layer, const VolumeInView& volume, Meet meet);
    template <class Meet>
    void follow_rays(const VoxelLayer& layer, const VolumeInView& volume, FaceShader& shader, Meet& meet);
    void finish_faces(FaceShader& shader);
    void link_last_pane(int index);
    void blend_panes(int index, float from_depth);

    int width_, top_, rows_;
    std::span<glm::u8vec4> pixels_;
    const FaceStyle& style_;
    std::vector<float> depths_;          // Of what is opaque...
    std::vector<std::uint32_t> models_;  // ...and its `Hit::model`.
    std::vector<Outline> outlines_;
    std::vector<Pane> panes_;
    std::vector<int> farthest_panes_;  // Empty while there are no panes.
    std::vector<Ray> rays_;
    std::vector<Start> starts_;
    std::vector<Hit> hits_;
    std::size_t ray_count_ = 0;
    std::unique_ptr<FaceColumns> columns_ = std::make_unique<FaceColumns>();
    std::vector<Destination> destinations_;  // For each of those.
};

}  // namespace karst::modelling

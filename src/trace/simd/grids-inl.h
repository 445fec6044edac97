// The trees that the lanes of a wave walk: the same for all of them, or a model's for each. The steps are
// templates over these two, and name a vector by its first lane. Included once for each SIMD target.
#if defined(KARST_TRACE_GRIDS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KARST_TRACE_GRIDS_INL_H
#undef KARST_TRACE_GRIDS_INL_H
#else
#define KARST_TRACE_GRIDS_INL_H
#endif

#include <algorithm>

#include "trace/shapes/packed_shapes.h"
#include "trace/simd/wave-inl.h"
#include "trace/tree/accel.h"

HWY_BEFORE_NAMESPACE();
namespace karst::HWY_NAMESPACE {

/// One acceleration structure for every lane.
class SharedGrid {
public:
    explicit SharedGrid(const Accel& accel, PackedTable shapes = {})
        : accel_(&accel),
          words_(accel.words.data()),
          shapes_(shapes),
          first_word_(accel.grid),
          grid_shift_(accel.grid_shift),
          cell_shift_(accel.cell_shift),
          last_voxel_(accel.side() - 1) {}

    [[nodiscard]] HWY_INLINE Ints load(int /*lane*/, const std::int32_t* addresses) const {
        return gather(words_, addresses);
    }
    [[nodiscard]] HWY_INLINE Ints first_word() const { return all(first_word_); }
    /// `v` times the cells across the grid.
    [[nodiscard]] HWY_INLINE Ints times_cells(Ints v, int /*lane*/) const {
        return hn::ShiftLeftSame(v, grid_shift_);
    }
    /// The whole cells of the grid in so many voxels.
    [[nodiscard]] HWY_INLINE Ints cells_in(Ints voxels, int /*lane*/) const {
        return hn::ShiftRightSame(voxels, cell_shift_);
    }
    [[nodiscard]] HWY_INLINE Ints cell_shift(int /*lane*/) const { return all(cell_shift_); }
    [[nodiscard]] HWY_INLINE Ints last_voxel(int /*lane*/) const { return all(last_voxel_); }
    [[nodiscard]] int widest_cell_shift() const { return cell_shift_; }
    [[nodiscard]] bool has_levels() const { return accel_->has_levels; }
    [[nodiscard]] bool is_deep() const { return has_levels() || cell_shift_ > chunk_shift; }

    // These are for one lane.
    [[nodiscard]] const std::int32_t* words(int /*lane*/) const { return words_; }
    [[nodiscard]] int last_voxel_of(int /*lane*/) const { return last_voxel_; }
    [[nodiscard]] const Accel& accel(int /*lane*/) const { return *accel_; }
    [[nodiscard]] PackedTable shapes(int /*lane*/) const { return shapes_; }

private:
    const Accel* accel_;
    const std::int32_t* words_;
    PackedTable shapes_;
    int first_word_, grid_shift_, cell_shift_, last_voxel_;
};

/// The trees of the model that a ray is in. They have no levels.
struct ModelGrid {
    const Accel* accel = nullptr;
    const std::int32_t* words = Accel::empty_grid.data();  ///< From the grid on.
    int grid_shift = 2, cell_shift = chunk_shift;
    PackedTable shapes{};
};

/// An acceleration structure for each lane. Their words lie too far apart for one gather, so each lane has a
/// pointer of its own.
class LaneGrids {
public:
    struct Columns {
        std::array<const std::int32_t*, wave_capacity + 16> words;
        Wave::Field grid_shift, cell_shift;
    };

    /// Lane i gets `by_ray[rays[i]]`, to the end of the last vector. This borrows all three, and fills
    /// `columns`.
    HWY_INLINE LaneGrids(const ModelGrid* by_ray, const Wave::Field& rays, int count, Columns& columns)
        : by_ray_(by_ray), rays_(&rays), columns_(&columns) {
        int widest = chunk_shift;
        for (int i = 0; i < (count + lanes - 1) / lanes * lanes; ++i) {
            const ModelGrid& grid = by_ray[rays[i]];
            columns.words[i] = grid.words;
            columns.grid_shift[i] = grid.grid_shift;
            columns.cell_shift[i] = grid.cell_shift;
            widest = std::max(widest, grid.cell_shift);
        }
        widest_cell_shift_ = widest;
    }

    [[nodiscard]] HWY_INLINE Ints load(int lane, const std::int32_t* addresses) const {
        return from_each([&](int i) { return columns_->words[lane + i][addresses[i]]; });
    }
    [[nodiscard]] static HWY_INLINE Ints first_word() { return all(0); }
    [[nodiscard]] HWY_INLINE Ints times_cells(Ints v, int lane) const {
        return v << columns_->grid_shift.ints(lane);
    }
    [[nodiscard]] HWY_INLINE Ints cells_in(Ints voxels, int lane) const { return voxels >> cell_shift(lane); }
    [[nodiscard]] HWY_INLINE Ints cell_shift(int lane) const { return columns_->cell_shift.ints(lane); }
    [[nodiscard]] HWY_INLINE Ints last_voxel(int lane) const {
        return (all(1) << (columns_->grid_shift.ints(lane) + cell_shift(lane))) - all(1);
    }
    [[nodiscard]] int widest_cell_shift() const { return widest_cell_shift_; }
    [[nodiscard]] static bool has_levels() { return false; }
    [[nodiscard]] bool is_deep() const { return widest_cell_shift_ > chunk_shift; }

    [[nodiscard]] const std::int32_t* words(int lane) const { return columns_->words[lane]; }
    [[nodiscard]] int last_voxel_of(int lane) const {
        return (1 << (columns_->grid_shift[lane] + columns_->cell_shift[lane])) - 1;
    }
    [[nodiscard]] const Accel& accel(int lane) const { return *grid_of(lane).accel; }
    [[nodiscard]] PackedTable shapes(int lane) const { return grid_of(lane).shapes; }

private:
    [[nodiscard]] const ModelGrid& grid_of(int lane) const { return by_ray_[(*rays_)[lane]]; }

    const ModelGrid* by_ray_;
    const Wave::Field* rays_;
    const Columns* columns_;
    int widest_cell_shift_ = chunk_shift;
};

}  // namespace karst::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

// The unit of storage. A chunk is 4x4x4 sections, a section 4x4x4 bricks, a brick 4x4x4 voxels.
#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "karst/core/coords.h"
#include "karst/voxel/detail/section_layout.h"

namespace karst {

/// Which of its parent's 64 children holds (x, y, z), when a child is 2^shift voxels wide.
constexpr int child_index(int x, int y, int z, int shift) {
    return (x >> shift & 3) | (z >> shift & 3) << 2 | (y >> shift & 3) << 4;
}

/// The inverse of `child_index`, in children.
constexpr glm::ivec3 child_offset(int index) {
    return {index & 3, index >> 4 & 3, index >> 2 & 3};
}

/// 16^3 values of 16 bits: either one value, or a shared, immutable allocation.
/// An `index` is a place in `Values`. Copies are cheap, and any thread may use them.
class Section {
public:
    static constexpr int voxel_count = 4096;
    /// Unpacked values, brick after brick: see `index_of`.
    using Values = std::array<std::uint16_t, voxel_count>;

    /// The place of a voxel in `Values`. Only the low four bits of each coordinate count.
    static constexpr int index_of(int x, int y, int z) {
        return child_index(x, y, z, 2) << 6 | child_index(x, y, z, 0);
    }
    static constexpr glm::ivec3 offset_of(int index) {
        return child_offset(index >> 6) * brick_side + child_offset(index & 63);
    }

    Section() = default;
    explicit Section(std::uint16_t value) : handle_(std::uintptr_t{value} << 1 | 1) {}
    explicit Section(const Values& values);
    /// From indices, in the order of `Values`, into a palette of up to 128 distinct values. For data that
    /// has a palette already, it is several times faster.
    Section(std::span<const std::uint8_t, voxel_count> indices, std::span<const std::uint16_t> palette);
    Section(const Section& other) noexcept : handle_(other.handle_) {
        if (!uniform()) header()->references.fetch_add(1, std::memory_order_relaxed);
    }
    Section(Section&& other) noexcept : handle_(std::exchange(other.handle_, 1)) {}
    Section& operator=(Section other) noexcept {
        std::swap(handle_, other.handle_);
        return *this;
    }
    ~Section() {
        if (!uniform()) release();
    }

    [[nodiscard]] bool uniform() const { return (handle_ & 1) != 0; }
    /// Whether every value is `value`.
    [[nodiscard]] bool is(std::uint16_t value) const { return handle_ == (std::uintptr_t{value} << 1 | 1); }

    [[nodiscard]] std::uint16_t get(int index) const {
        if (uniform()) return static_cast<std::uint16_t>(handle_ >> 1);
        if (scattered()) [[unlikely]]
            return scattered_value(index);
        return header()->view().get(index);
    }
    void unpack(Values& values) const;
    /// A bit for each value that is not 0, and a word for each brick, in the order of `Values`.
    [[nodiscard]] std::array<std::uint64_t, 64> nonzero_masks() const;
    [[nodiscard]] int nonzero_count() const;
    /// Calls `visit(int index, std::uint16_t value)` in order, in time that follows the number of such
    /// values.
    template <class Visit>
    void for_each_nonzero(Visit visit) const {
        if (is(0)) return;
        const std::array<std::uint64_t, 64> masks = nonzero_masks();
        for (int brick = 0; brick < 64; ++brick) {
            for (std::uint64_t left = masks[brick]; left != 0; left &= left - 1) {
                const int index = brick << 6 | std::countr_zero(left);
                visit(index, get(index));
            }
        }
    }
    /// A copy with one value changed.
    [[nodiscard]] Section with(int index, std::uint16_t value) const;
    /// A copy with `value` wherever a bit is set. There is a word for each brick, in the order of `Values`.
    [[nodiscard]] Section with(std::span<const std::uint64_t, 64> where, std::uint16_t value) const;
    /// Whether both are the same single value, or copies of one allocation.
    [[nodiscard]] bool shares(const Section& other) const { return handle_ == other.handle_; }
    /// Heap bytes, not counting the allocator's own. It counts what rays, meshes or edits may yet add.
    [[nodiscard]] std::size_t memory_bytes() const;

private:
    using Header = detail::SectionHeader;
    struct Scatter;

    // Only for a section that is not uniform. Valid while any copy of it lives. For a few scattered values,
    // which are stored as a list, the first call allocates.
    friend detail::PackedSection packed_of(const Section& section) {
        return (section.scattered() ? section.scattered_as_packed() : section.header())->view();
    }

    // NOLINTNEXTLINE(performance-no-int-to-ptr): the handle is a tagged pointer.
    [[nodiscard]] Header* header() const { return reinterpret_cast<Header*>(handle_); }
    std::span<std::uint64_t> allocate(std::span<const std::uint8_t, 64> slots,
                                      std::span<const std::uint16_t> palette, int brick_count);
    static Section pack(const Values& values);
    void release() const noexcept;

    [[nodiscard]] bool scattered() const { return header()->width_log2 == Header::scattered_mark; }
    void scatter_if_smaller(const Values& values);
    [[nodiscard, gnu::pure]] std::uint16_t scattered_value(int index) const;
    [[nodiscard]] std::array<std::uint64_t, 64> scattered_masks() const;
    [[nodiscard]] const Header* scattered_as_packed() const;
    [[nodiscard]] std::size_t scattered_bytes() const;
    void free_packed_form() const noexcept;

    std::uintptr_t handle_ = 1;  // Odd: a value, shifted left. Even: a Header.
};

}  // namespace karst

// Tests a group of rays against the few voxels that their beam touches. Included once for each SIMD target.
#if defined(KARST_TRACE_WAVE_CONTACTS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KARST_TRACE_WAVE_CONTACTS_INL_H
#undef KARST_TRACE_WAVE_CONTACTS_INL_H
#else
#define KARST_TRACE_WAVE_CONTACTS_INL_H
#endif

#include <bit>
#include <limits>

#include "karst/trace/ray.h"
#include "trace/shapes/block_shapes.h"
#include "trace/simd/wave-inl.h"
#include "trace/simd/wave_step-inl.h"
#include "trace/walk.h"

HWY_BEFORE_NAMESPACE();
namespace karst::HWY_NAMESPACE {

/// The `Rays` of a `BeamWalker`: those of the wave from `first` on.
class Contacts {
public:
    Contacts(const Accel& accel, ShapeTable shapes, Wave& wave, int first, glm::ivec3 mirror,
             bool need_materials)
        : wave_(wave),
          shapes_(shapes),
          origin_(accel.origin),
          mirror_(mirror),
          first_(first),
          size_(wave.size - first),
          need_materials_(need_materials || !shapes.empty()) {
        for (int i = 0; i < size_; i += lanes)
            nearest_.store(i, hn::IfThenElseZero(present(i, size_), all(none)));
    }

    [[nodiscard]] bool need_materials() const { return need_materials_; }

    HWY_INLINE bool add(glm::ivec3 cell, std::int32_t entry) {
        const auto material = static_cast<MaterialId>(entry);
        if (added_ == 0) anchor_ = cell - margin;
        const glm::ivec3 offset = cell - anchor_;
        if (added_ == capacity || ((offset.x | offset.y | offset.z) & ~0xFF) != 0) return false;
        voxels_[added_] = {offset, added_ << 24 | offset.z << 16 | offset.y << 8 | offset.x,
                           origin_.vec() + (cell ^ mirror_), material, part_of_entry(entry)};
        if ((entry & wet_flag) == 0 && shape_in(shapes_, material) != nullptr) shaped_ |= 1u << added_;
        ++added_;
        return true;
    }

    /// Whether any ray is still going.
    bool test() {
        if (tested_ == added_) return true;
        bool going = false;
        for (int i = 0; i < size_; i += lanes) {
            if (hn::AllFalse(IntTag(), still_going(first_ + i))) continue;
            nearest_.store(i, nearest_visited(first_ + i, nearest_.ints(i)));
            going = going || !hn::AllFalse(IntTag(), still_going(first_ + i));
        }
        tested_ = added_;
        return going;
    }

    [[nodiscard]] HWY_INLINE IntMask still_going(int lane) const {
        return nearest_.ints(lane - first_) == all(none);
    }

    /// Puts those rays of a vector whose first voxel has a shape in that voxel, and returns them.
    /// They are reported as misses, and are left to the wave.
    [[nodiscard]] HWY_INLINE IntMask move_to_shapes(int lane) {
        if (shaped_ == 0) return hn::MaskFromVec(all(0));
        const Contact contact = contact_of(lane);
        const IntMask moved =
            hn::And(hn::And(contact.in_range, contact.shaped), present(lane - first_, size_));
        const auto update = [&](Wave::Field& field, Ints value) {
            field.store(lane, hn::IfThenElse(moved, value, field.ints(lane)));
        };
        for (int a = 0; a < 3; ++a) update(wave_.cell[a], contact.cell[a]);
        update(wave_.axis, contact.axis);
        return moved;
    }

    void report(Hit* hits) {
        if (tested_ == 0) return;
        Entries entries = find_entries();
        voxels_[capacity] = {{}, 0, {}, air, 0};
        for (int i = 0, count = size_; i < count; ++i) {
            const Voxel& voxel = voxels_[entries.voxel[i]];
            Hit& hit = hits[wave_.ray[first_ + i]];
            hit.distance = std::bit_cast<float>(entries.distance[i]);
            hit.voxel = VoxelPos::from(voxel.position);
            hit.material = voxel.material;
            hit.part = voxel.part;
            hit.face = static_cast<Face>(entries.face[i]);
        }
    }

    void report(std::uint8_t* blocked) {
        if (tested_ == 0) return;
        Entries entries = find_entries();
        for (int i = 0, count = size_; i < count; ++i)
            blocked[wave_.ray[first_ + i]] = entries.voxel[i] != capacity ? 1 : 0;
    }

private:
    // Beyond so many voxels, the rays that are left do better alone.
    static constexpr int capacity = 32;
    static constexpr int none = capacity << 24;
    // The first voxel is at most this far ahead of any later one.
    static constexpr int margin = 16;

    struct Voxel {
        glm::vec3 offset;  // From `anchor_`.
        std::int32_t key;  // A byte for its number, then for each part of the offset.
        glm::ivec3 position;
        MaterialId material;
        std::uint8_t part;
    };
    /// Where a vector's rays enter the first voxels that they visit.
    struct Contact {
        std::array<Ints, 3> cell;
        Ints voxel, axis;
        Floats distance;
        IntMask in_range, shaped;
    };
    /// Where each ray enters the voxel that it hits. A ray with no hit has the values of a miss.
    struct Entries {
        Column<group_size> voxel, distance, face;
    };

    /// A ray visits a voxel if it enters each slab before it leaves any other, and leaves after its origin.
    /// At equal distances it crosses x, then y, then z, hence the mix of `<` and `<=`: the voxels that it
    /// visits then always share faces.
    [[nodiscard]] HWY_INLINE Ints nearest_visited(int lane, Ints nearest) const {
        std::array<Floats, 3> start;
        for (int a = 0; a < 3; ++a)
            start[a] = hn::ConvertTo(FloatTag(), wave_.start[a].ints(lane) - all(anchor_[a]));
        for (int i = tested_; i < added_; ++i) {
            std::array<Floats, 3> enter;
            std::array<Floats, 3> leave;
            for (int a = 0; a < 3; ++a) {
                const Floats whole = all(voxels_[i].offset[a]) - start[a];
                enter[a] = (whole - wave_.fraction[a].floats(lane)) * wave_.inverse[a].floats(lane);
                leave[a] =
                    (whole + all(1.0f) - wave_.fraction[a].floats(lane)) * wave_.inverse[a].floats(lane);
            }
            const auto in_before_leaving_z =
                hn::And(hn::Max(enter[0], enter[1]) <= leave[2], leave[2] > all(0.0f));
            const auto in_x_and_y = hn::And(enter[0] <= leave[1], enter[1] < leave[0]);
            const auto in_z_in_time = hn::Max(enter[2], all(0.0f)) < hn::Min(leave[0], leave[1]);
            const IntMask visited =
                hn::RebindMask(IntTag(), hn::And(hn::And(in_before_leaving_z, in_x_and_y), in_z_in_time));
            nearest = hn::IfThenElse(visited, hn::Min(nearest, all(voxels_[i].key)), nearest);
        }
        return nearest;
    }

    [[nodiscard]] HWY_INLINE Contact contact_of(int lane) const {
        const Ints key = nearest_.ints(lane - first_);
        std::array<Ints, 3> cell;
        Floats t = all(0.0f);
        Ints axis = wave_.axis.ints(lane);
        for (int a = 0; a < 3; ++a) {
            cell[a] = all(anchor_[a]) + (hn::ShiftRightSame(key, 8 * a) & all(0xFF));
            const Floats enter = distance_to(wave_, a, lane, cell[a]);
            const IntMask later = hn::And(cell[a] > wave_.start[a].ints(lane), for_ints(enter >= t));
            t = hn::IfThenElse(for_floats(later), enter, t);
            axis = hn::IfThenElse(later, all(a), axis);
        }
        const auto in_range = hn::Or(t < wave_.limit.floats(lane), t == all(0.0f));
        const Ints voxel = hn::ShiftRight<24>(key);
        return {cell,
                voxel,
                axis,
                t + wave_.skipped.floats(lane),
                hn::And(key < all(none), for_ints(in_range)),
                hn::TestBit(all(static_cast<int>(shaped_)) >> (voxel & all(capacity - 1)), all(1))};
    }

    [[nodiscard]] HWY_INLINE Entries find_entries() const {
        Entries entries;
        for (int i = 0; i < size_; i += lanes) {
            const Contact contact = contact_of(first_ + i);
            const IntMask hit = hn::AndNot(contact.shaped, contact.in_range);
            entries.voxel.store(i, hn::IfThenElse(hit, contact.voxel, all(capacity)));
            entries.distance.store(i, hn::IfThenElse(for_floats(hit), contact.distance, all(Hit().distance)));
            entries.face.store(i, hn::IfThenElse(hit, wave_.face(first_ + i, contact.axis),
                                                 all(static_cast<int>(Face::none))));
        }
        return entries;
    }

    Wave& wave_;
    ShapeTable shapes_;
    std::uint32_t shaped_ = 0;  // A bit for each voxel that has a shape.
    VoxelPos origin_;
    glm::ivec3 mirror_, anchor_{};
    int first_, size_, added_ = 0, tested_ = 0;
    bool need_materials_;
    std::array<Voxel, capacity + 1> voxels_;  // The last stands for a miss.
    Column<group_size> nearest_;              // The least key among the voxels that each ray visits.
};

}  // namespace karst::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

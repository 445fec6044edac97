#pragma once

#include <array>
#include <memory>

#include "karst/core/coords.h"
#include "karst/voxel/section.h"

namespace karst {

/// One 16-bit value for each voxel of a chunk. A uniform channel allocates nothing. Copies share their
/// sections, and a copy never sees a later change to the original.
class Channel {
public:
    using Sections = std::array<Section, 64>;  ///< In the order of `child_index`.

    Channel() = default;
    explicit Channel(Sections sections);

    [[nodiscard]] bool uniform() const { return sections_ == nullptr; }
    /// Whether every value is `value`.
    [[nodiscard]] bool is(std::uint16_t value) const { return uniform() && fill_.is(value); }

    [[nodiscard]] const Section& section(int index) const { return uniform() ? fill_ : (*sections_)[index]; }
    [[nodiscard]] Sections sections() const;

    [[nodiscard]] std::uint16_t get(LocalPos p) const {
        const Section& part = section(child_index(p.x, p.y, p.z, 4));
        return part.uniform() ? part.get(0) : part.get(Section::index_of(p.x, p.y, p.z));
    }
    void set(LocalPos p, std::uint16_t value);

    /// Heap bytes, shared ones included.
    [[nodiscard]] std::size_t memory_bytes() const;

private:
    std::shared_ptr<const Sections> sections_;
    Section fill_;
};

/// Distances to the surface are kept up to this many voxels, in steps of 1/64.
inline constexpr float max_surface_distance = 255.0f / 64;

/// 64^3 voxels.
struct Chunk {
    Channel ids{};
    /// Steps of 1/64 voxel by which the surface is nearer than `max_surface_distance`. The distance takes
    /// its sign from the voxel's material, so the two channels cannot disagree. All zero in a block world.
    Channel nearness{};

    [[nodiscard]] bool empty() const { return ids.is(0) && nearness.is(0); }
};

}  // namespace karst

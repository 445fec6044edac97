// A search for the voxels that hold together with some others, one section at a time.
#pragma once

#include <functional>
#include <tuple>

#include "karst/physics/collapse.h"
#include "physics/bodies/section_bits.h"
#include "physics/collapse/task.h"

namespace karst::physics::collapse {

/// The area of a box as seen from above.
[[nodiscard]] constexpr std::int64_t footprint_of(const Box& box) {
    return box.size().x * box.size().z;
}

/// Each step takes all of a section's voxels that are joined to those reached so far. The lowest section goes
/// first, since downwards a search soonest finds that it is in the ground.
class Flood {
public:
    /// The voxels of a section that the flood may enter, or null if that is not known.
    using Open = std::function<const SectionBits*(SectionPos)>;

    /// It starts from some open voxels of a section, and stays within a box.
    Flood(Open open, SectionPos section, const SectionBits& seeds, const Box& within = Box::world());

    [[nodiscard]] bool done() const { return queue_.empty(); }

    struct Visit {
        SectionPos section{};
        SectionBits fresh{};    ///< What it has newly reached.
        bool unloaded = false;  ///< It has come to a section that is not known.
        Work work = 1;
    };
    /// It must not be `done`. The result is valid until the next call.
    const Visit& step();

    /// Lets it go on into a larger box, from `edge`, which holds all its voxels that touch the added space.
    void widen(const Box& within, const SparseBits& edge);

    /// Whether it has outgrown the largest piece.
    [[nodiscard]] bool exceeds(const CollapseOptions& options) const {
        return count > options.most_piece_voxels || !fits_in(bounds, options.largest_piece);
    }

    SparseBits reached;
    Box bounds;
    std::int64_t count = 0;

private:
    /// Notes that the sections which meet `region` may be entered from `from`.
    void push(SectionPos from, const Box& region, bool itself);

    Open open_;
    Box within_;
    SectionPos origin_;
    SectionBits seeds_;
    // By height, and then by distance from the origin. The value has a bit for each neighbour to enter from.
    std::map<std::tuple<int, int, SectionPos>, std::uint32_t> queue_;
    Visit visit_;
};

}  // namespace karst::physics::collapse

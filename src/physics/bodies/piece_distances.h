// The distances to a smooth surface, once some of its voxels have been taken away from the rest.
#pragma once

#include <set>

#include "physics/bodies/section_bits.h"

namespace karst {
struct Tile;
}

namespace karst::physics {

/// A voxel has no effect on distances further away than this.
inline constexpr int distance_margin = 5;

/// Gives a part of a volume, and the rest of it, each the distances to its own surface. Where only one of the
/// two is near, it keeps the volume's distances exactly.
class DistanceSplitter {
public:
    enum class Side : std::uint8_t { part, rest };

    /// It borrows all three, which must not change meanwhile.
    DistanceSplitter(const Volume& whole, const SparseBits& part, const MaterialTable& materials)
        : whole_(whole), part_(part), materials_(materials) {}

    /// A section of one side's `Chunk::nearness`.
    [[nodiscard]] Section nearness(SectionPos section, Side side);
    /// The voxels whose distances it has had to solve again, which is most of its work.
    [[nodiscard]] std::int64_t solved() const { return solved_; }

private:
    [[nodiscard]] const SectionBits& solids(SectionPos section, Side side);
    /// The box of the section's voxels whose distances depend on one side.
    [[nodiscard]] Box influence(SectionPos section, Side side);

    const Volume& whole_;
    const SparseBits& part_;
    const MaterialTable& materials_;
    std::map<SectionPos, std::array<SectionBits, 2>> solids_;  // By `Side`.
    std::int64_t solved_ = 0;
};

/// Adds the sections whose distances may depend on some voxels.
void add_sections_near(std::set<SectionPos>& sections, SectionPos section, const SectionBits& voxels);
/// Solves a tile's distances, and copies those in `box`, which lies in one section, to that section's values.
void solve_into(Section::Values& nearness, Tile& tile, const Box& box);

[[nodiscard]] bool has_distances(const Volume& volume);
/// Gives `piece`, which has only the ids of one side, that side's distances.
void give_distances(Volume& piece, const Volume& whole, const SparseBits& part, DistanceSplitter::Side side,
                    const MaterialTable& materials);

}  // namespace karst::physics

// Smooth terrain has no pieces. Points on a shape's surface are looked up in its distance field.
#include "physics/collision/smooth_ground.h"

#include <algorithm>
#include <optional>
#include <utility>

namespace karst::physics {
namespace {

/// The smooth surface is within this of the cubes.
constexpr double bulge = 0.9;

/// How near to the touch a sweep comes, in voxels.
constexpr double sweep_precision = 1e-4;

/// Points of A's surface at most a voxel apart.
class Probes {
public:
    Probes(const Placed& a, Voxels& voxels, const Placed* blocks, double margin, Vec translation)
        : voxels_(voxels), frame_(a.frame) {
        constexpr std::size_t usual_count = 16;
        probes_.reserve(usual_count);
        if (blocks != nullptr) {
            cover_near(a, *blocks, margin, translation);
        } else {
            a.collider->find([](const Bounds& /*all*/) { return true; },
                             [&](const Piece& piece) { cover(piece, {Vec(-infinity), Vec(infinity)}); });
        }
    }

    void find_contacts(double margin, std::vector<Contact>& out) {
        for (const Probe& probe : probes_) {
            sample(probe, frame_.origin, margin, [&](const Contact& contact) {
                if (contact.distance <= margin) out.push_back(contact);
            });
        }
    }

    /// Prepares for `deepest`. Returns whether any point may meet the ground on the way.
    bool begin_sweep(Vec translation) {
        if (!round_)
            std::erase_if(probes_, [&](const Probe& probe) { return stays_clear(probe, translation); });
        for (Probe& probe : probes_)
            sample(probe, frame_.origin, 0,
                   [&](const Contact& contact) { probe.sunk = std::min(contact.distance, 0.0); });
        return !probes_.empty();
    }

    /// The deepest contact with A moved by `shift`. If that is further than `sweep_precision`, it may be any
    /// that is.
    Contact deepest(Vec shift) {
        Contact found{.distance = infinity};
        for (const Probe& probe : probes_) {
            sample(probe, frame_.origin + shift, sweep_precision, [&](const Contact& contact) {
                if (contact.distance - probe.sunk >= found.distance) return;
                found = contact;
                found.distance -= probe.sunk;
            });
        }
        return found;
    }

private:
    struct Probe {
        Vec arm;  ///< From A's origin, along the world's axes.
        /// A point that starts in the ground stops a sweep only by going deeper, so its depth counts from
        /// there.
        double sunk = 0;
    };

    /// Calls `visit(Contact)` for a point of A at `origin`, at least if it is within `reach` of the ground.
    template <class Visit>
    void sample(const Probe& probe, Vec origin, double reach, Visit visit) {
        const Vec point = probe.arm + origin;
        const FieldCell& cell = voxels_.field_cell(FieldCell::holding(point));
        if (!round_) {
            if (cell.may_be_within(point, reach)) visit(cell.contact(point));
            return;
        }
        const Contact contact = cell.contact(point);
        if (contact.normal == Vec(0)) return;
        // What rolls must touch with its lowest point, wherever that is.
        const Vec under = frame_.axes * on_line(*round_, probe.arm * frame_.axes) + origin -
                          round_->radius * contact.normal;
        const Contact lowest = voxels_.field_cell(FieldCell::holding(under)).contact(under);
        visit(lowest.distance < contact.distance ? lowest : contact);
    }

    /// Whether a point's way is short, and leads only through cells that have no solid voxel.
    bool stays_clear(const Probe& probe, Vec translation) {
        constexpr double most_cells = 8;
        const glm::ivec3 start = FieldCell::holding(probe.arm + frame_.origin).vec();
        const glm::ivec3 end = FieldCell::holding(probe.arm + (frame_.origin + translation)).vec();
        const Box cells{VoxelPos::from(glm::min(start, end)), VoxelPos::from(glm::max(start, end) + 1)};
        if (voxel_count(cells) > most_cells) return false;
        bool clear = true;
        for_each_voxel(cells,
                       [&](VoxelPos first) { clear = clear && !voxels_.field_cell(first).has_solid(); });
        return clear;
    }

    /// Keeps only the points that may come within `margin` of the ground while A moves by `translation`.
    void cover_near(const Placed& a, const Placed& blocks, double margin, Vec translation) {
        const Frame in_ground = a.frame.seen_from(blocks.frame);
        const Frame in_a = blocks.frame.seen_from(a.frame);
        Bounds reach;
        const auto is_near = [&](const Bounds& bounds) {
            reach = bounds.placed(in_ground).grown(bulge + margin).swept(translation);
            return blocks.collider->meets(reach);
        };
        a.collider->find(is_near, [&](const Piece& piece) {
            Bounds ground;
            blocks.collider->find([&](const Bounds& bounds) { return bounds.meets(reach); },
                                  [&](const Piece& block) { ground = ground.with(block.bounds()); });
            cover(piece, ground.grown(bulge + margin).swept(-translation).placed(in_a));
        });
    }

    static Vec on_line(const Piece& round, Vec point) {
        return glm::clamp(point, round.center - round.half, round.center + round.half);
    }

    /// A lattice on the open faces of the piece's box. For a round piece it is drawn in to the surface.
    void cover(const Piece& piece, const Bounds& wanted) {
        if (piece.radius > 0) round_ = piece;
        const Bounds box = piece.bounds();
        const glm::ivec3 gaps = glm::max(glm::ceil(box.max - box.min - 1e-6), piece.radius > 0 ? 2.0 : 1.0);
        const Vec gap = (box.max - box.min) / Vec(gaps);
        const auto offer = [&](glm::ivec3 step) {
            Vec point = box.min + Vec(step) * gap;
            if (piece.radius > 0)
                point = on_line(piece, point) + piece.radius * glm::normalize(point - on_line(piece, point));
            if (wanted.holds({point, point})) probes_.push_back({frame_.axes * point});
        };
        const auto on_open_face = [&](int axis, int step) {
            return (step == 0 || step == gaps[axis]) && (piece.open & face_bit(axis, step > 0)) != 0;
        };
        for (int z = 0; z <= gaps.z; ++z) {
            for (int y = 0; y <= gaps.y; ++y) {
                const bool whole_row = on_open_face(2, z) || on_open_face(1, y);
                for (int x = 0; x <= gaps.x; x += whole_row ? 1 : gaps.x) {
                    if (whole_row || on_open_face(0, x)) offer({x, y, z});
                }
            }
        }
    }

    Voxels& voxels_;
    Frame frame_;
    std::optional<Piece> round_;
    std::vector<Probe> probes_;
};

}  // namespace

void find_smooth_contacts(const Placed& a, Voxels& voxels, const Placed* blocks, double margin,
                          std::vector<Contact>& out) {
    Probes(a, voxels, blocks, margin, Vec(0)).find_contacts(margin, out);
}

/// Steps along the sweep until a point is in the ground, and then closes in on the touch.
Impact find_smooth_impact(const Placed& a, Voxels& voxels, const Placed* blocks, const Sweep& sweep) {
    // Under the thinnest wall's half, so that no point steps past its middle.
    constexpr double stride = 0.3;
    const double length = glm::length(sweep.translation);
    if (length == 0) return {};
    Probes probes(a, voxels, blocks, 0, sweep.translation);
    if (!probes.begin_sweep(sweep.translation)) return {};
    const double limit = -std::max(sweep.depth, 1e-6);
    Contact met{.distance = infinity};
    double free = 0;
    double blocked = 0;
    while (met.distance >= limit) {
        if (blocked == 1) return {};
        free = std::exchange(blocked, std::min(blocked + stride / length, 1.0));
        met = probes.deepest(blocked * sweep.translation);
    }
    // Newton's method, with halving where that leaves the bracket.
    for (int i = 0; i < 16 && (blocked - free) * length > sweep_precision; ++i) {
        const double guess =
            blocked - (met.distance - limit) / std::min(glm::dot(met.normal, sweep.translation), -1e-9);
        const double nudged = guess - 0.5 * sweep_precision / length;
        const double share = nudged > free && i < 4 ? nudged : 0.5 * (free + blocked);
        const Contact there = probes.deepest(share * sweep.translation);
        (there.distance < limit ? blocked : free) = share;
        if (there.distance < limit) met = there;
        if (there.distance < limit || there.distance >= limit + sweep_precision) continue;
        // The last blocked sample may lie beyond a crest, where the ground slopes another way.
        if (glm::dot(there.normal, sweep.translation) < 0) met = there;
        break;
    }
    return {free, met};
}

}  // namespace karst::physics

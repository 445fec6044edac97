// Collides with the terrain. Block terrain is a collider of merged boxes. Smooth terrain has no pieces:
// points on the body's surface are looked up in its distance field, and the boxes only say where to look.
#include "physics/collision/ground.h"

#include <array>
#include <utility>

#include "physics/collision/voxels.h"
#include "voxel/nearness.h"

namespace karst::physics {
namespace {

/// The smooth surface is within this of the cubes.
constexpr double bulge = 0.9;

/// The terrain's signed distance, interpolated from the eight voxels around a point as
/// `World::sample_surface` does.
class Field {
public:
    explicit Field(Voxels& voxels) : voxels_(voxels) {}

    /// The contact for a point of A. Deep in the ground, where the field is flat, it is `buried` and points
    /// up.
    Contact contact(Vec point) {
        const Vec corner = glm::floor(point - 0.5);
        if (corner != corner_) read(corner);
        if (!solid_) return {.distance = least_distance_};
        const Vec share = point - 0.5 - corner;
        double value = 0;
        Vec gradient(0);
        for (int i = 0; i < 8; ++i) {
            const Vec side = side_of(i);
            const Vec w = glm::mix(1.0 - share, share, side);
            value += w.x * w.y * w.z * distances_[i];
            gradient += (2.0 * side - 1.0) * Vec(w.y * w.z, w.x * w.z, w.x * w.y) * distances_[i];
        }
        const double slope = glm::length(gradient);
        const Vec inside = corner + Vec(side_of(*solid_)) + 0.5;
        if (slope < 1e-3) return {point, up, value, inside, true};
        // Voxels that came with no distances, as from a stamp, make the field far steeper than 1.
        const double distance = value / std::max(slope, 1.0);
        return {point - distance * gradient / slope, gradient / slope, distance, inside};
    }

private:
    static glm::ivec3 side_of(int corner) { return glm::ivec3(corner) >> glm::ivec3(0, 1, 2) & 1; }

    void read(Vec corner) {
        corner_ = corner;
        const VoxelPos first = Bounds{corner, corner}.voxels().min;
        int nearest = 0;
        for (int i = 0; i < 8; ++i) {
            const VoxelPos p = first + side_of(i);
            const Chunk* const chunk = voxels_.chunk(chunk_of(p));
            distances_[i] = chunk == nullptr
                                ? max_surface_distance
                                : signed_distance(chunk->nearness.get(local_of(p)),
                                                  chunk->ids.get(local_of(p)), voxels_.materials());
            // The solid voxel nearest to the surface, or else the open one.
            const auto rank = [&](int k) { return std::abs(distances_[k]) + (distances_[k] < 0 ? 0 : 8); };
            if (rank(i) < rank(nearest)) nearest = i;
        }
        least_distance_ = distances_[nearest];
        solid_ = least_distance_ < 0.3 ? std::optional(nearest) : std::nullopt;
    }

    Voxels& voxels_;
    Vec corner_{infinity};
    std::array<double, 8> distances_{};
    std::optional<int> solid_;  // The corner that gives the material, unless the surface is far.
    double least_distance_ = 0;
};

/// Points of A's surface at most a voxel apart, in A's space.
class Probes {
public:
    /// Keeps only the points that may come within `margin` of the ground while A moves by `translation`.
    Probes(const Placed& a, const Placed& blocks, double margin, Vec translation) : frame_(a.frame) {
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
            if (piece.radius > 0) round_ = piece;
            cover(piece, ground.grown(bulge + margin).swept(-translation).placed(in_a));
        });
    }

    [[nodiscard]] bool empty() const { return points_.empty(); }

    /// Calls `visit(Contact)` for each, with A moved by `shift`.
    template <class Visit>
    void sample(Field& field, Vec shift, Visit visit) const {
        const Frame frame = frame_.moved(shift);
        for (const Vec point : points_) {
            Contact contact = field.contact(frame(point));
            // What rolls must touch with its lowest point, wherever that is.
            if (round_ && contact.normal != Vec(0)) {
                const Contact lowest =
                    field.contact(frame(on_line(*round_, point)) - round_->radius * contact.normal);
                if (lowest.distance < contact.distance) contact = lowest;
            }
            visit(contact);
        }
    }

private:
    static Vec on_line(const Piece& round, Vec point) {
        return glm::clamp(point, round.center - round.half, round.center + round.half);
    }

    /// A lattice on the open faces of the piece's box. For a round piece it is drawn in to the surface.
    void cover(const Piece& piece, const Bounds& wanted) {
        const Bounds box = piece.bounds();
        const glm::ivec3 gaps = glm::max(glm::ceil(box.max - box.min - 1e-6), piece.radius > 0 ? 2.0 : 1.0);
        const Vec gap = (box.max - box.min) / Vec(gaps);
        const auto offer = [&](glm::ivec3 step) {
            Vec point = box.min + Vec(step) * gap;
            if (piece.radius > 0)
                point = on_line(piece, point) + piece.radius * glm::normalize(point - on_line(piece, point));
            if (wanted.holds({point, point})) points_.push_back(point);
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

    Frame frame_;
    std::optional<Piece> round_;
    std::vector<Vec> points_;
};

/// `blocks` is the same ground as cubes.
void find_smooth_contacts(const Placed& a, Voxels& voxels, const Placed& blocks, double margin,
                          std::vector<Contact>& out) {
    Field field(voxels);
    Probes(a, blocks, margin, Vec(0)).sample(field, Vec(0), [&](const Contact& contact) {
        if (contact.distance <= margin) out.push_back(contact);
    });
}

/// Steps along the sweep until a point is in the ground, and then closes in on the touch.
Impact find_smooth_impact(const Placed& a, Voxels& voxels, const Placed& blocks, const Sweep& sweep) {
    // Under the thinnest wall's half, so that no point steps past its middle.
    constexpr double stride = 0.3;
    constexpr double precision = 1e-4;
    const double length = glm::length(sweep.translation);
    const Probes probes(a, blocks, 0, sweep.translation);
    if (length == 0 || probes.empty()) return {};
    Field field(voxels);
    // A point that starts in the ground stops it only by going deeper, so depths count from there.
    std::vector<double> sunk;
    probes.sample(field, Vec(0),
                  [&](const Contact& contact) { sunk.push_back(std::min(contact.distance, 0.0)); });
    const auto deepest = [&](double share) {
        Contact found{.distance = infinity};
        auto start = sunk.begin();
        probes.sample(field, share * sweep.translation, [&](Contact contact) {
            contact.distance -= *start++;
            if (contact.distance < found.distance) found = contact;
        });
        return found;
    };
    const double limit = -std::max(sweep.depth, 1e-6);
    Contact met{.distance = infinity};
    double free = 0;
    double blocked = 0;
    while (met.distance >= limit) {
        if (blocked == 1) return {};
        free = std::exchange(blocked, std::min(blocked + stride / length, 1.0));
        met = deepest(blocked);
    }
    // Newton's method, with halving where that leaves the bracket.
    for (int i = 0; i < 16 && (blocked - free) * length > precision; ++i) {
        const double guess =
            blocked - (met.distance - limit) / std::min(glm::dot(met.normal, sweep.translation), -1e-9);
        const double nudged = guess - 0.5 * precision / length;
        const double share = nudged > free && i < 4 ? nudged : 0.5 * (free + blocked);
        const Contact there = deepest(share);
        (there.distance < limit ? blocked : free) = share;
        if (there.distance < limit) met = there;
        if (there.distance >= limit && there.distance < limit + precision) break;
    }
    return {free, met};
}

}  // namespace

void Ground::cover(Voxels& voxels, const Bounds& bounds, double margin) {
    // A smooth surface reaches out of its voxels.
    const Bounds needed = bounds.grown(voxels.smooth() ? 1 : 0);
    if (!region_.empty() && Bounds::of(region_).holds(needed)) return;
    region_ = needed.grown(margin).voxels();
    VoxelPieces found = pieces_in(voxels, region_);
    blocks_ = Collider(std::move(found.pieces));
    wet_ = found.wet;
}

void Ground::find_contacts(Voxels& voxels, const Placed& a, double margin, std::vector<Contact>& out) const {
    if (blocks_.empty()) return;
    if (voxels.smooth()) {
        find_smooth_contacts(a, voxels, placed(), margin, out);
    } else {
        physics::find_contacts(a, placed(), margin, out);
    }
}

Impact Ground::find_impact(Voxels& voxels, const Placed& a, const Sweep& sweep) const {
    if (blocks_.empty()) return {};
    return voxels.smooth() ? find_smooth_impact(a, voxels, placed(), sweep)
                           : physics::find_impact(a, placed(), sweep);
}

}  // namespace karst::physics

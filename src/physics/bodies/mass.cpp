// Adds up the moments of boxes, and moves such sums by the parallel axis theorem.
#include "physics/bodies/mass.h"

namespace karst::physics {

void MassAccumulator::add(const Bounds& box, double density, double friction) {
    const Vec size = box.max - box.min;
    const double mass = density * volume_of(size);
    mass_ += mass;
    moment_ += mass * box.center();
    spread_ += mass * (glm::outerProduct(box.center(), box.center()) + diagonal(size * size / 12.0));
    volume_ += volume_of(size);
    friction_ += friction * volume_of(size);
}

void MassAccumulator::add(const MassAccumulator& other, Vec offset) {
    const Vec moment = other.moment_ + other.mass_ * offset;
    mass_ += other.mass_;
    moment_ += moment;
    spread_ += other.spread_ + glm::outerProduct(moment, offset) + glm::outerProduct(offset, other.moment_);
    volume_ += other.volume_;
    friction_ += other.friction_;
}

BodyShape MassAccumulator::geometry() const {
    BodyShape made;
    made.center = moment_ / mass_;
    made.mass = mass_;
    made.inertia = inertia_from(spread_ - mass_ * glm::outerProduct(made.center, made.center));
    made.friction = friction_ / volume_;
    return made;
}

void FloatGrid::add(const Bounds& box) {
    const Box cells = Bounds{(box.min - corner_) / cell_, (box.max - corner_) / cell_}.voxels();
    for_each_voxel(intersection(cells, Box::cube({}, side)), [&](VoxelPos p) {
        const Vec low = corner_ + Vec(p.vec()) * cell_;
        const Bounds part{glm::max(box.min, low), glm::min(box.max, low + cell_)};
        const double volume = volume_of(glm::max(part.max - part.min, 0.0));
        add(Share{p.x + side * (p.y + side * p.z), volume, volume * part.center()});
    });
}

void FloatGrid::add(const Share& share) {
    Share& sum = cells_[share.cell];
    sum = {share.cell, sum.volume + share.volume, sum.moment + share.moment};
}

std::vector<FloatGrid::Share> FloatGrid::shares() const {
    std::vector<Share> found;
    for (const Share& sum : cells_) {
        if (sum.volume > 0) found.push_back(sum);
    }
    return found;
}

void FloatGrid::fill_in(BodyShape& geometry, Vec center) const {
    geometry.float_size = cell_;
    for (const Share& sum : shares())
        geometry.floats.push_back({sum.moment / sum.volume - center, sum.volume});
}

}  // namespace karst::physics

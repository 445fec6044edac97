// Gives shapes their materials. Each condition of a `Paint` becomes a field that is negative where it holds,
// so their maximum is negative where all do. Slopes come from finite differences of the shape's distance.
#include "field/shape_data.h"

namespace karst::field {

Shape Shape::as(MaterialId material) const {
    ShapeData data = ShapeData::of(data_->distance, data_->extent, material);
    data.is_height = data_->is_height;
    if (const auto& ball = data_->ball) data.ball = {ball->center, ball->radius, material};
    return shape_from(std::move(data));
}

Shape Shape::paint(MaterialId material, const Paint& where) const {
    Checks checks("paint");
    checks.within("steeper_than", where.steeper_than.value_or(0), 0, 180);
    if (checks.within("flatter_than", where.flatter_than.value_or(0), 0, 180).failed())
        return failed_shape(checks.error());

    Field outside = -far;  // Below zero where every condition holds.
    const auto need = [&](const Field& negative) { outside = max(outside, negative); };
    if (where.where) need(-*where.where);
    if (where.inside) need(where.inside->distance());
    if (where.above) need(*where.above - y());
    if (where.below) need(y() - *where.below);
    // The top cell of a coarse level has its centre well under the surface, and must still get the paint.
    if (where.depth) need(-distance() - (*where.depth + 1.5 * blur()));
    if (where.steeper_than || where.flatter_than) {
        const std::array<Field, 3> normal = differences(distance(), max(blur(), 1));
        const auto height_at = [&](double slope_deg) {
            return length(normal) * sine_of_turns(0.25 - slope_deg / 360);
        };
        if (where.steeper_than) need(normal[1] - height_at(*where.steeper_than));
        if (where.flatter_than) need(height_at(*where.flatter_than) - normal[1]);
    }
    ShapeData data = *data_;
    data.ball.reset();
    data.voxels.reset();
    data.material = if_negative(outside, material, data.material);
    data.nearest_material = if_negative(outside, material, data.nearest_material);
    return shape_from(std::move(data));
}

}  // namespace karst::field

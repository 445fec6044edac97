// Compiles one field into a single tape, for brushes, which need only the finest level.
#include "field/raster.h"

#include "core/fail.h"

namespace karst::field {

Result<Raster> Raster::create(const Field& value, const Lowering& lowering) {
    Result<Tape> tape = lower(value, max_surface_distance, lowering);
    if (!tape) return pass_on(tape);
    return Raster(std::move(*tape));
}

}  // namespace karst::field

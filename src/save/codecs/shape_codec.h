#pragma once

#include "karst/field/shape.h"
#include "save/codecs/archive.h"

namespace karst::save {

/// The graph of nodes, each after its arguments, with the volumes of its stamps. The shape has no error.
void describe(Writer& out, field::Shape& shape);
void describe(Reader& in, field::Shape& shape);

}  // namespace karst::save

// A picture is stored as its width and a list of float pixels, whatever its form in memory.
#pragma once

#include <memory>

#include "karst/core/image.h"
#include "save/archive.h"

namespace karst::save {

/// Null is stored as a picture with no pixels.
void describe(Writer& out, std::shared_ptr<const Image>& image);
/// The picture is kept in 8 bits if that gives back every stored bit, and otherwise as floats.
void describe(Reader& in, std::shared_ptr<const Image>& image);

}  // namespace karst::save

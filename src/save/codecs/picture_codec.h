// A picture is stored in the depth that it has: 8-bit sRGB, or floats.
#pragma once

#include <memory>

#include "karst/core/image.h"
#include "save/codecs/archive.h"

namespace karst::save {

/// Null is stored as a picture with no pixels.
void describe(Writer& out, std::shared_ptr<const Image>& image);
void describe(Reader& in, std::shared_ptr<const Image>& image);

}  // namespace karst::save

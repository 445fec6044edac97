// The camera slots of a `.vox` file.
#pragma once

#include "karst/io/authored.h"

namespace karst::io {

/// Fills `cameras` and `camera`.
void read_authored_cameras(const ModelSet& content, Authored& authored);

}  // namespace karst::io

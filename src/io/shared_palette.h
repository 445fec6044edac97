// Joins the material tables of several volumes into one, for a format that has a single palette.
#pragma once

#include <span>

#include "karst/scene/scene.h"

namespace karst::io {

/// What a volume's ids refer to, as in `PlacedVolume`. Null materials are the scene's.
struct PaletteSource {
    const MaterialTable* materials = nullptr;
    const Textures* textures = nullptr;
};

/// Gives `set` one table and its textures, and renumbers its volumes to suit. `sources` has an entry for each
/// volume. A material keeps its id if that is below 256 and no other needs it; the entries of `.vox` palettes
/// choose first. The rest take the lowest ids that are free. Throws if there are too many for a table.
void share_palette(ModelSet& set, std::span<const PaletteSource> sources, const Scene& scene);

}  // namespace karst::io

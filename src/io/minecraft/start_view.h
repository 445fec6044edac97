// Where a Minecraft world is first seen from, and in what light.
#pragma once

#include "formats/minecraft/anvil/level_info.h"
#include "io/minecraft/columns.h"
#include "karst/scene/scene.h"

namespace karst::minecraft {

/// Gives the scene a camera and light. The camera looks at the first of the `starts` that is in this
/// dimension and has terrain, or else at the middle of some. It stands in the open: above the ground, or in a
/// cave where there is a roof of bedrock. Returns false if it finds no terrain.
bool set_start_view(Scene& scene, Columns& columns, const MaterialSink& sink, const std::string& dimension,
                    std::span<const Whereabouts> starts);

}  // namespace karst::minecraft

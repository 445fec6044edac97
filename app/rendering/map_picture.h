// Draws a parallel view of a whole world in tiles, through `io::write_map`.
#pragma once

#include "karst/formats/output_rule.h"
#include "rendering/render_input.h"

namespace karst::app {

/// Whether the options ask for a view that can be drawn in tiles: a parallel one from above, which is framed.
[[nodiscard]] bool is_map_view(const RenderOptions& options);
/// The option that keeps such a view from being drawn in tiles, or null if none does.
[[nodiscard]] const char* obstacle_to_tiles(const RenderOptions& options);
/// Whether the options can only be met in tiles.
[[nodiscard]] bool demands_tiles(const RenderOptions& options);

/// For a source that is `tiled`.
void render_map(const RenderOptions& options, const OutputRule& rule, RenderInput& source, JobSystem* jobs);

}  // namespace karst::app

// Parallel views of a world that is far larger than memory, drawn in tiles. docs/maps.md is the guide.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "karst/formats/output_rule.h"
#include "karst/io/restyle.h"
#include "karst/render/image_size.h"
#include "karst/render/passes.h"
#include "karst/scene/presets.h"
#include "karst/world/world.h"

namespace karst::io {

/// The most pixels along a side of a PNG map. Other formats have the limits of `ImageSize::check`.
inline constexpr int max_map_side = 1 << 16;

enum class MapStage : std::uint8_t { framing, drawing };

struct MapOptions {
    Orbit orbit{0, 90};  ///< By default from straight above, with -Z up. The pitch must be from 1 to 90.
    std::optional<Box> region{};  ///< Only these voxels. A world with no end needs it.
    /// Pixels along the edge of a voxel that lies flat in the picture, from 2^-15 to 1024. By default the
    /// terrain fits `size`. With neither, it is a power of two that gives at most 2^23 pixels.
    std::optional<double> pixels_per_voxel{};
    std::optional<ImageSize> size{};     ///< By default what the terrain covers.
    std::optional<glm::dvec3> target{};  ///< The point in the middle. By default the terrain is centred.
    double zoom = 1;                     ///< A factor of the scale, however that was chosen.
    int frame = 0;                       ///< Of the models' animations.

    std::optional<SurfacePass> pass{};  ///< In place of light.
    std::optional<LightSetup> light{};  ///< By default the scene's. Fog and the floor are left out.
    /// The linear colour where there are no voxels. With none, the picture is clear there.
    std::optional<glm::vec3> background{};
    /// Also for the materials that the world adds as it is read. Without `must_match`, a change that has
    /// matched none in the end is a warning.
    Restyling restyling{};
    bool smooth = false;  ///< Whether rays meet the smooth surface, where a voxel is at least a pixel wide.

    // These four are as in `PathOptions`.
    int samples = 8;
    std::uint32_t seed = 0;
    std::optional<bool> denoise{};  ///< By default only a PNG is.
    bool foliage = true;

    /// In pixels, from 32 to 4096. By default it suits the scale. A tile whose voxels do not fit the world's
    /// memory budget is divided.
    std::optional<int> tile_side{};
    JobSystem* jobs = nullptr;  ///< Borrowed. The picture does not depend on it.
    /// Told the share of each stage that is done, by one thread at a time. Returning false cancels.
    std::function<bool(MapStage, float)> progress{};
};

struct MapReport {
    ImageSize size{};
    double pixels_per_voxel = 1;
    int level = 0;    ///< Of the chunks that were drawn: the coarsest whose cells are no wider than a pixel.
    Camera camera{};  ///< It sees the same as the whole picture, so it relates pixels to the world.
    std::size_t tiles = 0;        ///< Those that were traced. Empty ones are not.
    std::size_t most_chunks = 0;  ///< That were in memory at once, without those of only air.
    /// Chunks that were damaged and so left out, and remarks on the restyling. `World::take_problems` may
    /// have more.
    std::vector<std::string> warnings{};
};

/// Path traces the world on the CPU, and writes a `.png`, `.exr` or `.pfm`, whole or not at all. A PNG is
/// finished for the screen, and is never in memory whole. The file replaces what the rule allows, and is
/// marked as a render. It calls `World::wait`, and changes nothing in the world.
///
/// Fails with `too_large` if the picture passes a limit, with `out_of_memory` if even a small tile does not
/// fit the memory budget, and as `restyle`, `path_trace` and `write_image` do.
[[nodiscard]] Result<MapReport> write_map(const std::filesystem::path& path, World& world,
                                          const MapOptions& options, const OutputRule& rule);

}  // namespace karst::io

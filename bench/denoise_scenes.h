// The scenes on which denoisers are compared.
#pragma once

#include <filesystem>

#include "karst/render/path_tracer.h"

namespace karst::bench {

struct DenoiseScene {
    Snapshot voxels;
    MaterialTable materials;
    Lighting lighting;
    Camera camera;
    float exposure = 0;
};

struct Staging {
    bool night = false;
    bool lanterns = false;  ///< Hangs a small lamp over each corner of the model.
    double zoom = 1;        ///< A small picture that is zoomed in has voxels as large as a full picture's.
    double aperture = 0;    ///< As a share of the model's width.
};

/// A file's model on a grey floor, under a soft sun or by the light of its own lamps.
[[nodiscard]] DenoiseScene staged_model(const std::filesystem::path& file, const Staging& staging);

/// A furnished room whose only lamp shines at the ceiling, from a shelf that hides it.
[[nodiscard]] DenoiseScene bounce_lit_room();

}  // namespace karst::bench

// The scene that `karst gpu` draws. It is made in code, so that the command needs no file and no script.
#pragma once

#include "karst/gpu/renderer.h"

namespace karst::app {

/// A yard among hills at sunset, with glass, metal, a lamp, a turned model and stairs of shaped blocks.
struct TestScene {
    /// With `matt`, the glass and the metal are plain cubes of their colour.
    explicit TestScene(bool matt = false);

    /// No time passes in it.
    [[nodiscard]] Frame frame() const { return {voxels, scene, camera, 0}; }

    Scene scene;
    Volume terrain;
    Snapshot voxels;
    Camera camera{{7, 13, 27}, {0, 3, 0}, 42};
};

}  // namespace karst::app

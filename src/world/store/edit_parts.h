#pragma once

#include "karst/world/edit.h"
#include "voxel/models_log.h"

namespace karst {

/// What an edit holds beside the voxels and their data.
struct Edit::Parts {
    explicit Parts(Models& of_world) : world_models(of_world) {}

    Models& world_models;
    Change staged;  // Only the sides after are set.
    std::optional<Models> models;
    std::optional<ModelsLog> log;  // Of `models`.
};

}  // namespace karst

#pragma once

#include "karst/world/edit.h"
#include "voxel/models_log.h"

namespace karst {

/// What an edit holds beside the voxels and their data.
struct Edit::Parts {
    explicit Parts(Models& of_world) : world_models(of_world) {}

    Models& world_models;
    Change staged;  // Only the sides after are set.

    struct LoggedModels {
        explicit LoggedModels(Models& original) : models(original), log(models, &original) {}

        Models models;
        ModelsLog log;
    };
    std::unique_ptr<LoggedModels> copy;  // Null until the edit's models are asked for.
};

}  // namespace karst

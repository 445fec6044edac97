#pragma once

#include "karst/world/world.h"

namespace karst::script {

/// The world that a script edits, and what it has not committed yet.
struct Editor {
    World& world;
    Edit edit = world.edit();
    Models committed_models = world.models();
    std::map<std::shared_ptr<const ModelSet>, ModelId> model_ids{};

    /// Gives the world the materials that the script has declared since the last call.
    [[nodiscard]] Result<> share(const MaterialTable& materials) const;
    /// Saves too, if there is a file and anything to save.
    [[nodiscard]] Result<> commit();
};

}  // namespace karst::script

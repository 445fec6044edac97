// Adds to a document's voxels what is drawn with them, and is no part of its world.
#pragma once

#include "sandbox/editing/document.h"
#include "sandbox/view/overlay.h"

namespace karst::app::sandbox {

/// It keeps its last result, whose trees are used again.
class Extras {
public:
    /// `add_figures` may be null. Phantoms that have no tint become solid, and so does a floor of that
    /// colour. It throws on failure.
    [[nodiscard]] Snapshot added_to(const Document& document, const std::function<void(Models&)>& add_figures,
                                    std::vector<Phantom> phantoms, std::optional<glm::vec3> floor);

private:
    std::optional<std::tuple<std::uint64_t, std::vector<Phantom>, std::optional<glm::vec3>>> made_for_;
    std::optional<Snapshot> made_;
};

}  // namespace karst::app::sandbox

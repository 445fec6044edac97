// The dust and the sounds of what other players do.
#pragma once

#include "sandbox/play/dust.h"
#include "sandbox/play/soundscape.h"

namespace karst::app::sandbox {

/// Reads a shared world's feed, which tells what has changed but not why. Solid voxels that vanish were dug,
/// unless a charge has just vanished among them.
class RemoteEffects {
public:
    explicit RemoteEffects(World& world) : world_(world), changes_(world.follow()) {}

    void update(glm::dvec3 ear, Dust& dust, Soundscape& sounds);

private:
    [[nodiscard]] bool is_near(const Change& change, glm::dvec3 ear) const;
    void show(const Change& change, Dust& dust, Soundscape& sounds);

    World& world_;
    ChangeCursor changes_;
    std::optional<glm::dvec3> last_charge_;
};

}  // namespace karst::app::sandbox

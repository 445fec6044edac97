// The player of play mode, apart from any input device.
#pragma once

#include <deque>

#include "karst/physics/physics.h"
#include "sandbox/editing/document.h"
#include "sandbox/play/hud.h"
#include "sandbox/play/props.h"
#include "sandbox/play/soundscape.h"

namespace karst::app::sandbox {

/// The rules of play: someone who walks in a document, and what they can do to it. Failures throw.
class Player {
public:
    /// Starts on the ground under the camera, or else on what the camera looks at.
    Player(Document& document, Soundscape& sounds, const Camera& camera);

    void tick(const Intent& intent, double seconds);
    [[nodiscard]] glm::dvec3 eye() const;

    // These act along a direction of unit length from the eye.
    void dig(glm::dvec3 aim);
    /// Places a block from the hotbar. Returns a message for the user if the slot is empty, and otherwise
    /// null.
    [[nodiscard]] const char* place(glm::dvec3 aim);
    void throw_prop(Prop prop, glm::dvec3 aim);

    /// Writes the bodies' motion into the document. It also removes the charges that have not gone off, since
    /// a save has no fuses.
    void store();

    Hotbar hotbar;

private:
    struct Target {
        glm::dvec3 point, normal;
    };
    struct Charge {
        InstanceId id;
        double seconds_left;
    };

    [[nodiscard]] double voxels(double metres) const { return metres / document_.scene().voxel_size; }
    /// In voxels, of what is dug or placed at a time.
    [[nodiscard]] int block_side() const;
    [[nodiscard]] std::optional<Target> target(glm::dvec3 aim) const;
    [[nodiscard]] bool is_in_the_way(glm::dvec3 center, double side) const;
    void topple(InstanceId piece, glm::dvec3 cut, glm::dvec3 aim);
    void detonate(InstanceId charge);

    Document& document_;
    Soundscape& sounds_;
    Physics physics_;
    Character character_;
    glm::dvec3 start_;
    double eye_y_;  // It lags, so that steps and crouching do not jolt the view.
    std::deque<InstanceId> lights_;
    std::deque<Charge> charges_;
};

}  // namespace karst::app::sandbox

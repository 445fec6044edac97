// The player of play mode, apart from any input device.
#pragma once

#include <deque>

#include "sandbox/editing/document.h"
#include "sandbox/multiplayer/session.h"
#include "sandbox/play/creatures.h"
#include "sandbox/play/dust.h"
#include "sandbox/play/hud.h"
#include "sandbox/play/machines.h"
#include "sandbox/play/props.h"
#include "sandbox/play/remote_effects.h"
#include "sandbox/play/soundscape.h"
#include "sandbox/play/walker.h"

namespace karst::app::sandbox {

/// The rules of play: someone who walks in a document, and what they can do to it. Failures throw.
class Player {
public:
    /// Starts on the ground under the camera, or else on what the camera looks at. `session` is null unless
    /// the document is shared.
    Player(Document& document, Session* session, Soundscape& sounds, const Camera& camera);
    Player(const Player&) = delete;
    Player& operator=(const Player&) = delete;
    /// Waits for the document, since the physics leaves its world.
    ~Player() { document_.settle(); }

    /// A cart that the player rides turns towards `aim`.
    void tick(const Intent& intent, glm::dvec3 aim, double seconds);
    [[nodiscard]] glm::dvec3 eye() const;
    [[nodiscard]] const Character& character() const { return character_; }

    // These act along a direction of unit length from the eye.
    void dig(glm::dvec3 aim);
    /// Places a block from the hotbar. Returns a message for the user if the slot is empty, and otherwise
    /// null.
    [[nodiscard]] const char* place(glm::dvec3 aim);
    void throw_prop(Prop prop, glm::dvec3 aim);
    // These too return a message if they do nothing.
    [[nodiscard]] const char* build(Machine machine, glm::dvec3 aim);
    /// Works the machine that is aimed at, or else the one that the player stands on.
    [[nodiscard]] const char* use(glm::dvec3 aim);
    [[nodiscard]] const char* call_creature(glm::dvec3 aim);

    [[nodiscard]] const Creatures& creatures() const { return creatures_; }
    [[nodiscard]] const Dust& dust() const { return dust_; }

    /// Writes the bodies' motion into the document. It also removes the charges that have not gone off, since
    /// a save has no fuses.
    void store();

    Hotbar hotbar;

private:
    struct Charge {
        InstanceId id;
        double seconds_left;
    };

    [[nodiscard]] double voxels(double metres) const { return metres / document_.scene().voxel_size; }
    /// In voxels, of what is dug or placed at a time.
    [[nodiscard]] int block_side() const;
    [[nodiscard]] std::optional<Touch> target(glm::dvec3 aim) const;
    /// The terrain under what is aimed at, or under the end of the player's reach.
    [[nodiscard]] std::optional<glm::dvec3> ground_ahead(glm::dvec3 aim) const;
    /// Whether the instance is still a body. In a shared world it may have been refused or removed.
    [[nodiscard]] bool is_body(InstanceId id) const { return document_.world().bodies().contains(id); }
    /// Lets ground fall and liquids flow, unless a host does that, and shows and plays what happened.
    void advance_world(double seconds, bool joins);
    [[nodiscard]] bool is_in_the_way(glm::dvec3 center, double side) const;
    void topple(InstanceId piece, glm::dvec3 cut, glm::dvec3 aim);
    void detonate(InstanceId charge);

    Document& document_;
    Soundscape& sounds_;
    glm::dvec3 start_;
    std::unique_ptr<Walker> walker_;
    Physics& physics_;  // The walker's, as is the next.
    const Character& character_;
    Creatures creatures_;
    Dust dust_;
    std::optional<RemoteEffects> remote_effects_;  // In a shared world.
    double eye_y_;  // It lags, so that steps and crouching do not jolt the view.
    std::deque<InstanceId> lights_;
    std::deque<Charge> charges_;
};

}  // namespace karst::app::sandbox

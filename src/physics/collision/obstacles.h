// Sweeps and overlap queries against the terrain, rigid bodies and characters together, for characters and
// for the host.
#pragma once

#include <vector>

#include "karst/physics/physics.h"
#include "physics/bodies/rigid_body.h"

namespace karst::physics {

struct CharacterBox {
    CharacterId id;
    Bounds bounds;
};

/// The terrain, some bodies and some characters. It reads voxels only as queries need them.
class Obstacles {
public:
    /// `bodies` and `characters` are all that the queries may meet, in the order of their ids. Of `options`,
    /// only what concerns the terrain and bodies counts.
    Obstacles(Voxels& voxels, std::vector<RigidBody*> bodies, const QueryOptions& options = {},
              std::vector<CharacterBox> characters = {});

    /// It has neither a body nor a character for the terrain.
    struct Hit : Impact {
        InstanceId body{};
        const CharacterBox* character = nullptr;  ///< It lasts as long as the obstacles.
    };
    /// What one sweep passes through.
    struct Ignored {
        InstanceId body;
        bool characters;
    };
    /// The first thing that `a` hits as it moves by `translation`.
    [[nodiscard]] Hit first_on(const Placed& a, Vec translation, Ignored ignored = {}) const;

    [[nodiscard]] std::vector<Contact> terrain_contacts(const Placed& a, double margin) const;

    /// Calls `visit(InstanceId, contacts)` for each body that has any.
    template <class Visit>
    void for_each_body_touched(const Placed& a, double margin, Visit visit) const {
        std::vector<Contact> contacts;
        for (const RigidBody* body : bodies_) {
            contacts.clear();
            find_contacts(a, body->placed(), margin, contacts);
            if (!contacts.empty()) visit(body->id, contacts);
        }
    }

    [[nodiscard]] Touch touch(const Hit& hit, double distance) const;

private:
    [[nodiscard]] Impact terrain_impact(const Placed& a, Vec translation) const;

    Voxels& voxels_;
    bool with_terrain_;
    mutable Ground ground_;
    std::vector<RigidBody*> bodies_;
    std::vector<CharacterBox> characters_;
};

}  // namespace karst::physics

// The other players, as small models with their names above them. They are no part of the world, so they are
// never saved, exported or in the way of a tool.
#pragma once

#include <map>
#include <span>

#include "karst/net/player.h"
#include "sandbox/view/viewport.h"

namespace karst::app::sandbox {

/// In sRGB. A player has the same colour in every window.
[[nodiscard]] glm::vec3 color_of_player(AuthorId player);

/// A person for a player who walks, and a film camera for one who edits.
class Figures {
public:
    Figures();

    /// Follows those of the players who have a presence, as they are seen from `eye`.
    void update(std::span<const net::Player> players, AuthorId self, glm::dvec3 eye, double voxel_size,
                double seconds);

    [[nodiscard]] bool empty() const { return figures_.empty(); }
    /// Adds them to a copy of the world's models.
    void show_in(Models& models) const;
    void draw_names(const Viewport& view) const;

private:
    struct Figure {
        std::string name;
        net::Presence presence;
        std::shared_ptr<const MaterialTable> materials;
        glm::dvec3 scale{1};
        double stride_rad = 0;  ///< The phase of its legs.
        double swing_deg = 0;   ///< How far they swing, which follows its speed.
    };

    static void step(Figure& figure, glm::dvec3 to, double seconds);

    ModelSet parts_;
    std::map<AuthorId, Figure> figures_;
};

}  // namespace karst::app::sandbox

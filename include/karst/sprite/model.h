// What sprites are drawn from. docs/sprites.md is the guide.
#pragma once

#include <array>
#include <glm/mat3x3.hpp>
#include <memory>
#include <vector>

#include "karst/voxel/models.h"

namespace karst {

class LookMap;
enum class Cover : std::uint8_t;

struct SpriteVoxel {
    glm::dvec3 position{0.5};  ///< Of its centre, in its model. It need not lie on the grid.
    MaterialId index = 1;
    std::uint8_t open_faces = 63;  ///< A bit for each `Face` that no neighbour hides.
    /// For a liquid: how far its surface lies below the top of the voxel, in 256ths.
    std::uint8_t drop = 0;
    /// For a liquid: up to what height, in 256ths, more of it lies against the sides towards -X, +X, -Z and
    /// +Z.
    std::array<std::uint8_t, 4> covered{};
};

using SpriteVoxels = std::vector<SpriteVoxel>;

/// A point p of it is at `axes * p + origin`. To move voxels one by one, give it a list of your own.
struct SpriteModel {
    std::shared_ptr<const SpriteVoxels> voxels;
    std::shared_ptr<const LookMap> looks;
    glm::dmat3 axes{1};
    glm::dvec3 origin{0};
    InstanceId instance{};  ///< That it came from, if any.
};

/// Those with an open face: one against air, or against a voxel whose `Cover` does not hide it. A block and
/// the liquid that it stands in are two entries at one position.
[[nodiscard]] SpriteVoxels visible_voxels(const Volume& volume, const LookMap& looks);
/// The buried ones too, with every face open, as particles are. Without `looks`, every level counts.
[[nodiscard]] SpriteVoxels loose_voxels(const Volume& volume, const LookMap* looks = nullptr);

/// Gives instances their look maps, and remembers the visible voxels of each volume for as long as that
/// or a copy of it lives. One thread at a time may use it.
class SpriteStage {
public:
    /// For an instance and all under it that have none of their own; with a null id, for all the rest.
    /// A null map takes it back.
    void set_looks(InstanceId id, std::shared_ptr<const LookMap> looks);

    /// A volume is read again only if `cover` or `has_level` has changed for one of its indices. Fails as
    /// `Models::at_frame` does, and for an instance with no look map.
    [[nodiscard]] Result<std::vector<SpriteModel>> at_frame(const Models& models, int frame = 0);

private:
    struct Surface {
        std::vector<std::pair<Cover, bool>>
            covers;  // Of the volume's indices, with whether they have levels.
        std::shared_ptr<const SpriteVoxels> voxels;
    };
    struct Known {
        std::weak_ptr<const Volume> volume;
        std::vector<MaterialId> indices;
        std::vector<Surface> surfaces;
        Volume voxels;  // A copy, by which other copies are known.
    };

    /// Hands the lists of volumes on to their copies among `models`, and forgets those that are gone.
    void follow_copies(const Models& models);
    std::shared_ptr<const SpriteVoxels> voxels_of(const std::shared_ptr<const Volume>& volume,
                                                  const LookMap& looks);

    std::map<InstanceId, std::shared_ptr<const LookMap>> looks_;
    std::map<const Volume*, Known> known_;
};

}  // namespace karst

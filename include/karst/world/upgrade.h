// Putting new terrain under a saved world, as for a patch of a game. docs/saves.md is the guide.
// Any thread may call these, each on a file of its own.
#pragma once

#include "karst/world/world.h"

namespace karst {

struct UpgradeOptions {
    /// The host's generator that the world has now. It is needed only for chunks that were last edited in
    /// save format 1, whose edits are what differs from it.
    std::optional<CustomGenerator> previous{};
    JobSystem* jobs = nullptr;  ///< Borrowed. The result does not depend on it.
};

struct UpgradeReport {
    std::size_t edited_chunks = 0;
    std::uint64_t edited_voxels = 0;  ///< Those that were kept.
    std::vector<MaterialId>
        material_ids{};  ///< The new id for each old one, for ids that the host has stored.
    std::vector<std::string> warnings{};
};

/// Voxels that were edited stay, and all others follow the new scene. So do the materials, textures and
/// lighting that were never changed. Models, bodies, joints and data stay. Materials are matched by name, so
/// their ids may change.
///
/// The file changes whole or not at all. Fails if the world is open for writing, has unsaved work or is
/// damaged.
[[nodiscard]] Result<UpgradeReport> upgrade_world(const std::filesystem::path& path, const Scene& scene,
                                                  const UpgradeOptions& options = {});
/// The same for a generator of the host's, which `World::open` must be given from then on. The rest of the
/// world's scene stays. A world that stores every chunk goes on doing so, and keeps those that it has.
[[nodiscard]] Result<UpgradeReport> upgrade_world(const std::filesystem::path& path,
                                                  const CustomGenerator& generator,
                                                  const UpgradeOptions& options = {});

}  // namespace karst

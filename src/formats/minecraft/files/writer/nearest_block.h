// Chooses the Minecraft block that looks most like a plain material.
#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "karst/voxel/material.h"

namespace karst::minecraft {

/// Chooses among full cubes of Minecraft 1.16 that do not fall, melt, grow or change. Glass takes glass, and
/// a lamp a block that glows. A liquid is water, or lava if it glows.
class NearestBlock {
public:
    /// `textures` are those of the materials to come, and must outlive this object.
    explicit NearestBlock(const Textures& textures);

    [[nodiscard]] const std::string& operator()(const Material& material);

private:
    enum class Kind : std::uint8_t { opaque, glass, lamp };

    struct Candidate {
        std::string name;
        glm::vec3 oklab;
    };

    [[nodiscard]] glm::vec3 oklab_of(const Material& material, Kind kind, const Textures& textures);

    const Textures& textures_;
    std::string water_ = "water", lava_ = "lava";
    std::map<Kind, std::vector<Candidate>> candidates_;
    std::map<const Image*, glm::vec3> means_;
};

}  // namespace karst::minecraft

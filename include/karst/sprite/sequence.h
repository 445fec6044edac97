// Terrain and models as sprite models, over the steps of an animation. docs/sprites.md is the guide.
#pragma once

#include <functional>

#include "karst/sprite/look_map.h"

namespace karst {

/// One thread at a time may use it.
class SpriteSequence {
public:
    /// Makes the look map of a table of materials, from the textures that those can name. `is_own` tells a
    /// model's own table from the world's.
    using MakeLooks =
        std::function<LookTable(const MaterialTable& materials, const Textures& textures, bool is_own)>;

    /// `terrain` and `frames`, which pose the models, each have an entry for every step, or one for all.
    /// An empty list stands for no terrain, or for frame 0.
    SpriteSequence(const Models& models, std::vector<Volume> terrain, std::vector<int> frames);

    /// Gives looks to the terrain and to every instance, from the world's materials and textures or from a
    /// model's own. Call it before `at`, and again to restyle.
    void set_looks(const MaterialTable& materials, const Textures& textures, const MakeLooks& make_looks);

    [[nodiscard]] std::size_t steps() const { return std::max(terrain_.size(), frames_.size()); }
    /// What `draw_sprites` takes. Fails as `SpriteStage::at_frame` does.
    [[nodiscard]] Result<std::vector<SpriteModel>> at(std::size_t step);

private:
    Models models_;
    std::vector<Volume> terrain_;
    std::vector<int> frames_;
    ModelId terrain_model_;
    std::size_t terrain_shown_ = 0;
    SpriteStage stage_;
};

}  // namespace karst

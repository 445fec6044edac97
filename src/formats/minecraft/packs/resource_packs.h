// Gives blocks the looks that the game's jar, resource packs and mods describe. docs/resource-packs.md is the
// guide.
#pragma once

#include "formats/minecraft/blocks/biomes.h"
#include "formats/minecraft/packs/model_look.h"

namespace karst::minecraft {

/// Each file is read when a block first needs it. A bad one costs those blocks their look, and gives a
/// warning. Only the constructor throws for bad input; the rest throws only if the host refuses memory.
class ResourcePacks {
public:
    explicit ResourcePacks(const ReadOptions& options);

    /// Null if the packs do not draw the block. `table_shape` is for a block that they have only textures of.
    /// The model lasts as long as this object.
    [[nodiscard]] const BakedModel* model_of(const BlockState& state, BlockShape table_shape);

    struct Block {
        const BlockState& state;
        std::optional<Srgb8> tint;  ///< The biome's colour, unless that is plains.
        bool is_known = false;      ///< Whether the tables know how it collides.
    };
    /// Gives the look of `model` to a material from the tables, and adds its pictures to `textures`. Returns
    /// false, with nothing changed, if that fails.
    [[nodiscard]] bool restyle(const BakedModel& model, const Block& block, Material& material,
                               Textures& textures);

    /// Null if the packs have none.
    [[nodiscard]] const Image* colormap(TintKind kind);

    /// Those that are new since the last call.
    [[nodiscard]] std::vector<std::string> take_warnings();

private:
    /// What was made of each file, or why that failed.
    template <class T>
    using Cache = std::map<std::string, Result<T>>;

    [[nodiscard]] const PackTexture& texture(const std::string& name);
    [[nodiscard]] const ModelFile& model_file(const std::string& name);
    [[nodiscard]] std::string states_path(const std::string& block) const;
    void add_model(const ModelUse& use, BakedModel& baked);
    [[nodiscard]] const BakedModel& described_model(const BlockState& state);
    [[nodiscard]] const BakedModel& guessed_model(const BlockState& state, BlockShape shape);
    void note_failure(const std::string& block, const Error& error);

    PackFiles files_;
    PackPictures pictures_{files_};
    bool has_game_ = false;  // Whether the game's jar seems to be among the packs.
    Cache<BlockStateFile> states_;
    Cache<ModelFile> models_;
    Cache<PackTexture> textures_;
    Cache<BakedModel> baked_;
    std::map<std::pair<const BakedModel*, std::string>, std::optional<ModelLook>> looks_;

    std::set<std::string> failed_;
    std::vector<std::string> newly_failed_;
    std::string first_cause_;  // Of `newly_failed_`.
    bool asked_for_game_ = false;
};

}  // namespace karst::minecraft

// The blocks that have turned up in a world so far, and their materials.
#pragma once

#include <mutex>

#include "formats/minecraft/files/nbt.h"
#include "formats/minecraft/files/upgrade/neighbours.h"
#include "formats/minecraft/files/upgrade/upgrade.h"
#include "voxel/liquid_cells.h"

namespace karst::minecraft {

/// Gives the world's id for a material, and adds it and its pictures if they are new. It fails by throwing.
using MaterialSink = std::function<MaterialId(const Material&, const Textures&)>;

/// The catalogue's number for an upgraded block state. 0 is air. A state gets a material only once it is
/// used.
using StateId = MaterialId;

/// Any thread may use it. All its calls must be given sinks of one world. Failures throw.
class BlockCatalog {
public:
    explicit BlockCatalog(const ReadOptions& options) : palette_(file_, options), draft_(palette_) {}

    // States.

    [[nodiscard]] StateId state_of(const nbt::Tag& palette_entry, DataVersion version);
    /// For `SavedSection::legacy_code`.
    [[nodiscard]] StateId legacy_state_of(unsigned code);

    struct Traits {
        bool takes_tint = false;
        StateId water = air;  ///< That which it stands in.
        bool joins = false;   ///< Whether its neighbours decided a part of its state before 1.13.
    };
    [[nodiscard]] Traits traits_of(StateId id);

    [[nodiscard]] StateId tinted(StateId id, std::string_view biome);
    /// With what a block entity of before 1.13 adds to it.
    [[nodiscard]] StateId with_entity(StateId id, const nbt::Compound& entity);
    /// With what its neighbours add to it. `state_at` may call the catalogue.
    [[nodiscard]] StateId joined_at(VoxelPos p, const DraftAt& state_at);

    // Materials.

    /// A voxel of that state, without any water that it stands in.
    [[nodiscard]] LiquidCell cell_of(StateId id, const MaterialSink& sink);
    /// The material of a name from `name_of`, even one of an earlier run.
    [[nodiscard]] MaterialId material_named(std::string_view name, const MaterialSink& sink);
    /// For a name as a user would write it. Nothing unless the tables know the block. The level of a liquid
    /// is no part of a material, so a name with one gives nothing too.
    [[nodiscard]] std::optional<MaterialId> block_named(std::string_view name, const MaterialSink& sink);
    [[nodiscard]] std::string name_of(MaterialId id) const;

    /// What a material counts as from afar.
    struct FarLook {
        MaterialId shown = air;  ///< What gives the colour. It is air for what is too small to see.
        bool fills = false;      ///< False for a layer of snow, which only covers.
        bool is_liquid = false;
    };
    /// For air, or a material that the catalogue gave. It takes no lock.
    [[nodiscard]] const FarLook& far_look(MaterialId id) const { return far_looks_[id]; }

    /// The blocks that have materials, whatever their state, by the names or the numeric ids of their files.
    [[nodiscard]] int block_types() const;
    [[nodiscard]] std::vector<std::string> take_warnings();

private:
    [[nodiscard]] MaterialId material_of(const BlockState& state, const MaterialSink& sink);
    [[nodiscard]] MaterialId hand_over(MaterialId own_id, const MaterialSink& sink);

    mutable std::recursive_mutex mutex_;
    VoxelFile file_;  // It has the palette's materials, whose ids are not the world's.
    BlockPalette palette_;
    DraftBlocks draft_;
    std::map<MaterialId, MaterialId> world_ids_;
    std::map<MaterialId, std::string> names_;  // By the world's ids.
    std::map<std::pair<StateId, std::uint32_t>, StateId> in_context_;
    std::set<std::string> types_;
    std::vector<FarLook> far_looks_ =
        std::vector<FarLook>(1 << 16);  // Each is written once, before its id is given out.
};

}  // namespace karst::minecraft

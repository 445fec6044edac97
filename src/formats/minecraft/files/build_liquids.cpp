// The readers give each block state a material, `water[level=3]` too. Here each material is turned into the
// three values of a voxel, and only the sections that have such materials are rewritten.
#include "formats/minecraft/files/build_liquids.h"

#include "formats/bad_file.h"
#include "formats/minecraft/blocks/block_liquids.h"
#include "voxel/liquid_rewrite.h"
#include "voxel/section_masks.h"

namespace karst::minecraft {
namespace {

/// Luanti has two nodes for each liquid, and the source names both.
std::string name_for_all_levels(BlockState state) {
    constexpr std::string_view flowing = "_flowing";
    state.properties.erase("level");
    if (state.name.ends_with(flowing))
        state.name.replace(state.name.size() - flowing.size(), flowing.size(), "_source");
    return state.text();
}

class LiquidSettler {
public:
    LiquidSettler(const MaterialTable& given, const LiquidSources& sources)
        : given_(given), sources_(sources) {}

    /// Returns false if the build has no liquid at all.
    bool read_materials() {
        std::vector<MaterialId> in_water;
        bool has_liquid = false;
        for (std::size_t id = 1; id < given_.size(); ++id) {
            const auto old = static_cast<MaterialId>(id);
            has_liquid = has_liquid || is_liquid(old, given_);
            if (stands_in_water(old)) in_water.push_back(old);
        }
        const bool needs_water = !in_water.empty() || (sources_.second_layer != nullptr &&
                                                       !sources_.second_layer->bounds().empty());
        if (!has_liquid && !needs_water) return false;
        MaterialId water = find_water();
        // The palette adds it to the materials that were given.
        if (needs_water && water == air && sources_.palette != nullptr)
            water = sources_.palette->id_of({"water"});
        for (std::size_t id = 1; id < given_.size(); ++id) add_material(static_cast<MaterialId>(id));
        if (is_liquid(water, given_)) water_ = cells_[water].id;
        for (const MaterialId id : in_water) cells_[id].liquid = water_;
        return true;
    }

    [[nodiscard]] Volume settled(const Volume& model) const {
        const auto changes = [&](MaterialId id) { return cells_[id] != LiquidCell{id}; };
        const auto may_change = [&](ChunkPos position, int s) {
            return any_value(model.chunk(position).ids.section(s), changes) ||
                   (sources_.second_layer != nullptr &&
                    !sources_.second_layer->chunk(position).ids.section(s).is(0));
        };
        return rewritten_cells(model, may_change, [&](VoxelPos p, LiquidCell old) {
            LiquidCell cell = cell_at(p, old.id);
            if (cell.fill == 0) return cell;
            const VoxelPos above = p + glm::ivec3(0, 1, 0);
            if (cell_at(above, model.get(above)).held(materials).material == cell.held(materials).material)
                cell.fill |= fill_covered;
            return cell;
        });
    }

    MaterialTable materials;

private:
    [[nodiscard]] BlockState block_of(MaterialId id) const {
        const BlockState state = BlockState::parse(given_[id].name);
        return sources_.block_of ? sources_.block_of(state) : state;
    }

    [[nodiscard]] bool stands_in_water(MaterialId id) const {
        if (!has_room_for_liquid(id, given_) || is_liquid(id, given_)) return false;
        const BlockState block = block_of(id);
        if (sources_.second_layer == nullptr) return minecraft::stands_in_water(block);
        return block["waterlogged"] == "true" || is_always_in_water(block);
    }

    [[nodiscard]] MaterialId find_water() const {
        for (std::size_t index = 1; index < given_.size(); ++index) {
            const auto id = static_cast<MaterialId>(index);
            if (is_liquid(id, given_) && block_of(id).name == "water") return id;
        }
        return air;
    }

    void add_material(MaterialId id) {
        Material material = given_[id];
        LiquidCell& cell = cells_.emplace_back();
        if (material.state == MatterState::liquid) {
            const BlockState state = BlockState::parse(material.name);
            cell.fill = fill_of_level(state["level"]);
            material.name = name_for_all_levels(state);
        }
        const std::optional<MaterialId> known = materials.find(material.name);
        cell.id = known ? *known : must(materials.add(std::move(material)).map_error(as_damage));
    }

    [[nodiscard]] LiquidCell cell_at(VoxelPos p, MaterialId id) const {
        LiquidCell cell = cells_[id];
        const int second = sources_.second_layer != nullptr && id != air ? sources_.second_layer->get(p) : 0;
        if (second != 0 && water_ != air && has_room_for_liquid(id, given_) && !is_liquid(id, given_))
            cell = {cell.id, water_, static_cast<std::uint16_t>(second - 1)};
        return cell;
    }

    const MaterialTable& given_;
    const LiquidSources& sources_;
    std::vector<LiquidCell> cells_{LiquidCell()};  // By the ids that were given.
    MaterialId water_ = air;
};

}  // namespace

void settle_liquids(ModelSet& build, const LiquidSources& sources) {
    LiquidSettler settler(build.materials, sources);
    if (!settler.read_materials()) return;
    for (Volume& model : build.models) model = settler.settled(model);
    build.materials = std::move(settler.materials);
}

}  // namespace karst::minecraft

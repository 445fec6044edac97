// The old format does not store how fences, panes, stairs, doors and tall plants join their neighbours. This
// works that out for each such cell, and makes a modern block state of it.
#include "formats/minecraft/files/legacy_blocks.h"

#include <unordered_map>

#include "formats/bad_file.h"
#include "formats/minecraft/files/block_grid.h"

namespace karst::minecraft {
namespace {

using limits::Size;

constexpr int tall_plant_id = 175, upper_half = 8;
constexpr std::array<Size, 4> compass_steps{{{0, 0, -1}, {1, 0, 0}, {0, 0, 1}, {-1, 0, 0}}};
constexpr std::array<const char*, 5> stair_shapes{"straight", "outer_left", "outer_right", "inner_left",
                                                  "inner_right"};

/// The kinds of block that depend on their neighbours.
enum class Family : std::uint8_t { other, fence, pane, stairs, door, tall_plant };

struct Block {
    BlockState state;
    Family family = Family::other;
    bool joins = false;  ///< Whether any fence or pane reaches out to it.
    std::ptrdiff_t facing = 0;
};

Family family_of(const std::string& name, int id) {
    if (name.ends_with("_fence") || name.ends_with("_wall")) return Family::fence;
    if (name.ends_with("_pane") || name == "iron_bars") return Family::pane;
    if (name.ends_with("_stairs")) return Family::stairs;
    if (name.ends_with("_door")) return Family::door;
    return id == tall_plant_id ? Family::tall_plant : Family::other;
}

/// A cell's code is its id and four bits of data. Its context is what its neighbours add to that.
class LegacyGrid {
public:
    LegacyGrid(const nbt::Compound& root, Size size, BlockPalette& palette)
        : size_(size),
          palette_(palette),
          ids_(root["Blocks"].array(nbt::Type::bytes)),
          low_nibble_first_(root.find("WEOriginX") != nullptr || root.find("WEOffsetX") != nullptr) {
        if (std::ssize(ids_) < size.x * size.y * size.z)
            refuse("it has fewer blocks than its size of {}x{}x{}", size.x, size.y, size.z);
        if (const nbt::Tag* const data = root.find("Data")) data_ = data->array(nbt::Type::bytes);
        if (const nbt::Tag* const added = root.find("AddBlocks")) high_bits_ = added->array(nbt::Type::bytes);
        if (const nbt::Tag* const mapping = root.find("SchematicaMapping")) {
            const nbt::Compound names(*mapping);
            for (const nbt::Tag& entry : names.members()) {
                if (!entry.name.starts_with("minecraft:")) names_of_mods_[entry.integer()] = entry.name;
            }
        }
    }

    /// Calls `visit(context << 16 | code, cells)`.
    template <class Visit>
    void for_each_cell(Visit visit) {
        const std::int64_t cells = size_.x * size_.y * size_.z;
        for (std::int64_t cell = 0; cell < cells; ++cell) {
            if (ids_[cell] == 0 && cell / 2 >= std::ssize(high_bits_)) {
                const std::int64_t run = std::min(equal_bytes(ids_.subspan(cell)), cells - cell);
                visit(0, run);
                cell += run - 1;
                continue;
            }
            const std::uint32_t code = code_of(cell);
            if (code == 0 || block(code).family == Family::other) {
                visit(code, 1);
                continue;
            }
            const std::int64_t row = cell / size_.x;
            visit(context_of(code, {cell % size_.x, row / size_.z, row % size_.z}) << 16 | code, 1);
        }
    }

    MaterialId id_of(std::uint32_t index) {
        const auto [entry, is_new] = materials_.try_emplace(index);
        if (is_new)
            entry->second =
                palette_.id_of(state_of(index & 0xFFFF, index >> 16), std::to_string(index >> 4 & 0xFFF));
        return entry->second;
    }

private:
    [[nodiscard]] std::uint32_t code_of(std::size_t cell) const {
        std::uint32_t code = ids_[cell] << 4;
        // WorldEdit and MCEdit disagree on the order.
        if (cell / 2 < high_bits_.size())
            code |= (high_bits_[cell / 2] >> ((cell % 2 == 0) == low_nibble_first_ ? 0 : 4) & 15) << 12;
        return code != 0 && cell < data_.size() ? code | (data_[cell] & 15) : code;
    }

    [[nodiscard]] std::uint32_t code_at(Size p) const {
        const bool inside = std::min({p.x, p.y, p.z}) >= 0 && p.x < size_.x && p.y < size_.y && p.z < size_.z;
        return inside ? code_of(p.x + size_.x * (p.z + size_.z * p.y)) : 0;
    }

    const Block& block(std::uint32_t code) {
        std::unique_ptr<const Block>& known = blocks_[code];
        if (!known) known = std::make_unique<const Block>(describe(static_cast<int>(code >> 4), code & 15));
        return *known;
    }

    Block describe(int id, std::uint32_t data) {
        if (const auto named = names_of_mods_.find(id); named != names_of_mods_.end() && id != 0)
            return {BlockState::parse(named->second), Family::other, true};
        Block made{legacy_state(id, static_cast<int>(data))};
        made.family = family_of(made.state.name, id);
        made.joins = made.state.name.ends_with("_gate") || palette_.is_solid_cube(made.state);
        made.facing = std::ranges::find(compass, made.state["facing"]) - compass.begin();
        return made;
    }

    std::uint32_t context_of(std::uint32_t code, Size p) {
        const Block& own = block(code);
        if (own.family == Family::stairs) return stair_shape(own, p);
        if (own.family == Family::door || own.family == Family::tall_plant) {
            const std::uint32_t other = code_at(p + Size(0, (code & upper_half) != 0 ? -1 : 1, 0));
            return other >> 4 == code >> 4 ? other & 7 : 0;
        }
        std::uint32_t links = 0;
        for (int side = 0; side < 4; ++side) {
            const Block& other = block(code_at(p + compass_steps[side]));
            links |= other.joins || other.family == own.family ? 1 << side : 0;
        }
        return links;
    }

    /// Stairs bend towards crosswise stairs behind or before them, unless they carry on a straight flight.
    std::uint32_t stair_shape(const Block& own, Size p) {
        const auto facing_towards = [&](std::ptrdiff_t side) {
            const Block& other = block(code_at(p + compass_steps[side % 4]));
            return other.family == Family::stairs && other.state["half"] == own.state["half"] ? other.facing
                                                                                              : -1;
        };
        for (const int inner : {0, 1}) {
            const std::ptrdiff_t crosswise = facing_towards(own.facing + (inner != 0 ? 2 : 0));
            if (crosswise < 0 || (crosswise + own.facing) % 2 == 0) continue;
            if (facing_towards(crosswise + (inner != 0 ? 0 : 2)) == own.facing) continue;
            return 1 + 2 * inner + (crosswise == (own.facing + 1) % 4 ? 1 : 0);
        }
        return 0;
    }

    BlockState state_of(std::uint32_t code, std::uint32_t context) {
        const Block& own = block(code);
        BlockState state = own.state;
        const bool upper = (code & upper_half) != 0;
        const std::uint32_t lower_data = upper ? context : code & 7;
        const auto truth = [](std::uint32_t bit) { return bit != 0 ? "true" : "false"; };
        if (own.family == Family::stairs) {
            state.properties["shape"] = stair_shapes[context];
        } else if (own.family == Family::tall_plant) {
            state = legacy_state(tall_plant_id, static_cast<int>(lower_data));
            state.properties["half"] = upper ? "upper" : "lower";
        } else if (own.family == Family::door) {
            state.properties["facing"] = compass[(lower_data + 1) % 4];
            state.properties["open"] = truth(lower_data & 4);
            state.properties["hinge"] = (upper ? code : context) % 2 == 1 ? "right" : "left";
        } else if (own.family != Family::other) {
            for (int side = 0; side < 4; ++side)
                state.properties.emplace(compass[side], truth(context >> side & 1));
        }
        return state;
    }

    Size size_;
    BlockPalette& palette_;
    nbt::Bytes ids_, data_, high_bits_;
    bool low_nibble_first_;
    std::map<std::int64_t, std::string_view> names_of_mods_;
    std::vector<std::unique_ptr<const Block>> blocks_{1 << 16};
    std::unordered_map<std::uint32_t, MaterialId> materials_;
};

}  // namespace

Volume read_legacy_blocks(const nbt::Compound& root, Size size, BlockPalette& palette) {
    LegacyGrid grid(root, size, palette);
    limits::VoxelBudget budget;
    return build_grid(
        size, budget, [&](auto visit) { grid.for_each_cell(visit); },
        [&](std::uint32_t index) { return grid.id_of(index); });
}

}  // namespace karst::minecraft

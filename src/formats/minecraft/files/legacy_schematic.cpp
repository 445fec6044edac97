// A cell's code is its id and four bits of data. The ids are the game's own, unless the editor saved a table
// of their names.
#include "formats/minecraft/files/legacy_schematic.h"

#include <charconv>
#include <map>
#include <optional>
#include <vector>

#include "formats/bad_file.h"
#include "formats/minecraft/files/block_grid.h"
#include "formats/minecraft/files/upgrade/upgrade.h"

namespace karst::minecraft {
namespace {

class LegacyNames {
public:
    /// Schematica and forks of WorldEdit give an id for each name, and MCEdit a name for each id.
    explicit LegacyNames(const nbt::Compound& root) {
        for (const char* const table : {"BlockIDs", "BlockMapping", "SchematicaMapping"}) {
            const nbt::Tag* const found = root.find(table, nbt::Type::compound);
            if (found == nullptr) continue;
            const nbt::Compound entries(*found);
            for (const nbt::Tag& entry : entries.members()) add(entry);
        }
        bool has_old = false;
        bool has_new = false;
        for (const auto& [id, state] : states_) {
            has_old = has_old || needs_flattening(state);
            has_new = has_new || (!is_legacy_name(state.name) && state.name.find(':') == std::string::npos);
        }
        is_flattened_ = has_new && !has_old;
    }

    [[nodiscard]] BlockState state_of(int id, int data) const {
        const auto named = states_.find(id);
        if (named == states_.end()) return legacy_state(id, data);
        const BlockState& state = named->second;
        if (is_flattened_ || !is_legacy_name(state.name)) return upgraded(state, unknown_version);
        return state.properties.empty() ? legacy_state(state.name, data) : upgraded(state, version_1_12);
    }

private:
    void add(const nbt::Tag& entry) {
        std::int64_t id = -1;
        if (entry.is_integer()) {
            id = entry.integer();
        } else if (entry.type == nbt::Type::text) {
            std::from_chars(entry.name.data(), entry.name.data() + entry.name.size(), id);
        }
        if (id >= 0 && id <= 0xFFFF)
            states_[id] = BlockState::parse(entry.is_integer() ? entry.name : entry.text());
    }

    std::map<std::int64_t, BlockState> states_;
    bool is_flattened_ = false;  ///< Whether the table has the names of 1.13 or later, which need no data.
};

class LegacyCells {
public:
    LegacyCells(const nbt::Compound& root, limits::Size size)
        : count_(size.x * size.y * size.z),
          ids_(root["Blocks"].array(nbt::Type::bytes)),
          low_nibble_first_(root.find("WEOriginX") != nullptr || root.find("WEOffsetX") != nullptr) {
        if (std::ssize(ids_) < count_)
            refuse("it has fewer blocks than its size of {}x{}x{}", size.x, size.y, size.z);
        if (const nbt::Tag* const data = root.find("Data")) data_ = data->array(nbt::Type::bytes);
        if (const nbt::Tag* const added = root.find("AddBlocks")) {
            high_nibbles_ = added->array(nbt::Type::bytes);
        } else if (const nbt::Tag* const bytes = root.find("Add", nbt::Type::bytes)) {
            high_bytes_ = bytes->array(nbt::Type::bytes);
        }
    }

    /// Calls `visit(code, cells)`.
    template <class Visit>
    void for_each(Visit visit) const {
        for (std::int64_t cell = 0; cell < count_;) {
            const bool is_zero =
                ids_[cell] == 0 && cell / 2 >= std::ssize(high_nibbles_) && cell >= std::ssize(high_bytes_);
            const std::int64_t run = is_zero ? std::min(equal_bytes(ids_.subspan(cell)), count_ - cell) : 1;
            visit(code_of(cell), run);
            cell += run;
        }
    }

private:
    [[nodiscard]] std::uint32_t code_of(std::size_t cell) const {
        std::uint32_t code = ids_[cell] << 4;
        // WorldEdit and MCEdit disagree on the order.
        if (cell / 2 < high_nibbles_.size())
            code |= (high_nibbles_[cell / 2] >> ((cell % 2 == 0) == low_nibble_first_ ? 0 : 4) & 15) << 12;
        if (cell < high_bytes_.size()) code |= (high_bytes_[cell] & 15) << 12;
        return code != 0 && cell < data_.size() ? code | (data_[cell] & 15) : code;
    }

    std::int64_t count_;
    nbt::Bytes ids_, data_, high_nibbles_, high_bytes_;
    bool low_nibble_first_;
};

}  // namespace

Volume read_legacy_draft(const nbt::Compound& root, limits::Size size, DraftBlocks& blocks) {
    const LegacyCells cells(root, size);
    const LegacyNames names(root);
    std::vector<std::optional<MaterialId>> by_code(1 << 16);
    const auto id_of = [&](std::uint32_t code) {
        std::optional<MaterialId>& known = by_code[code];
        const auto id = static_cast<int>(code >> 4);
        if (!known) known = blocks.id_of(names.state_of(id, static_cast<int>(code & 15)), std::to_string(id));
        return *known;
    };
    limits::VoxelBudget budget;
    return build_grid(size, budget, [&](auto visit) { cells.for_each(visit); }, id_of);
}

}  // namespace karst::minecraft

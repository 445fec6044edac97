#include "io/minecraft/halving.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace karst::minecraft {
namespace {

constexpr int half_side = section_side / 2, sections_across = chunk_side / section_side;

/// What each quarter of a cell's top shows from above. Air where nothing does.
using Tops = std::array<MaterialId, 4>;

MaterialId most_common(const Tops& tops) {
    MaterialId best = air;
    std::ptrdiff_t most = 0;
    for (const MaterialId top : tops) {
        const std::ptrdiff_t count = top == air ? 0 : std::ranges::count(tops, top);
        if (count > most) best = top;
        most = std::max(most, count);
    }
    return best;
}

/// Halves the sections that lie above each other, from the top down.
class StackHalver {
public:
    explicit StackHalver(const BlockCatalog& catalog) : catalog_(catalog) {}

    void pass_air() { above_ = {}; }

    /// Fills the eighth of `parent` that starts at `first`.
    void add(const Section& ids, const Section& liquid, glm::ivec3 first, Section::Values& parent) {
        if (ids.is(air)) {
            pass_air();
            return;
        }
        Section::Values values;
        ids.unpack(values);
        liquid.for_each_nonzero([&](int index, MaterialId water) {
            if (!catalog_.far_look(values[index]).fills) values[index] = water;
        });
        for (int z = 0; z < half_side; ++z) {
            for (int x = 0; x < half_side; ++x) {
                Tops& above = above_[x + half_side * z];
                for (int y = half_side - 1; y >= 0; --y) {
                    parent[Section::index_of(first.x + x, first.y + y, first.z + z)] =
                        cell(&values[Section::index_of(2 * x, 2 * y, 2 * z)], above);
                }
            }
        }
    }

private:
    /// `children` points to the lowest of the eight. `above` becomes what this cell leaves to the one under
    /// it.
    MaterialId cell(const MaterialId* children, Tops& above) const {
        constexpr std::array<int, 4> quarter_at{0, Section::index_of(1, 0, 0), Section::index_of(0, 0, 1),
                                                Section::index_of(1, 0, 1)};
        constexpr int up = Section::index_of(0, 1, 0);
        unsigned difference = above[0] | above[1] | above[2] | above[3];
        for (const int at : quarter_at)
            difference |= (children[at] ^ children[0]) | (children[at + up] ^ children[0]);
        if (const BlockCatalog::FarLook& look = catalog_.far_look(children[0]); difference == 0 && look.fills)
            return look.shown;

        Tops own{};
        int filled = 0;
        bool has_liquid_above_middle = false;
        for (std::size_t quarter = 0; quarter < own.size(); ++quarter) {
            const BlockCatalog::FarLook& lower = catalog_.far_look(children[quarter_at[quarter]]);
            const BlockCatalog::FarLook& upper = catalog_.far_look(children[quarter_at[quarter] + up]);
            filled += static_cast<int>(lower.fills) + static_cast<int>(upper.fills);
            has_liquid_above_middle = has_liquid_above_middle || upper.is_liquid;
            own[quarter] = upper.shown != air ? upper.shown : lower.shown;
        }
        // A sea must not rise from one level to the next, since the step would face the viewer as a dark
        // line.
        if (filled < 4 || (!has_liquid_above_middle && catalog_.far_look(most_common(own)).is_liquid)) {
            above = own;
            return air;
        }
        for (std::size_t quarter = 0; quarter < own.size(); ++quarter) {
            if (above[quarter] != air) own[quarter] = above[quarter];
        }
        above = {};
        return most_common(own);
    }

    const BlockCatalog& catalog_;
    std::array<Tops, std::size_t{half_side} * half_side> above_{};
};

/// Makes the sections of the parents that lie at `x` and `z`, which count sections.
void halve_stack(const Column& quarter, int x, int z, const BlockCatalog& catalog,
                 std::map<int, Channel::Sections>& parents) {
    std::array<StackHalver, 4> halvers{StackHalver(catalog), StackHalver(catalog), StackHalver(catalog),
                                       StackHalver(catalog)};
    std::optional<int> last_y;
    for (const auto& [chunk_y, chunk] : quarter.chunks | std::views::reverse) {
        if (std::exchange(last_y, chunk_y) != chunk_y + 1) {
            for (StackHalver& halver : halvers) halver.pass_air();
        }
        for (int pair = 1; pair >= 0; --pair) {
            Section::Values values{};
            bool has_any = false;
            for (int child = 7; child >= 0; --child) {
                const glm::ivec3 eighth(child & 1, child >> 2, child >> 1 & 1);
                const int s = child_index(2 * x + eighth.x, 2 * pair + eighth.y, 2 * z + eighth.z, 0);
                halvers[child & 3].add(chunk.ids.section(s), chunk.liquid.section(s), eighth * half_side,
                                       values);
                has_any = has_any || !chunk.ids.section(s).is(air);
            }
            if (has_any) parents[chunk_y >> 1][child_index(x, 2 * chunk_y + pair, z, 0)] = Section(values);
        }
    }
}

}  // namespace

Column halved(const std::array<const Column*, 4>& quarters, const BlockCatalog& catalog) {
    std::map<int, Channel::Sections> parents;
    for (int z = 0; z < sections_across; ++z) {
        for (int x = 0; x < sections_across; ++x)
            halve_stack(*quarters[x / 2 + z / 2 * 2], x, z, catalog, parents);
    }
    Column column{.is_whole = std::ranges::all_of(quarters, &Column::is_whole)};
    for (auto& [y, sections] : parents) {
        if (Chunk chunk{Channel(std::move(sections))}; !chunk.empty()) column.chunks[y] = std::move(chunk);
    }
    return column;
}

}  // namespace karst::minecraft

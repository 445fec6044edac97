// The liquid of each column rises to the first room above it. What a roof stops is poured into the nearest
// room that it can reach. The sources of an endless liquid are only removed.
#include "physics/collapse/displacement.h"

#include "core/fail.h"
#include "physics/collapse/terrain_edit.h"

namespace karst::physics::collapse {
namespace {

/// The most voxels that are searched for room under a roof.
constexpr std::size_t longest_search_for_room = 16384;
/// The liquid is moved in one go, so more than this would stall a frame.
constexpr int most_displaced_voxels = 65536;
/// So would more steps than this in search of room.
constexpr Work most_steps_to_room = 1 << 19;

class Displacement {
public:
    Displacement(Context& context, const SparseBits& rubble)
        : context_(context),
          materials_(context.materials()),
          rubble_(rubble),
          voxels_(context.world),
          terrain_(context.world) {}

    bool run() {
        SparseBits wet;
        int count = 0;
        for (const auto& [section, voxels] : rubble_) {
            add(wet, section,
                voxels & voxels_in_state(terrain_.get(section).ids, MatterState::liquid, materials_));
            count += bits_at(wet, section).count();
            if (count > most_displaced_voxels) return false;
        }
        if (wet.empty()) return true;
        for (const auto& [section, voxels] : wet) drain(section, voxels);
        std::map<MaterialId, Pool> roofed;
        for (auto& [key, pool] : columns_) {
            const MaterialId liquid = std::get<MaterialId>(key);
            rise(pool, liquid);
            if (steps_ > most_steps_to_room) return false;
            if (pool.amount > 0)
                roofed.try_emplace(liquid, Pool{pool.from - glm::ivec3(0, 1, 0)}).first->second.amount +=
                    pool.amount;
        }
        for (auto& [liquid, pool] : roofed) {
            if (!spread(pool, liquid)) return false;
        }
        for (const SectionPos section : edited_) {
            ChunkSection cells = terrain_.get(section);
            cells.set_matter(cells_.at(section));
            terrain_.set(section, std::move(cells));
        }
        terrain_.finish();
        context_.commit(terrain_.edit, {.undoable = false}, Context::Source::own_edit);
        return true;
    }

    [[nodiscard]] Work work() const {
        return steps_ / 32 + std::ssize(columns_) / 4 + 8 * std::ssize(cells_) + 30 * std::ssize(edited_);
    }

private:
    struct Pool {
        VoxelPos from{};
        std::int64_t amount = 0;
    };

    /// Null where nothing is loaded.
    LiquidCells* cells_at(SectionPos section) {
        if (const auto found = cells_.find(section); found != cells_.end()) return &found->second;
        const Chunk* const chunk = context_.world.current_chunk(chunk_holding(section));
        return chunk != nullptr ? &cells_.try_emplace(section, *chunk, index_in_chunk(section)).first->second
                                : nullptr;
    }

    void drain(SectionPos section, const SectionBits& wet) {
        LiquidCells* const cells = cells_at(section);
        if (cells == nullptr) return;
        edited_.insert(section);
        wet.for_each(section, [&](VoxelPos p) {
            const int index = Section::index_of(p.x, p.y, p.z);
            const LiquidCell cell = cells->get(index);
            const Liquid liquid = cell.held(materials_);
            cells->set(index, {});
            if (materials_[liquid.material].endless && (cell.fill & fill_amount_bits) == 0) return;
            // The voxels of a column come from the bottom up, so it rises from the highest.
            Pool& pool = columns_[{p.x, p.z, liquid.material}];
            pool = {p, pool.amount + liquid.amount};
        });
    }

    /// Whether each voxel of a section is full of liquid, and none has been drained.
    [[nodiscard]] bool is_flooded(SectionPos section) const {
        const Chunk* const chunk = context_.world.current_chunk(chunk_holding(section));
        if (chunk == nullptr || edited_.contains(section)) return false;
        const Section& ids = chunk->ids.section(index_in_chunk(section));
        return ids.uniform() && is_liquid(ids.get(0), materials_) &&
               chunk->fill.section(index_in_chunk(section)).is(0);
    }

    /// Pours upwards until nothing is left, or `pool.from` is a roof.
    void rise(Pool& pool, MaterialId liquid) {
        while (pour(pool.from, liquid, pool.amount) && pool.amount > 0) {
            ++pool.from.y;
            for (; pool.from.y % section_side == 0 && is_flooded(section_of(pool.from)); ++steps_)
                pool.from.y += section_side;
        }
    }

    /// Leaves what fits in a voxel there. Returns whether the rest can pass through it.
    bool pour(VoxelPos p, MaterialId liquid, std::int64_t& amount) {
        ++steps_;
        LiquidCells* const cells = cells_at(section_of(p));
        if (cells == nullptr) return false;
        const int index = Section::index_of(p.x, p.y, p.z);
        const LiquidCell cell = cells->get(index);
        if (voxels_.solid(cell.id)) return false;
        const Liquid held = cell.held(materials_);
        if (held.amount == Liquid::full || (held && held.material != liquid) ||
            bits_at(rubble_, section_of(p)).has(p))
            return true;
        const auto poured = static_cast<int>(std::min<std::int64_t>(amount, Liquid::full - held.amount));
        LiquidCell filled = LiquidCell::of(cell.id, {liquid, held.amount + poured}, materials_);
        // A fill of 0 would make it a source.
        if (materials_[liquid].endless && filled.fill == 0) filled.fill = Liquid::full;
        cells->set(index, filled);
        edited_.insert(section_of(p));
        amount -= poured;
        return true;
    }

    bool spread(Pool& pool, MaterialId liquid) {
        std::vector<VoxelPos> queue{pool.from};
        SparseBits seen;
        for (std::size_t i = 0; i < std::min(queue.size(), longest_search_for_room) && pool.amount > 0; ++i) {
            const VoxelPos p = queue[i];
            if (!pour(p, liquid, pool.amount)) continue;
            for (int face = 0; face < 6; ++face) {
                const VoxelPos next = p + normal_of(static_cast<Face>(face));
                SectionBits& bits = seen[section_of(next)];
                if (!bits.has(next)) queue.push_back(next);
                bits.set(next);
            }
        }
        return pool.amount == 0;
    }

    Context& context_;
    const MaterialTable& materials_;
    const SparseBits& rubble_;
    Voxels voxels_;
    TerrainEdit terrain_;
    std::map<SectionPos, LiquidCells> cells_;
    std::set<SectionPos> edited_;
    std::map<std::tuple<int, int, MaterialId>, Pool> columns_;  // By X and Z.
    Work steps_ = 0;
};

}  // namespace

bool displace_liquid(Context& context, const SparseBits& voxels, Work& work) {
    Displacement displacement(context, voxels);
    const bool has_room = displacement.run();
    work += displacement.work();
    return has_room;
}

}  // namespace karst::physics::collapse

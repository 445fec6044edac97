#include "liquid/grid.h"

#include "brush/edit_buffer.h"
#include "voxel/section_masks.h"
#include "world/world_state.h"

namespace karst::liquid {
namespace {

/// What it costs to pack and commit a tile, in cells.
constexpr int tile_cost = 256;
/// An id that the table lacks is solid.
constexpr MaterialId unknown_solid = 0xFFFF;

int section_of(VoxelPos p) {
    return child_index(p.x, p.y, p.z, 4);
}

}  // namespace

Grid::Grid(World& world, const LiquidOptions& options)
    : world_(world),
      options_(options),
      traits_(world.scene().materials, world.scene().smooth),
      known_materials_(world.scene().materials.size()) {}

const Chunk* Grid::chunk(ChunkPos position) {
    const Chunk* const loaded = world_.current_chunk(position);
    if (loaded != nullptr || options_.waits_for_loading) return loaded;
    auto found = read_chunks_.find(position);
    if (found == read_chunks_.end()) {
        // An edit, unlike a reader, also takes in the materials that the source adds.
        Edit reader = world_.edit();
        found = read_chunks_.emplace(position, buffer_of(reader).get(position)).first;
        const MaterialTable& materials = world_.scene().materials;
        if (std::exchange(known_materials_, materials.size()) != materials.size())
            traits_ = FlowTraits(materials, world_.scene().smooth);
    }
    return &found->second;
}

std::optional<ChunkSection> Grid::section(VoxelPos p) {
    const Chunk* const found = Box::world().contains(p) ? chunk(chunk_of(p)) : nullptr;
    if (found == nullptr) return std::nullopt;
    ChunkSection stored = ChunkSection::of(*found, section_of(p));
    Terrain& terrain = *WorldParts::store(world_).terrain();
    if (stored.ids.is(air) && terrain.is_unexplored && terrain.is_unexplored({{}, &terrain.materials()}, p))
        return ChunkSection{Section(unknown_solid)};
    return stored;
}

bool Grid::has_liquid(const ChunkSection& section) const {
    return !section.liquid.is(0) ||
           any_value(section.ids, [&](MaterialId id) { return traits_.is_liquid(id); });
}

bool Grid::may_be_near_liquid(VoxelPos p) {
    for (int face = 0; face <= static_cast<int>(Face::none); ++face) {
        const std::optional<ChunkSection> found =
            section(p + normal_of(static_cast<Face>(face)) * section_side);
        if (!found || has_liquid(*found)) return true;
    }
    return false;
}

Place Grid::at(VoxelPos p) {
    const VoxelPos corner = section_corner(p);
    Tile*& recent = recent_tiles_[(p.x >> 4 & 15) | (p.z >> 4 & 15) << 4 | (p.y >> 4 & 3) << 8];
    if (recent == nullptr || recent->corner != corner) {
        auto found = tiles_.find(corner);
        if (found == tiles_.end()) {
            Tile tile{corner};
            load(tile);
            found = tiles_.emplace(corner, std::move(tile)).first;
        }
        recent = &found->second;
        recent->was_used = true;
    }
    return {recent, (p.x & 15) | (p.z & 15) << 4 | (p.y & 15) << 8};
}

[[gnu::noinline]] Cell Grid::peek_packed(Place place) const {
    if (!place.tile->is_loaded) return {};
    const ChunkSection& stored = place.tile->stored;
    const int i = place.packed_index();
    return traits_.cell_of({stored.ids.get(i), stored.liquid.get(i), stored.fill.get(i)});
}

bool Grid::load(Tile& tile) {
    const std::optional<ChunkSection> present = section(tile.corner);
    const bool differs =
        tile.is_loaded != present.has_value() || (present && !tile.stored.shares_matter(*present));
    tile.is_loaded = present.has_value();
    tile.stored = present.value_or(ChunkSection());
    return differs;
}

void Grid::unpack(Tile& tile) const {
    if (!tile.cells) tile.cells = std::make_unique<Tile::Cells>();
    const LiquidCells stored = tile.stored.matter();
    for (int i = 0; i < Section::voxel_count; ++i)
        (*tile.cells)[i] =
            tile.is_loaded ? traits_.cell_of(stored.get(Place{&tile, i}.packed_index())) : Cell();
    for (const int i : tile.awake) (*tile.cells)[i].is_awake = true;
}

std::vector<Place> Grid::take_awake(int budget) {
    std::vector<Place> places;
    for (auto next = awake_.lower_bound(next_turn_); budget > 0 && !awake_.empty();
         next = awake_.erase(next)) {
        if (next == awake_.end()) next = awake_.begin();
        Tile& tile = *next->second;
        for (const int i : tile.awake) {
            (*tile.cells)[i].is_awake = false;
            places.push_back({&tile, i});
        }
        budget -= tile_cost + static_cast<int>(tile.awake.size());
        tile.awake.clear();
        tile.was_used = true;
        next_turn_ = tile.corner + glm::ivec3(0, 0, 1);
    }
    return places;
}

bool Grid::pack(Tile& tile) const {
    const MaterialTable& materials = world_.scene().materials;
    LiquidCells cells = tile.stored.matter();
    bool differs = false;
    for (const int i : tile.dirty) {
        const Place place{&tile, i};
        const Cell own = peek(place);
        if (own.is_source) continue;
        const LiquidCell old = cells.get(place.packed_index());
        LiquidCell stored = LiquidCell::of(old.id, {own.material, own.amount}, materials);
        if (own.amount == full && materials[own.liquid].endless) stored.fill = full;
        if (own.amount == full && own.is_falling) stored.fill = full | fill_covered;
        if (own.amount > 0 && own.amount < full) {
            Tile* const upper = i < 15 << 8 ? &tile : tile.neighbors[static_cast<int>(Face::pos_y)];
            const Cell above = peek({upper, (i + 256) % Section::voxel_count});
            if (above.liquid == own.liquid && are_joined(own, Face::pos_y, above))
                stored.fill |= fill_covered;
        }
        differs = differs || stored != old;
        cells.set(place.packed_index(), stored);
    }
    if (differs) tile.stored.set_matter(cells);
    return differs;
}

void Grid::write(Edit& edit) {
    // A cell that is partly full is drawn according to the one above it.
    std::vector<Place> under;
    for (Tile* const tile : dirty_) {
        for (const int i : tile->dirty) {
            const Place below = beyond({tile, i}, Face::neg_y);
            if (const Cell lower = peek(below); !lower.is_dirty && lower.amount % full != 0)
                under.push_back(below);
        }
    }
    for (const Place place : under) mark_dirty(place);
    for (Tile* const tile : dirty_) std::ignore = neighbor(*tile, Face::pos_y);

    std::vector<std::uint8_t> differs(dirty_.size());
    parallel_for(options_.jobs, dirty_.size(), [&](std::size_t i) { differs[i] = pack(*dirty_[i]) ? 1 : 0; });

    std::map<ChunkPos, std::vector<const Tile*>> by_chunk;
    for (std::size_t i = 0; i < dirty_.size(); ++i) {
        Tile& tile = *dirty_[i];
        if (differs[i] != 0) by_chunk[chunk_of(tile.corner)].push_back(&tile);
        for (const int index : tile.dirty) (*tile.cells)[index].is_dirty = false;
        tile.dirty.clear();
    }
    dirty_.clear();
    if (by_chunk.empty()) return;

    EditBuffer& buffer = buffer_of(edit);
    for (const auto& [position, tiles] : by_chunk) {
        ChunkSections sections(buffer.get(position));
        for (const Tile* const tile : tiles) sections.set(section_of(tile->corner), tile->stored);
        Chunk changed = sections.finish();
        if (const auto read = read_chunks_.find(position); read != read_chunks_.end()) read->second = changed;
        buffer.set(position, std::move(changed));
    }
    // The host's data stays where it is when the liquid there drains away.
    for (auto& [p, bytes] : buffer.keep()) buffer.set_data(p, std::move(bytes));
}

void Grid::refresh(ChunkPos position) {
    assert(dirty_.empty());
    read_chunks_.erase(position);
    for (int s = 0; s < 64 && !tiles_.empty(); ++s) {
        const auto found = tiles_.find(section_box(position, s).min);
        if (found != tiles_.end() && load(found->second) && found->second.cells) unpack(found->second);
    }
}

bool Grid::refresh_materials() {
    FlowTraits present(world_.scene().materials, world_.scene().smooth);
    known_materials_ = world_.scene().materials.size();
    if (present == traits_) return false;
    traits_ = std::move(present);
    for (auto& [corner, tile] : tiles_) {
        if (tile.cells) unpack(tile);
    }
    return true;
}

void Grid::trim() {
    assert(dirty_.empty());
    std::erase_if(tiles_,
                  [](const auto& entry) { return !entry.second.was_used && entry.second.awake.empty(); });
    // With no links left, each tile that is still needed is looked up, and so marked, again.
    for (auto& [corner, tile] : tiles_) {
        tile.neighbors = {};
        tile.was_used = false;
    }
    recent_tiles_ = {};
    std::erase_if(read_chunks_, [&](const auto& entry) {
        for (int s = 0; s < 64; ++s) {
            if (tiles_.contains(section_box(entry.first, s).min)) return false;
        }
        return true;
    });
}

void Grid::clear() {
    tiles_.clear();
    recent_tiles_ = {};
    awake_.clear();
    dirty_.clear();
    blocked_.clear();
    read_chunks_.clear();
}

}  // namespace karst::liquid

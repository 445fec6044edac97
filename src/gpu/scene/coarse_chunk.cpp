// Halves a chunk again and again. Each voxel gets a weight for its open faces, and the eight children of a
// cell vote with their weights, so that a skin of grass prevails over the earth under it. An emitter wins by
// lot, as often as its share of the weight, so that the area that glows stays the same on average.
#include "gpu/scene/coarse_chunk.h"

#include <algorithm>
#include <memory>

namespace karst::gpu {
namespace {

/// Reducing a tree takes far longer than uploading it.
constexpr std::size_t upload_bytes_per_reduced_byte = 16;
/// However small its tree, a chunk takes as long to reduce as this many bytes.
constexpr std::size_t least_reduced_bytes = 4 << 10;

struct WeightedCell {
    MaterialId id = air;
    std::uint32_t weight = 0;
};
using EightCells = std::array<WeightedCell, 8>;

int place_in_cube(glm::ivec3 p, int side) {
    return p.x + side * (p.z + side * p.y);
}

glm::ivec3 cell_in_cube(int place, int side) {
    return {place % side, place / side / side, place / side % side};
}

WeightedCell elect(const EightCells& children, const Covers& covers, std::uint64_t lot) {
    Cover best = Cover::none;
    for (const WeightedCell& child : children) best = std::max(best, covers[child.id].cover);
    if (best == Cover::none) return {};
    std::uint32_t total = 0;
    for (const WeightedCell& child : children) total += child.weight;

    std::int64_t drawn = total == 0 ? 0 : static_cast<std::int64_t>(lot % total);
    MaterialId winner = air;
    std::int64_t most = -1;
    for (const WeightedCell& child : children) {
        const auto [cover, emits] = covers[child.id];
        if (cover != best || (child.id == winner && !emits)) continue;
        drawn -= emits ? child.weight : 0;
        if (drawn < 0) return {child.id, total};
        std::int64_t votes = emits ? 0 : 1;
        for (const WeightedCell& other : children) votes += !emits && other.id == child.id ? other.weight : 0;
        if (votes > most) winner = child.id;
        most = std::max(most, votes);
    }
    return {winner, total};
}

/// The voxels of a chunk, unpacked.
class UnpackedChunk {
public:
    UnpackedChunk(const Accel& accel, const ChunkTree& chunk, const Covers& covers) : covers_(covers) {
        const VoxelPos corner = chunk.key.box().min;
        for_each_cube(
            accel, chunk, [](MaterialId) { return true; },
            [&](const Box& cube, MaterialId id) { add(cube.min - corner, cube.max.x - cube.min.x, id); });
    }

    [[nodiscard]] const Box& bounds() const { return bounds_; }

    [[nodiscard]] std::vector<WeightedCell> halved(std::uint64_t seed) const {
        constexpr int side = chunk_side / 2;
        std::vector<WeightedCell> cells(std::size_t{side} * side * side);
        // Cells that cannot be seen all take one material, which packs better.
        MaterialId filling = air;
        for (int row = 0; row < side * side; ++row) {
            const int y = row / side * 2;
            const int z = row % side * 2;
            const std::uint64_t filled = filled_[row_at(y, z)] | filled_[row_at(y, z + 1)] |
                                         filled_[row_at(y + 1, z)] | filled_[row_at(y + 1, z + 1)];
            const std::uint64_t hidden =
                buried(y, z) & buried(y, z + 1) & buried(y + 1, z) & buried(y + 1, z + 1);
            for (int x = 0; x < chunk_side; x += 2) {
                if ((filled >> x & 3) == 0) continue;
                const int place = row * side + x / 2;
                if ((hidden >> x & 3) != 3) {
                    cells[place] = elect(children_at({x, y, z}), covers_, mixed_hash(seed, place));
                    continue;
                }
                if (filling == air) filling = at({x, y, z});
                cells[place].id = filling;
            }
        }
        return cells;
    }

private:
    using Rows = std::vector<std::uint64_t>;  // A bit for each voxel along x.

    static int row_at(int y, int z) { return z + chunk_side * y; }
    [[nodiscard]] MaterialId at(glm::ivec3 p) const { return ids_[place_in_cube(p, chunk_side)]; }

    void add(glm::ivec3 corner, int side, MaterialId id) {
        bounds_ = enclosing(bounds_, Box::cube(VoxelPos::from(corner), side));
        const std::uint64_t bits = ~std::uint64_t{0} >> (chunk_side - side) << corner.x;
        const bool is_opaque = covers_[id].cover == Cover::opaque;
        for (int y = corner.y; y < corner.y + side; ++y) {
            for (int z = corner.z; z < corner.z + side; ++z) {
                std::fill_n(&ids_[place_in_cube({corner.x, y, z}, chunk_side)], side, id);
                filled_[row_at(y, z)] |= bits;
                opaque_[row_at(y, z)] |= is_opaque ? bits : 0;
            }
        }
    }

    /// The opaque voxels of a row that have opaque ones on every side.
    [[nodiscard]] std::uint64_t buried(int y, int z) const {
        if (std::min(y, z) == 0 || std::max(y, z) == chunk_side - 1) return 0;
        const std::uint64_t row = opaque_[row_at(y, z)];
        return row & row << 1 & row >> 1 & opaque_[row_at(y - 1, z)] & opaque_[row_at(y + 1, z)] &
               opaque_[row_at(y, z - 1)] & opaque_[row_at(y, z + 1)];
    }

    /// Top faces count most, since they are seen and lit most. A face at the chunk's border may well be
    /// hidden, so it counts little.
    [[nodiscard]] std::uint32_t weight_at(glm::ivec3 p) const {
        const Cover own = covers_[at(p)].cover;
        std::uint32_t weight = 0;
        for (int face = 0; face < 6 && own != Cover::none; ++face) {
            glm::ivec3 next = p;
            next[face / 2] += face % 2 * 2 - 1;
            const std::uint32_t share = next.y > p.y ? 4 : 1;
            if (next[face / 2] < 0 || next[face / 2] >= chunk_side) {
                weight += share;
            } else if (covers_[at(next)].cover < own) {
                weight += 32 * share;
            }
        }
        return weight;
    }

    [[nodiscard]] EightCells children_at(glm::ivec3 corner) const {
        EightCells children;
        for (int i = 0; i < 8; ++i) {
            const glm::ivec3 p = corner + cell_in_cube(i, 2);
            children[i] = {at(p), weight_at(p)};
        }
        return children;
    }

    const Covers& covers_;
    std::vector<MaterialId> ids_ = std::vector<MaterialId>(std::size_t{1} << 3 * chunk_shift);
    Rows filled_ = Rows(std::size_t{1} << 2 * chunk_shift), opaque_ = filled_;
    Box bounds_;
};

/// `side` is that of the result.
std::vector<WeightedCell> halved_cells(const std::vector<WeightedCell>& fine, int side, const Covers& covers,
                                       std::uint64_t seed) {
    std::vector<WeightedCell> cells(fine.size() / 8);
    for (int place = 0; place < std::ssize(cells); ++place) {
        const glm::ivec3 corner = 2 * cell_in_cube(place, side);
        EightCells children;
        for (int i = 0; i < 8; ++i) children[i] = fine[place_in_cube(corner + cell_in_cube(i, 2), 2 * side)];
        cells[place] = elect(children, covers, mixed_hash(seed, place));
    }
    return cells;
}

Section section_of_cells(const std::vector<WeightedCell>& cells, int side, glm::ivec3 corner) {
    Section::Values values;
    for (int i = 0; i < Section::voxel_count; ++i)
        values[i] = cells[place_in_cube(corner + Section::offset_of(i), side)].id;
    return Section(values);
}

int section_at(glm::ivec3 place) {
    return child_index(place.x, place.y, place.z, 0);
}

}  // namespace

std::uint64_t Covers::fingerprint() const {
    std::uint64_t hash = 0;
    for (std::size_t id = 1; id < entries.size(); ++id) {
        const auto [cover, emits] = entries[id];
        // A new plain material changes nothing.
        if (entries[id] != Entry())
            hash = mixed_hash(hash, id << 4 | static_cast<std::size_t>(cover) << 1 | (emits ? 1 : 0));
    }
    return hash;
}

CoarseChunk::CoarseChunk(const Accel& accel, const ChunkTree& chunk, const Covers& covers) {
    const UnpackedChunk voxels(accel, chunk, covers);
    const std::uint64_t seed = accel.fingerprint(chunk);
    bounds_ = voxels.bounds();
    std::vector<WeightedCell> cells = voxels.halved(seed);
    for (int i = 0; i < 8; ++i)
        halved_[i] = section_of_cells(cells, chunk_side / 2, cell_in_cube(i, 2) * section_side);
    for (int halvings = 2; halvings <= chunk_shift; ++halvings) {
        cells = halved_cells(cells, chunk_side >> halvings, covers, mixed_hash(seed, halvings));
        if (halvings < first_small) {
            quartered_ = section_of_cells(cells, section_side, glm::ivec3(0));
        } else {
            std::vector<MaterialId>& ids = smallest_[halvings - first_small];
            ids.resize(cells.size());
            std::ranges::transform(cells, ids.begin(), &WeightedCell::id);
        }
    }
}

CoarseChunk::CoarseChunk(MaterialId id) : quartered_(id), bounds_(Box::cube({}, chunk_side)) {
    halved_.fill(quartered_);
    for (int halvings = first_small; halvings <= chunk_shift; ++halvings)
        smallest_[halvings - first_small].assign(std::size_t{1} << 3 * (chunk_shift - halvings), id);
}

Channel CoarseChunk::join(std::span<const Tile> tiles, int halvings) {
    Channel::Sections sections;
    std::array<std::unique_ptr<Section::Values>, 64> unpacked;
    const int side = chunk_side >> halvings;
    for (const auto& [chunk, place] : tiles) {
        for (int i = 0; i < 8 && halvings == 1; ++i)
            sections[section_at(2 * place + cell_in_cube(i, 2))] = chunk->halved_[i];
        if (halvings == 2) sections[section_at(place)] = chunk->quartered_;
        if (halvings < first_small) continue;
        auto& values = unpacked[section_at(place * side / section_side)];
        if (!values) values = std::make_unique<Section::Values>();
        for (int i = 0; i < side * side * side; ++i) {
            const glm::ivec3 p = place * side + cell_in_cube(i, side);
            (*values)[Section::index_of(p.x, p.y, p.z)] = chunk->smallest_[halvings - first_small][i];
        }
    }
    for (int s = 0; s < 64; ++s) {
        if (unpacked[s]) sections[s] = Section(*unpacked[s]);
    }
    return Channel(std::move(sections));
}

void CoarseChunks::begin(std::size_t upload_bytes) {
    allowance_ = upload_bytes / upload_bytes_per_reduced_byte;
    spent_ = 0;
    std::erase_if(known_, [](const auto& known) { return !known.second.used; });
    for (auto& [content, known] : known_) known.used = false;
}

const CoarseChunk* CoarseChunks::find(std::uint64_t content) {
    const auto found = known_.find(content);
    if (found == known_.end()) return nullptr;
    found->second.used = true;
    return &found->second.chunk;
}

const CoarseChunk* CoarseChunks::make(std::uint64_t content, const Accel& accel, const ChunkTree& chunk,
                                      const Covers& covers) {
    const CoarseChunk* const known = find(content);
    if (known != nullptr || !may_work()) return known;
    charge(least_reduced_bytes + accel.words_of(chunk).size_bytes());
    return &known_.emplace(content, Known{CoarseChunk(accel, chunk, covers)}).first->second.chunk;
}

}  // namespace karst::gpu

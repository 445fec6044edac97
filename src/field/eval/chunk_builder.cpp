// Evaluates a tape over a chunk, and skips most of the work. Interval arithmetic bounds the tape over a box.
// If the results are constant there, the box is filled. If not, the branches that cannot matter are dropped,
// and the shorter tape goes on to smaller boxes: from the chunk to its pillars (stacks of four sections),
// their sections, and their bricks. Only the bricks that are still undecided are computed voxel by voxel.
#include "field/eval/chunk_builder.h"

#include <algorithm>
#include <bit>

#include "core/fail.h"
#include "voxel/nearness.h"

namespace karst::field {
namespace {

constexpr std::uint64_t every_voxel = ~std::uint64_t{0};

std::uint16_t to_id(double value) {
    return static_cast<std::uint16_t>(static_cast<int>(value));
}

std::uint16_t to_nearness(double distance) {
    return nearness_of(static_cast<float>(distance));
}

Cells cells_of(ChunkKey key) {
    const double step = 1 << key.level;
    return {glm::dvec3(key.box().min.vec()) + step / 2, step};
}

template <class Convert>
void store(const Operand& rows, std::span<const std::uint8_t> bricks, Convert convert,
           Section::Values& values) {
    for (int row = 0; row < 4 * static_cast<int>(bricks.size()); ++row) {
        std::ranges::transform(rows[row], &values[bricks[row / 4] * 64 + row % 4 * row_size], convert);
    }
}

}  // namespace

bool ChunkBuilder::narrow(Tape& from, const Cells& cells, glm::ivec3 count, Tape& to) {
    if (!prune_) {
        to = from;
        return false;
    }
    bound(from, cells.box(count));
    if (from.settled()) {
        to.instructions = {from.instructions[from.material], from.instructions[from.distance]};
        to.material = 0;
        to.distance = 1;
        return true;
    }
    simplifier_.simplify(from, to);
    return to.settled();
}

void ChunkBuilder::fill_section(const Tape& settled, int section) {
    ids_[section] = Section(to_id(settled.instructions[settled.material].range.low));
    nearness_[section] = Section(to_nearness(settled.instructions[settled.distance].range.low));
}

bool ChunkBuilder::narrow_to_chunks(const Tape& tape, ChunkKey first, int chunks) {
    whole_.instructions = tape.instructions;
    whole_.material = tape.material;
    whole_.distance = tape.distance;
    return narrow(whole_, cells_of(first), glm::ivec3(chunks * chunk_side), chunk_);
}

template <class Settled, class Open>
void ChunkBuilder::for_each_section(const Cells& chunk, Settled settled, Open open) {
    for (int pillar = 0; pillar < 16; ++pillar) {
        const Cells cells = chunk.moved(child_offset(pillar) * section_side);
        const bool all_settled = narrow(chunk_, cells, {section_side, chunk_side, section_side}, pillar_);
        if (!all_settled) {
            machine_.store_columns(pillar_, cells);
            simplifier_.simplify(pillar_, section_);
            std::swap(pillar_, section_);
        }
        for (int section = pillar; section < 64; section += 16) {
            const Cells inner = chunk.moved(child_offset(section) * section_side);
            if (all_settled || narrow(pillar_, inner, glm::ivec3(section_side), section_)) {
                settled(all_settled ? pillar_ : section_, section);
            } else {
                open(inner, section);
            }
        }
    }
}

template <class Settled, class Computed>
void ChunkBuilder::for_each_brick(const Cells& cells, Settled settled, Computed computed) {
    machine_.load(section_, cells);
    const Machine::Bounds bounds = prune_ ? machine_.bound_bricks() : Machine::Bounds{};
    std::array<std::uint8_t, 64> open{};
    std::size_t open_count = 0;
    for (int i = 0; i < 64; ++i) {
        const std::size_t brick = i / 4 + i % 4 * 16;  // Up each column in turn.
        if (bounds.material != nullptr && bounds.material->low[brick] == bounds.material->high[brick] &&
            bounds.distance->low[brick] == bounds.distance->high[brick]) {
            settled(brick, bounds.material->low[brick], bounds.distance->low[brick]);
        } else {
            open[open_count++] = static_cast<std::uint8_t>(brick);
        }
    }
    for (std::size_t first = 0; first < open_count; first += Machine::max_bricks) {
        const std::span<const std::uint8_t> bricks =
            std::span(open).subspan(first, std::min<std::size_t>(Machine::max_bricks, open_count - first));
        computed(bricks, machine_.compute_bricks(bricks));
    }
}

void ChunkBuilder::build_section(const Cells& cells, int section) {
    const bool has_distance = section_.instructions[section_.distance].op != Op::constant;
    const auto fill_brick = [&](std::size_t brick, double material, double distance) {
        std::fill_n(&id_values_[brick * 64], 64, to_id(material));
        if (has_distance) std::fill_n(&nearness_values_[brick * 64], 64, to_nearness(distance));
    };
    for_each_brick(cells, fill_brick,
                   [&](std::span<const std::uint8_t> bricks, const Machine::Values& values) {
                       store(values.material, bricks, [](double value) { return to_id(value); }, id_values_);
                       if (has_distance)
                           store(
                               values.distance, bricks, [](double value) { return to_nearness(value); },
                               nearness_values_);
                   });
    ids_[section] = Section(id_values_);
    nearness_[section] = has_distance
                             ? Section(nearness_values_)
                             : Section(to_nearness(section_.instructions[section_.distance].range.low));
}

std::optional<Chunk> ChunkBuilder::build_if_uniform(const Tape& tape, ChunkKey first, int chunks) {
    if (!narrow_to_chunks(tape, first, chunks)) return std::nullopt;
    for (int section = 0; section < 64; ++section) fill_section(chunk_, section);
    return Chunk{Channel(std::move(ids_)), Channel(std::move(nearness_))};
}

Chunk ChunkBuilder::build(const Tape& tape, ChunkKey key) {
    if (std::optional<Chunk> uniform = build_if_uniform(tape, key, 1)) return std::move(*uniform);
    for_each_section(cells_of(key), std::bind_front(&ChunkBuilder::fill_section, this),
                     std::bind_front(&ChunkBuilder::build_section, this));
    return {Channel(std::move(ids_)), Channel(std::move(nearness_))};
}

std::map<std::uint16_t, VoxelMask> ChunkBuilder::section_masks(const Cells& cells) {
    std::map<std::uint16_t, VoxelMask> masks;
    const auto mark = [&](std::size_t brick, double material, std::uint64_t voxels) {
        if (to_id(material) != 0) masks[to_id(material)][brick] |= voxels;
    };
    const auto mark_all = [&](std::size_t brick, double material, double /*distance*/) {
        mark(brick, material, every_voxel);
    };
    for_each_brick(cells, mark_all, [&](std::span<const std::uint8_t> bricks, const Machine::Values& values) {
        for (int i = 0; i < std::ssize(bricks); ++i) {
            for (std::uint64_t left = every_voxel; left != 0;) {
                const int first = std::countr_zero(left);
                const double material = values.material[4 * i + first / row_size][first % row_size];
                const std::uint64_t alike = cells_within(values.material, i, material, material + 1);
                mark(bricks[i], material, alike);
                left &= (left - 1) & ~alike;
            }
        }
    });
    return masks;
}

void ChunkBuilder::for_each_mask(const Tape& tape, ChunkKey key, const MaskVisitor& visit) {
    VoxelMask whole;
    whole.fill(every_voxel);
    const auto visit_whole = [&](const Tape& settled, int section) {
        const std::uint16_t id = to_id(settled.instructions[settled.material].range.low);
        if (id != 0) visit(section, id, whole);
    };
    if (narrow_to_chunks(tape, key, 1)) {
        for (int section = 0; section < 64; ++section) visit_whole(chunk_, section);
        return;
    }
    for_each_section(cells_of(key), visit_whole, [&](const Cells& cells, int section) {
        for (const auto& [id, mask] : section_masks(cells)) visit(section, id, mask);
    });
}

Result<Raster> Raster::create(const Field& value, const Lowering& lowering) {
    Result<Tape> tape = lower(value, max_surface_distance, lowering);
    if (!tape) return pass_on(tape);
    return Raster(std::move(*tape));
}

}  // namespace karst::field

// Evaluates a tape over a chunk, and skips most of the work. Interval arithmetic bounds the tape over a box.
// If the results are constant there, the box is filled. If not, the branches that cannot matter are dropped,
// and the shorter tape goes on to smaller boxes: from the chunk to its pillars (stacks of four sections),
// their sections, and their bricks. Only the bricks that are still undecided are computed voxel by voxel.
#include "field/eval/chunk_builder.h"

#include <algorithm>

#include "core/fail.h"
#include "voxel/nearness.h"

namespace karst::field {
namespace {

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

std::optional<Chunk> ChunkBuilder::build_if_uniform(const Tape& tape, ChunkKey first, int chunks) {
    whole_.instructions = tape.instructions;
    whole_.material = tape.material;
    whole_.distance = tape.distance;
    if (!narrow(whole_, cells_of(first), glm::ivec3(chunks * chunk_side), chunk_)) return std::nullopt;
    for (int section = 0; section < 64; ++section) fill_section(chunk_, section);
    return Chunk{Channel(std::move(ids_)), Channel(std::move(nearness_))};
}

Chunk ChunkBuilder::build(const Tape& tape, ChunkKey key) {
    if (std::optional<Chunk> uniform = build_if_uniform(tape, key, 1)) return std::move(*uniform);
    for (int pillar = 0; pillar < 16; ++pillar) build_pillar(cells_of(key), pillar);
    return {Channel(std::move(ids_)), Channel(std::move(nearness_))};
}

void ChunkBuilder::build_pillar(const Cells& chunk, int pillar) {
    const Cells cells = chunk.moved(child_offset(pillar) * section_side);
    const bool settled = narrow(chunk_, cells, {section_side, chunk_side, section_side}, pillar_);
    if (!settled) {
        machine_.store_columns(pillar_, cells);
        simplifier_.simplify(pillar_, section_);
        std::swap(pillar_, section_);
    }
    for (int section = pillar; section < 64; section += 16) {
        const Cells inner = chunk.moved(child_offset(section) * section_side);
        if (settled || narrow(pillar_, inner, glm::ivec3(section_side), section_)) {
            fill_section(settled ? pillar_ : section_, section);
        } else {
            build_section(inner, section);
        }
    }
}

void ChunkBuilder::build_section(const Cells& cells, int section) {
    machine_.load(section_, cells);
    const bool has_distance = section_.instructions[section_.distance].op != Op::constant;
    const Machine::Bounds bounds = prune_ ? machine_.bound_bricks() : Machine::Bounds{};
    std::array<std::uint8_t, 64> open{};
    std::size_t open_count = 0;
    for (int i = 0; i < 64; ++i) {
        const std::size_t brick = i / 4 + i % 4 * 16;  // Up each column in turn.
        if (bounds.material != nullptr && bounds.material->low[brick] == bounds.material->high[brick] &&
            bounds.distance->low[brick] == bounds.distance->high[brick]) {
            std::fill_n(&id_values_[brick * 64], 64, to_id(bounds.material->low[brick]));
            if (has_distance)
                std::fill_n(&nearness_values_[brick * 64], 64, to_nearness(bounds.distance->low[brick]));
        } else {
            open[open_count++] = static_cast<std::uint8_t>(brick);
        }
    }
    for (std::size_t first = 0; first < open_count; first += Machine::max_bricks) {
        const auto bricks =
            std::span(open).subspan(first, std::min<std::size_t>(Machine::max_bricks, open_count - first));
        const Machine::Values values = machine_.compute_bricks(bricks);
        store(values.material, bricks, [](double value) { return to_id(value); }, id_values_);
        if (has_distance)
            store(values.distance, bricks, [](double value) { return to_nearness(value); }, nearness_values_);
    }
    ids_[section] = Section(id_values_);
    nearness_[section] = has_distance
                             ? Section(nearness_values_)
                             : Section(to_nearness(section_.instructions[section_.distance].range.low));
}

Result<Raster> Raster::create(const Field& value, const Lowering& lowering) {
    Result<Tape> tape = lower(value, max_surface_distance, lowering);
    if (!tape) return pass_on(tape);
    return Raster(std::move(*tape));
}

}  // namespace karst::field

// The interpreter that evaluates a tape over the cells of a section, or bounds it over the section's bricks.
#pragma once

#include <span>
#include <vector>

#include "field/eval/kernels.h"

namespace karst::field {

/// Where the cells of a section are: the centre of the first, and the step between them.
struct Cells {
    glm::dvec3 first;
    double step;

    /// The centres of `count` cells from the first.
    [[nodiscard]] Ranges3 box(glm::ivec3 count) const {
        const glm::dvec3 last = first + glm::dvec3(count - 1) * step;
        return {{{first.x, last.x}, {first.y, last.y}, {first.z, last.z}}};
    }
    [[nodiscard]] Cells moved(glm::ivec3 cells) const { return {first + glm::dvec3(cells) * step, step}; }
};

/// Runs tapes over the sections of one pillar: 16x16 columns. It keeps its memory from run to run.
class Machine {
public:
    static constexpr int max_bricks = 8;

    /// Computes and stores all that does not vary with height, and leaves `Op::column` in its place.
    /// What that makes unused is left for `Simplifier`.
    void store_columns(Tape& tape, const Cells& cells);

    /// Readies the calls below for a tape, which must last until they are done.
    void load(const Tape& tape, const Cells& cells);

    struct Bounds {
        const BrickRanges* material = nullptr;
        const BrickRanges* distance = nullptr;
    };
    /// The ranges of the results in each of the 64 bricks. The tape must have been bounded over the section.
    [[nodiscard]] Bounds bound_bricks();

    /// Four rows for each brick, valid until the next call.
    struct Values {
        Operand material, distance;
    };
    /// Up to `max_bricks`. Those of one column are fastest one after the other, upwards.
    [[nodiscard]] Values compute_bricks(std::span<const std::uint8_t> bricks);

private:
    static constexpr int max_rows = 4 * max_bricks;

    /// Registers that were 4 KiB apart would all compete for the same sets of the cache.
    static constexpr int register_rows = max_rows + 1;

    /// Gives each instruction a register, which is used again once its last reader has run.
    void allocate_registers();
    [[nodiscard]] Operand operand(std::uint32_t index) const;
    void compute(std::uint32_t index, int rows);
    Instruction keep_column(std::uint32_t index);

    const Tape* tape_ = nullptr;
    Cells cells_{};
    std::vector<std::uint32_t> last_reader_, register_of_, free_registers_;
    std::vector<std::uint8_t> wanted_;  // Whether a value is read by what varies with height.
    std::uint32_t register_count_ = 0;
    std::vector<Row> registers_, constants_;
    std::vector<BrickRanges> range_registers_;
    std::vector<Column> columns_;
    std::uint32_t column_count_ = 0;
    // For each row being computed: its brick's column, and its height in the section.
    std::array<std::uint8_t, max_rows> row_column_{}, row_height_{};
};

}  // namespace karst::field

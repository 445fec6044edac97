// Bounds the shape's tape by interval arithmetic over each chunk and then each section, and counts the
// instructions that are left to evaluate.
#include "script/limits/generating_work.h"

#include "field/shape_data.h"
#include "karst/voxel/chunk_source.h"
#include "voxel/cells.h"

namespace karst::script {
namespace {

// For each instruction of a tape.
constexpr double lowering_work = 200, bounding_work = 20;
constexpr double chunk_work = 2000, section_work = 3000;

/// The work of evaluating one section. The generator skips the bricks that it can bound, and computes what
/// does not vary with height once for each column.
double evaluating_work(const field::Tape& section) {
    double work = section_work;
    for (const field::Instruction& instruction : section.instructions) {
        if (instruction.varies == 0) continue;
        const bool slow = field::is_seeded(instruction.op) || instruction.op == field::Op::stamp;
        work += (slow ? 4 : 0.25) * ((instruction.varies & field::upwards) != 0 ? 2048 : 64);
    }
    return work;
}

}  // namespace

GeneratingWork::GeneratingWork(lua_State* lua, const field::Shape& shape, const MaterialTable& materials,
                               std::uint32_t seed)
    : lua_(lua),
      whole_(must(lua, field::lower(if_negative(shape.distance(), data_of(shape).material, air), 0,
                                    {0, seed, &materials}))) {
    spend(lua, lowering_work * (max_level + 2) * static_cast<double>(whole_.instructions.size()));
}

bool GeneratingWork::narrow(field::Tape& from, VoxelPos corner, int side, field::Tape& to) {
    spend(lua_, bounding_work * static_cast<double>(from.instructions.size()));
    const auto centres = [&](int low) { return field::Range{low + 0.5, low + (side - 0.5)}; };
    bound(from, {centres(corner.x), centres(corner.y), centres(corner.z)});
    if (from.settled()) return false;
    simplifier_.simplify(from, to);
    return !to.settled();
}

void GeneratingWork::spend_on(const Box& box) {
    for_each_cell(box, chunk_side, [&](VoxelPos chunk) {
        spend(lua_, chunk_work);
        if (!narrow(whole_, chunk, chunk_side, chunk_)) return;
        for_each_cell(Box::cube(chunk, chunk_side), section_side, [&](VoxelPos section) {
            if (narrow(chunk_, section, section_side, section_)) spend(lua_, evaluating_work(section_));
        });
    });
}

}  // namespace karst::script

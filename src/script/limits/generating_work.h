// Estimates what a shape costs to voxelise, for the limit on a script's work.
#pragma once

#include "field/eval/tape.h"
#include "script/sandbox/sandbox.h"

namespace karst::script {

/// Counts the work of turning a shape into voxels before it is done, since one chunk of a large shape can
/// take seconds. Like the generator, it bounds the shape over chunks and sections to see what must be
/// evaluated.
class GeneratingWork {
public:
    /// Counts the making of a generator. Raises if there can be none. The shape must outlive this.
    GeneratingWork(lua_State* lua, const field::Shape& shape, const MaterialTable& materials,
                   std::uint32_t seed);

    /// Counts the chunks that meet a box.
    void spend_on(const Box& box);

private:
    /// Shortens a tape for a cube. Returns false if the shape has one value all over that.
    bool narrow(field::Tape& from, VoxelPos corner, int side, field::Tape& to);

    lua_State* lua_;
    field::Tape whole_, chunk_, section_;
    field::Simplifier simplifier_;
};

}  // namespace karst::script

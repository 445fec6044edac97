// Packs a plan, with the distances, materials and light that it needs, into one array of words for the GPU's
// marching cubes.
#include "mesh/smooth/steps.h"

#include <cassert>
#include <cstring>

#include "mesh/shading/smooth_words.h"
#include "mesh/smooth/vertex.h"

namespace karst::smooth {
namespace {

using Words = std::vector<std::uint32_t>;

std::uint32_t directory_index(glm::ivec3 brick) {
    return brick.x + 1 + directory_side * (brick.z + 1 + directory_side * (brick.y + 1));
}

template <class Values>
void append(const Values& values, Words& words) {
    const std::span bytes = std::as_bytes(std::span(values));
    if (bytes.empty()) return;
    const std::size_t start = words.size();
    words.resize(start + bytes.size() / sizeof(std::uint32_t));
    std::memcpy(&words[start], bytes.data(), bytes.size());
}

void append_paints(const Field& field, const Plan& plan, const ChunkLight* light, Words& words) {
    for (const PlannedBrick& planned : plan.bricks) {
        const std::uint64_t solid = plan.solid[Masks::index_of(planned.brick)];
        for (int axis = 0; axis < 3; ++axis) {
            for_each_bit(planned.edges[axis], [&](int bit) {
                const Paint paint = paint_of(field, light, planned.brick * brick_side + child_offset(bit),
                                             axis, (solid >> bit & 1) != 0);
                words.push_back(paint.material | std::uint32_t{paint.light.bits} << 16);
            });
        }
    }
}

}  // namespace

Words write_words(const Field& field, const Plan& plan, const ChunkLight* light, const SmoothMesh& patches) {
    const std::vector<glm::ivec3> read = bricks_to_read(plan);
    assert(plan.bricks.size() <= 0x10000 && read.size() <= 0x10000);  // The directory has 16 bits for each.
    Words words;
    words.reserve(bricks_start + plan.bricks.size() * brick_words + read.size() * 32 + plan.vertex_count +
                  patches.vertices.size() * 4 + patches.indices.size());
    words.resize(plan.bricks.empty() ? directory_start : bricks_start);
    words[brick_count_word] = static_cast<std::uint32_t>(plan.bricks.size());
    words[vertex_count_word] = plan.vertex_count;
    words[index_count_word] = plan.index_count;
    for (std::uint32_t i = 0; i < plan.bricks.size(); ++i) {
        const PlannedBrick& planned = plan.bricks[i];
        words[directory_start + directory_index(planned.brick)] = i;
        append(std::array{directory_index(planned.brick), planned.first_vertex, planned.first_index}, words);
        append(std::array{planned.cubes, planned.edges[0], planned.edges[1], planned.edges[2]}, words);
    }
    words[distances_word] = static_cast<std::uint32_t>(words.size());
    for (std::uint32_t i = 0; i < read.size(); ++i) {
        words[directory_start + directory_index(read[i])] |= i << 16;
        append(read_distances(field, plan.solid, read[i]), words);
    }
    words[paints_word] = static_cast<std::uint32_t>(words.size());
    append_paints(field, plan, light, words);
    words[patches_word] = static_cast<std::uint32_t>(words.size());
    append(patches.vertices, words);
    append(patches.indices, words);
    return words;
}

}  // namespace karst::smooth

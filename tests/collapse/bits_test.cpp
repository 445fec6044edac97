#include <set>

#include "physics/bodies/section_bits.h"
#include "support/helpers.h"

namespace karst::test {
namespace {

using physics::SectionBits;
using VoxelList = std::set<VoxelPos>;

constexpr Box first_section = Box::cube({}, section_side);

VoxelList list_of(const SectionBits& bits, physics::SectionPos section = {}) {
    VoxelList list;
    bits.for_each(section, [&](VoxelPos p) { list.insert(p); });
    return list;
}

SectionBits scattered_bits(Random& random, int count) {
    SectionBits bits;
    for (int i = 0; i < count; ++i) bits.set(random.voxel(first_section));
    return bits;
}

TEST(SectionBits, AgreeWithAListOfVoxels) {
    Random random(1);
    for (const int count : {1, 7, 300}) {
        const SectionBits bits = scattered_bits(random, count);
        const VoxelList list = list_of(bits);
        const Section ids = Section().with(bits.mask(), 1);
        Box box;
        glm::ivec3 sum(0);
        for (const VoxelPos p : list) {
            EXPECT_EQ(ids.get(Section::index_of(p.x, p.y, p.z)), 1);
            box = enclosing(box, Box::cube(p, 1));
            sum += p.vec();
        }
        EXPECT_EQ(SectionBits::of(ids.nonzero_masks()), bits);
        EXPECT_EQ(bits.count(), std::ssize(list));
        EXPECT_EQ(bits.bounds({}), box);
        EXPECT_EQ(bits.offset_sum(), sum);
        EXPECT_EQ(SectionBits::of(box, {}).bounds({}), box);

        VoxelList expected;
        for (const VoxelPos p : list)
            for_each_voxel(grown(Box::cube(p, 1), 1), [&](VoxelPos next) { expected.insert(next); });
        physics::SparseBits dilated;
        add_dilated(dilated, {}, bits);
        VoxelList found;
        for (const auto& [section, some] : dilated) found.merge(list_of(some, section));
        EXPECT_EQ(found, expected);
    }
}

TEST(SectionBits, FloodAsASearchOfVoxelsDoes) {
    Random random(2);
    for (int count = 100; count < 1500; count += 70) {
        const SectionBits open = scattered_bits(random, count);
        VoxelList reached = list_of(open.first());
        for (std::vector<VoxelPos> stack(reached.begin(), reached.end()); !stack.empty();) {
            const Box around = intersection(grown(Box::cube(stack.back(), 1), 1), first_section);
            stack.pop_back();
            for_each_voxel(around, [&](VoxelPos p) {
                if (open.has(p) && reached.insert(p).second) stack.push_back(p);
            });
        }
        EXPECT_EQ(list_of(open.first().flooded(open)), reached) << count;
    }
}

}  // namespace
}  // namespace karst::test

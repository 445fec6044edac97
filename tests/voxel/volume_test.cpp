#include <malloc.h>

#include <map>

#include "karst/voxel/material.h"
#include "support/helpers.h"

namespace karst::test {
namespace {

using Plain = std::map<VoxelPos, MaterialId>;

Plain solids_of(const Volume& volume) {
    Plain solids;
    volume.for_each_solid([&](VoxelPos p, MaterialId id) { EXPECT_TRUE(solids.emplace(p, id).second); });
    return solids;
}

/// Makes the same random edits to a volume and to a map.
class Twins {
public:
    Twins(unsigned seed, const Box& area, int materials)
        : random_(seed), area_(area), materials_(materials) {}

    void edit() {
        const VoxelPos corner = random_.voxel(area_);
        const Box box = intersection(area_, {corner, corner + random_.voxel(Box::cube({1, 1, 1}, 20)).vec()});
        switch (random_.integer(0, 4)) {
            case 0: set_some(box); break;
            case 1: write_dense(box); break;
            default: edit_view(box); break;
        }
    }

    void expect_equal() {
        ASSERT_TRUE(solids_of(volume_) == plain_);
        Box bounds;
        for (const auto& entry : plain_) bounds = enclosing(bounds, Box::cube(entry.first, 1));
        EXPECT_EQ(volume_.bounds(), bounds);
        std::vector<MaterialId> dense(area_.size().x * area_.size().y * area_.size().z);
        ASSERT_TRUE(volume_.read(area_, dense));
        auto next = dense.begin();
        int wrong = 0;
        for_each_voxel(area_, [&](VoxelPos p) {
            wrong += *next++ != expected(p) || volume_.get(p) != expected(p) ? 1 : 0;
        });
        EXPECT_EQ(wrong, 0);
    }

private:
    MaterialId any_id() {
        return random_.integer(0, 3) == 0 ? air : static_cast<MaterialId>(random_.integer(0, materials_));
    }

    [[nodiscard]] MaterialId expected(VoxelPos p) const { return plain_.contains(p) ? plain_.at(p) : air; }

    void note(VoxelPos p, MaterialId id) {
        plain_[p] = id;
        if (id == air) plain_.erase(p);
    }

    void set_some(const Box& box) {
        for (int i = 0; i < 30; ++i) {
            const VoxelPos p = random_.voxel(box);
            const MaterialId id = any_id();
            ASSERT_TRUE(volume_.set(p, id));
            note(p, id);
        }
    }

    void write_dense(const Box& box) {
        std::vector<MaterialId> ids;
        for_each_voxel(box, [&](VoxelPos p) { note(p, ids.emplace_back(any_id())); });
        ASSERT_TRUE(volume_.write(box, ids));
    }

    /// The volume changes under the open view, which may then be dropped.
    void edit_view(const Box& box) {
        EditView view = volume_.edit(box);
        Plain written;
        if (random_.integer(0, 2) == 0) {
            const MaterialId id = any_id();
            view.fill(Box::world(), id);
            for_each_voxel(box, [&](VoxelPos p) { written[p] = id; });
        }
        for (int i = 0; i < 50; ++i) {
            const VoxelPos p = random_.voxel(box);
            ASSERT_EQ(view.get(p), written.contains(p) ? written[p] : expected(p));
            view.set(p, written[p] = any_id());
        }
        set_some(box);
        if (random_.integer(0, 4) == 0) return;
        volume_.commit(view);
        for (const auto& [p, id] : written) note(p, id);
    }

    Random random_;
    Box area_;
    int materials_;
    Volume volume_;
    Plain plain_;
};

TEST(Volume, EqualsAPlainMapUnderRandomEdits) {
    unsigned seed = 0;
    for (const int corner : {-20, -150, -world_limit, world_limit - 40}) {
        for (const int materials : {2, 4, 16, 200, 65536}) {
            SCOPED_TRACE(testing::Message() << "seed " << ++seed);
            Twins twins(seed, Box::cube({corner, corner, corner}, 40), materials);
            for (int round = 0; round < 2; ++round) {
                for (int i = 0; i < 40; ++i) twins.edit();
                twins.expect_equal();
            }
        }
    }
}

TEST(Volume, FindsChunksAfterManyAreErased) {
    Random random(1);
    Volume volume;
    Plain plain;
    for (int i = 0; i < 6000; ++i) {
        const VoxelPos p = VoxelPos::from(random.voxel(Box::cube({-5, -5, -5}, 10)).vec() * 64 * 37);
        ASSERT_EQ(volume.get(p), plain[p]);
        volume.set(p, plain[p] = static_cast<MaterialId>(random.integer(0, 2)));
    }
    std::erase_if(plain, [](const auto& entry) { return entry.second == air; });
    EXPECT_EQ(volume.chunk_positions().size(), plain.size());
}

TEST(Volume, UniformSpaceIsNearlyFree) {
    Volume volume;
    fill(volume, Box::cube({-128, -128, -128}, 256), 5);
    const std::size_t uniform = volume.memory_bytes();
    EXPECT_LT(uniform, 64 * 256);  // Bytes for each of its chunks, with their four channels.
    volume.set({1, 2, 3}, 6);
    EXPECT_GT(volume.memory_bytes(), uniform);
    volume.set({1, 2, 3}, 5);
    EXPECT_EQ(volume.memory_bytes(), uniform);
}

TEST(Section, EqualBricksAreStoredOnceAndEditedApart) {
    Section::Values plain;
    for (int i = 0; i < Section::voxel_count; ++i) plain[i] = static_cast<std::uint16_t>(1 + i % 64 % 3);
    Section section(plain);
    const std::size_t shared_bytes = section.memory_bytes();
    for (int brick = 0; brick < 64; ++brick) {
        const int index = brick * 64 + brick;
        plain[index] = static_cast<std::uint16_t>(1 + plain[index] % 3);
        section = section.with(index, plain[index]);
        Section::Values read;
        section.unpack(read);
        ASSERT_EQ(read, plain) << "brick " << brick;
    }
    constexpr std::size_t brick_bytes = 64 * 2 / 8;
    EXPECT_EQ(section.memory_bytes(), shared_bytes + 63 * brick_bytes);
}

TEST(Section, ScatteredValuesReadTheSameEveryWay) {
    Random random(7);
    for (const int count : {20, 60, 200, 255, 256, 300}) {
        Section::Values plain{};
        while (Section::voxel_count - std::ranges::count(plain, 0) < count)
            plain[random.integer(0, Section::voxel_count - 1)] =
                static_cast<std::uint16_t>(random.integer(1, 65535));
        const Section section(plain);
        EXPECT_EQ(section.nonzero_count(), count);
        Section::Values read;
        section.unpack(read);
        EXPECT_EQ(read, plain);
        for (int i = 0; i < Section::voxel_count; ++i) ASSERT_EQ(section.get(i), plain[i]);
        for (int i = 0; i < Section::voxel_count; ++i) ASSERT_EQ(packed_of(section).get(i), plain[i]);

        std::array<std::uint64_t, 64> where{};
        where[1] = 2;
        section.with(5, 9).with(where, 8).unpack(read);
        plain[5] = 9;
        plain[65] = 8;
        EXPECT_EQ(read, plain);
    }
}

TEST(Section, ScatteredValuesTakeLittleMemoryUntilTheyArePacked) {
    Section::Values values{};
    for (std::size_t brick = 0; brick < 64; ++brick)
        values[brick * 64] = static_cast<std::uint16_t>(brick + 1);
    std::vector<Section> sections(1000);
    const std::size_t before = mallinfo2().uordblks;
    for (Section& section : sections) section = Section(values);
    const std::size_t listed = mallinfo2().uordblks - before;
    if (listed == 0) GTEST_SKIP() << "the allocator is not glibc's";
    const std::size_t promised = sections[0].memory_bytes();
    for (const Section& section : sections) ASSERT_EQ(packed_of(section).get(64), 2);
    EXPECT_LT(listed, 400 * sections.size());
    EXPECT_NEAR(static_cast<double>(mallinfo2().uordblks - before) / 1000, static_cast<double>(promised), 64);
}

TEST(Volume, RemapsIdsAndLeavesAir) {
    Volume volume;
    const std::vector<MaterialId> ones(Section::voxel_count, 1);
    ASSERT_TRUE(volume.write(Box::cube({0, 0, 0}, section_side), ones));
    volume.set({-1, 0, 0}, 2);
    volume.set({-2, 0, 0}, 3);
    const std::array<MaterialId, 3> ids{9, 5, 6};
    Plain expected = solids_of(volume);
    for (auto& [position, id] : expected) id = id == 3 ? id : id + 4;
    EXPECT_TRUE(solids_of(volume.remapped(ids)) == expected);
}

TEST(Volume, CopiesAreIndependent) {
    Volume original;
    original.set({0, 0, 0}, 1);
    Volume copy = original;
    copy.set({1, 0, 0}, 2);
    original.set({0, 0, 0}, air);
    EXPECT_EQ(solids_of(copy), (Plain{{{0, 0, 0}, 1}, {{1, 0, 0}, 2}}));
    EXPECT_TRUE(solids_of(original).empty());
}

TEST(Volume, RefusesWhatIsOutOfBounds) {
    Volume volume;
    std::vector<MaterialId> ids(8, 1);
    EXPECT_FALSE(volume.set({world_limit, 0, 0}, 1));
    EXPECT_FALSE(volume.write(Box::cube({}, 3), ids));
    EXPECT_FALSE(volume.write(Box::cube({world_limit - 1, 0, 0}, 2), ids));
    EXPECT_FALSE(volume.read(Box::world(), ids));
    EditView view = volume.edit(Box::cube({}, 2));
    EXPECT_FALSE(view.set({2, 0, 0}, 1));
    volume.commit(view);
    EXPECT_TRUE(volume.bounds().empty());
}

TEST(Volume, DistancesTakeTheirSignFromTheMaterial) {
    MaterialTable materials;
    const MaterialId rock = materials.add({.name = "rock"}).value();
    const MaterialId water = materials.add({.name = "water", .state = MatterState::liquid}).value();
    Volume volume;
    EditView view = volume.edit(Box::cube({-4, -4, -4}, 8));
    view.set({0, -1, 0}, rock, -0.3f);
    view.set({0, 0, 0}, water, 0.7f);
    view.set({0, 1, 0}, air, 1.7f);
    view.set({0, -2, 0}, rock);
    volume.commit(view);
    EXPECT_NEAR(volume.distance({0, -1, 0}, materials), -0.3, 1.0 / 128);
    EXPECT_NEAR(volume.distance({0, 0, 0}, materials), 0.7, 1.0 / 128);
    EXPECT_NEAR(volume.distance({0, 1, 0}, materials), 1.7, 1.0 / 128);
    EXPECT_EQ(volume.distance({0, -2, 0}, materials), -max_surface_distance);
    EXPECT_EQ(volume.distance({99, 0, 0}, materials), max_surface_distance);
}

TEST(MaterialTable, KeepsNamesUniqueAndValuesInRange) {
    MaterialTable table;
    const MaterialId stone = table.add({.name = "stone"}).value();
    EXPECT_TRUE(fails_with(table.add({.name = "stone"}), "already"));
    EXPECT_TRUE(fails_with(table.add({.name = "odd", .metallic = 2}), "metallic is 2"));
    EXPECT_TRUE(fails_with(table.replace(air, {.name = "void"}), "air"));
    ASSERT_TRUE(table.replace(stone, {.name = "rock", .tag = 7}));
    EXPECT_EQ(table.find("rock"), stone);
    EXPECT_EQ(table.find("stone"), std::nullopt);
    EXPECT_EQ(table[stone].tag, 7);
    EXPECT_EQ(table.size(), 2);
}

}  // namespace
}  // namespace karst::test

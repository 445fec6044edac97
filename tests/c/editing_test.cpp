// Materials, brushes, undo and the feed.
#include <algorithm>
#include <cmath>

#include "c/fixture.h"
#include "karst/brush/voxel_edit.h"

namespace karst::test {
namespace {

std::vector<karst_tally> stroke(karst_world world, const karst_brush& brush) {
    karst_edit edit{};
    const karst_tally* first = nullptr;
    size_t count = 0;
    EXPECT_OK(karst_edit_create(world, &edit));
    EXPECT_OK(karst_edit_brush(edit, &brush, &first, &count));
    EXPECT_OK(karst_edit_commit(edit, 0, false));
    return {first, first + count};
}

std::vector<karst_change> read_feed(karst_feed feed) {
    const karst_change* first = nullptr;
    size_t count = 0;
    EXPECT_OK(karst_feed_read(feed, &first, &count));
    return {first, first + count};
}

TEST_F(CApi, AddsFindsAndChangesMaterials) {
    create();
    karst_material lava{
        sizeof lava, "lava", {1, 0.5f, 0.25f}, {4, 2, 1}, 0.1f, 0.2f, KARST_TRANSLUCENT, KARST_LIQUID, 0.3f,
        8,           99};
    uint16_t id = 0;
    ASSERT_OK(karst_material_add(world, &lava, &id));
    EXPECT_EQ(id, 4);
    EXPECT_EQ(info().material_count, 5);
    karst_material got{};
    ASSERT_OK(karst_material_get(world, id, &got, sizeof got));
    EXPECT_STREQ(got.name, "lava");
    EXPECT_TRUE(std::ranges::equal(got.color, lava.color) && std::ranges::equal(got.emission, lava.emission));
    EXPECT_EQ(std::tie(got.metallic, got.roughness, got.opacity, got.state, got.friction, got.texture_span,
                       got.tag),
              std::tie(lava.metallic, lava.roughness, lava.opacity, lava.state, lava.friction,
                       lava.texture_span, lava.tag));

    EXPECT_FAILS(karst_material_add(world, &lava, &id), KARST_ALREADY_EXISTS, "lava");
    EXPECT_FAILS(karst_material_get(world, 5, &got, sizeof got), KARST_NOT_FOUND, "id 5");
    lava.name = "magma";
    ASSERT_OK(karst_material_set(world, 4, &lava));
    EXPECT_FAILS(karst_material_find(world, "lava", &id), KARST_NOT_FOUND, "lava");
    lava.opacity = 3;
    EXPECT_FAILS(karst_material_set(world, 4, &lava), KARST_INVALID_ARGUMENT, "opacity");
}

TEST_F(CApi, WritesAndReadsArraysWithXFastest) {
    create();
    const karst_box box{{-1, 63, 5}, {2, 65, 7}};
    const std::vector<uint16_t> ids{1, 2, 3, 0, 0, 1, 3, 3, 0, 2, 0, 0};
    karst_edit edit{};
    ASSERT_OK(karst_edit_create(world, &edit));
    ASSERT_OK(karst_edit_write(edit, box, ids.data(), ids.size()));
    EXPECT_EQ(at({-1, 63, 5}), 0);
    ASSERT_OK(karst_edit_commit(edit, 0, false));
    EXPECT_EQ(read(box), ids);
    EXPECT_EQ(at({1, 63, 5}), 3);
    EXPECT_EQ(at({-1, 64, 6}), 2);

    const uint16_t unknown = 40;
    EXPECT_FAILS(karst_edit_write(edit, {{0, 0, 0}, {1, 1, 1}}, &unknown, 1), KARST_INVALID_ARGUMENT, "40");
    ASSERT_OK(karst_edit_set(edit, {1, 63, 5}, 0));
    ASSERT_OK(karst_edit_destroy(edit));
    EXPECT_EQ(read(box), ids);
}

TEST_F(CApi, BrushesDoWhatTheLibrarysDo) {
    create();
    VoxelEdit expected{Volume(), [] {
                           MaterialTable table;
                           for (const char* name : {"a", "b", "c"}) must(table.add({.name = name}));
                           return table;
                       }()};
    karst_brush brush = defaults(karst_default_brush);
    brush.shape = KARST_SHAPE_BOX;
    brush.extent = {20, 12, 16};
    EXPECT_EQ(stroke(world, brush).at(0).added, 20 * 12 * 16);
    must(expected.add(field::box(20, 12, 16)));

    brush.action = KARST_BRUSH_PAINT;
    brush.shape = KARST_SHAPE_CYLINDER;
    brush.material = leaves;
    brush.extent = {6, 30, 12};
    brush.rotation_deg = {10, 20, 60};
    brush.center = {1, 2, 3};
    const std::vector<karst_tally> painted = stroke(world, brush);
    const Tally tally = must(
        expected.paint(field::cylinder(3, 30).scale(1, 1, 2).rotate(10, 20, 60).translate(1, 2, 3), leaves));
    ASSERT_EQ(painted.size(), 2);
    EXPECT_EQ(painted[0].removed, tally.removed.at(stone));
    EXPECT_EQ(painted[1].material, leaves);
    EXPECT_EQ(painted[1].added, tally.added.at(leaves));

    brush = defaults(karst_default_brush);
    brush.action = KARST_BRUSH_CARVE;
    brush.extent = {14, 14, 14};
    brush.strength = 0.5f;
    brush.spared = &leaves;
    brush.spared_count = 1;
    EXPECT_EQ(stroke(world, brush).size(), 1);
    must(expected.carve(field::sphere(7), {.strength = 0.5f, .except = {leaves}}));

    brush = defaults(karst_default_brush);
    brush.action = KARST_BRUSH_SMOOTH;
    brush.extent = {16, 8, 16};
    EXPECT_FALSE(stroke(world, brush).empty());
    must(expected.smooth(field::sphere(8).scale(1, 0.5, 1)));

    std::vector<uint16_t> ids(size_t{32} * 32 * 32);
    must(expected.volume().read(Box::cube({-16, -16, -16}, 32), ids));
    EXPECT_EQ(read({{-16, -16, -16}, {16, 16, 16}}), ids);
}

TEST_F(CApi, RefusesBadBrushes) {
    create();
    karst_edit edit{};
    ASSERT_OK(karst_edit_create(world, &edit));
    std::vector<karst_brush> bad(9, defaults(karst_default_brush));
    bad[0].action = -1;
    bad[1].shape = 3;
    bad[2].extent.y = 0;
    bad[3].extent.x = INFINITY;
    bad[4].center.z = NAN;
    bad[5].rotation_deg.x = NAN;
    bad[6].strength = 2;
    bad[7].spared_count = 1;
    bad[8].extent = {4, 4, 4};
    bad[8].material = 50;
    for (const karst_brush& brush : bad)
        EXPECT_EQ(karst_edit_brush(edit, &brush, nullptr, nullptr), KARST_INVALID_ARGUMENT)
            << &brush - bad.data();
    ASSERT_OK(karst_edit_commit(edit, 0, false));
    EXPECT_EQ(read({{-2, -2, -2}, {2, 2, 2}}), std::vector<uint16_t>(64));
}

TEST_F(CApi, EachAuthorUndoesTheirOwnSteps) {
    create();
    const karst_box row{{0, 0, 0}, {3, 1, 1}};
    fill({{0, 0, 0}, {1, 1, 1}}, stone, 1);
    fill({{1, 0, 0}, {2, 1, 1}}, glass, 1, true);
    fill({{2, 0, 0}, {3, 1, 1}}, leaves, 2);
    bool done = false;
    ASSERT_OK(karst_world_undo(world, 1, &done));
    EXPECT_TRUE(done);
    EXPECT_EQ(read(row), (std::vector<uint16_t>{0, 0, leaves}));
    ASSERT_OK(karst_world_undo(world, 1, &done));
    EXPECT_FALSE(done);
    ASSERT_OK(karst_world_redo(world, 1, nullptr));
    EXPECT_EQ(read(row), (std::vector<uint16_t>{stone, glass, leaves}));
}

TEST_F(CApi, TheFeedTellsWhatChangedAndKeepsAnotherWorldInStep) {
    create();
    karst_feed feed{};
    ASSERT_OK(karst_feed_create(world, true, &feed));
    const uint64_t start = info().revision;
    fill({{60, 1, 2}, {70, 3, 4}}, glass);
    fill({{0, 0, 0}, {1, 1, 1}}, stone, 7);
    ASSERT_OK(karst_world_undo(world, 7, nullptr));

    const std::vector<karst_change> changes = read_feed(feed);
    ASSERT_EQ(changes.size(), 3);
    ASSERT_EQ(changes[0].box_count, 2);
    EXPECT_EQ(volume_of(changes[0].boxes[0]), 4 * 2 * 2);
    EXPECT_EQ(changes[0].boxes[1].min.x, 64);
    EXPECT_EQ(changes[0].boxes[1].max.x, 70);
    EXPECT_FALSE(changes[1].is_undo);
    EXPECT_TRUE(changes[2].is_undo);
    EXPECT_EQ(changes[2].author, 7);
    EXPECT_EQ(changes[2].revision, start + 3);

    // The other world has no materials, so it gives glass the first id.
    karst_world other{};
    karst_feed echo{};
    ASSERT_OK(karst_world_create(nullptr, &other));
    ASSERT_OK(karst_feed_create(other, false, &echo));
    EXPECT_NE(karst_world_apply(other, changes[0].bytes, changes[0].byte_count - 1), KARST_OK);
    for (const karst_change& change : changes)
        EXPECT_OK(karst_world_apply(other, change.bytes, change.byte_count));
    uint16_t id = 0;
    uint16_t found = 0;
    EXPECT_OK(karst_world_get(other, {69, 2, 3}, &id));
    EXPECT_OK(karst_material_find(other, "glass", &found));
    EXPECT_EQ(id, found);
    const std::vector<karst_change> echoed = read_feed(echo);
    const auto first = std::ranges::find(echoed, 2, &karst_change::box_count);
    ASSERT_NE(first, echoed.end());
    EXPECT_EQ(first->author, KARST_REMOTE_AUTHOR);
    EXPECT_EQ(first->byte_count, 0);
    EXPECT_TRUE(read_feed(feed).empty());
    EXPECT_OK(karst_world_destroy(other, false));
}

}  // namespace
}  // namespace karst::test

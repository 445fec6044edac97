// Edits, and undo.
#include "c/handles.h"

namespace karst::c {
namespace {

constexpr karst_brush default_brush{.size = sizeof(karst_brush),
                                    .action = KARST_BRUSH_ADD,
                                    .shape = KARST_SHAPE_SPHERE,
                                    .center = {},
                                    .extent = {1, 1, 1},
                                    .rotation_deg = {},
                                    .strength = 1,
                                    .material = 1,
                                    .spared = nullptr,
                                    .spared_count = 0};

/// A round shape is stretched only if it must be, since that makes its distances inexact.
field::Shape centred_shape(std::int32_t kind, glm::dvec3 size) {
    check_choice(kind, KARST_SHAPE_CYLINDER, "shape");
    require(size.x > 0 && size.y > 0 && size.z > 0, "a brush's extent must be above 0 on each axis");
    if (kind == KARST_SHAPE_BOX) return field::box(size.x, size.y, size.z);
    const bool sphere = kind == KARST_SHAPE_SPHERE;
    const field::Shape round = sphere ? field::sphere(size.x / 2) : field::cylinder(size.x / 2, size.y);
    const glm::dvec3 stretch(1, sphere ? size.y / size.x : 1, size.z / size.x);
    return stretch == glm::dvec3(1) ? round : round.scale(stretch.x, stretch.y, stretch.z);
}

Tally apply_brush(Edit& edit, const karst_brush& from) {
    check_choice(from.action, KARST_BRUSH_SMOOTH, "action");
    field::Shape shape = centred_shape(from.shape, from_c(from.extent));
    if (const glm::dvec3 turn = from_c(from.rotation_deg); turn != glm::dvec3(0))
        shape = shape.rotate(turn.x, turn.y, turn.z);
    shape = shape.translate(from_c(from.center));
    const std::span<const MaterialId> spared = array_of(from.spared, from.spared_count, "spared");
    const Brush brush{.strength = from.strength, .except = {spared.begin(), spared.end()}};
    switch (from.action) {
        case KARST_BRUSH_ADD: return must(edit.add(shape.as(from.material), brush));
        case KARST_BRUSH_CARVE: return must(edit.carve(shape, brush));
        case KARST_BRUSH_PAINT: return must(edit.paint(shape, from.material, brush));
        default: return must(edit.smooth(shape, brush));
    }
}

/// In the order of the ids.
std::vector<karst_tally> tallies_of(const Tally& tally) {
    std::map<MaterialId, karst_tally> merged;
    for (const auto& [id, count] : tally.added) merged[id].added = count;
    for (const auto& [id, count] : tally.removed) merged[id].removed = count;
    std::vector<karst_tally> list;
    list.reserve(merged.size());
    for (const auto& [id, counts] : merged) list.push_back({id, counts.added, counts.removed});
    return list;
}

karst_result step_history(karst_world world, Result<bool> (World::*step)(AuthorId), std::uint32_t author,
                          bool* done) {
    return answer([&] {
        if (done != nullptr) *done = false;
        const bool stepped = must((Turn(world).world().*step)({author}));
        if (done != nullptr) *done = stepped;
    });
}

}  // namespace
}  // namespace karst::c

using namespace karst;
using namespace karst::c;

karst_result karst_default_brush(karst_brush* brush, size_t size) {
    return answer([&] { write_sized(default_brush, brush, size, "brush"); });
}

karst_result karst_edit_create(karst_world world, karst_edit* edit) {
    return answer([&] {
        karst_edit& result = output(edit, "edit");
        const Turn turn(world);
        result = turn.add(EditPart{turn.world().edit()});
    });
}

karst_result karst_edit_brush(karst_edit edit, const karst_brush* brush, const karst_tally** tallies,
                              size_t* count) {
    return answer([&] {
        std::optional<ListOutput<karst_tally>> list;
        if (tallies != nullptr || count != nullptr) list.emplace(tallies, count, "tallies");
        const PartTurn<EditPart> turn(edit);
        const karst_brush chosen = read_sized(given(brush, "brush"), default_brush, "brush");
        turn->tallies = tallies_of(apply_brush(turn->edit, chosen));
        if (list) list->set(turn->tallies);
    });
}

karst_result karst_edit_set(karst_edit edit, karst_voxel voxel, uint16_t id) {
    return answer([&] { must(PartTurn<EditPart>(edit)->edit.set(from_c(voxel), id)); });
}

karst_result karst_edit_write(karst_edit edit, karst_box box, const uint16_t* ids, size_t count) {
    return answer([&] {
        const PartTurn<EditPart> turn(edit);
        const Box region = box_from(box, count);
        auto next = array_of(ids, count, "ids").begin();
        if (count == 0) return;
        EditView view = must(turn->edit.view(region));
        for_each_voxel(region, [&](VoxelPos p) { view.set(p, *next++); });
        must(turn->edit.apply(view));
    });
}

karst_result karst_edit_set_data(karst_edit edit, const char* key, const void* bytes, size_t count) {
    return answer([&] {
        const PartTurn<EditPart> turn(edit);
        const std::span<const char> data = array_of(static_cast<const char*>(bytes), count, "bytes");
        turn->edit.set_data(given(key, "key"), {data.begin(), data.end()});
    });
}

karst_result karst_edit_commit(karst_edit edit, uint32_t author, bool join_last) {
    return answer([&] {
        const PartTurn<EditPart> turn(edit);
        // The library counts that author's changes as no unsaved work.
        require(author != generator_author.number, "the author 0xFFFFFFFE is Karst's own");
        must(turn.world().commit(turn->edit, {.join_last = join_last, .author = {author}}));
    });
}

karst_result karst_edit_destroy(karst_edit edit) {
    return answer([&] { PartTurn<EditPart>(edit).destroy_part(); });
}

karst_result karst_world_undo(karst_world world, uint32_t author, bool* done) {
    return step_history(world, &World::undo, author, done);
}

karst_result karst_world_redo(karst_world world, uint32_t author, bool* done) {
    return step_history(world, &World::redo, author, done);
}

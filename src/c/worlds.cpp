// A world's frames, its state and its end.
#include "c/handles.h"

using namespace karst;
using namespace karst::c;

karst_result karst_world_destroy(karst_world world, bool discard_unsaved) {
    return answer([&] {
        const Turn turn(world);
        const std::unique_ptr<HostedWorld> host = turn.take_world();
        World& closing = host->world;
        if (discard_unsaved) {
            closing.discard_and_close();
        } else if (!host->read_only && closing.unsaved() && !closing.path().empty()) {
            must(closing.flush());  // The destructor would too, but could not say that it failed.
        }
    });
}

karst_result karst_world_update(karst_world world, double seconds) {
    return answer([&] {
        const Turn turn(world);
        require(seconds >= 0, "the time for an update must be 0 or more");
        const std::chrono::duration<double> time(std::min(seconds, 3600.0));
        turn.world().update({.time = std::chrono::duration_cast<std::chrono::microseconds>(time)});
#if KARST_HAS_PHYSICS
        // This takes no step, but reads the changes that would pile up while no character moves.
        if (std::optional<Physics>& physics = turn.host().physics) must(physics->update(0));
#endif
    });
}

karst_result karst_world_wait(karst_world world, const karst_box* region) {
    return answer([&] {
        const Turn turn(world);
        if (region != nullptr) {
            must(turn.world().wait(box_from(*region)));
        } else {
            turn.world().wait();
        }
        // The library keeps a list of the chunks that came and went until an update takes it.
        turn.world().update({.time = {}});
    });
}

karst_result karst_world_get_info(karst_world world, karst_world_info* info, size_t size) {
    return answer([&] {
        const Turn turn(world);
        const WorldStats stats = turn.world().stats();
        const Scene& scene = turn.world().scene();
        const std::shared_future<Result<>>& save = turn.host().background_save;
        const bool saving =
            save.valid() && save.wait_for(std::chrono::seconds(0)) != std::future_status::ready;
        const karst_world_info result{
            .revision = turn.world().revision(),
            .loaded_chunks = stats.loaded,
            .awaited_chunks = stats.awaited,
            .memory_bytes = stats.loaded_bytes + stats.mesh_bytes + stats.cached_bytes,
            .voxel_size = scene.voxel_size,
            .material_count = static_cast<std::uint32_t>(scene.materials.size()),
            .smooth = scene.smooth,
            .meshing = stats.meshing,
            .unsaved = turn.world().unsaved(),
            .saving = saving};
        write_sized(result, info, size, "info");
    });
}

karst_result karst_world_take_problems(karst_world world, const karst_problem** problems, size_t* count) {
    return answer([&] {
        const ListOutput list(problems, count, "problems");
        const Turn turn(world);
        auto& returned = turn.host().returned;
        returned.messages = std::exchange(turn.host().warnings, {});
        returned.problems.assign(returned.messages.size(), {KARST_OK, nullptr});
        for (Error& error : turn.world().take_problems()) {
            returned.problems.push_back({result_of(error.code), nullptr});
            returned.messages.push_back(std::move(error.message));
        }
        for (std::size_t i = 0; i < returned.problems.size(); ++i)
            returned.problems[i].message = returned.messages[i].c_str();
        list.set(returned.problems);
    });
}

karst_result karst_world_get(karst_world world, karst_voxel voxel, uint16_t* id) {
    return answer([&] {
        MaterialId& result = output(id, "id");
        const Turn turn(world);
        const std::optional<MaterialId> loaded = turn.world().get(from_c(voxel));
        result = loaded ? *loaded : must(turn.world().edit().get(from_c(voxel)));
    });
}

karst_result karst_world_read(karst_world world, karst_box box, uint16_t* ids, size_t count) {
    return answer([&] {
        const Turn turn(world);
        const Box region = box_from(box, count);
        const std::span<MaterialId> result = array_of(ids, count, "ids");
        if (count > 0) must(must(turn.world().volume(region)).read(region, result));
    });
}

karst_result karst_world_get_data(karst_world world, const char* key, const void** bytes, size_t* count) {
    return answer([&] {
        const void*& first = output(bytes, "bytes");
        std::size_t& size = output(count, "count");
        const Turn turn(world);
        const std::string& data = turn.host().returned.data = must(turn.world().data(given(key, "key")));
        first = data.data();
        size = data.size();
    });
}

// Loaders, and their meshes.
#include "c/handles.h"

namespace karst::c {
namespace {

constexpr karst_loader_options default_loader_options{.size = sizeof(karst_loader_options),
                                                      .position = {},
                                                      .view_distance = 1024,
                                                      .chunks_across = 6,
                                                      .mesher = KARST_MESHER_AUTO,
                                                      .smooth_rays = true};

Mesher mesher_from(std::int32_t choice, const Scene& scene) {
    check_choice(choice, KARST_MESHER_SMOOTH, "mesher");
    if (choice == KARST_MESHER_NONE) return Mesher::none;
    const bool smooth = choice == KARST_MESHER_AUTO ? scene.smooth : choice == KARST_MESHER_SMOOTH;
    return smooth ? Mesher::smooth : Mesher::blocks;
}

}  // namespace
}  // namespace karst::c

using namespace karst;
using namespace karst::c;

karst_result karst_default_loader_options(karst_loader_options* options, size_t size) {
    return answer([&] { write_sized(default_loader_options, options, size, "options"); });
}

karst_result karst_loader_create(karst_world world, const karst_loader_options* options,
                                 karst_loader* loader) {
    return answer([&] {
        karst_loader& result = output(loader, "loader");
        const Turn turn(world);
        const karst_loader_options chosen = read_sized(options, default_loader_options, "options");
        const Scene& scene = turn.world().scene();
        const Mesher mesher = mesher_from(chosen.mesher, scene);
        // Rays meet what the meshes show.
        const bool smooth_rays = chosen.smooth_rays && scene.smooth && mesher != Mesher::blocks;
        const LoaderId id = must(turn.world().add_loader({.position = from_c(chosen.position),
                                                          .view_distance = chosen.view_distance,
                                                          .chunks_across = chosen.chunks_across,
                                                          .mesher = mesher,
                                                          .smooth_rays = smooth_rays}));
        result = turn.add(LoaderPart{id, mesher != Mesher::none});
    });
}

karst_result karst_loader_move(karst_loader loader, karst_vec3 position) {
    return answer([&] {
        const PartTurn<LoaderPart> turn(loader);
        must(turn.world().move_loader(turn->id, from_c(position)));
    });
}

karst_result karst_loader_destroy(karst_loader loader) {
    return answer([&] {
        const PartTurn<LoaderPart> turn(loader);
        must(turn.world().remove_loader(turn->id));
        turn.destroy_part();
    });
}

karst_result karst_loader_take_meshes(karst_loader loader, size_t limit, const karst_mesh** meshes,
                                      size_t* count) {
    return answer([&] {
        const ListOutput list(meshes, count, "meshes");
        const PartTurn<LoaderPart> turn(loader);
        require(turn->has_mesher, "the loader has no mesher");
        list.set(turn->meshes.take(must(turn.world().meshes(turn->id)), limit == 0 ? SIZE_MAX : limit,
                                   turn.world().scene().materials, turn.host().jobs.get()));
    });
}

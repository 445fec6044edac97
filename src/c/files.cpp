// Saves and exports.
#include "c/handles.h"

#if KARST_HAS_FORMATS
#include "karst/io/export.h"
#endif

using namespace karst;
using namespace karst::c;

karst_result karst_world_save(karst_world world, bool in_background) {
    return answer([&] {
        const Turn turn(world);
        require(!turn.world().path().empty(), "the world has no file yet: call karst_world_save_as");
        if (in_background) {
            turn.host().background_save = turn.world().save_in_background();
        } else {
            must(turn.world().save());
        }
    });
}

karst_result karst_world_save_as(karst_world world, const char* path, bool replace) {
    return answer([&] { must(Turn(world).world().save_as(path_from(path), {.replace = replace})); });
}

karst_result karst_world_export(karst_world world, const char* path, const karst_box* region, bool replace) {
    return answer([&] {
        const Turn turn(world);
        const std::filesystem::path file = path_from(path);
#if KARST_HAS_FORMATS
        io::ExportOptions options{.replace = replace};
        if (region != nullptr) options.region = box_from(*region);
        io::ExportReport report = must(io::write(file, turn.world(), options));
        for (std::string& warning : report.warnings) turn.host().warnings.push_back(std::move(warning));
#else
        if (region != nullptr || file.extension() != ".karst")
            throw_lacking("formats, so it writes only whole saves");
        must(turn.world().save_copy(file, {.replace = replace}));
#endif
    });
}

// The voxel files that `stamp` and `model` read.
#include "script/bindings.h"
#include "script/editor.h"

namespace karst::script {

FileRequest file_request(lua_State* lua) {
    FileRequest request{argument(lua, 1).text()};
    request.path = allowed_file(lua, request.name);
    ReadOptions& o = request.options;
    if (const Value table = argument(lua, 2); table.given()) {
        const auto file = [&](std::filesystem::path& path) {
            return [&path, lua](const Value& value) { path = allowed_file(lua, value.text()); };
        };
        table.read_keys({{"resolution", into(o.resolution)},
                         {"fill", into(o.fill)},
                         {"up", [&](const Value& value) { o.z_up = value.choice({"y", "z"}) == 1; }},
                         {"as",
                          [&](const Value& value) {
                              o.picture = static_cast<PictureUse>(1 + value.choice({"heights", "flat"}));
                          }},
                         {"height", into(o.height)},
                         {"color_map", file(o.color_map)},
                         {"blocks", file(o.blocks)}});
    }
    request.key =
        fmt::format("{}\n{} {} {} {} {}\n{}\n{}", request.path.string(), o.resolution, o.fill, o.z_up,
                    static_cast<int>(o.picture), o.height, o.color_map.string(), o.blocks.string());
    return request;
}

ReadingPause::~ReadingPause() {
    constexpr std::size_t free_files = 256;
    if (run_.stamps.size() + run_.model_files.size() <= free_files)
        run_.deadline += std::chrono::steady_clock::now() - start_;
}

ModelSet read_requested(lua_State* lua, const FileRequest& request) {
    VoxelFile file = must(lua, read_voxel_file(request.path, request.options));
    Run& run = run_of(lua);
    if (run.options.on_read) std::ranges::for_each(file.side_files, run.options.on_read);
    if (run.editor != nullptr && std::ranges::any_of(file.textures, [&](const auto& texture) {
            return !run.editor->world.scene().textures.contains(texture.first);
        }))
        file.warnings.emplace_back("it has plain colours here, since an edit script cannot add textures");
    run.textures.merge(file.textures);
    for (const std::string& warning : file.warnings) {
        if (run.options.print) run.options.print(fmt::format("warning: {}: {}", request.name, warning));
    }
    return std::move(file.content);
}

}  // namespace karst::script

#include "karst/script/scene_script.h"

#include "core/fail.h"
#include "script/bindings/bindings.h"
#include "script/runner.h"

namespace karst {
namespace {

Result<Scene> run_text(std::string_view text, std::string_view name,
                       std::optional<std::filesystem::path> folder, const ScriptOptions& options) {
    script::Run run{options, std::move(folder)};
    static_cast<void>(run.materials.add({.name = "default"}));
    Scene scene;
    const Result<> done = run_script(run, text, name, [&](lua_State* lua) -> Result<> {
        auto* const returned = static_cast<Scene*>(luaL_testudata(lua, -1, script::type_name<Scene>));
        if (returned == nullptr)
            return fail(ErrorCode::script, "{}: the script must end with 'return scene{{ shape = ... }}'",
                        name);
        scene = std::move(*returned);
        return {};
    });
    if (!done) return pass_on(done);
    scene.materials = std::move(run.materials);
    scene.textures = std::move(run.textures);
    scene.seed = options.seed;
    return scene;
}

}  // namespace

Result<Scene> read_scene(const std::filesystem::path& path, const ScriptOptions& options) {
    const auto file = script::read_script(path);
    if (!file) return pass_on(file);
    return run_text(file->text, path.string(), file->folder, options);
}

Result<Scene> run_scene(std::string_view text, std::string_view name, const ScriptOptions& options) {
    return run_text(text, name, std::nullopt, options);
}

std::vector<BuiltInScene> built_in_scenes() {
    return {
#include "built_in_scenes.inc"
    };
}

}  // namespace karst

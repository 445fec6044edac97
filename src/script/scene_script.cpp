#include "karst/script/scene_script.h"

#include "core/fail.h"
#include "core/file.h"
#include "script/arguments.h"

namespace karst {
namespace {

constexpr std::size_t max_text_bytes = std::size_t{16} << 20;
// Lua shortens long names in its messages, so it is given this one, and the real one is put in later.
constexpr std::string_view stand_in = "scene:";

int set_up(lua_State* lua) {
    script::open_libraries(lua);
    lua_pushglobaltable(lua);
    script::bind_fields(lua);
    script::bind_shapes(lua);
    script::bind_scene(lua);
    script::refuse_unknown_names(lua, "name");
    return 0;
}

std::string describe_failure(lua_State* lua, int status, std::string_view name) {
    if (status == LUA_ERRMEM)
        return fmt::format("{}: the scene needs more than {} MiB", name,
                           script::run_of(lua).options.memory_limit >> 20);
    const std::string_view message =
        lua_type(lua, -1) == LUA_TSTRING ? lua_tostring(lua, -1) : "the scene ended with an error";
    if (message.starts_with(stand_in))
        return fmt::format("{}:{:.500}", name, message.substr(stand_in.size()));
    return fmt::format("{}: {:.500}", name, message);
}

Result<Scene> run_text(std::string_view text, std::string_view name,
                       std::optional<std::filesystem::path> folder, const ScriptOptions& options) {
    if (text.size() > max_text_bytes)
        return fail("{}: a scene may be at most {} MiB long", name, max_text_bytes >> 20);
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
        return fail("{}: the file is UTF-16; save it as UTF-8", name);
    if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
    if (text.starts_with("#!")) text.remove_prefix(std::min(text.find('\n'), text.size()));

    script::Run run{options, std::move(folder), std::chrono::steady_clock::now() + options.time_limit};
    static_cast<void>(run.materials.add({.name = "default"}));
    const script::LuaState state = script::make_state(run);
    lua_State* const lua = state.get();
    if (lua == nullptr) return fail("{}: there is no memory to run the scene", name);
    lua_pushcfunction(lua, set_up);
    int status = lua_pcall(lua, 0, 0, 0);
    if (status == LUA_OK) status = luaL_loadbufferx(lua, text.data(), text.size(), "=scene", "t");
    if (status == LUA_OK) status = lua_pcall(lua, 0, 1, 0);
    if (status != LUA_OK) return fail("{}", describe_failure(lua, status, name));
    auto* const scene = static_cast<Scene*>(luaL_testudata(lua, -1, script::type_name<Scene>));
    if (scene == nullptr) return fail("{}: the script must end with 'return scene{{ shape = ... }}'", name);
    scene->materials = std::move(run.materials);
    return std::move(*scene);
}

}  // namespace

Result<Scene> read_scene(const std::filesystem::path& path, const ScriptOptions& options) {
    const auto bytes = read_file(path, max_text_bytes + 1);
    if (!bytes) return pass_on(bytes);
    std::error_code error;
    const std::filesystem::path folder =
        std::filesystem::canonical(std::filesystem::absolute(path, error).parent_path(), error);
    if (error) return fail("{}: cannot find its folder: {}", path.string(), error.message());
    return run_text(std::string(bytes->begin(), bytes->end()), path.string(), folder, options);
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

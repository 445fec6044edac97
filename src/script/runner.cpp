// Runs scenes and edit scripts. Each gets a new sandboxed Lua state with the bindings in it, and a Lua error
// becomes an `Error` with the script's name and line.
#include "core/fail.h"
#include "core/file.h"
#include "formats/numbers.h"
#include "formats/text.h"
#include "karst/script/edit_script.h"
#include "karst/script/scene_script.h"
#include "script/bindings/bindings.h"
#include "script/editor.h"
#include "world/world_state.h"

namespace karst::script {
namespace {

constexpr std::size_t max_text_bytes = std::size_t{16} << 20;
// Lua shortens long names in its messages, so it is given this one, and the real one is put in later.
constexpr std::string_view chunk_name_prefix = "scene:";

int set_up(lua_State* lua) {
    open_libraries(lua);
    lua_pushglobaltable(lua);
    bind_fields(lua);
    bind_shapes(lua);
    bind_materials(lua);
    bind_scene(lua);
    bind_textures(lua);
    bind_blocks(lua);
    bind_trees(lua);
    bind_models(lua);
    if (run_of(lua).editor != nullptr) bind_world(lua);
    refuse_unknown_names(lua, "name");
    return 0;
}

/// Lua's message handler. An error from inside the prelude gets the line of the script that called it.
int add_script_line(lua_State* lua) {
    const std::string_view message = lua_type(lua, 1) == LUA_TSTRING ? lua_tostring(lua, 1) : "";
    const std::size_t cause = message.find(": ");
    if (!message.starts_with("karst:") || cause == std::string_view::npos) return 1;
    lua_Debug frame{};
    for (int level = 0; lua_getstack(lua, level, &frame) != 0; ++level) {
        lua_getinfo(lua, "Sl", &frame);
        if (std::string_view(frame.source) != "=scene") continue;
        lua_pushstring(
            lua, fmt::format("{}{}{}", chunk_name_prefix, frame.currentline, message.substr(cause)).c_str());
        break;
    }
    return 1;
}

/// The error that ended a run. Its path is empty unless it is about a file that the script read.
Error failure_of_run(lua_State* lua, int status, std::string_view name) {
    const Run& run = run_of(lua);
    if (status == LUA_ERRMEM) {
        return {fmt::format("{}: the script needs more than {} MiB", name, run.options.memory_limit >> 20),
                ErrorCode::too_large};
    }
    Error error = run.raised;
    std::string_view message =
        lua_type(lua, -1) == LUA_TSTRING ? lua_tostring(lua, -1) : "the script ended with an error";
    if (!message.starts_with(chunk_name_prefix)) {
        error.message = fmt::format("{}: {:.500}", name, message);
        return error;
    }
    message.remove_prefix(chunk_name_prefix.size());
    error.message = fmt::format("{}:{:.500}", name, message);
    // Lua gives the line of a syntax error nowhere but in its message.
    if (error.path.empty()) error.line = parse_number<int>(message.substr(0, message.find(':'))).value_or(0);
    return error;
}

Result<> execute(Run& run, std::string_view text, std::string_view name,
                 const std::function<Result<>(lua_State*)>& finish) {
    if (text.size() > max_text_bytes)
        return fail(ErrorCode::too_large, "{}: a script may be at most {} MiB long", name,
                    max_text_bytes >> 20);
    const Result<std::string> plain = guarded(
        [&] { return plain_text({reinterpret_cast<const std::uint8_t*>(text.data()), text.size()}); });
    if (!plain) return tl::unexpected(in_context(std::string(name), plain.error()));
    text = *plain;
    if (text.starts_with("#!")) text.remove_prefix(std::min(text.find('\n'), text.size()));

    const LuaState state = make_state(run);
    lua_State* const lua = state.get();
    if (lua == nullptr)
        return fail(ErrorCode::out_of_memory, "{}: there is no memory to run the script", name);
    lua_pushcfunction(lua, add_script_line);
    lua_pushcfunction(lua, set_up);
    int status = lua_pcall(lua, 0, 0, 0);
    if (status == LUA_OK) status = luaL_loadbufferx(lua, text.data(), text.size(), "=scene", "t");
    if (status == LUA_OK) status = lua_pcall(lua, 0, 1, 1);
    if (status != LUA_OK) return tl::unexpected(failure_of_run(lua, status, name));
    return finish(lua);
}

struct ScriptFile {
    std::string text;
    std::filesystem::path folder;
};

Result<ScriptFile> read_script(const std::filesystem::path& path) {
    const auto bytes = read_file(path, max_text_bytes + 1);
    if (!bytes) return pass_on(bytes);
    std::error_code error;
    const std::filesystem::path folder =
        std::filesystem::canonical(std::filesystem::absolute(path, error).parent_path(), error);
    if (error) return fail_on(path, code_of(error), "cannot find its folder: {}", error.message());
    return ScriptFile{{bytes->begin(), bytes->end()}, folder};
}

/// Runs a text in a new state, and then `finish`, with what the text returned on top of the stack.
/// `name` stands for the text in errors.
Result<> run_script(Run& run, std::string_view text, std::string_view name,
                    const std::function<Result<>(lua_State*)>& finish) {
    return execute(run, text, name, finish).map_error([&](Error error) {
        if (error.code == ErrorCode::invalid_argument) error.code = ErrorCode::script;
        // Only a script that is a file has a folder.
        if (error.path.empty() && run.folder) error.path = name;
        return error;
    });
}

}  // namespace
}  // namespace karst::script

namespace karst {
namespace {

Result<Scene> run_text(std::string_view text, std::string_view name,
                       std::optional<std::filesystem::path> folder, const ScriptOptions& options) {
    script::Run run{options, std::move(folder)};
    static_cast<void>(run.materials.add({.name = "default"}));
    Scene scene;
    const Result<> done = script::run_script(run, text, name, [&](lua_State* lua) -> Result<> {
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

Result<> run_editor(script::Editor editor, const std::filesystem::path& path, const ScriptOptions& options) {
    const auto file = script::read_script(path);
    if (!file) return pass_on(file);
    script::Run run{.options = options,
                    .folder = file->folder,
                    .materials = editor.world.scene().materials,
                    .editor = &editor,
                    .textures = editor.world.scene().textures};
    return script::run_script(run, file->text, path.string(), [&](lua_State* lua) -> Result<> {
        if (lua_isuserdata(lua, -1) != 0)
            return fail(
                "{}: an edit script returns nothing; to change the world, call world:add(shape) and the like",
                path.string());
        return editor.commit();
    });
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

Result<> script::Editor::share(const MaterialTable& materials) const {
    for (std::size_t id = world.scene().materials.size(); id < materials.size(); ++id) {
        if (const auto added = world.add_material(materials[static_cast<MaterialId>(id)]); !added)
            return pass_on(added);
    }
    return {};
}

bool script::Editor::knows_blocks() const {
    return WorldParts::store(world).terrain()->block_named != nullptr;
}

Result<std::optional<MaterialId>> script::Editor::look_for(std::string_view name,
                                                           MaterialTable& materials) const {
    if (materials.find(name) || !knows_blocks()) return materials.find(name);
    return guarded([&] {
        must(share(materials));
        Terrain& terrain = *WorldParts::store(world).terrain();
        const std::optional<MaterialId> id = terrain.block_named({{}, &terrain.materials()}, name);
        adopt_materials(materials);
        return id;
    });
}

void script::Editor::adopt_materials(MaterialTable& materials) const {
    if (Store& store = WorldParts::store(world); knows_blocks()) {
        // Upkeep would otherwise read on in the background, and take ids that the script is giving out.
        store.terrain()->reduce_all();
        store.take_new_materials();
    }
    if (world.scene().materials.size() > materials.size()) materials = world.scene().materials;
}

Result<> script::Editor::commit() {
    if (std::exchange(has_models, false)) {
        // A world whose models cannot be drawn must not be saved.
        if (const auto posed = Snapshot().with_models(edit.models()); !posed) return pass_on(posed);
    }
    if (Result<> done = world.commit(edit); !done) return done;
    ++commits;
    for (const std::shared_ptr<const Change>& change : changes.read()) {
        if (server == nullptr) disturbance.add(*change);
    }
    return store();
}

Result<> script::Editor::store() const {
    if (server != nullptr) return server->confirm();
    if (!world.unsaved() || world.path().empty()) return {};
    return on_commit == OnCommit::save ? world.save() : world.flush();
}

Result<> run_edit_script(World& world, const std::filesystem::path& path, const ScriptOptions& options,
                         OnCommit on_commit) {
    return run_editor({world, on_commit}, path, options);
}

Result<> run_edit_script(World& world, const std::filesystem::path& path, const ScriptOptions& options,
                         const ScriptServer& server) {
    if (!server.confirm || !server.wait) return fail("a script's server needs both of its functions");
    return run_editor({world, OnCommit::save, &server}, path, options);
}

}  // namespace karst

#include "karst/script/edit_script.h"

#include "core/fail.h"
#include "script/editor.h"
#include "script/runner.h"

namespace karst {

Result<> script::Editor::share(const MaterialTable& materials) const {
    for (std::size_t id = world.scene().materials.size(); id < materials.size(); ++id) {
        if (const auto added = world.add_material(materials[static_cast<MaterialId>(id)]); !added)
            return pass_on(added);
    }
    return {};
}

Result<> script::Editor::commit() {
    if (std::exchange(has_models, false)) {
        // A world whose models cannot be drawn must not be saved.
        if (const auto posed = Snapshot().with_models(edit.models()); !posed) return pass_on(posed);
    }
    if (Result<> done = world.commit(edit); !done) return done;
    ++commits;
    if (!world.unsaved() || world.path().empty()) return {};
    return on_commit == OnCommit::save ? world.save() : world.flush();
}

Result<> run_edit_script(World& world, const std::filesystem::path& path, const ScriptOptions& options,
                         OnCommit on_commit) {
    const auto file = script::read_script(path);
    if (!file) return pass_on(file);
    script::Editor editor{world, on_commit};
    script::Run run{.options = options,
                    .folder = file->folder,
                    .materials = world.scene().materials,
                    .editor = &editor,
                    .textures = world.scene().textures};
    return run_script(run, file->text, path.string(), [&](lua_State* lua) -> Result<> {
        if (lua_isuserdata(lua, -1) != 0)
            return fail(
                "{}: an edit script returns nothing; to change the world, call world:add(shape) and the like",
                path.string());
        return editor.commit();
    });
}

}  // namespace karst

// Worlds, their edits and their saves.
#include "bindings/arrays.h"

namespace karst::python {
namespace {

using Counts = std::map<MaterialId, std::int64_t>;
using Changes = std::pair<Counts, Counts>;

/// The world itself keeps the edit, so that closing the world ends it.
struct EditHandle {
    std::shared_ptr<Source> source;
    std::uint64_t number = 0;

    /// Calls `work(Edit&, World&)`, as `Source::ask` does.
    template <class Work>
    [[nodiscard]] auto ask(Work work) const {
        return source->ask([&](io::Input& input) {
            const auto found = source->edits().find(number);
            if (found == source->edits().end())
                throw Exception(ErrorCode::invalid_argument, "the edit has been committed or discarded");
            return work(found->second, world_of(input));
        });
    }
};

/// Makes a method of the world out of `work(World&, Args...)`.
template <class Value, class... Args>
auto on_world(Value (*work)(World&, Args...)) {
    return [work](Source& self, Args... args) {
        return self.ask([&](io::Input& input) { return work(world_of(input), args...); });
    };
}

/// Makes a method of an edit out of `brush(Edit&, Args...)`.
template <class... Args>
auto on_edit(Result<Tally> (*brush)(Edit&, Args...)) {
    return [brush](const EditHandle& self, Args... args) {
        Tally tally = self.ask([&](Edit& edit, World&) { return must(brush(edit, args...)); });
        return Changes(std::move(tally.added), std::move(tally.removed));
    };
}

/// `make(WorldOptions)` gives the world.
template <class Make>
std::shared_ptr<Source> new_world(Make make) {
    return run_long({}, [&](Task&) {
        std::unique_ptr<JobSystem> jobs = make_thread_pool();
        io::Input input{.path = "world",
                        .kind = io::InputKind::scene,
                        .world = must(make(WorldOptions{.jobs = jobs.get()}))};
        return std::make_shared<Source>(std::move(input), std::move(jobs));
    });
}

std::shared_ptr<Source> world_of_shape(const field::Shape& shape,
                                       const std::vector<TexturedMaterial>& materials, bool smooth,
                                       std::uint32_t seed) {
    return new_world([&](const WorldOptions& options) {
        Scene scene = scene_with(materials);
        scene.shape = shape;
        scene.smooth = smooth;
        scene.seed = seed;
        return World::create(std::move(scene), options);
    });
}

std::shared_ptr<Source> world_of_asset(Source& asset) {
    return new_world([&](const WorldOptions& options) {
        return asset.use(
            [&](io::Input& input) { return World::create(must(input.volume()), input.scene(), options); });
    });
}

Changes paste_ids(const EditHandle& self, const VoxelIds& ids, VoxelPos corner, bool with_air) {
    const std::size_t material_count =
        self.ask([](Edit&, World& world) { return world.scene().materials.size(); });
    const Clip clip{run_long({}, [&](Task& task) { return volume_of(ids, {}, material_count, task); }),
                    glm::ivec3(ids.shape(0), ids.shape(1), ids.shape(2))};
    Tally tally =
        self.ask([&](Edit& edit, World&) { return must(edit.paste(clip, corner, {.with_air = with_air})); });
    return {std::move(tally.added), std::move(tally.removed)};
}

void bind_edits(nb::module_& module) {
    using Ids = const std::vector<MaterialId>&;
    nb::class_<EditHandle>(module, "Edit")
        .def("get",
             [](const EditHandle& self, VoxelPos p) {
                 return self.ask([&](Edit& edit, World&) { return must(edit.get(p)); });
             })
        .def("set", on_edit(+[](Edit& edit, VoxelPos p, MaterialId id) {
                 return edit.set(p, id).map([] { return Tally(); });
             }))
        .def("add", on_edit(+[](Edit& edit, const field::Shape& shape, Ids only) {
                 return edit.add(shape, {.only = only});
             }))
        .def("carve", on_edit(+[](Edit& edit, const field::Shape& shape, Ids only) {
                 return edit.carve(shape, {.only = only});
             }))
        .def("paint", on_edit(+[](Edit& edit, const field::Shape& shape, MaterialId id, Ids only) {
                 return edit.paint(shape, id, {.only = only});
             }))
        .def("smooth", on_edit(+[](Edit& edit, const field::Shape& shape, float strength) {
                 return edit.smooth(shape, {.strength = strength});
             }))
        .def("flood", on_edit(+[](Edit& edit, VoxelPos start, MaterialId id, Box within) {
                 return edit.flood(start, id, {.within = within});
             }))
        .def("paste", paste_ids)
        .def("commit",
             [](const EditHandle& self) {
                 static_cast<void>(self.ask([&](Edit& edit, World& world) {
                     must(world.commit(edit));
                     // With no loader, only this keeps the journal going and moves edited chunks out of
                     // memory.
                     world.update();
                     return self.source->edits().erase(self.number);
                 }));
             })
        .def("discard", [](const EditHandle& self) {
            self.source->ask([&](io::Input&) { return self.source->edits().erase(self.number); });
        });
    module.def("begin_edit", [](const std::shared_ptr<Source>& source) {
        return EditHandle{
            source, source->ask([&](io::Input& input) { return source->add_edit(world_of(input).edit()); })};
    });
}

}  // namespace

void bind_worlds(nb::module_& module) {
    bind_edits(module);
    module.def("world_of_shape", world_of_shape);
    module.def("world_of_asset", world_of_asset);
    module.def("close", [](Source& self, bool discard) { run_unlocked([&] { self.close(discard); }); });
    module.def("get", on_world(+[](World& world, VoxelPos p) { return must(world.edit().get(p)); }));
    module.def("undo", on_world(+[](World& world) { return must(world.undo()); }));
    module.def("redo", on_world(+[](World& world) { return must(world.redo()); }));
    module.def("revision", on_world(+[](World& world) { return world.revision(); }));
    module.def("unsaved", on_world(+[](World& world) { return world.unsaved(); }));
    module.def("find_material", on_world(+[](World& world, const std::string& name) {
                   return world.scene().materials.find(name);
               }));
    module.def("add_material", on_world(+[](World& world, const TexturedMaterial& entry) {
                   const MaterialId id = must(world.add_material(entry.material));
                   Edit edit = world.edit();
                   for (const auto& [name, picture] : entry.textures) {
                       if (!world.scene().textures.contains(name)) edit.set_texture(name, picture);
                   }
                   if (!edit.empty()) must(world.commit(edit, {.undoable = false}));
                   return id;
               }));
    module.def("path", on_world(+[](World& world) {
                   return world.path().empty() ? std::nullopt : std::optional(world.path());
               }));
    module.def(
        "save",
        [](Source& self, const std::optional<std::filesystem::path>& path, bool replace) {
            run_unlocked([&] {
                self.use([&](io::Input& input) {
                    must(path ? world_of(input).save_as(*path, {replace}) : world_of(input).save());
                });
            });
        },
        nb::arg("source"), nb::arg("path").none(), nb::arg("replace"));
}

}  // namespace karst::python

// Opens and writes assets and worlds, and answers what both can be asked.
#include "bindings/arrays.h"
#include "karst/io/document.h"
#include "karst/io/export.h"

namespace karst::python {
namespace {

using SourceAndLines = std::pair<std::shared_ptr<Source>, std::vector<Text>>;

SourceAndLines open_source(const std::filesystem::path& path, io::InputOptions options,
                           const Progress& progress) {
    return run_long(progress, [&](Task& task) {
        std::unique_ptr<JobSystem> jobs = make_thread_pool();
        std::vector<std::string> lines;
        options.world.jobs = jobs.get();
        // A world may keep these, so only the inputs that are read within this call get them.
        if (io::kind_of(path) == io::InputKind::scene)
            options.print = [&](std::string_view line) { lines.emplace_back(line); };
        if (io::kind_of(path) == io::InputKind::file) {
            options.reading.on_allocate = [&](std::uint64_t) -> Result<> {
                if (task.report(0)) return {};
                return tl::unexpected(Error{"the reading was cancelled", ErrorCode::cancelled});
            };
        }
        io::Input input = must(io::open(path, options));
        if (input.file) {
            jobs.reset();
            for (const std::string& line : input.file->warnings) lines.push_back(path.string() + ": " + line);
        }
        return SourceAndLines(std::make_shared<Source>(std::move(input), std::move(jobs)), texts_of(lines));
    });
}

/// A world's asset, if it is only that, or else its terrain. Also tells whether that left out any models.
std::pair<std::shared_ptr<Source>, bool> asset_from(io::Input& input, const std::optional<Box>& region,
                                                    int frame, Task& task) {
    const std::shared_ptr<const ModelSet> whole = input.world ? must(io::asset_of(*input.world)) : nullptr;
    ModelSet content;
    if (whole) {
        content =
            region ? ModelSet::of(must(whole->flatten(frame)).cropped(*region), whole->materials) : *whole;
    } else {
        Volume voxels = voxels_of(input, region, frame, task);
        content = ModelSet::of(std::move(voxels), input.scene().materials);
    }
    const Scene scene = input.scene();
    content.textures = visible_textures(whole ? &whole->textures : nullptr, scene.textures);
    io::Input asset{.path = input.path,
                    .kind = whole ? io::InputKind::save : io::InputKind::file,
                    .file = VoxelFile{"Karst asset", std::move(content)}};
    return {std::make_shared<Source>(std::move(asset)), !whole && !scene.models.instances().empty()};
}

std::vector<TexturedMaterial> materials_of(io::Input& input) {
    const Scene scene = input.scene();
    std::vector<TexturedMaterial> materials(scene.materials.size());
    for (std::size_t id = 0; id < materials.size(); ++id) {
        TexturedMaterial& entry = materials[id];
        entry.material = scene.materials[static_cast<MaterialId>(id)];
        const auto keep = [&](const std::string& name) {
            if (const auto found = scene.textures.find(name); found != scene.textures.end())
                entry.textures.insert(*found);
        };
        for (const std::string& name : entry.material.textures) keep(name);
        for (const ShapeFace& face : entry.material.faces) keep(face.texture);
    }
    return materials;
}

std::vector<Text> write_source(Source& source, const std::filesystem::path& path, io::ExportOptions options,
                               const Progress& progress) {
    return run_long(progress, [&](Task& task) {
        const std::unique_ptr<JobSystem> jobs = make_thread_pool();
        options.mesh.jobs = jobs.get();
        options.mesh.progress = task.reporter();
        OutputRule rule(options.replace ? OutputRule::Replace::anything : OutputRule::Replace::nothing,
                        "replace=True allows that");
        options.rule = &rule;
        return source.use([&](io::Input& input) {
            if (input.world) rule.add_input(input.world->path());
            if (input.kind == io::InputKind::minecraft) rule.add_input(input.path);
            return texts_of(must(io::write(path, input, options)).warnings);
        });
    });
}

std::pair<int, int> frames_of(io::Input& input) {
    if (!input.file) return {0, world_of(input).scene().models.frame_count() - 1};
    const FrameRange range = input.file->content.frames();
    return {range.first, range.last};
}

}  // namespace

void bind_files(nb::module_& module) {
    using namespace nb::literals;
    using Path = const std::filesystem::path&;
    nb::class_<Source>(module, "Source")
        .def("is_world",
             [](Source& self) { return self.ask([](io::Input& input) { return input.world.has_value(); }); })
        .def("materials", [](Source& self) { return self.ask(materials_of); })
        .def("frames", [](Source& self) { return self.ask(frames_of); })
        .def("take_problems",
             [](Source& self) {
                 return self.ask([](io::Input& input) {
                     std::vector<Text> lines;
                     if (!input.world) return lines;
                     for (Error& problem : input.world->take_problems())
                         lines.push_back({std::move(problem.message)});
                     return lines;
                 });
             })
        .def(
            "to_asset",
            [](Source& self, const std::optional<Box>& region, int frame, const Progress& progress) {
                return run_long(progress, [&](Task& task) {
                    return self.use([&](io::Input& input) { return asset_from(input, region, frame, task); });
                });
            },
            "region"_a.none(), "frame"_a, "progress"_a.none())
        .def(
            "write",
            [](Source& self, Path path, bool replace, const std::optional<Box>& region,
               std::optional<int> frame, std::optional<bool> smooth, bool watertight, float simplify,
               double scale, const Progress& progress) {
                io::ExportOptions options{
                    .replace = replace,
                    .region = region,
                    .frame = frame,
                    .mesh = {.watertight = watertight, .simplify = simplify, .scale = scale}};
                if (smooth) options.mesher = *smooth ? Mesher::smooth : Mesher::blocks;
                return write_source(self, path, options, progress);
            },
            "path"_a, "replace"_a, "region"_a.none(), "frame"_a.none(), "smooth"_a.none(), "watertight"_a,
            "simplify"_a, "scale"_a, "progress"_a.none());

    module.def(
        "open_source",
        [](Path path, bool writable, std::uint32_t seed, int resolution, bool fill, int height,
           const std::string& dimension, const std::vector<std::filesystem::path>& resource_packs,
           const Progress& progress) {
            return open_source(path,
                               {.reading = {.resolution = resolution,
                                            .fill = fill,
                                            .height = height,
                                            .resource_packs = resource_packs},
                                .seed = seed,
                                .save = {.read_only = !writable},
                                .minecraft = {.dimension = dimension}},
                               progress);
        },
        "path"_a, "writable"_a = false, "seed"_a = 0, "resolution"_a = ReadOptions().resolution,
        "fill"_a = false, "height"_a = 0, "dimension"_a = "", "resource_packs"_a = nb::tuple(),
        "progress"_a = nb::none());
}

}  // namespace karst::python

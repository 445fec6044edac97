#include "karst/io/export.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "formats/vox/vox_reader.h"
#include "io/large_worlds.h"
#include "io/naming.h"
#include "io/region.h"
#include "io/vox_export.h"
#include "karst/formats/schematic_file.h"
#include "karst/io/document.h"
#include "karst/save/check.h"
#include "voxel/graph/posing.h"
#include "world/sole_asset.h"

namespace karst::io {
namespace {

using Lines = std::vector<std::string>;

/// One export, whose output has passed its rule. Failures throw.
class Exporter {
public:
    Exporter(std::filesystem::path path, const ExportOptions& options)
        : path_(std::move(path)),
          kind_(must(output_kind_of(path_))),
          options_(options),
          frame_(options.frame.value_or(0)),
          replace_(options.rule != nullptr ? options.rule->may_replace() : options.replace),
          plain_rule_(replace_ ? OutputRule::Replace::anything : OutputRule::Replace::nothing) {
        must(check_output(path_, rule()));
    }

    void write_world(World& world) {
        const bool is_copy = kind_ == OutputKind::save && !options_.region;
        if (const std::shared_ptr<const ModelSet> asset = is_copy ? nullptr : must(asset_of(world))) {
            write_asset(world, *asset);
            return;
        }
        switch (kind_) {
            case OutputKind::mesh: world_as_mesh(world); break;
            case OutputKind::vox:
            case OutputKind::schematic: world_as_voxels(world); break;
            case OutputKind::save:
                if (options_.region || is_from_minecraft(world)) {
                    World part = part_of(world, options_.region.value_or(Box::world()));
                    save(part);
                } else {
                    save(world);
                }
        }
    }

    void write_input(Input& input) {
        if (input.file) {
            write_file(input, *input.file,
                       input.file->format.starts_with("MagicaVoxel") || input.kind != InputKind::file);
        } else if (input.kind == InputKind::scene && kind_ == OutputKind::save && options_.region &&
                   is_pristine(input)) {
            // Its shape can be cut, which costs nothing whatever the region's size.
            Scene scene = input.scene();
            warn(drop_models_outside(*options_.region, scene.models));
            scene.shape = intersect(scene.shape, field::box_of(*options_.region));
            World part = must(about(input.path, World::create(std::move(scene))));
            save(part);
        } else if (input.world) {
            write_world(*input.world);
        }
    }

    ExportReport report;

private:
    [[nodiscard]] const OutputRule& rule() const {
        return options_.rule != nullptr ? *options_.rule : plain_rule_;
    }

    void warn(const Lines& lines, const std::string& prefix = {}) {
        for (const std::string& line : lines) report.warnings.push_back(prefix + line);
    }

    void warn_of_output(const Lines& lines) { warn(lines, path_.string() + ": "); }

    // The writers.

    void save(World& world) {
        must(world.save_copy(path_, {.replace = replace_}));
        for (Error& problem : world.take_problems()) report.warnings.push_back(std::move(problem.message));
        if (!world.path().empty() && !check_save(path_).value_or(SaveReport()).damage.empty())
            warn_of_output({"it has the damaged records of the input"});
    }

    /// An artist's own .vox stays where it is, wherever that may be.
    void vox(ModelSet set, bool may_move = true) {
        const Lines placing = fit_into_editor(set, may_move);
        warn_of_output(must(write_vox(path_, set, {.replace = replace_})));
        warn_of_output(placing);
    }

    void schematic(const Volume& voxels, const ModelSet& looks) {
        warn_of_output(
            must(write_schematic(path_, voxels, looks.materials, looks.textures, {.replace = replace_})));
    }

    [[nodiscard]] bool animates() const {
        return mesh_format_of(path_) == MeshFormat::glb && !options_.frame;
    }

    void note_one_frame(int frames) {
        if (frames > 1 && !options_.frame)
            report.notes.push_back(
                fmt::format("{}: it has only one of the {} frames", path_.string(), frames));
    }

    void mesh(const MeshContent& content, Mesher mesher, Mesher model_mesher) {
        MeshFileOptions settled = options_.mesh;
        settled.mesher = mesher;
        settled.model_mesher = model_mesher;
        settled.rule = &rule();
        warn(must(write_mesh(path_, content, settled)).warnings);
    }

    // Worlds.

    Box region_with_materials(World& world) const {
        const Box region = region_or_all(world, options_.region);
        if (is_from_minecraft(world)) find_materials(world, region);
        return region;
    }

    void world_as_mesh(World& world) {
        const Scene& scene = world.scene();
        const Box region = region_with_materials(world);
        const auto read = [&world, known = scene.materials.size()](const Box& box) {
            return world.volume(box).map([&](const Volume& voxels) {
                if (world.scene().materials.size() == known) return voxels;
                // The game has placed blocks of a new kind since the export began.
                std::vector<MaterialId> ids(world.scene().materials.size());
                std::iota(ids.begin(), ids.begin() + static_cast<std::ptrdiff_t>(known), air);
                return voxels.remapped(ids);
            });
        };
        if (!animates()) note_one_frame(scene.models.frame_count());
        mesh({.terrain = {.read = read, .extent = extent_of(world, region), .has_distances = scene.smooth},
              .models = scene.models,
              .materials = scene.materials,
              .textures = scene.textures,
              .region = region,
              .frame = frame_,
              .frames_per_second = animates() ? options_.frames_per_second : 0},
             options_.mesher.value_or(scene.smooth ? Mesher::smooth : Mesher::blocks),
             options_.mesh.model_mesher);
    }

    void world_as_voxels(World& world) {
        const Box region = region_with_materials(world);
        const char* const format = kind_ == OutputKind::vox ? ".vox" : ".schem";
        Lines lost;
        ModelSet gathered = gather_for_vox(must(world.volume(region)), world.scene(), region, frame_, lost);
        if (kind_ == OutputKind::vox) {
            vox(std::move(gathered));
        } else {
            schematic(must(gathered.flatten()), gathered);
        }
        if (world.scene().smooth)
            lost.push_back(fmt::format("a {} has no smooth surface; the terrain is kept as blocks", format));
        lost.push_back(fmt::format("a {} keeps no light, camera or generator", format));
        warn_of_output(lost);
        warn_of_lost_data(world, region);
    }

    void warn_of_lost_data(World& world, const Box& region) {
        if (!must(world.data_in(region)).empty() ||
            std::ranges::any_of(must(world.data_keys()), [](const std::string& key) {
                return !key.starts_with("karst.") || key == "karst.bitmaps";
            }))
            warn_of_output({fmt::format("a {} keeps none of the data that a game or a script has stored",
                                        extension_of(path_))});
    }

    static void copy_data(World& world, const Box& region, Edit& edit) {
        for (const std::string& key : must(world.data_keys())) edit.set_data(key, must(world.data(key)));
        for (auto& [position, bytes] : must(world.data_in(region)))
            must(edit.set_data_at(position, std::move(bytes)));
    }

    /// A world of its own, with the region's voxels in place of the generator.
    World part_of(World& world, const Box& region) {
        const bool streams = is_from_minecraft(world);
        const Volume voxels = streams ? Volume() : must(world.volume(region));
        Scene scene = world.scene();
        warn(drop_models_outside(region, scene.models));
        // The start of a Minecraft world may be far from the part.
        if (streams && scene.camera && !region.contains(VoxelPos::from(scene.camera->target)))
            scene.camera.reset();
        World part = must(World::create(voxels, std::move(scene)));
        if (streams) copy_terrain(world, region, part);
        Edit edit = part.edit();
        if (streams) edit.set_data(converted_minecraft_key, "1");
        copy_data(world, region, edit);
        for (const auto& [id, body] : world.bodies()) {
            if (part.models().instances().contains(id)) edit.set_body(id, body);
        }
        const auto is_in_part = [&](const JointEnd& end) {
            return end.body != InstanceId() ? part.models().instances().contains(end.body)
                                            : !end.voxel || region.contains(*end.voxel);
        };
        for (const auto& [id, joint] : world.joints()) {
            if (std::ranges::all_of(joint.ends, is_in_part)) must(edit.add_joint(joint));
        }
        must(part.commit(edit));
        return part;
    }

    /// Whether a scene's world is still what its script made. A host may have edited it since it was opened.
    static bool is_pristine(Input& input) {
        if (!input.world || !input.world->path().empty()) return false;
        return input.world->revision() == 0;
    }

    // Files.

    /// As the asset's own file would be written.
    void write_asset(World& world, const ModelSet& asset) {
        const Scene& scene = world.scene();
        const VoxelFile file{.content = with_named_textures(asset, scene.textures),
                             .left_out = unused_vox_parts(asset)};
        Input input{.path = path_, .file = file};
        if (kind_ == OutputKind::save) {
            save_part_of_asset(world, input, file);
            return;
        }
        write_file(input, file, true);
        if (scene.lighting != Lighting()) warn_of_output({"the world's light is left out"});
        if (!must(world.data(picture_setup_key)).empty())
            warn_of_output({"the picture setup, with its cameras, is left out"});
        if (kind_ != OutputKind::mesh) warn_of_lost_data(world, Box::world());
    }

    /// The asset's voxels become terrain, and its world's light, textures and data go with them.
    void save_part_of_asset(World& world, Input& input, const VoxelFile& file) {
        report_left_out(input.path, file, false);
        const Volume voxels = must(input.volume(options_.region, frame_));
        report_flattening(input.path, file.content);
        Scene scene = world.scene();
        scene.models = {};
        scene.materials = file.content.materials;
        scene.textures = visible_textures(&file.content.textures, scene.textures);
        World part = must(World::create(voxels, std::move(scene)));
        Edit edit = part.edit();
        copy_data(world, options_.region.value_or(Box::world()), edit);
        must(part.commit(edit));
        save(part);
    }

    /// `from_vox` is for an artist's own work, which a .vox keeps whole and where it is.
    void write_file(Input& input, const VoxelFile& file, bool from_vox) {
        const bool whole_vox = kind_ == OutputKind::vox && !options_.region && !options_.frame;
        // What Karst does not use of a .vox travels with the asset, and goes back into one.
        if (!(whole_vox && from_vox)) report_left_out(input.path, file, whole_vox);
        if (kind_ == OutputKind::mesh) {
            const Mesher mesher = options_.mesher.value_or(Mesher::blocks);
            mesh(content_of(input, file.content), mesher, mesher);
            return;
        }
        if (whole_vox) {
            vox(file.content, !from_vox);
            return;
        }
        Volume voxels = must(input.volume(options_.region, frame_));
        report_flattening(input.path, file.content);
        if (kind_ == OutputKind::vox) {
            ModelSet flat = ModelSet::of(std::move(voxels), file.content.materials);
            flat.textures = file.content.textures;
            vox(std::move(flat), !from_vox);
            return;
        }
        if (kind_ == OutputKind::schematic) {
            schematic(voxels, file.content);
            return;
        }
        World world = must(about(input.path, World::create(voxels, input.scene())));
        save(world);
    }

    /// Only glTF has a hierarchy. Elsewhere, and for one skin or a region, a file's models become one volume.
    [[nodiscard]] MeshContent content_of(Input& input, const ModelSet& set) {
        const std::string name = input.path.stem().string();
        if (mesh_format_of(path_) != MeshFormat::glb || options_.mesh.watertight || options_.region) {
            note_one_frame(set.frame_count());
            note_merging(input.path, set);
            return {.terrain = VoxelSource::of(must(input.volume({}, frame_))),
                    .terrain_name = name,
                    .materials = set.materials,
                    .textures = set.textures,
                    .region = options_.region.value_or(Box::world())};
        }
        Instance whole{.name = name};
        MeshContent content;
        if (animates() && set.frame_count() > 1) {
            content.frames_per_second = options_.frames_per_second;
        } else {
            // A placed model loops, but a file shows the very frame that is asked for.
            whole.playback.range = FrameRange{frame_, frame_};
        }
        whole.model = must(content.models.add(set));
        must(content.models.place(whole));
        return content;
    }

    void report_left_out(const std::filesystem::path& input, const VoxelFile& file, bool keeps_nodes) {
        const ModelSet& set = file.content;
        Lines things = file.left_out;
        const auto hidden = [&](const Instance& node) { return is_hidden(set, node); };
        if (!keeps_nodes && set.layers.size() > 1) things.emplace_back("layers");
        if (!keeps_nodes && std::ranges::any_of(set.nodes, hidden)) things.emplace_back("hidden objects");
        if (!things.empty())
            report.notes.push_back(fmt::format("{}: left out {}", input.string(), fmt::join(things, "; ")));
    }

    void report_flattening(const std::filesystem::path& input, const ModelSet& set) {
        if (set.frame_count() > 1)
            warn({fmt::format("only frame {} is kept; a scene can place the animation as a model", frame_)});
        note_merging(input, set);
    }

    void note_merging(const std::filesystem::path& input, const ModelSet& set) {
        if (must(set.at_frame(frame_)).size() > 1)
            report.notes.push_back(
                fmt::format("{}: its models become one volume, without their names", input.string()));
    }

    std::filesystem::path path_;
    OutputKind kind_;
    const ExportOptions& options_;
    int frame_;
    bool replace_;
    OutputRule plain_rule_;  // For options that have none.
};

Result<ExportReport> run_export(const std::filesystem::path& path, const ExportOptions& options,
                                const std::function<void(Exporter&)>& work) {
    return about(path, guarded([&] {
                     Exporter exporter(path, options);
                     work(exporter);
                     return std::move(exporter.report);
                 }));
}

}  // namespace

Result<OutputKind> output_kind_of(const std::filesystem::path& path) {
    if (extension_of(path) == ".karst") return OutputKind::save;
    if (extension_of(path) == ".vox") return OutputKind::vox;
    if (extension_of(path) == ".schem") return OutputKind::schematic;
    if (mesh_format_of(path)) return OutputKind::mesh;
    return fail_on(path, ErrorCode::wrong_format, "the output's name must end in {}", output_formats);
}

Result<> check_output(const std::filesystem::path& path, const OutputRule& rule) {
    return output_kind_of(path).and_then([&](OutputKind kind) {
        return kind == OutputKind::mesh ? check_mesh_path(path, rule) : rule.check(path);
    });
}

Result<ExportReport> write(const std::filesystem::path& path, World& world, const ExportOptions& options) {
    return run_export(path, options, [&](Exporter& exporter) { exporter.write_world(world); });
}

Result<ExportReport> write(const std::filesystem::path& path, Input& input, const ExportOptions& options) {
    return run_export(path, options, [&](Exporter& exporter) { exporter.write_input(input); });
}

}  // namespace karst::io

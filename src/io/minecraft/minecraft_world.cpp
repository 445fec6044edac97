// A save of such a world holds only the edits. The generator's settings tell where the rest is.
#include "io/minecraft/minecraft_world.h"

#include <fmt/format.h>
#include <xxhash.h>

#include "core/files/file_set.h"
#include "formats/minecraft/anvil/world_layout.h"
#include "io/minecraft/start_view.h"
#include "io/naming.h"
#include "karst/core/files.h"
#include "karst/core/version.h"
#include "save/codecs/archive.h"
#include "save/codecs/scene_codec.h"
#include "world/store/content_records.h"
#include "world/world_state.h"

namespace karst::io {
namespace {

namespace fs = std::filesystem;
using namespace minecraft;

/// Raise it when the same regions give other coarse columns.
constexpr int rule_of_coarse_columns = 1;

/// All that it takes to open a world again. The paths are absolute.
struct WorldAddress {
    std::string path, dimension, blocks;
    std::vector<std::string> resource_packs;
};

void describe(auto& archive, WorldAddress& address) {
    archive.fields(address.path, address.dimension, address.blocks, address.resource_packs);
}

std::string absolute_text(const fs::path& path) {
    std::error_code ignored;
    return path.empty() ? "" : fs::absolute(path, ignored).lexically_normal().string();
}

/// Stands for a world and for how its blocks look, which decides what fills a coarse cell.
std::uint64_t cache_key_of(const WorldAddress& address, const WorldLayout& layout) {
    std::set<std::string> lines{fmt::format("{} {} {} {}", rule_of_coarse_columns, version(),
                                            layout.address.string(), layout.dimension)};
    std::vector<std::string> looks = address.resource_packs;
    looks.push_back(address.blocks);
    for (std::size_t i = 0; i < looks.size(); ++i) {
        std::error_code error;
        const auto add = [&](const fs::path& path) {
            std::error_code ignored;
            lines.insert(fmt::format("{} {} {}", i, path.string(),
                                     last_write_time(path, ignored).time_since_epoch().count()));
        };
        add(looks[i]);
        for (fs::recursive_directory_iterator entry(looks[i], error), end; entry != end;
             entry.increment(error))
            add(entry->path());
    }
    const std::string text = fmt::to_string(fmt::join(lines, "\n"));
    return XXH3_64bits(text.data(), text.size());
}

bool lies_in(const fs::path& path, const fs::path& folder) {
    const fs::path real = real_path(path);
    return std::ranges::mismatch(folder, real).in1 == folder.end();
}

MaterialSink sink_of(const ChunkRequest& request) {
    return [&request](const Material& material, const Textures& pictures) {
        return must(request.material(material, pictures));
    };
}

/// Gives the blocks that a save has already the looks of other packs or tables. Its own materials keep
/// theirs.
void restyle_blocks(World& world, const ReadOptions& looks) {
    BlockCatalog catalog(looks);
    Edit edit = world.edit();
    const MaterialTable& saved = world.scene().materials;
    for (std::size_t number = 1; number < saved.size(); ++number) {
        const auto id = static_cast<MaterialId>(number);
        std::ignore =
            catalog.block_named(saved[id].name, [&](const Material& material, const Textures& pictures) {
                for (const auto& [name, picture] : pictures) edit.set_texture(name, picture);
                const std::optional<MaterialId> known = saved.find(material.name);
                if (known) edit.set_material(*known, material);
                return known.value_or(air);
            });
    }
    must(world.commit(edit, {.undoable = false}));
}

/// One open dimension. The generator and the input share it.
class MinecraftSource {
public:
    MinecraftSource(const WorldAddress& address, WorldLayout layout, const InputOptions& options)
        : address_(address),
          facts_{.dimension = layout.dimension,
                 .dimensions = layout.dimensions,
                 .regions = layout.regions.size()},
          level_(read_level_info(*layout.tree, layout.root)) {
        const auto& on_read = options.reading.on_read ? options.reading.on_read : options.on_read;
        if (on_read) on_read(layout.own_place);
        address_.path = layout.address.string();
        address_.dimension = layout.dimension;
        const ReadOptions looks{
            .blocks = address.blocks,
            .resource_packs = {address.resource_packs.begin(), address.resource_packs.end()},
            .on_read = on_read};
        const MinecraftOptions& given = options.minecraft;
        const fs::path cache =
            given.cache_folder.empty() ? user_cache_folder() / "minecraft" : given.cache_folder;
        const bool may_cache = !lies_in(cache, layout.own_place);
        if (!may_cache) warn("the cache would lie in the world's folder, so there is none");
        const std::uint64_t key = cache_key_of(address, layout);
        columns_ = std::make_unique<minecraft::Columns>(layout.tree, std::move(layout.regions), looks, cache,
                                                        key, may_cache ? given.cache_bytes : 0);
    }

    /// Only before any other thread has it.
    void warn(std::string message) { warnings_.push_back({std::move(message), ErrorCode::damaged}); }

    /// With a camera, light, and the materials that were needed to choose those.
    Scene first_scene() {
        Scene scene;
        const MaterialSink sink = [&](const Material& material, const Textures& pictures) {
            scene.textures.insert(pictures.begin(), pictures.end());
            return must(scene.materials.add(material));
        };
        if (level_.warning) warn(*level_.warning);
        if (!set_start_view(scene, *columns_, sink, facts_.dimension, level_.starts))
            warn("no terrain was found in its largest regions, so the view starts at the origin");
        return scene;
    }

    [[nodiscard]] MinecraftFacts facts() const {
        MinecraftFacts facts = facts_;
        facts.name = level_.name;
        facts.version = level_.version;
        facts.block_types = columns_->catalog().block_types();
        facts.coarse_made = columns_->coarse_made();
        return facts;
    }

    /// Tells the input, which has its world by now, what it cannot learn from the generator.
    static void join(const std::shared_ptr<MinecraftSource>& self, Input& input, World& world) {
        input.minecraft = std::bind_front(&MinecraftSource::facts, self);
        Terrain& terrain = *WorldParts::store(world).terrain();
        terrain.source_moves_on = true;
        terrain.block_named = [self](const ChunkRequest& request, std::string_view name) {
            return self->columns_->catalog().block_named(name, sink_of(request));
        };
        terrain.is_unexplored = [self](const ChunkRequest& request, VoxelPos p) {
            constexpr int low_bits = (1 << column_shift) - 1;
            const PlanPos chunk = PlanPos{p.x, p.z} >> game_chunk_shift;
            return !self->columns_->get({0, chunk >> column_shift}, sink_of(request))
                        ->explored[(chunk.x & low_bits) | (chunk.z & low_bits) << column_shift];
        };
    }

    /// `name` starts its problems.
    static CustomGenerator generator(const std::shared_ptr<MinecraftSource>& self, const fs::path& name) {
        const save::Bytes settings = save::encode(self->address_);
        return {.name = save::minecraft_generator,
                .version = 1,
                .source = std::bind_front(&MinecraftSource::chunk, self),
                .extent = self->extent(),
                .settings = {settings.begin(), settings.end()},
                .prepare = std::bind_front(&MinecraftSource::prepare, self),
                .take_problems = std::bind_front(&MinecraftSource::take_problems, self, name)};
    }

private:
    static ColumnKey column_of(ChunkKey key) { return {key.level, {key.position.x, key.position.z}}; }

    [[nodiscard]] bool is_within_heights(ChunkKey key) const {
        return key.box().min.y < columns_->heights().max && key.box().max.y > columns_->heights().min;
    }

    Chunk chunk(const ChunkRequest& request) {
        if (!is_within_heights(request)) return {};
        const minecraft::Columns::Shared column = columns_->get(column_of(request), sink_of(request));
        const auto found = column->chunks.find(request.position.y);
        return found == column->chunks.end() ? Chunk() : found->second;
    }

    bool prepare(const ChunkRequest& request, bool may_work) {
        return !is_within_heights(request) ||
               columns_->prepare(column_of(request), may_work, sink_of(request));
    }

    [[nodiscard]] std::vector<Box> extent() const {
        constexpr int side = 1 << (region_shift + game_chunk_shift);
        const Heights heights = columns_->heights();
        std::vector<Box> boxes;
        for (const auto& [place, region] : columns_->regions().all())
            boxes.push_back({{place.x * side, heights.min, place.z * side},
                             {(place.x + 1) * side, heights.max, (place.z + 1) * side}});
        return boxes;
    }

    /// Only the world's thread calls it.
    std::vector<Error> take_problems(const fs::path& name) {
        std::vector<Error> problems = std::exchange(warnings_, {});
        std::ranges::move(columns_->take_problems(), std::back_inserter(problems));
        for (Error& problem : problems) problem = in_file(name, std::move(problem));
        return problems;
    }

    WorldAddress address_;
    MinecraftFacts facts_;
    LevelInfo level_;
    std::unique_ptr<minecraft::Columns> columns_;
    std::vector<Error> warnings_;
};

void set_looks(WorldAddress& address, const ReadOptions& looks) {
    address.blocks = absolute_text(looks.blocks);
    address.resource_packs.clear();
    std::ranges::transform(looks.resource_packs, std::back_inserter(address.resource_packs), absolute_text);
}

/// A save that is open for writing keeps its looks, since it would otherwise store a mix of both.
bool has_other_looks(const InputOptions& options) {
    return options.save.read_only &&
           (!options.reading.resource_packs.empty() || !options.reading.blocks.empty());
}

WorldAddress address_in(const std::string& settings) {
    const std::span bytes(reinterpret_cast<const std::uint8_t*>(settings.data()), settings.size());
    return save::Reader(bytes).read<WorldAddress>();
}

/// A save and what it needs may have been moved or sent together, so those are also looked for beside it.
bool find_again(std::string& path, const fs::path& save) {
    std::error_code ignored;
    const fs::path given(path);
    const fs::path beside =
        real_path(save).parent_path() / (given.has_filename() ? given : given.parent_path()).filename();
    if (!exists(given, ignored) && exists(beside, ignored)) path = beside.string();
    return fs::exists(path, ignored);
}

/// Without its Minecraft world a save can still be read for its edits, but not changed: each edit stores all
/// that is around it, which would be air.
CustomGenerator generator_for_save(const Input& input, const std::string& settings,
                                   const InputOptions& options, std::shared_ptr<MinecraftSource>& source) {
    WorldAddress address = address_in(settings);
    const std::string saved_path = address.path;
    if (has_other_looks(options)) set_looks(address, options.reading);
    if (!find_again(address.path, input.path)) {
        const Error missing{
            fmt::format(
                "it holds edits of the Minecraft world {}, which is not there; put that back, or beside it",
                address.path),
            ErrorCode::not_found};
        if (!options.save.read_only) throw Exception(missing);
        const auto problems = std::make_shared<std::vector<Error>>(1, in_file(input.path, missing));
        return {.name = save::minecraft_generator,
                .version = 1,
                .source = [](ChunkKey) { return Chunk(); },
                .extent = std::vector<Box>(),
                .take_problems = [problems] { return std::exchange(*problems, {}); }};
    }
    std::vector<std::string> missing;
    std::vector<std::string> packs;
    for (std::string& pack : address.resource_packs)
        (find_again(pack, input.path) ? packs : missing).push_back(pack);
    address.resource_packs = std::move(packs);
    if (!address.blocks.empty() && !find_again(address.blocks, input.path))
        missing.push_back(std::exchange(address.blocks, {}));

    WorldLayout layout =
        must(about(address.path, guarded([&] { return find_world(address.path, address.dimension); })));
    if (!options.save.read_only && lies_in(input.path, layout.own_place))
        throw_error(ErrorCode::denied,
                    "it lies in the folder of its Minecraft world, where Karst never writes; move it out");
    source = std::make_shared<MinecraftSource>(address, std::move(layout), options);
    if (address.path != saved_path)
        source->warn(fmt::format("it stands in for {}, which is not there", saved_path));
    if (!missing.empty())
        source->warn(fmt::format(
            "blocks that the save has not shown before look plain, until these are back, or beside it: {}",
            fmt::join(missing, ", ")));
    return MinecraftSource::generator(source, address.path);
}

}  // namespace

void open_minecraft_world(Input& input, const InputOptions& options) {
    WorldAddress address{{}, options.minecraft.dimension, {}, {}};
    set_looks(address, options.reading);
    WorldLayout layout = must(guarded([&] {
                                  return find_world(input.path, address.dimension);
                              }).map_error(std::bind_front(in_file, input.path)));
    const auto source = std::make_shared<MinecraftSource>(address, std::move(layout), options);
    Scene scene = source->first_scene();
    CustomGenerator generator = MinecraftSource::generator(source, input.path);
    generator.materials = scene.materials;
    MinecraftSource::join(
        source, input,
        input.world.emplace(must(World::create(std::move(generator), std::move(scene), options.world))));
}

void open_save(Input& input, const InputOptions& options) {
    OpenOptions open = options.save;
    std::shared_ptr<MinecraftSource> source;
    open.find_generator = [&](const std::string& name,
                              const std::string& settings) -> std::optional<CustomGenerator> {
        if (name == save::minecraft_generator) return generator_for_save(input, settings, options, source);
        return options.save.find_generator ? options.save.find_generator(name, settings) : std::nullopt;
    };
    World& world = input.world.emplace(must(World::open(input.path, open, options.world)));
    if (source) {
        MinecraftSource::join(source, input, world);
    } else if (!world.data(converted_minecraft_key).value_or("").empty()) {
        WorldParts::store(world).terrain()->block_named =
            [catalog = std::make_shared<BlockCatalog>(ReadOptions())](const ChunkRequest& request,
                                                                      std::string_view name) {
                return catalog->block_named(name, sink_of(request));
            };
    } else {
        return;
    }
    if (has_other_looks(options))
        restyle_blocks(world, {.blocks = options.reading.blocks,
                               .resource_packs = options.reading.resource_packs,
                               .on_read = options.on_read});
}

std::optional<fs::path> minecraft_place_of(const fs::path& input) {
    std::optional<fs::path> place;
    static_cast<void>(failure_of([&] {
        WorldAddress address{input.string(), {}, {}, {}};
        if (kind_of(input) == InputKind::save) {
            Terrain terrain({input, save::SaveFile::Access::read}, 0);
            const std::optional<save::GeneratorLabel> generator = load_origin(terrain).generator;
            if (!generator || generator->name != save::minecraft_generator) return;
            address = address_in(generator->settings);
            find_again(address.path, input);
        }
        place = find_world(address.path, address.dimension).own_place;
    }));
    return place;
}

}  // namespace karst::io

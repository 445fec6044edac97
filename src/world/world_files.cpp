#include "karst/field/generator.h"
#include "save/material_codec.h"
#include "save/model_codec.h"
#include "world/canvas.h"
#include "world/world_state.h"

namespace karst {

using save::Bytes;
using save::Key;
using save::SaveFile;

namespace {

constexpr int max_copied_chunks = 1 << 18;

Result<Generator> generator_of(const Scene& scene) {
    return Generator::create(scene.shape, scene.materials, {.smooth = scene.smooth, .seed = scene.seed});
}

void add_copies(Records::Changes& changes, int kind, const Records::Value& value) {
    for (int copy = 0; copy < save::vital_copies; ++copy)
        changes.emplace_back(Key{kind, {copy, 0, 0}}, value);
}

template <class Decode>
auto read_required(Records& records, const Key& key, Decode decode) {
    auto value = records.read(key, decode);
    if (!value) {
        const auto path = records.with_file([](SaveFile& file) { return file.path(); });
        save::damaged(fmt::format("{}: {} is missing", path.string(), key.label()));
    }
    return std::move(*value);
}

template <class Decode>
auto read_vital(Terrain& terrain, int kind, Decode decode) {
    try {
        return read_required(terrain.records(), {kind}, decode);
    } catch (const Exception& failure) {
        if (failure.error.code != ErrorCode::damaged) throw;
        terrain.report(failure.what());
    }
    return read_required(terrain.records(), {kind, {1, 0, 0}}, decode);
}

SaveFile::Access access_for(const OpenOptions& options) {
    if (options.read_only) return SaveFile::Access::read;
    return options.discard_unsaved || options.ignore_unsaved ? SaveFile::Access::ignore
                                                             : SaveFile::Access::resume;
}

void require_named_source(const std::optional<save::GeneratorLabel>& generator) {
    if (generator && generator->name.empty())
        throw Exception(
            ErrorCode::invalid_argument,
            "a world with a source of its own can be saved only if it is made with a CustomGenerator");
}

Key key_of(ModelId model) {
    return {Key::model, {static_cast<int>(model.number), 0, 0}};
}

/// The source for a save, given the generator that the host offers.
Result<ChunkSource> source_for(const save::Origin& origin, const OpenOptions& options) {
    const auto& offered = options.generator;
    if (!origin.generator) {
        if (offered) return fail("it was made from a scene, not by the generator '{}'", offered->name);
        return generator_of(origin.scene).map([](const Generator& generator) {
            return ChunkSource(generator);
        });
    }
    const save::GeneratorLabel& label = *origin.generator;
    if (!offered && label.stores_every_chunk && options.read_only) return ChunkSource();
    if (!offered)
        return fail("it needs the generator '{}', version {}, of the program that made it", label.name,
                    label.version);
    if (offered->name != label.name || offered->version != label.version) {
        return fail("it was made by the generator '{}', version {}, not by '{}', version {}", label.name,
                    label.version, offered->name, offered->version);
    }
    if (!offered->source) return fail("the generator has no source");
    return offered->source;
}

/// The saved materials, under the ids that the host's table has for their names.
struct Merged {
    MaterialTable materials;
    std::vector<MaterialId> from_file{air};
    bool has_new = false;
};

Merged merge_by_name(const MaterialTable& saved, const MaterialTable& host) {
    Merged merged{host};
    for (std::size_t id = 1; id < saved.size(); ++id) {
        const Material& material = saved[static_cast<MaterialId>(id)];
        const std::optional<MaterialId> known = host.find(material.name);
        if (known) save::valid(merged.materials.replace(*known, material));
        merged.from_file.push_back(known ? *known : save::valid(merged.materials.add(material)));
    }
    for (std::size_t id = 1; id < host.size(); ++id) {
        if (!saved.find(host[static_cast<MaterialId>(id)].name))
            merged.from_file.push_back(static_cast<MaterialId>(id));
    }
    merged.has_new = merged.materials.size() > saved.size();
    return merged;
}

Bytes encode_materials(const MaterialTable& materials, save::IdMap from_file) {
    save::Writer out;
    out(materials.size() - 1);
    for (std::size_t id = 1; id < materials.size(); ++id)
        out(materials[id < from_file.size() ? from_file[id] : static_cast<MaterialId>(id)]);
    return out.take();
}

}  // namespace

void World::State::begin(save::Origin origin, ChunkSource source) {
    scene = origin.scene;
    generator = origin.generator;
    terrain->set_source(std::move(source), generator && generator->stores_every_chunk);
    origin.scene.models = {};
    Records::Changes records;
    add_copies(records, Key::origin, std::make_shared<const save::Origin>(std::move(origin)));
    materials_changed = true;
    store(std::move(records));
}

void World::State::load(const OpenOptions& options) {
    Records& records = terrain->records();
    const save::Origin origin = read_vital(*terrain, Key::origin, save::unseal_origin);
    const Result<ChunkSource> source = source_for(origin, options);
    if (!source)
        throw Exception(ErrorCode::invalid_argument, records.with_file([](SaveFile& file) {
            return file.path().string();
        }) + ": " + source.error().message);
    unsaved = records.with_file([](SaveFile& file) { return file.has_unsaved_work(); });
    terrain->report_notices();
    scene = origin.scene;
    generator = origin.generator;
    terrain->set_source(*source, generator && generator->stores_every_chunk);

    Merged merged = merge_by_name(read_vital(*terrain, Key::materials, save::decode<MaterialTable>),
                                  options.generator ? options.generator->materials : MaterialTable());
    scene.materials = std::move(merged.materials);
    records.map_ids(std::move(merged.from_file));
    terrain->set_materials(std::make_shared<MaterialTable>(scene.materials));
    materials_changed = merged.has_new;

    save::MemoryAllowance allowance;
    const auto model = [&](ModelId id) {
        return read_required(records, key_of(id), [&](const Bytes& bytes) {
            return ModelsCodec::decode_model(bytes, records.from_file(), allowance);
        });
    };
    if (const auto bytes = records.read({Key::instances}, [](const Bytes& same) { return same; }))
        scene.models = ModelsCodec::decode_instances(*bytes, model);
    stored_models = std::make_shared<Models>(scene.models);
    terrain->resume_upkeep(unsaved);
}

void World::State::store(Records::Changes records) {
    const Records& codes = terrain->records();
    if (materials_changed) {
        const auto materials = std::make_shared<const MaterialTable>(scene.materials);
        terrain->set_materials(materials);
        add_copies(records, Key::materials,
                   [materials, ids = codes.from_file()] { return encode_materials(*materials, ids); });
    }
    std::shared_ptr<const Models> models = stored_models;
    if (scene.models.version() != stored_models->version()) {
        models = std::make_shared<Models>(scene.models);
        records.emplace_back(Key{Key::instances},
                             [models] { return ModelsCodec::encode_instances(*models); });
        for (const auto& [id, model] : stored_models->models()) {
            if (!models->models().contains(id)) records.emplace_back(key_of(id), Bytes());
        }
        for (const auto& [id, model] : models->models()) {
            const auto old = stored_models->models().find(id);
            if (old != stored_models->models().end() && old->second == model) continue;
            records.emplace_back(key_of(id), [set = model, ids = codes.to_file()] {
                return ModelsCodec::encode_model(*set, ids);
            });
        }
    }
    if (records.empty()) return;
    terrain->commit(std::move(records));
    stored_models = std::move(models);
    stored_at = std::chrono::steady_clock::now();
    materials_changed = false;
    unsaved = true;
}

Result<> World::State::write(const Records::Write& how, bool saves) {
    return guarded([&]() -> Result<> {
        if (saves) require_named_source(generator);
        store();
        if (saves) terrain->reduce_all();
        unsaved = terrain->generated_unsaved.exchange(false) || unsaved;
        if (saves || terrain->records().wants_journal()) terrain->write(how, saves);
        unsaved = unsaved && !saves;
        return {};
    });
}

World::World(std::unique_ptr<State> state) : state_(std::move(state)) {}

World::World(ChunkSource source, WorldOptions options)
    : World(std::make_unique<State>(SaveFile(), std::move(options))) {
    state_->begin({{}, save::GeneratorLabel()}, std::move(source));
}

Result<World> World::create(Scene scene, WorldOptions options) {
    const Result<Generator> generator = generator_of(scene);
    if (!generator) return pass_on(generator);
    World world(std::make_unique<State>(SaveFile(), std::move(options)));
    world.state_->begin({std::move(scene), std::nullopt}, *generator);
    return world;
}

Result<World> World::create(const Volume& voxels, Scene scene, WorldOptions options) {
    scene.shape = {};
    Result<World> world = create(std::move(scene), std::move(options));
    if (!world) return world;
    Records::Changes chunks;
    for (const ChunkPos position : voxels.chunk_positions())
        chunks.emplace_back(Key::of({position}), voxels.chunk(position));
    world->state_->store(std::move(chunks));
    return world;
}

Result<World> World::create(CustomGenerator generator, Scene scene, WorldOptions options) {
    if (generator.name.empty() || !generator.source) return fail("a generator needs a name and a source");
    scene.shape = {};
    scene.materials = std::move(generator.materials);
    World world(std::make_unique<State>(SaveFile(), std::move(options)));
    world.state_->begin(
        {std::move(scene), {{generator.name, generator.version, generator.store_every_chunk}}},
        std::move(generator.source));
    return world;
}

Result<World> World::open(const std::filesystem::path& path, const OpenOptions& open, WorldOptions options) {
    try {
        auto state = std::make_unique<State>(SaveFile(path, access_for(open)), std::move(options));
        state->load(open);
        if (open.discard_unsaved)
            state->terrain->records().with_file(std::mem_fn(&SaveFile::discard_journal));
        return World(std::move(state));
    } catch (const Exception& failure) {
        const bool named = std::string_view(failure.what()).starts_with(path.string()) ||
                           failure.error.code != ErrorCode::damaged;
        return fail(
            "{}{}{}", named ? "" : path.string() + ": ", failure.what(),
            failure.error.code == ErrorCode::damaged ? " ('karst check --repair' saves what it can)" : "");
    }
}

Result<> World::save() {
    return state_->write(&SaveFile::save, true);
}

Result<> World::save_as(const std::filesystem::path& path, const SaveOptions& options) {
    return state_->write([&](SaveFile& file, auto records) { file.save_as(path, options.replace, records); },
                         true);
}

Result<> World::save_copy(const std::filesystem::path& path, const SaveOptions& options) {
    return guarded([&]() -> Result<> {
        require_named_source(state_->generator);
        state_->store();
        state_->terrain->reduce_all();
        state_->terrain->write_copy(
            [&](SaveFile& file, auto records) { file.save_copy(path, options.replace, records); });
        return {};
    });
}

Result<> World::flush() {
    return state_->write(&SaveFile::write_journal, false);
}

void World::discard_and_close() {
    state_->pipeline->stop();
    state_->terrain->close(true);
    state_.reset();
}

World& World::operator=(World&& other) noexcept {
    const World old(std::exchange(state_, std::move(other.state_)));
    return *this;
}

World::~World() {
    if (!state_) return;
    state_->pipeline->stop();
    try {
        if (state_->terrain->records().with_file([](SaveFile& file) { return file.journal_lasts(); }) &&
            unsaved())
            static_cast<void>(flush());
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): only `flush` can report it.
    }
}

bool World::unsaved() const {
    return state_->unsaved || state_->terrain->generated_unsaved || state_->materials_changed ||
           state_->scene.models.version() != state_->stored_models->version();
}

std::filesystem::path World::path() const {
    return state_->terrain->records().with_file([](SaveFile& file) { return file.path(); });
}

std::vector<Error> World::take_problems() {
    return state_->terrain->take_problems();
}

Result<std::optional<Box>> World::bounds() {
    return guarded([&]() -> Result<std::optional<Box>> {
        const std::optional<Box> generated = state_->scene.shape.bounds();
        if (state_->generator || !generated) return std::nullopt;
        Box all = *generated;
        for (const Key& key : state_->terrain->records().keys(Key::edited)) {
            if (save::in_world(key.chunk())) all = enclosing(all, key.chunk().box());
        }
        return all;
    });
}

Result<Volume> World::volume(const Box& region, const VolumeOptions& options) {
    return guarded([&]() -> Result<Volume> {
        const Box generated =
            state_->generator ? Box::world() : state_->scene.shape.bounds().value_or(Box::world());
        std::vector<ChunkPos> positions = chunks_in(intersection(region, generated), max_copied_chunks);
        if (intersection(region, generated) != region) {
            for (const Key& key : state_->terrain->records().keys(Key::edited)) {
                if (save::in_world(key.chunk()) && !intersection(key.chunk().box(), region).empty())
                    positions.push_back(key.position);
            }
            std::ranges::sort(positions);
            positions.erase(std::ranges::unique(positions).begin(), positions.end());
        }
        const auto read = [&](ChunkKey key) {
            try {
                return state_->terrain->read(key);
            } catch (const Exception& failure) {
                if (!options.skip_damaged || failure.error.code != ErrorCode::damaged) throw;
                state_->terrain->report(failure.what());
            }
            return Chunk();
        };
        return state_->gather(positions, read, options.drawn_with).map([&](const Volume& volume) {
            return volume.cropped(region);
        });
    });
}

}  // namespace karst

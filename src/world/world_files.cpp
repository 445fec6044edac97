// Making, opening, saving and closing a world.
#include "world/store/sources.h"
#include "world/world_state.h"

namespace karst {
namespace {

using save::SaveFile;

SaveFile::Access access_for(const OpenOptions& options) {
    if (options.read_only) return SaveFile::Access::read;
    return options.discard_unsaved || options.ignore_unsaved ? SaveFile::Access::ignore
                                                             : SaveFile::Access::resume;
}

/// Runs `write` once all that a save needs is in the records. An error gets `path`.
template <class Write>
Result<> write_save(Store& store, const std::filesystem::path& path, const Write& write) {
    Result<> done = guarded([&] {
        const std::optional<save::GeneratorLabel>& generator = store.contents().origin->generator;
        require(!generator || !generator->name.empty(),
                "a world with a source of its own can be saved only if it is made with a CustomGenerator");
        store.prepare_to_write();
        store.terrain()->reduce_all(Terrain::SlowChunks::skip);
        write(*store.terrain());
    });
    if (!done && done.error().path.empty()) done.error().path = path;
    return done;
}

}  // namespace

World::World(std::unique_ptr<State> state) : state_(std::move(state)) {}
World::World(World&&) noexcept = default;

World::World(ChunkSource source, WorldOptions options)
    : World(std::make_unique<State>(SaveFile(), std::move(options), [&](Store& store) {
          store.begin({{}, save::GeneratorLabel()}, std::move(source));
      })) {}

Result<World> World::create(Scene scene, WorldOptions options) {
    return guarded([&] {
        RequestSource source = source_of(scene);
        return World(std::make_unique<State>(SaveFile(), std::move(options), [&](Store& store) {
            store.begin({std::move(scene), std::nullopt}, std::move(source));
        }));
    });
}

Result<World> World::create(const Volume& voxels, Scene scene, WorldOptions options) {
    scene.shape = {};
    Result<World> world = create(std::move(scene), std::move(options));
    if (!world) return world;
    Records::Changes chunks;
    for (const ChunkPos position : voxels.chunk_positions())
        chunks.emplace_back(save::Key::of({position}), voxels.chunk(position));
    world->state_->terrain().commit(std::move(chunks));
    return world;
}

Result<World> World::create(CustomGenerator generator, Scene scene, WorldOptions options) {
    Result<RequestSource> source = guarded([&] { return source_of(generator); });
    if (!source) return pass_on(source);
    scene.shape = {};
    scene.materials = std::move(generator.materials);
    const save::GeneratorLabel label{generator.name, generator.version, generator.store_every_chunk,
                                     generator.settings};
    return World(std::make_unique<State>(SaveFile(), std::move(options), [&](Store& store) {
        store.begin({std::move(scene), label}, std::move(*source));
        store.terrain()->use(generator);
    }));
}

Result<World> World::open(const std::filesystem::path& path, const OpenOptions& open, WorldOptions options) {
    const auto load = [&](Store& store) {
        std::optional<CustomGenerator> generator = open.generator;
        store.load([&](const save::Origin& origin) {
            if (!generator && origin.generator && open.find_generator)
                generator = open.find_generator(origin.generator->name, origin.generator->settings);
            return std::pair(source_of(origin, generator, open.read_only),
                             generator ? generator->materials : MaterialTable());
        });
        if (generator) store.terrain()->use(*generator);
        if (open.discard_unsaved)
            store.terrain()->records().with_file(std::mem_fn(&SaveFile::discard_journal));
    };
    return guarded([&] {
               return World(
                   std::make_unique<State>(SaveFile(path, access_for(open)), std::move(options), load));
           })
        .map_error(std::bind_front(save::about_save, path));
}

Result<> World::save() {
    return write_save(state_->store, path(), [](Terrain& terrain) { terrain.write(&SaveFile::save, true); });
}

std::shared_future<Result<>> World::save_in_background() {
    if (state_->jobs != nullptr && state_->jobs->worker_count() > 0 && !path().empty()) {
        state_->store.prepare_to_write();
        return state_->terrain().save_on(*state_->jobs);
    }
    std::promise<Result<>> promise;
    const Result<> done = save();
    if (!done) state_->terrain().report(done.error());
    promise.set_value(done);
    return promise.get_future();
}

Result<> World::save_as(const std::filesystem::path& path, const SaveOptions& options) {
    return write_save(state_->store, path, [&](Terrain& terrain) {
        terrain.write([&](SaveFile& file, auto records) { file.save_as(path, options.replace, records); },
                      true);
    });
}

Result<> World::save_copy(const std::filesystem::path& path, const SaveOptions& options) {
    return write_save(state_->store, path, [&](Terrain& terrain) {
        terrain.write_copy(
            [&](SaveFile& file, auto records) { file.save_copy(path, options.replace, records); });
    });
}

Result<> World::flush() {
    return guarded([&] {
        state_->store.prepare_to_write();
        if (state_->terrain().records().wants_journal())
            state_->terrain().write(&SaveFile::write_journal, false);
    });
}

void World::discard_and_close() {
    state_->streamer.stop();
    state_->terrain().close(true);
    state_.reset();
}

World& World::operator=(World&& other) noexcept {
    const World old(std::exchange(state_, std::move(other.state_)));
    return *this;
}

World::~World() {
    if (!state_) return;
    state_->streamer.stop();
    try {
        if (state_->terrain().records().with_file(std::mem_fn(&SaveFile::journal_lasts)) && unsaved())
            std::ignore = flush();
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): only `flush` can report it.
    }
}

bool World::unsaved() const {
    return state_->store.unsaved();
}

std::filesystem::path World::path() const {
    return state_->terrain().records().path();
}

}  // namespace karst

#pragma once

#include "world/streamer.h"

namespace karst {

/// A world is a front for these two. The streamer has the loaders' views.
struct World::State {
    /// `fill` gives the store its contents.
    State(save::SaveFile file, WorldOptions options, const std::function<void(Store&)>& fill)
        : jobs(options.jobs),
          store(std::move(file), options),
          streamer((fill(store), store), std::move(options)) {}

    /// Runs a call of the store that may commit, and lets the streamer see what it did.
    template <class Call>
    auto change(const Call& call) {
        auto result = guarded(call);
        streamer.catch_up();
        return result;
    }

    [[nodiscard]] Terrain& terrain() const { return *store.terrain(); }
    [[nodiscard]] const std::optional<save::GeneratorLabel>& generator() const {
        return store.contents().origin->generator;
    }

    JobSystem* jobs;
    Store store;
    Streamer streamer;
};

/// A world's parts, for the modules that stand on it.
class WorldParts {
public:
    [[nodiscard]] static Store& store(World& world) { return world.state_->store; }
    [[nodiscard]] static Streamer& streamer(World& world) { return world.state_->streamer; }
    [[nodiscard]] static JobSystem* jobs(const World& world) { return world.state_->jobs; }
    /// Whether some loader covers the chunk, loaded yet or not.
    [[nodiscard]] static bool is_wanted(const World& world, ChunkKey key) {
        return world.state_->streamer.residents().wanted(key);
    }
};

}  // namespace karst

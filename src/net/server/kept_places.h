#pragma once

#include <deque>

#include "karst/world/world.h"

namespace karst::net {

/// Loaders that keep the ground loaded where one player walks and edits, so that physics and liquids go on
/// there. The world must outlive it.
class KeptPlaces {
public:
    explicit KeptPlaces(World& world) : world_(&world) {}
    KeptPlaces(const KeptPlaces&) = delete;
    KeptPlaces& operator=(const KeptPlaces&) = delete;
    ~KeptPlaces() { clear(); }

    void clear();
    /// For a change that the player has made or taken back.
    void note(const Change& change, double now);
    /// Drops the places whose time is up. While the player `is_present`, that of the last edit stays.
    void update(double now, bool is_present, std::optional<glm::dvec3> character);

private:
    struct Place {
        ChunkKey cell;
        LoaderId loader;
        double noted_at;
    };

    void keep(ChunkKey cell, double now);

    World* world_;
    std::deque<Place> places_;  // The latest is last.
    std::optional<LoaderId> walker_;
    double last_present_ = 0;
};

}  // namespace karst::net

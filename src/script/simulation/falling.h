// The physics of a script's `simulate`. A script's world has no loader, so this loads the ground for it.
#pragma once

#include "karst/physics/collapse.h"
#include "karst/world/world.h"

namespace karst::script {

/// Failures are thrown.
class Falling {
public:
    /// It judges the `edits`, and moves the bodies near them, those listed, and those in motion.
    Falling(World& world, const Change& edits, const std::set<InstanceId>& bodies,
            std::function<void(double)> spend);

    /// Returns whether all is at rest.
    bool advance(double seconds);
    /// Leaves each instance exactly where its body is.
    void finish();

private:
    /// The corners of cubes of 2x2x2 chunks.
    using Cubes = std::set<VoxelPos>;

    /// One loader for each cube.
    class Loaders {
    public:
        explicit Loaders(World& world) : world_(world) {}
        Loaders(const Loaders&) = delete;
        Loaders& operator=(const Loaders&) = delete;
        ~Loaders();

        /// Loads these and no others, and returns how many are new.
        std::size_t keep(const Cubes& cubes);

    private:
        World& world_;
        std::map<VoxelPos, LoaderId> ids_;
    };

    static void add_cubes(Cubes& cubes, const Box& box);
    void load_around_bodies();

    World& world_;
    std::function<void(double)> spend_;
    Loaders loaders_;
    Cubes disturbed_;
    std::set<InstanceId> followed_;  // The bodies that get ground wherever they go.
    Physics physics_;
    Collapse collapse_;
};

}  // namespace karst::script

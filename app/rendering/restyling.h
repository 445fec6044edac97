// Applies --recolor, --material and --palette, also to materials that a world adds as it is read.
#pragma once

#include "rendering/options.h"

namespace karst::app {

/// What the options ask for. The ids of a Minecraft world follow the order in which its chunks happen to be
/// read, so there a palette goes by the nearest colour, and a choice by number throws `UsageError`.
[[nodiscard]] io::Restyling restyling_for(const RenderOptions& options, const io::Input& input);

/// As `io::restyle`, but returns the warnings, and throws.
std::vector<std::string> restyle_or_throw(Scene& scene, std::span<const Volume> terrain,
                                          const io::Restyling& restyling);

/// Throws an error of `io::restyle`: as a `UsageError` if it is about the value of an option.
[[noreturn]] void throw_restyling_error(const Error& error);

/// Keeps the materials of a streamed world restyled. The world itself gets them, since its meshes and smooth
/// surfaces depend on what is opaque.
class StreamedMaterials {
public:
    /// Gives the world the restyled materials and models. It must outlive this.
    StreamedMaterials(World& world, io::Restyling restyling);

    /// Restyles the materials that the world has added. Returns whether that changed any, so that the world
    /// has work to do.
    bool catch_up();
    /// Prints the warnings, and throws for a change that matches none of the materials so far.
    void check() const;

private:
    /// Gives the world those from `first` on that were restyled, and returns whether there were any.
    bool take_over(const MaterialTable& styled, std::size_t first);

    World& world_;
    io::Restyling restyling_;
    Scene given_;  // With the materials as the world first had them, in which changes are matched.
};

}  // namespace karst::app

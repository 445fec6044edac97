// Turns files into documents and models. Failures throw.
#pragma once

#include "input.h"
#include "sandbox/editing/document.h"

namespace karst::app::sandbox {

struct Opened {
    std::unique_ptr<Document> document;
    Camera camera;
    bool orbits = false;  ///< True for something small enough to be seen from outside.
    std::vector<std::string> remarks{};
    Box bounds{};  ///< Of an asset's voxels.
};

/// `jobs` must outlive the document.
[[nodiscard]] Opened open_input(InputOptions input, JobSystem* jobs);

/// A world to walk and dig in, whose terrain is the document's asset on a plain. With no document it is
/// empty.
[[nodiscard]] Opened open_as_terrain(const Document* document, const InputOptions& input, JobSystem* jobs);

/// For a client's world. `bounds` are those of the server's, and nothing if that has no end.
[[nodiscard]] Opened open_joined(const std::shared_ptr<World>& world, const std::optional<Box>& bounds);
/// Gives it the picture that its file would have. The result has no document.
[[nodiscard]] Opened stage_joined_asset(Document& document);

/// For writing, but with no need for a Minecraft world that it holds edits of. It is only good for
/// discarding.
[[nodiscard]] Result<World> open_without_terrain(const std::filesystem::path& save);
/// The autosaves that no running sandbox has open, the newest first. It deletes those that hold no unsaved
/// work.
[[nodiscard]] std::vector<std::filesystem::path> abandoned_autosaves();

}  // namespace karst::app::sandbox

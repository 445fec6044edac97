// The modelling view, which is drawn again only when something in it has changed.
#pragma once

#include "karst/render/modelling_view.h"
#include "sandbox/view/overlay.h"

namespace karst::app::sandbox {

class PlainView {
public:
    /// All that the picture depends on.
    struct Request {
        std::optional<std::uint64_t>
            version;  ///< Of the voxels and the scene. With none they count as changed.
        Camera camera;
        ImageSize size;
        bool edges = false;
        std::optional<std::pair<int, int>> grid{};  ///< Its axis and its level.
        const Volume* focus = nullptr;
        std::vector<Phantom> phantoms{};

        friend bool operator==(const Request&, const Request&) = default;
    };

    /// Returns whether it had to draw. It throws on failure.
    bool update(const Snapshot& voxels, const Scene& scene, Request request, JobSystem* jobs);
    /// Null before the first update.
    [[nodiscard]] const std::shared_ptr<const Image>& picture() const { return picture_; }

private:
    /// A phantom's model, with the trees that were made for it.
    struct Kept {
        Models models;
        Snapshot voxels;
    };

    std::optional<Request> drawn_;
    std::map<std::shared_ptr<const ModelSet>, Kept> kept_;
    std::shared_ptr<const Image> picture_;
};

/// Whether an eye is inside an opaque voxel of the terrain or of a model.
[[nodiscard]] bool is_buried(const Snapshot& voxels, const Scene& scene, const Camera& camera);

}  // namespace karst::app::sandbox

// Path traces a picture on a thread of its own.
#pragma once

#include <atomic>
#include <mutex>
#include <thread>

#include "sandbox/editing/document.h"

namespace karst::app::sandbox {

/// A copy of all that a picture needs.
struct Shot {
    Snapshot voxels;
    Scene scene;  ///< With no models or shape.
    Camera camera;
    io::PictureSetup setup;
};

/// A scene with the document's materials, and the exposure and finish of its picture.
[[nodiscard]] Scene looks_of(const Document& document);
/// `view` with the lens of the document's picture.
[[nodiscard]] Camera with_lens(Camera view, const io::PictureSetup& setup);
[[nodiscard]] Shot shot_of(const Document& document, const Camera& view, const Lighting& lighting);

class Refinement {
public:
    /// With `shows_stages`, a coarse picture comes at once, and ever better ones follow. `jobs` must outlive
    /// it.
    Refinement(Shot shot, bool shows_stages, JobSystem* jobs);

    /// It ends soon afterwards. So does the destructor, which waits for that.
    void stop() { thread_.request_stop(); }
    [[nodiscard]] bool ended() const { return ended_; }
    [[nodiscard]] float progress() const { return progress_; }
    /// The newest picture, finished for a screen, if it has not been taken yet. Throws if the tracing has
    /// failed.
    [[nodiscard]] std::optional<Image> take();

private:
    void run(const std::stop_token& stop, const Shot& shot, bool shows_stages, JobSystem* jobs);
    void show(const Shot& shot, Image radiance);

    std::atomic<bool> ended_ = false;
    std::atomic<float> progress_ = 0;
    std::mutex mutex_;
    std::optional<Image> picture_;
    std::exception_ptr failure_;
    std::jthread thread_;  // Last, so that it ends before the rest goes.
};

/// The render view: the picture that would be saved, scaled to fit between the panels.
class RenderView {
public:
    /// All that the picture depends on.
    struct Request {
        std::uint64_t version;
        Camera camera;
        Lighting lighting;
        glm::ivec2 window;
        glm::ivec4 frame;  ///< The left, top, right and bottom of the picture, in pixels.

        friend bool operator==(const Request&, const Request&) = default;
    };

    /// Once a frame. Returns whether the picture is new.
    bool update(const Document& document, const Request& request, JobSystem* jobs);
    /// Frees the processor for another view.
    void pause();
    /// Of the window's size. It is never null after an update.
    [[nodiscard]] const std::shared_ptr<const Image>& picture() const { return composed_; }
    [[nodiscard]] float progress() const { return refinement_ ? refinement_->progress() : 0; }

private:
    std::optional<Request> begun_;
    std::unique_ptr<Refinement> refinement_;
    Image latest_;
    std::shared_ptr<const Image> composed_;
};

}  // namespace karst::app::sandbox

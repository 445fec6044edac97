// Pictures on a GPU, frame after frame. docs/realtime.md is the guide.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "karst/gpu/device.h"
#include "karst/gpu/particles.h"
#include "karst/render/image_size.h"
#include "karst/scene/scene.h"
#include "karst/trace/snapshot.h"

namespace karst {

class Meshes;
struct VulkanTarget;

enum class RenderMethod : std::uint8_t {
    traced,  ///< Real-time global illumination. It ignores the camera's aperture.
    path,    ///< The reference: each frame adds a path to each pixel, until anything changes. It has no
             ///< foliage, and ignores `scale`.
    meshes,  ///< Draws `Frame::meshes` and the models as triangles, in flood light. It ignores the aperture
             ///< too.
};

enum class Quality : std::uint8_t { low, medium, high };

/// What the real-time methods show. Meshes have no `steps` or `history`.
enum class DebugView : std::uint8_t {
    none,
    levels,  ///< A colour for each level of detail.
    steps,   ///< Of the camera's rays: from blue to red, which is 256.
    normals,
    albedo,
    occlusion,
    history,  ///< Frames of light that a pixel averages; white is the most.
    // The terms of the light. With the sky, the fog and emitters in plain view, they add up to the picture.
    sun,
    emitters,
    bounces,  ///< With the light of the sky.
    reflections,
};

/// Which frames wait until their shaders are compiled. The others are drawn with the last shaders that are
/// ready, so the first model or the first glass may take a moment to show.
enum class ShaderWait : std::uint8_t {
    automatic,    ///< `always` for pictures that are read back, and `first_frame` for those drawn into an
                  ///< image.
    always,       ///< Pictures then depend on the calls alone.
    first_frame,  ///< Of each method.
    never,        ///< Until a method has shaders, the last picture stays, or else the target is black.
};

struct RenderSettings {
    ImageSize size{};  ///< In pixels.
    RenderMethod method = RenderMethod::traced;
    Quality quality = Quality::high;
    float scale = 1;  ///< From 0.125 to 1: rays are traced at this share of `size`, and upscaled over frames.
    DebugView view = DebugView::none;
    bool foliage = true;
    /// The sky still gives light, but where it would be seen the picture is clear.
    bool transparent = false;
    std::optional<float> bloom{};  ///< In place of the scene's `Finish::bloom`.
    /// The stops by which the eye may adapt to bright and to dark places. With both 0, the exposure is fixed.
    float darken_stops = 2, brighten_stops = 3;
    bool exact_times = false;  ///< Keeps passes from overlapping, which costs a little.
    std::uint32_t seed = 0;
    std::size_t upload_bytes = 8 << 20;  ///< Of new chunks, in a frame. At least one goes, however large;
                                         ///< more if the pool is repacked.
    /// The most memory for voxels, and the most for meshes, from 256 KiB up. Beyond it, detail drops.
    std::size_t tree_bytes = 1 << 30;
    ShaderWait shader_wait = ShaderWait::automatic;
};

/// What to draw. It borrows its parts for the call alone.
struct Frame {
    const Snapshot& voxels;
    const Scene& scene;  ///< For its materials, textures, lighting, exposure, finish and voxel size.
    Camera camera;
    double seconds = 1.0 / 60;  ///< Since the last frame, for wind, ripples and the eye's adaptation.
    std::optional<Lighting> lighting{};     ///< In place of the scene's.
    float exposure = 0;                     ///< Stops, added to the scene's.
    const Meshes* meshes = nullptr;         ///< Of the same terrain, for `RenderMethod::meshes`.
    std::span<const Particle> particles{};  ///< At most 2^18. The path tracer leaves them out.
};

struct PassTime {
    std::string name;
    double milliseconds = 0;
};

struct RenderStats {
    /// Time on the device, for the latest frame that is known to be finished. Empty if it has no clock.
    std::vector<PassTime> passes;
    ImageSize traced_size{};         ///< Less than was asked for, if the device had no room.
    int frames = 0;                  ///< Since a cut; for the path tracer, its samples.
    int lamps = 0;                   ///< Boxes of emitters.
    int shaders = 0;                 ///< Compiled so far, on this device.
    int awaited_shaders = 0;         ///< That the last frame had to do without.
    std::size_t triangles = 0;       ///< Of the meshes in view.
    std::size_t tree_bytes = 0;      ///< With those of meshes.
    std::size_t uploaded_bytes = 0;  ///< Of chunks, in the last frame.
    std::size_t awaited_chunks = 0;  ///< For later frames to upload, or to make coarser.
    std::size_t dropped_chunks = 0;  ///< Shown coarser, for lack of room.
    std::size_t image_bytes = 0;     ///< Of the images that passes work on.
};

/// It keeps its device and the last snapshot alive, and shares the device's rule for threads.
/// The same calls give the same pictures on one device, if frames wait for their shaders.
/// Once the device has failed, every call fails in the same way: make another device and renderer.
/// After any other failure, such as a lack of memory, the next frame starts afresh.
class Renderer {
public:
    /// Fails on a setting out of range, or a device that lacks what it needs.
    [[nodiscard]] static Result<Renderer> create(const GpuDevice& device,
                                                 const RenderSettings& settings = {});
    Renderer(Renderer&&) noexcept;
    Renderer& operator=(Renderer&&) noexcept;
    ~Renderer();

    [[nodiscard]] const RenderSettings& settings() const;
    /// Fails, and changes nothing, on a value out of range.
    [[nodiscard]] Result<> configure(const RenderSettings& settings);

    /// Starts a frame and returns. It waits if the two before it are both unfinished, and as `ShaderWait`
    /// says; the path tracer waits for its own paths too. Changes to the voxels, models, materials and light
    /// are noticed. Fails on a value out of range or a lost device.
    [[nodiscard]] Result<> draw(const Frame& frame);
    /// Makes the next frame forget those before it, as after a jump to another place.
    void cut();

    /// Waits for the last frame, and reads it back exposed and finished, as from
    /// `finish_picture`. Fails before the first frame.
    [[nodiscard]] Result<Image> picture();
    /// The same before all of those.
    [[nodiscard]] Result<Image> radiance();

    /// Has the next frame measure the light at a point, and returns the latest measure from there or nearby.
    /// Ask in every frame, for at most 1,024 points: answers start two or three frames later, and follow a
    /// point that moves. The path tracer measures none.
    [[nodiscard]] std::optional<PointLight> light_at(glm::dvec3 point);

    [[nodiscard]] RenderStats stats() const;

private:
    friend Result<> draw_to(Renderer& renderer, const Frame& frame, const VulkanTarget& target);
    class State;
    explicit Renderer(std::unique_ptr<State> state);

    std::unique_ptr<State> state_;
};

}  // namespace karst

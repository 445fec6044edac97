// The canvas that a host draws on, against the CPU's rays and the camera's own geometry.
#include "gpu/overlay_test.h"

#include <bit>
#include <glm/gtc/packing.hpp>
#include <glm/matrix.hpp>

#include "gpu/spirv/triangle.frag.h"
#include "gpu/spirv/triangle.vert.h"
#include "gpu/vulkan/pipeline.h"

namespace karst::test {
namespace {

/// Copies what a canvas holds into the host's memory.
class CanvasCopy {
public:
    explicit CanvasCopy(const GpuDevice& device) {
        const VulkanHandles vulkan = handles_of(device);
        buffer_ = gpu::create(vulkan.device, vkCreateBuffer, vkDestroyBuffer,
                              {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                               .size = sizeof(Texels),
                               .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT},
                              "make a buffer");
        VkMemoryRequirements needs{};
        vkGetBufferMemoryRequirements(vulkan.device, buffer_.get(), &needs);
        VkPhysicalDeviceMemoryProperties kinds{};
        vkGetPhysicalDeviceMemoryProperties(vulkan.physical_device, &kinds);
        for (std::uint32_t i = 0; i < kinds.memoryTypeCount; ++i) {
            if ((kinds.memoryTypes[i].propertyFlags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT) == 0)
                needs.memoryTypeBits &= ~(1u << i);
        }
        memory_ = gpu::create(
            vulkan.device, vkAllocateMemory, vkFreeMemory,
            {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
             .allocationSize = needs.size,
             .memoryTypeIndex = static_cast<std::uint32_t>(std::countr_zero(needs.memoryTypeBits))},
            "allocate memory");
        gpu::check(vkBindBufferMemory(vulkan.device, buffer_.get(), memory_.get(), 0), "bind memory");
        void* mapped = nullptr;
        gpu::check(vkMapMemory(vulkan.device, memory_.get(), 0, VK_WHOLE_SIZE, 0, &mapped), "map memory");
        texels_ = static_cast<const Texels*>(mapped);
    }

    /// Draws a frame, and waits for it.
    void take(Renderer& renderer, const Frame& frame) {
        must(draw_to(
            renderer, frame, {.overlay = [&](const VulkanCanvas& given) {
                canvas = given;
                copy(canvas.depth, VK_IMAGE_ASPECT_DEPTH_BIT, canvas.extent, offsetof(Texels, depth));
                copy(canvas.motion, VK_IMAGE_ASPECT_COLOR_BIT, canvas.extent, offsetof(Texels, motion));
                copy(canvas.exposure, VK_IMAGE_ASPECT_COLOR_BIT, {1, 1}, offsetof(Texels, exposure));
            }}));
        must(renderer.radiance());
    }

    [[nodiscard]] glm::ivec2 size() const { return {canvas.extent.width, canvas.extent.height}; }
    [[nodiscard]] float depth(glm::ivec2 pixel) const {
        return texels_->depth.at(pixel.y * size().x + pixel.x);
    }
    [[nodiscard]] glm::vec4 motion(glm::ivec2 pixel) const {
        return glm::unpackHalf4x16(texels_->motion.at(pixel.y * size().x + pixel.x));
    }
    [[nodiscard]] float exposure() const { return texels_->exposure.x; }

    /// The point of the picture, from 0 to 1, that a jittered vertex must have to land on a pixel's middle.
    [[nodiscard]] glm::dvec2 sample_of(glm::ivec2 pixel) const {
        return (glm::dvec2(pixel) + 0.5) / glm::dvec2(size()) - 0.5 * glm::dvec2(canvas.jitter);
    }
    /// The place in the picture, from 0 to 1, and the depth.
    [[nodiscard]] glm::dvec3 project(const glm::mat4& matrix, glm::dvec3 point) const {
        const glm::dvec4 clip = glm::dmat4(matrix) * glm::dvec4(point - canvas.origin, 1);
        return {0.5 * glm::dvec2(clip) / clip.w + 0.5, clip.z / clip.w};
    }
    /// The point of the world that a pixel's depth stands for.
    [[nodiscard]] glm::dvec3 unproject(glm::ivec2 pixel) const {
        const glm::dvec4 point = glm::inverse(glm::dmat4(canvas.view_projection)) *
                                 glm::dvec4(2.0 * sample_of(pixel) - 1.0, depth(pixel), 1);
        return canvas.origin + glm::dvec3(point) / point.w;
    }

    VulkanCanvas canvas;

private:
    struct Texels {
        glm::vec4 exposure;
        std::array<glm::uint64, 4096> motion;
        std::array<float, 4096> depth;
    };

    void copy(const VulkanImage& image, VkImageAspectFlags aspect, VkExtent2D extent,
              VkDeviceSize offset) const {
        const VkBufferImageCopy region{.bufferOffset = offset,
                                       .imageSubresource = {aspect, 0, 0, 1},
                                       .imageExtent = {extent.width, extent.height, 1}};
        // The validation layer warns of a copy from the general layout.
        const auto change_layout = [&](VkImageLayout from, VkImageLayout to) {
            const VkImageMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                               .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                               .dstAccessMask = VK_ACCESS_TRANSFER_READ_BIT,
                                               .oldLayout = from,
                                               .newLayout = to,
                                               .image = image.image,
                                               .subresourceRange = {aspect, 0, 1, 0, 1}};
            vkCmdPipelineBarrier(canvas.commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                 VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, nullptr, 0, nullptr, 1, &barrier);
        };
        constexpr VkImageLayout source = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;
        change_layout(VK_IMAGE_LAYOUT_GENERAL, source);
        vkCmdCopyImageToBuffer(canvas.commands, image.image, source, buffer_.get(), 1, &region);
        change_layout(source, VK_IMAGE_LAYOUT_GENERAL);
    }

    gpu::Owned<VkDeviceMemory> memory_;
    gpu::Owned<VkBuffer> buffer_;
    const Texels* texels_ = nullptr;
};

/// Draws the triangle of "shaders/triangle.vert" around a point of the world.
void draw_triangle(const gpu::Pipeline& pipeline, const VulkanCanvas& canvas, glm::dvec3 point) {
    const auto attach = [](const VulkanImage& image) {
        return VkRenderingAttachmentInfo{.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                         .imageView = image.view,
                                         .imageLayout = VK_IMAGE_LAYOUT_GENERAL};
    };
    const std::array images{attach(canvas.color), attach(canvas.motion), attach(canvas.depth)};
    const VkRenderingInfo rendering{.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                                    .renderArea = {{}, canvas.extent},
                                    .layerCount = 1,
                                    .colorAttachmentCount = 2,
                                    .pColorAttachments = images.data(),
                                    .pDepthAttachment = &images[2]};
    const glm::vec2 size(canvas.extent.width, canvas.extent.height);
    const VkViewport viewport{0, 0, size.x, size.y, 0, 1};
    const glm::vec4 clip = canvas.view_projection * glm::vec4(point - canvas.origin, 1);
    const glm::vec4 constants(glm::vec3(clip) / clip.w + glm::vec3(canvas.jitter, 0), 0.4f);
    vkCmdBeginRendering(canvas.commands, &rendering);
    vkCmdSetViewport(canvas.commands, 0, 1, &viewport);
    vkCmdSetScissor(canvas.commands, 0, 1, &rendering.renderArea);
    vkCmdBindPipeline(canvas.commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline.handle());
    vkCmdPushConstants(canvas.commands, pipeline.layout(), gpu::pushed_stages, 0, sizeof(constants),
                       &constants);
    vkCmdDraw(canvas.commands, 3, 1, 0, 0);
    vkCmdEndRendering(canvas.commands);
}

/// How many pixels meet a voxel on the CPU, and how many of all differ from what the CPU finds.
struct CanvasTally {
    int hits = 0, wrong_depths = 0, wrong_motions = 0;
};

CanvasTally tally_canvas(const CanvasCopy& copy, const Shot& shot, const Camera& last_camera) {
    const glm::dvec2 size(64, 36);
    CanvasTally tally;
    for (int i = 0; i < copy.size().x * copy.size().y; ++i) {
        const glm::ivec2 pixel(i % copy.size().x, i / copy.size().x);
        const Ray ray = shot.camera.ray_through(copy.sample_of(pixel) * size, size);
        const Hit hit = shot.voxels.trace(ray);
        if (!hit) {
            tally.wrong_depths += copy.depth(pixel) != 0 ? 1 : 0;
            continue;
        }
        ++tally.hits;
        const glm::dvec3 point = ray.at(hit.distance);
        // The rasteriser snaps vertices to a grid, which moves a slanting floor a little. A pixel is a voxel
        // wide.
        if (!(glm::distance(copy.unproject(pixel), point) < 0.05)) {
            ++tally.wrong_depths;
            continue;
        }
        // The last camera's ray through the place that the matrix gives must meet the same point.
        const glm::dvec2 before = copy.project(copy.canvas.last_view_projection, point);
        const Ray last = last_camera.ray_through(before * size, size);
        const double miss = glm::distance(last.at(glm::distance(last.origin, point)), point);
        const glm::dvec4 expected(before - copy.sample_of(pixel), 0, 0);
        tally.wrong_motions +=
            miss < 0.01 && glm::distance(glm::dvec4(copy.motion(pixel)), expected) < 3e-4 ? 0 : 1;
    }
    return tally;
}

using HostCanvas = OverlayTest;
INSTANTIATE_TEST_SUITE_P(, HostCanvas, both_methods(), method_name);

TEST_P(HostCanvas, DepthMotionAndExposureAgreeWithTheCamera) {
    constexpr int far = (1 << 30) - 200;
    Studio studio;
    studio.lighting = {};
    studio.add({{far - 20, -2, -20}, {far + 20, 0, 20}}, {});
    for (int i = 0; i < 4; ++i) studio.add(Box::cube({far - 14 + 7 * i, 0, 6 - 5 * i}, 3 + i), {});
    Stage stage(studio);
    stage.shot.scene.exposure = 1.5f;
    CanvasCopy copy(device());
    for (const auto& [projection, scale] : {std::pair(Projection::perspective, 1.0f),
                                            {Projection::perspective, 0.6f},
                                            {Projection::orthographic, 0.6f}}) {
        Renderer renderer = make_renderer(overlay_settings(scale));
        Camera& camera = stage.shot.camera;
        camera = {{far + 14.3, 12, 36}, {far, 2, 0}, 45, projection};
        copy.take(renderer, stage.frame());
        for (int step = 0; step < 3; ++step) {
            const Camera last = camera;
            camera.eye += glm::dvec3(-1.7, 0.6, -0.9);
            camera.target.y += 0.4;
            Frame frame = stage.frame();
            frame.exposure = static_cast<float>(step + 1);
            copy.take(renderer, frame);
            EXPECT_EQ(copy.size(), scale < 1 ? glm::ivec2(39, 22) : glm::ivec2(64, 36));
            const CanvasTally tally = tally_canvas(copy, stage.shot, last);
            EXPECT_GT(tally.hits, 200);
            EXPECT_LE(tally.wrong_depths, 3);  // A ray may graze an edge.
            EXPECT_EQ(tally.wrong_motions, 0);
            EXPECT_NEAR(std::log2(copy.exposure()), 1.5 + step, 1e-3);
        }
    }
}

TEST_P(HostCanvas, GlassDoesNotHideAndAMirrorDoes) {
    Studio studio = yard();
    studio.add({{-30, 0, -11}, {30, 20, -10}}, {});
    studio.add({{-8, 0, 0}, {0, 12, 1}}, clear_glass());
    studio.add({{0, 0, 0}, {8, 12, 1}}, {.color = glm::vec3(0.9f), .metallic = 1});
    studio.camera = {{0, 6, 25}, {0, 6, 0}, 30};
    Renderer renderer = make_renderer(overlay_settings());
    CanvasCopy copy(device());
    copy.take(renderer, Stage(studio).frame());
    EXPECT_NEAR(copy.unproject({24, 18}).z, -10, 0.05);
    EXPECT_NEAR(copy.unproject({40, 18}).z, 1, 0.05);
}

TEST_P(HostCanvas, AHostDrawsAmongTheVoxelsAndMayThrow) {
    Studio studio = yard();
    studio.add({{-8, 0, 0}, {8, 12, 1}}, {});
    studio.camera = {{0, 6, 25}, {0, 6, 0}, 30};
    const Stage stage(studio);
    const gpu::Pipeline pipeline(handles_of(device()).device, VK_NULL_HANDLE,
                                 {.shader = gpu::triangle_vert,
                                  .fragment = gpu::triangle_frag,
                                  .targets = {{0, VulkanCanvas::color_format},
                                              {0, VulkanCanvas::motion_format},
                                              {0, VulkanCanvas::depth_format}},
                                  .topology = gpu::Topology::triangles},
                                 0);
    Renderer renderer = make_renderer(overlay_settings());
    const auto with_triangle_at = [&](double z) {
        const VulkanTarget target{
            .overlay = [&](const VulkanCanvas& canvas) { draw_triangle(pipeline, canvas, {0, 6, z}); }};
        renderer.cut();
        for (int i = 0; i < 3; ++i) must(draw_to(renderer, stage.frame(), target));
        return centre_of(must(renderer.radiance()));
    };
    const glm::vec3 triangle(3, 0.25, 7);
    EXPECT_TRUE(is_about(with_triangle_at(1.02), triangle, 0.002f));
    const glm::vec3 hidden = with_triangle_at(0.98);
    renderer.cut();
    EXPECT_TRUE(is_about(hidden, centre_of(drawn(renderer, stage.frame(), 3)), 0.01f));

    const VulkanTarget throwing{.overlay = [](const VulkanCanvas&) { throw std::logic_error("the host's"); }};
    EXPECT_THROW(static_cast<void>(draw_to(renderer, stage.frame(), throwing)), std::logic_error);
    EXPECT_TRUE(is_about(with_triangle_at(5), triangle, 0.002f));
    const VulkanTarget failing{
        .overlay = [](const VulkanCanvas&) { throw Exception(ErrorCode::not_found, "the host's"); }};
    EXPECT_TRUE(fails_with(draw_to(renderer, stage.frame(), failing), "the host's"));
    EXPECT_TRUE(is_about(with_triangle_at(5), triangle, 0.002f));
}

}  // namespace
}  // namespace karst::test

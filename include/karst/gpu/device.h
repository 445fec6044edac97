#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "karst/core/result.h"

namespace karst {

namespace gpu {
class Context;
}

struct GpuOptions {
    bool allow_software = true;  ///< Whether a driver that runs on the CPU will do, if there is no other.
    /// If set, Vulkan's validation layer must be installed, and its warnings and errors come here,
    /// also from the threads that compile shaders.
    std::function<void(std::string_view)> on_validation_message{};
    /// For a host that shows pictures in a window; see "karst/gpu/vulkan.h".
    std::vector<std::string> instance_extensions{}, device_extensions{};
    /// The number of a device in `list_gpus`, from 0. Without it the most capable one is opened.
    std::optional<int> index{};
    /// Where compiled shaders are kept for the next run: by default `user_cache_folder`, and nowhere if the
    /// path is empty. Nothing fails if it cannot be read or written.
    std::optional<std::filesystem::path> cache_folder{};
};

/// In order of preference.
enum class GpuKind : std::uint8_t { discrete, integrated, other, software };

struct GpuInfo {
    int index = 0;  ///< As `GpuOptions::index`.
    std::string name;
    GpuKind kind = GpuKind::other;
    std::string driver;  ///< Its name and version.
    std::string vulkan_version;
    std::uint64_t memory_bytes = 0;  ///< Of its largest heap.
    std::string problem;             ///< Why Karst cannot render on it, or empty.
};

/// Every device that has a Vulkan driver, in the order in which Vulkan lists them. Fails if none has.
[[nodiscard]] Result<std::vector<GpuInfo>> list_gpus();

/// A Vulkan 1.3 device. Copies share it. One thread at a time may use it and all that was
/// made with it.
class GpuDevice {
public:
    /// Fails if there is no driver, or says for each device why it will not do.
    [[nodiscard]] static Result<GpuDevice> open(GpuOptions options = {});

    [[nodiscard]] const GpuInfo& info() const;
    [[nodiscard]] const std::string& name() const;
    /// Whether its driver runs on the CPU.
    [[nodiscard]] bool is_software() const;

private:
    friend class GpuTracer;
    friend class Renderer;
    friend struct VulkanAccess;
    explicit GpuDevice(std::shared_ptr<gpu::Context> context) : context_(std::move(context)) {}

    std::shared_ptr<gpu::Context> context_;
};

}  // namespace karst

// AMD's shader compiler, reached without a GPU through the null device of Mesa's RADV driver.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "gpu/vulkan/instance.h"
#include "gpu/vulkan/pipeline.h"

namespace karst::test {

/// What one invocation of a compiled shader takes.
struct RegisterUse {
    int vector_registers, spilled_vectors, spilled_scalars, scratch_bytes;
};

/// Compiles for RDNA2. It hides all other drivers from the process, so it needs a program of its own.
class AmdCompiler {
public:
    /// RADV's manifest, if the driver is installed.
    [[nodiscard]] static std::optional<std::filesystem::path> find_driver();

    /// Throws if the driver has no null device.
    explicit AmdCompiler(const std::filesystem::path& driver);

    /// Such as "22.3".
    [[nodiscard]] const std::string& mesa_version() const { return mesa_version_; }
    /// For a compute pass, with that value in specialisation constant 0.
    [[nodiscard]] RegisterUse compile(const gpu::Pass& pass, int specialization) const;

private:
    gpu::Instance instance_;
    gpu::Owned<VkDevice> device_;
    std::string mesa_version_;
};

}  // namespace karst::test

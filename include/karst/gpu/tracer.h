#pragma once

#include <memory>
#include <span>

#include "karst/gpu/device.h"
#include "karst/trace/snapshot.h"

namespace karst {

/// A snapshot's terrain on a GPU; its models are traced on the host.
/// It keeps the device and the snapshot alive; copies share it. It counts as a use of the device, so
/// one thread at a time may call it.
class GpuTracer {
public:
    /// Fails if the trees do not fit on the device.
    [[nodiscard]] static Result<GpuTracer> create(const GpuDevice& device, const Snapshot& snapshot);

    /// Gives the answers of `Snapshot::trace`, and waits for them. `hits` must be as long as `rays`.
    [[nodiscard]] Result<> trace(std::span<const Ray> rays, std::span<Hit> hits);

private:
    struct State;
    explicit GpuTracer(std::shared_ptr<State> state) : state_(std::move(state)) {}

    std::shared_ptr<State> state_;
};

}  // namespace karst

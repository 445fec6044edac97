#pragma once

#include <cstdint>
#include <span>

#include "karst/trace/ray.h"
#include "trace/tree/accel.h"

namespace karst {

/// Answers rays on the calling thread, with the widest SIMD that the processor has.
void trace_batch(const Accel& accel, std::span<const Ray> rays, Hit* hits);
void trace_batch(const Accel& accel, std::span<const Ray> rays, std::uint8_t* blocked);

}  // namespace karst

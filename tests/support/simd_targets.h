#pragma once

#include <gtest/gtest.h>
#include <hwy/highway.h>

namespace karst::test {

/// Runs `body` with each SIMD target that this processor has.
template <class Body>
void for_each_simd_target(Body body) {
    for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
        SCOPED_TRACE(hwy::TargetName(target));
        hwy::SetSupportedTargetsForTest(target);
        body();
    }
    hwy::SetSupportedTargetsForTest(0);
}

}  // namespace karst::test

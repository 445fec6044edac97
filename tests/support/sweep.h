#pragma once

namespace karst::test {

/// A long sweep takes every case in a plain build, and every fifth under a sanitizer, which is ten times
/// slower.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
inline constexpr int sweep_step = 5;
#else
inline constexpr int sweep_step = 1;
#endif

}  // namespace karst::test

// Where the benchmarks and the GPU tests find their files, in a checkout or in the portable folder.
#pragma once

#include <filesystem>

namespace karst::bench {

/// The root of the checkout, or the portable folder's copy of what is read from it.
[[nodiscard]] std::filesystem::path source_folder();

/// The `karst` beside karst-bench.
[[nodiscard]] std::filesystem::path karst_program();

}  // namespace karst::bench

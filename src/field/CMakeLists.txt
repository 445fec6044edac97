karst_module(field TUNED
    STANDS_ON voxel
    SOURCES ball_masks.cpp chunk_builder.cpp combine.cpp field.cpp gather.cpp generator.cpp kernels.cpp lower.cpp machine.cpp
            noise_sums.cpp paint.cpp primitives.cpp ranges.cpp raster.cpp scatter.cpp shape.cpp simplify.cpp table.cpp
            transforms.cpp
    PRIVATE fmt::fmt hwy::hwy)
# Worlds must have the same bits everywhere, so no multiply-add may be fused. No trap is ever enabled, and
# saying so lets the compiler vectorise comparisons and rounding.
target_compile_options(karst_field PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-ffp-contract=off -fno-trapping-math>)
set_target_properties(karst_field PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)  # They lack those flags.
karst_dispatched(ball_masks.cpp kernels.cpp)

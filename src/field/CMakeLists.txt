karst_module(field TUNED
    STANDS_ON voxel
    SOURCES ball_masks.cpp gather.cpp generator.cpp
            eval/chunk_builder.cpp eval/kernels.cpp eval/lower.cpp eval/machine.cpp eval/ranges.cpp eval/simplify.cpp
            eval/table.cpp eval/wet_stamps.cpp
            graph/field.cpp graph/noise_sums.cpp
            shapes/combine.cpp shapes/paint.cpp shapes/primitives.cpp shapes/scatter.cpp shapes/shape.cpp
            shapes/transforms.cpp shapes/variant_set.cpp
            trees/skeleton.cpp trees/tree.cpp
    PRIVATE fmt::fmt hwy::hwy)
# Worlds must have the same bits everywhere, so no multiply-add may be fused. No trap is ever enabled, and
# saying so lets the compiler vectorise comparisons and rounding.
target_compile_options(karst_field PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-ffp-contract=off -fno-trapping-math>)
set_target_properties(karst_field PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)  # They lack those flags.
karst_dispatched(ball_masks.cpp eval/kernels.cpp)

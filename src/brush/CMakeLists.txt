karst_module(brush
    STANDS_ON field
    SOURCES block_brush.cpp clip.cpp edit_buffer.cpp flood.cpp sculpt.cpp selection.cpp stamped_liquids.cpp tile.cpp voxel_edit.cpp
    PRIVATE fmt::fmt)
# An edit must give the same bits on processors that fuse a multiply and an add.
target_compile_options(karst_brush PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-ffp-contract=off>)
set_target_properties(karst_brush PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)  # They lack that flag.

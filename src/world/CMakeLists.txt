karst_module(world
    STANDS_ON mesh save trace
    SOURCES block_brush.cpp canvas.cpp chunk_cache.cpp clip.cpp clipmap.cpp coarse.cpp detail_limit.cpp edit.cpp flood.cpp
            history.cpp mesh_estimate.cpp mesh_round.cpp mesh_stage.cpp patch.cpp pipeline.cpp records.cpp residents.cpp
            sculpt.cpp smooth_surface.cpp terrain.cpp tile.cpp
            world.cpp world_budget.cpp world_edits.cpp world_files.cpp world_meshes.cpp world_queries.cpp
    PRIVATE fmt::fmt)
# An edit must give the same bits on processors that fuse a multiply and an add.
target_compile_options(karst_world PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-ffp-contract=off>)
set_target_properties(karst_world PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)  # They lack that flag.

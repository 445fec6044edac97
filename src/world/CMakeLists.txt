karst_module(world
    STANDS_ON brush mesh save trace
    SOURCES change/change.cpp change/change_codec.cpp change/feed.cpp change/history.cpp change/outbox.cpp
            change/model_difference.cpp change/model_merge.cpp change/node_merge.cpp change/transitions.cpp
            store/anchors.cpp store/coarse.cpp store/content_records.cpp store/drafts.cpp store/edit.cpp store/edit_mask.cpp store/material_registry.cpp
            store/liquid_balance.cpp
            store/merge.cpp store/merge_joints.cpp store/merge_terrain.cpp store/records.cpp store/sources.cpp
            store/store.cpp store/store_sharing.cpp store/terrain.cpp store/terrain_levels.cpp store/translate.cpp
            stream/chunk_cache.cpp stream/clipmap.cpp stream/detail_limit.cpp stream/pipeline.cpp stream/residents.cpp
            stream/stage_chunk.cpp
            view/mesh_estimate.cpp view/mesh_round.cpp view/mesh_stage.cpp view/smooth_jobs.cpp view/smooth_surface.cpp
            view/smooth_terrain.cpp view/view.cpp
            memory_budget.cpp smooth_rays.cpp streamer.cpp upgrade.cpp world.cpp world_files.cpp world_queries.cpp
    PRIVATE fmt::fmt)
# Coarse levels must have the same bits on processors that fuse a multiply and an add.
target_compile_options(karst_world PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-ffp-contract=off>)
set_target_properties(karst_world PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)  # They lack that flag.

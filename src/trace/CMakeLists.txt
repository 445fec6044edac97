karst_module(trace TUNED
    STANDS_ON mesh
    SOURCES cell_walk.cpp snapshot.cpp tree_pool.cpp walk.cpp
            live/chunk_table.cpp live/lease_keeper.cpp live/live_models.cpp live/live_smooth_models.cpp
            live/live_terrain.cpp live/upper_nodes.cpp
            models/bvh.cpp models/bvh_edits.cpp models/earlier_trees.cpp models/model_layer.cpp models/smooth_build.cpp
            shapes/block_geometry.cpp shapes/block_shapes.cpp shapes/face_model.cpp shapes/packed_shapes.cpp
            simd/batch.cpp simd/medium_batch.cpp simd/model_batch.cpp simd/wet_batch.cpp models/wide_bvh.cpp
            smooth/continued_chunks.cpp smooth/shell_search.cpp smooth/shell_section.cpp smooth/shores.cpp
            smooth/smooth_tree.cpp smooth/smooth_walk.cpp
            tree/accel.cpp tree/chunk_tree.cpp tree/cubes.cpp tree/flagged_section.cpp tree/upper_tree.cpp
    PRIVATE fmt::fmt hwy::hwy)
karst_dispatched(simd/batch.cpp simd/medium_batch.cpp simd/model_batch.cpp)

karst_module(mesh TUNED
    STANDS_ON voxel
    SOURCES block_triangles.cpp block_types.cpp blocks.cpp chunk_job.cpp cube_faces.cpp leaves.cpp light.cpp
            light_bricks.cpp meshes.cpp remesher.cpp shape_faces.cpp shape_quads.cpp smooth.cpp
            smooth_cases.cpp smooth_distances.cpp smooth_field.cpp smooth_liquids.cpp smooth_march.cpp
            smooth_masks.cpp smooth_patch.cpp smooth_plan.cpp smooth_samples.cpp smooth_seams.cpp
            surroundings.cpp vicinity.cpp
    PRIVATE fmt::fmt hwy::hwy)
karst_dispatched(cube_faces.cpp)

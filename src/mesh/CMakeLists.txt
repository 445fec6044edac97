karst_module(mesh TUNED
    STANDS_ON voxel
    SOURCES block_types.cpp chunk_job.cpp leaves.cpp occluders.cpp remesher.cpp vicinity.cpp
            blocks/box_faces.cpp blocks/cube_faces.cpp blocks/mesher.cpp blocks/section_liquid.cpp blocks/shape_quads.cpp
            blocks/triangles.cpp
            light/flood_fill.cpp light/flood_step.cpp light/packed_light.cpp light/section_light.cpp light/sky_columns.cpp
            smooth/cases.cpp smooth/distances.cpp smooth/field.cpp smooth/liquids.cpp smooth/march.cpp
            smooth/masks.cpp smooth/mesher.cpp smooth/patch.cpp smooth/plan.cpp smooth/samples.cpp
    PRIVATE fmt::fmt hwy::hwy)
karst_dispatched(blocks/cube_faces.cpp light/flood_step.cpp light/section_light.cpp)

karst_module(voxel TUNED
    STANDS_ON core
    SOURCES chunk.cpp chunk_map.cpp edit_view.cpp material.cpp occupancy.cpp overlay.cpp section.cpp
            liquid_rules.cpp
            section_masks.cpp section_scatter.cpp shape_faces.cpp summary.cpp volume.cpp volume_builder.cpp voxel_set.cpp
            graph/flatten.cpp graph/grid_transform.cpp graph/model.cpp graph/models.cpp graph/pose_instances.cpp
            graph/posing.cpp graph/unfold.cpp
            editing/asset_parts.cpp editing/frame_edits.cpp editing/node_edits.cpp editing/palette_edits.cpp
    PRIVATE fmt::fmt)

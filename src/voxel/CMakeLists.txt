karst_module(voxel TUNED
    STANDS_ON core
    SOURCES chunk.cpp chunk_map.cpp edit_view.cpp material.cpp model.cpp models.cpp occupancy.cpp
            overlay.cpp posing.cpp section.cpp section_masks.cpp section_scatter.cpp summary.cpp volume.cpp
            volume_builder.cpp voxel_set.cpp
    PRIVATE fmt::fmt)

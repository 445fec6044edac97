karst_module(sprite
    STANDS_ON voxel
    SOURCES canvas.cpp depth_sorter.cpp framing.cpp look_table.cpp renderer.cpp sequence.cpp splat.cpp
            stage.cpp view.cpp visible_voxels.cpp voxel_normals.cpp
    PRIVATE fmt::fmt)

karst_module(trace TUNED
    STANDS_ON voxel
    SOURCES batch.cpp block_form.cpp bvh.cpp chunk_tree.cpp cubes.cpp forest.cpp forms.cpp
            model_layer.cpp snapshot.cpp tree_pool.cpp upper_tree.cpp walk.cpp
    PRIVATE fmt::fmt hwy::hwy)
karst_dispatched(batch.cpp)

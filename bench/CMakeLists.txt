add_executable(karst-bench embree_scene.cpp main.cpp measure.cpp ray_sets.cpp rays.cpp store.cpp vdb_tree.cpp volumes.cpp)
target_link_libraries(karst-bench PRIVATE
    karst::trace CLI11::CLI11 fmt::fmt hwy::hwy embree ${KARST_OPENVDB} TBB::tbb)
karst_configure(karst-bench)

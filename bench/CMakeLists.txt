add_executable(karst-bench
    edits.cpp embree_scene.cpp main.cpp measure.cpp noise.cpp ray_sets.cpp rays.cpp store.cpp vdb_tree.cpp volumes.cpp
    worlds.cpp)
target_include_directories(karst-bench PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(karst-bench PRIVATE
    karst::script PkgConfig::zstd karst::world CLI11::CLI11 fmt::fmt hwy::hwy embree ${KARST_OPENVDB} TBB::tbb)
karst_configure(karst-bench)

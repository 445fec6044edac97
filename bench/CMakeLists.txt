add_executable(karst-bench
    blocks.cpp collapse.cpp cycles.cpp editor.cpp edits.cpp embree_race.cpp embree_scene.cpp equal_error.cpp first_lamp.cpp frames.cpp
    game_frame.cpp gpu.cpp jobs.cpp light.cpp liquids.cpp main.cpp measure.cpp net.cpp noise.cpp physics.cpp physics_frames.cpp pictures.cpp
    ray_sets.cpp rays.cpp real_rays.cpp sandbox.cpp scale.cpp smooth.cpp sprites.cpp store.cpp vdb_tree.cpp volumes.cpp worlds.cpp
    ../tests/support/scratch_folder.cpp)
target_include_directories(karst-bench PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(karst-bench PRIVATE
    light_lab PkgConfig::karst_bullet PkgConfig::karst_zstd karst::liquid karst::net karst::physics karst::sprite CLI11::CLI11 fmt::fmt hwy::hwy nlohmann_json::nlohmann_json embree ${KARST_OPENVDB} TBB::tbb Vulkan::Vulkan)
# OpenVDB has grids of half floats, which would otherwise need Imath to be linked.
set_source_files_properties(vdb_tree.cpp PROPERTIES COMPILE_DEFINITIONS IMATH_HALF_NO_LOOKUP_TABLE)
# The floors for --check are read from the tables of the manual.
karst_embed(${PROJECT_SOURCE_DIR}/docs/performance.md performance_page.inc)
target_sources(karst-bench PRIVATE floors.cpp)
target_include_directories(karst-bench PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_sources(karst-bench PRIVATE denoise.cpp denoise_scenes.cpp)
target_sources(karst-bench PRIVATE navigation.cpp navigation_recast.cpp)
target_link_libraries(karst-bench PRIVATE karst::navigation karst_Detour karst_Recast)
target_sources(karst-bench PRIVATE anvil.cpp ../tests/support/anvil_builder.cpp ../tests/support/file_builders.cpp)
target_link_libraries(karst-bench PRIVATE karst::io ZLIB::ZLIB PkgConfig::karst_deflate PkgConfig::karst_lz4 PkgConfig::karst_xxhash
                      PkgConfig::karst_zip)
# It sets an option of zlib before it includes that.
set_source_files_properties(../tests/support/file_builders.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
karst_configure(karst-bench)
karst_shaders(karst-bench shaders dda.comp)
add_dependencies(karst-bench karst)

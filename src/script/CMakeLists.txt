# Each scene becomes a name and a raw string in built_in_scenes.inc.
set(entries "")
foreach(name caves demo empty room spheres village)
    set(scene ${PROJECT_SOURCE_DIR}/scenes/${name}.lua)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${scene})
    file(READ ${scene} text)
    string(APPEND entries "{\"${name}\", R\"lua(${text})lua\"},\n")
endforeach()
file(CONFIGURE OUTPUT built_in_scenes.inc CONTENT "@entries@" @ONLY)

karst_embed(sandbox/prelude.lua prelude.inc)

karst_module(script
    STANDS_ON formats liquid navigation
    WHERE_BUILT physics
    SOURCES runner.cpp
            bindings/arguments.cpp bindings/bind_blocks.cpp bindings/bind_fields.cpp bindings/bind_materials.cpp
            bindings/bind_models.cpp bindings/bind_scene.cpp bindings/bind_shapes.cpp bindings/bind_textures.cpp
            bindings/bind_simulation.cpp bindings/bind_trees.cpp bindings/bind_world.cpp bindings/world_methods.cpp
            files/material_import.cpp files/saved_worlds.cpp files/voxel_files.cpp
            limits/asset_memory.cpp limits/generating_work.cpp limits/work_meter.cpp
            simulation/disturbance.cpp simulation/run_simulation.cpp simulation/ways.cpp
            sandbox/key_order.cpp sandbox/library_work.cpp sandbox/sandbox.cpp
    PRIVATE fmt::fmt PkgConfig::karst_lua)
target_include_directories(karst_script PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(karst_script PRIVATE KARST_HAS_PHYSICS=$<BOOL:${KARST_PHYSICS}>)
if(KARST_PHYSICS)
    target_sources(karst_script PRIVATE simulation/falling.cpp)
endif()

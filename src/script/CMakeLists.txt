# Each scene becomes a name and a raw string in built_in_scenes.inc.
set(entries "")
foreach(name caves demo empty room spheres village)
    set(scene ${PROJECT_SOURCE_DIR}/scenes/${name}.lua)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${scene})
    file(READ ${scene} text)
    string(APPEND entries "{\"${name}\", R\"lua(${text})lua\"},\n")
endforeach()
file(CONFIGURE OUTPUT built_in_scenes.inc CONTENT "@entries@" @ONLY)

karst_embed(prelude.lua prelude.inc)

karst_module(script
    STANDS_ON formats world
    SOURCES arguments.cpp asset_memory.cpp bind_blocks.cpp bind_fields.cpp bind_materials.cpp bind_models.cpp bind_scene.cpp
            bind_shapes.cpp bind_textures.cpp bind_world.cpp edit_script.cpp generating_work.cpp key_order.cpp library_work.cpp
            material_import.cpp runner.cpp sandbox.cpp saved_worlds.cpp scene_script.cpp suggestion.cpp voxel_files.cpp
            work_meter.cpp
    PRIVATE fmt::fmt PkgConfig::karst_lua)
target_include_directories(karst_script PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

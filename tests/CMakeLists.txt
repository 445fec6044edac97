include(GoogleTest)

# The tests' own code runs briefly, and compiles far faster with little optimisation.
add_compile_options($<$<CONFIG:Release>:-O1>)

if(TARGET karst_headers)
    karst_precompile(karst_test_headers <gtest/gtest.h> <fstream> <random>)
    target_link_libraries(karst_test_headers PRIVATE GTest::gtest)
endif()

add_library(test_support STATIC support/ray_checks.cpp support/scratch_folder.cpp support/vox_builder.cpp)
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(test_support PUBLIC karst::trace GTest::gtest_main fmt::fmt)
karst_configure(test_support karst_test_headers)

add_library(smooth_support STATIC support/closed_mesh.cpp support/smooth_fields.cpp)
target_link_libraries(smooth_support PUBLIC karst::mesh test_support)
karst_configure(smooth_support)

add_library(mesh_reader STATIC support/mesh_reader.cpp)
target_link_libraries(mesh_reader PRIVATE test_support TinyGLTF::TinyGLTF PkgConfig::karst_stb)
# Debian's Draco exports a tinygltf of another version, so the real one goes first on every link line.
target_link_options(mesh_reader INTERFACE
    "SHELL:-Wl,--push-state,--no-as-needed $<TARGET_FILE:TinyGLTF::TinyGLTF> -Wl,--pop-state")
karst_configure(mesh_reader)

add_library(file_builders STATIC support/file_builders.cpp)
target_link_libraries(file_builders PRIVATE test_support ZLIB::ZLIB)
karst_configure(file_builders)

add_library(anvil_builder STATIC support/anvil_builder.cpp)
target_link_libraries(anvil_builder PUBLIC file_builders
                      PRIVATE test_support ZLIB::ZLIB PkgConfig::karst_lz4 PkgConfig::karst_xxhash PkgConfig::karst_zip)
karst_configure(anvil_builder)

# What makes compressed glTF files for the tests.
add_library(encoders INTERFACE)
target_link_libraries(encoders INTERFACE nlohmann_json::nlohmann_json meshoptimizer::meshoptimizer PkgConfig::karst_webp
                      PkgConfig::karst_stb karst_draco)

add_library(parsers STATIC fuzz/parsers.cpp fuzz/sample_files.cpp)
target_link_libraries(parsers PRIVATE file_builders test_support karst::formats karst::world encoders ZLIB::ZLIB)
target_sources(parsers PRIVATE fuzz/world_parsers.cpp)
target_link_libraries(parsers PRIVATE anvil_builder)
target_sources(parsers PRIVATE fuzz/pack_parsers.cpp)
target_link_libraries(parsers PRIVATE PkgConfig::karst_zip)
target_compile_definitions(parsers PRIVATE KARST_HAS_NET=$<BOOL:${KARST_NET}>)
if(KARST_NET)
    target_sources(parsers PRIVATE fuzz/net_parsers.cpp)
    target_link_libraries(parsers PRIVATE karst::net)
endif()
karst_configure(parsers)

# Only `./dev fuzz` builds it, with clang.
add_executable(karst-fuzz EXCLUDE_FROM_ALL fuzz/fuzzer.cpp)
target_include_directories(karst-fuzz PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(karst-fuzz PRIVATE parsers fmt::fmt)
target_link_options(karst-fuzz PRIVATE -fsanitize=fuzzer)
karst_configure(karst-fuzz)

# The sweeps of faults take three minutes each under the sanitizers, and longer on a slow machine.
set(test_seconds 300)
if(KARST_SANITIZE)
    set(test_seconds 900)
endif()

function(karst_test name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
    add_executable(${name}_tests ${arg_SOURCES})
    target_link_libraries(${name}_tests PRIVATE test_support ${arg_LIBRARIES})
    set_target_properties(${name}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    karst_configure(${name}_tests karst_test_headers)
    gtest_discover_tests(${name}_tests TEST_PREFIX ${name}/ NO_PRETTY_VALUES DISCOVERY_TIMEOUT 60
                         PROPERTIES TIMEOUT ${test_seconds})
endfunction()

karst_test(core SOURCES core/core_test.cpp)
karst_test(voxel SOURCES voxel/model_test.cpp voxel/volume_test.cpp)
karst_test(editing SOURCES voxel/asset_edit_test.cpp world/selection_test.cpp LIBRARIES karst::brush)
karst_test(field SOURCES field/generator_test.cpp field/shape_test.cpp field/tree_test.cpp field/variants_test.cpp
           LIBRARIES karst::field hwy::hwy)
karst_test(world SOURCES world/budget_test.cpp world/change_test.cpp world/coarse_test.cpp world/edit_test.cpp world/reference_test.cpp
           world/smooth_test.cpp world/source_test.cpp world/view_test.cpp world/world_test.cpp LIBRARIES karst::world)
karst_test(model_changes SOURCES world/model_change_test.cpp world/model_merge_test.cpp LIBRARIES karst::sprite karst::world)
karst_test(save SOURCES save/coarse_upgrade_test.cpp save/codec_test.cpp save/fault_test.cpp save/faulty_disk.cpp
           save/released_test.cpp save/sample_world.cpp save/save_test.cpp save/sharing_test.cpp save/upgrade_test.cpp
           LIBRARIES karst::world SQLite::SQLite3)
target_compile_definitions(save_tests PRIVATE KARST_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/save/fixtures")
karst_test(liquid SOURCES liquid/channel_test.cpp liquid/flow_test.cpp liquid/undo_test.cpp LIBRARIES karst::liquid)
karst_test(smooth SOURCES mesh/smooth_test.cpp LIBRARIES smooth_support)
karst_test(scene SOURCES scene/scene_test.cpp LIBRARIES karst::scene)
karst_test(mesh SOURCES mesh/blocks_test.cpp mesh/light_test.cpp mesh/remesh_test.cpp
           LIBRARIES karst::world smooth_support hwy::hwy)
karst_test(levels SOURCES mesh/levels_test.cpp mesh/smooth_levels_test.cpp sprite/levels_test.cpp
           LIBRARIES karst::sprite smooth_support)
karst_test(liquid_files SOURCES formats/liquids/build_liquids_test.cpp formats/liquids/export_levels_test.cpp
           LIBRARIES karst::formats file_builders mesh_reader ZLIB::ZLIB)
karst_test(faces SOURCES faces/glow_test.cpp faces/light_test.cpp faces/meshes_test.cpp faces/rays_test.cpp
           LIBRARIES karst::formats karst::render karst::sprite mesh_reader hwy::hwy nlohmann_json::nlohmann_json)
karst_test(floors SOURCES bench/floors_test.cpp ../bench/floors.cpp)
target_include_directories(floors_tests PRIVATE ${PROJECT_SOURCE_DIR}/bench)
karst_test(trace SOURCES trace/lanes_test.cpp trace/liquid_rays_test.cpp trace/live_models_test.cpp trace/models_test.cpp trace/shapes_test.cpp
           trace/smooth_models_test.cpp trace/smooth_rays_test.cpp trace/snapshot_test.cpp LIBRARIES smooth_support karst::world hwy::hwy)
karst_test(sprite SOURCES sprite/drawing_test.cpp sprite/normals_test.cpp sprite/stage_test.cpp LIBRARIES karst::render karst::sprite)
karst_test(formats SOURCES formats/image_file_test.cpp formats/mesh_file_test.cpp formats/mesh_shape_test.cpp
           formats/palette_test.cpp formats/sheet_test.cpp formats/text_file_test.cpp formats/vox_test.cpp
           LIBRARIES karst::field karst::formats file_builders mesh_reader nlohmann_json::nlohmann_json PkgConfig::karst_stb tinyexr::tinyexr
                     ZLIB::ZLIB)
karst_test(import SOURCES formats/import_test.cpp formats/minecraft_test.cpp formats/vox_writer_test.cpp
           formats/voxelize_test.cpp LIBRARIES karst::formats file_builders nlohmann_json::nlohmann_json)
karst_test(documents SOURCES io/document_test.cpp io/staging_test.cpp io/vox_trips_test.cpp LIBRARIES karst::io)
target_compile_definitions(documents_tests PRIVATE KARST_CORPUS="${PROJECT_SOURCE_DIR}/../shared/corpus")
karst_test(gltf SOURCES formats/gltf/gltf_compression_test.cpp formats/gltf/gltf_material_test.cpp
           formats/gltf/gltf_scene_test.cpp formats/gltf/texture_test.cpp LIBRARIES karst::formats file_builders encoders)
karst_test(meshfiles SOURCES formats/meshfiles/glb_animation_test.cpp formats/meshfiles/obj_material_test.cpp
           LIBRARIES mesh_reader karst::formats file_builders nlohmann_json::nlohmann_json)
karst_test(blocks SOURCES formats/blocks/block_looks_test.cpp formats/blocks/minecraft_data_test.cpp
           LIBRARIES karst::formats file_builders nlohmann_json::nlohmann_json)
karst_test(packs SOURCES formats/packs/pack_files_test.cpp formats/packs/pack_models_test.cpp formats/packs/tints_test.cpp
           LIBRARIES karst::formats file_builders PkgConfig::karst_zip ZLIB::ZLIB)
karst_test(builds SOURCES formats/builds/mcstructure_test.cpp formats/builds/mts_test.cpp
           formats/builds/old_blocks_data_test.cpp formats/builds/schematic_writer_test.cpp formats/builds/upgrade_test.cpp
           LIBRARIES karst::formats file_builders nlohmann_json::nlohmann_json ZLIB::ZLIB)
karst_test(grids SOURCES formats/grids/gox_test.cpp formats/grids/ply_test.cpp LIBRARIES karst::formats file_builders)
karst_test(minecraft SOURCES minecraft/chunks_test.cpp minecraft/coarse_test.cpp minecraft/layout_test.cpp minecraft/saves_test.cpp
           LIBRARIES karst::io anvil_builder)
karst_test(damage SOURCES fuzz/damage_test.cpp LIBRARIES parsers)
karst_test(render SOURCES render/best_view_test.cpp render/denoise_test.cpp render/finish_test.cpp render/fog_test.cpp
           render/light_test.cpp render/liquid_light_test.cpp render/model_light_test.cpp render/outdoors_test.cpp render/picture_test.cpp
           render/refine_test.cpp render/sampling_test.cpp render/shape_light_test.cpp render/smooth_light_test.cpp render/smooth_model_light_test.cpp
           LIBRARIES karst::render hwy::hwy)
karst_test(modelling SOURCES render/modelling_test.cpp LIBRARIES karst::render)
karst_test(materials SOURCES render/material_extremes_test.cpp save/texture_test.cpp
           LIBRARIES karst::formats karst::render karst::sprite karst::world file_builders)
# All that uses more than one thread, for ThreadSanitizer.
karst_test(threads SOURCES threads/sharing_test.cpp threads/threads_test.cpp threads/world_test.cpp navigation/threads_test.cpp
           LIBRARIES karst::navigation karst::render karst::world)

karst_test(navigation SOURCES navigation/brute_force.cpp navigation/brute_force_blocks.cpp navigation/brute_force_smooth.cpp
           navigation/changes_test.cpp navigation/rules_test.cpp navigation/ways_test.cpp LIBRARIES karst::navigation)

if(KARST_PHYSICS)
    target_sources(navigation_tests PRIVATE navigation/character_test.cpp)
    target_link_libraries(navigation_tests PRIVATE karst::physics)
    karst_test(physics SOURCES physics/bodies_test.cpp physics/character_test.cpp physics/destruction_test.cpp
               physics/queries_test.cpp physics/resting_test.cpp physics/shapes_test.cpp physics/sharing_test.cpp physics/shortcuts_test.cpp
               LIBRARIES karst::physics)
    karst_test(collapse SOURCES collapse/bits_test.cpp collapse/debris_test.cpp collapse/falling_test.cpp
               collapse/history_test.cpp collapse/looks_test.cpp collapse/strength_test.cpp LIBRARIES karst::physics)
    karst_test(machines SOURCES physics/crowd_test.cpp physics/floating_test.cpp physics/follower_test.cpp physics/joint_records_test.cpp
               physics/joints_test.cpp physics/layers_test.cpp LIBRARIES karst::liquid karst::physics)
endif()
karst_test(c SOURCES c/boundary_test.cpp c/characters_test.cpp c/editing_test.cpp c/files_test.cpp c/streaming_test.cpp
           LIBRARIES karst::c karst::io anvil_builder)
target_compile_definitions(c_tests PRIVATE KARST_HAS_PHYSICS=$<BOOL:${KARST_PHYSICS}> KARST_HAS_SCRIPT=$<BOOL:${KARST_SCRIPT}>)
if(CMAKE_EXECUTABLE_FORMAT STREQUAL ELF)
    add_test(NAME c/ExportsJustWhatTheHeaderDeclares
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/exports_test.sh ${CMAKE_NM} $<TARGET_FILE:karst_c>)
endif()
if(TARGET c-plugin)
    add_test(NAME examples/ThePlugInInCStreamsAndDigs COMMAND c-plugin)
endif()
if(KARST_NET)
    karst_test(net SOURCES net/convergence_test.cpp net/editing_test.cpp net/following_test.cpp net/limits_test.cpp
               net/recovery_test.cpp net/storage_test.cpp LIBRARIES karst::liquid karst::net)
    target_sources(net_tests PRIVATE net/models_test.cpp)
    target_sources(documents_tests PRIVATE io/shared_document_test.cpp)
    target_link_libraries(documents_tests PRIVATE karst::net)
    karst_test(transport SOURCES net/invitations_test.cpp net/raw_peer.cpp net/transport_test.cpp
               LIBRARIES karst::net OpenSSL::SSL)
endif()
if(KARST_AUDIO)
    karst_test(audio SOURCES audio/audio_test.cpp audio/sound_test.cpp audio/voxels_test.cpp
               LIBRARIES karst::audio PkgConfig::karst_openal PkgConfig::karst_sndfile)
endif()
if(KARST_SCRIPT)
    karst_test(script SOURCES script/edit_script_test.cpp script/scene_script_test.cpp script/script_files_test.cpp
               script/script_limits_test.cpp script/simulation_test.cpp script/tree_script_test.cpp
               LIBRARIES karst::script file_builders)
    target_compile_definitions(script_tests PRIVATE KARST_HAS_PHYSICS=$<BOOL:${KARST_PHYSICS}>)
    karst_test(io SOURCES io/authored_test.cpp io/errors_test.cpp io/files_test.cpp io/placed_assets_test.cpp
               io/map_test.cpp io/poster_test.cpp io/series_test.cpp io/wet_builds_test.cpp
               LIBRARIES karst::io karst::render file_builders mesh_reader)
endif()
# Sanitized builds run the CPU's tests alone.
if(KARST_GPU AND NOT KARST_SANITIZE)
    karst_test(registers SOURCES gpu/amd_compiler.cpp gpu/register_budget_test.cpp LIBRARIES karst::gpu Vulkan::Vulkan)
    target_compile_options(registers_tests PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-Wno-missing-field-initializers>)
    karst_test(gpu_smooth SOURCES gpu/smooth_mesher_test.cpp LIBRARIES karst::gpu smooth_support Vulkan::Vulkan)
    karst_test(pacer SOURCES gpu/pacer_test.cpp LIBRARIES karst::gpu)
    karst_test(gpu SOURCES gpu/tracer_test.cpp LIBRARIES karst::gpu)
    if(KARST_SCRIPT)
        target_sources(gpu_tests PRIVATE gpu/detail_test.cpp gpu/device_test.cpp gpu/last_material_test.cpp gpu/light_test.cpp
                       gpu/liquids_test.cpp gpu/mesh_test.cpp gpu/overlay_test.cpp gpu/particles_test.cpp gpu/picture_test.cpp gpu/point_light_test.cpp
                       gpu/outdoors_test.cpp gpu/shapes_test.cpp gpu/smooth_light_test.cpp gpu/smooth_models_test.cpp gpu/streaming_test.cpp
                       gpu/faces_test.cpp gpu/wrapped_device.cpp)
        karst_shaders(gpu_tests gpu/shaders triangle.frag triangle.vert)
        # Vulkan's structs are filled by naming the fields that are not zero.
        target_compile_options(gpu_tests PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-Wno-missing-field-initializers>)
        target_link_libraries(gpu_tests PRIVATE light_lab Vulkan::Vulkan ${CMAKE_DL_LIBS})
    endif()
endif()
if(KARST_APP AND KARST_SCRIPT)
    karst_test(app SOURCES app/export_test.cpp app/files_test.cpp app/memory_test.cpp app/look_test.cpp app/outputs_test.cpp
               app/program_test.cpp app/saves_test.cpp app/sprite_test.cpp app/minecraft_test.cpp app/world_pictures_test.cpp
               app/assets_test.cpp
               LIBRARIES karst::io anvil_builder mesh_reader nlohmann_json::nlohmann_json PkgConfig::karst_stb
               SQLite::SQLite3)
    # The sanitizers do not work in a program that strace holds.
    if(NOT KARST_SANITIZE)
        target_sources(app_tests PRIVATE app/interrupt_test.cpp)
    endif()
    target_compile_definitions(app_tests PRIVATE KARST_PROGRAM="$<TARGET_FILE:karst>"
                               KARST_SOURCE="${PROJECT_SOURCE_DIR}" KARST_CORPUS="${PROJECT_SOURCE_DIR}/../shared/corpus")
    add_dependencies(app_tests karst)
    if(KARST_NET)
        karst_test(serve SOURCES app/serve_test.cpp LIBRARIES karst::world nlohmann_json::nlohmann_json)
        target_compile_definitions(serve_tests PRIVATE KARST_PROGRAM="$<TARGET_FILE:karst>")
        add_dependencies(serve_tests karst)
        # The clients of `./dev matrix net`.
        add_executable(karst-bot net/long/bot.cpp)
        target_link_libraries(karst-bot PRIVATE karst::net fmt::fmt)
        set_target_properties(karst-bot PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
        karst_configure(karst-bot)
    endif()
    if(KARST_GPU AND NOT KARST_SANITIZE)
        add_library(mock_gpu MODULE app/mock_gpu.cpp)
        target_link_libraries(mock_gpu PRIVATE Vulkan::Headers ${CMAKE_DL_LIBS})
        karst_set_flags(mock_gpu)
        add_dependencies(app_tests mock_gpu)
        target_sources(app_tests PRIVATE app/devices_test.cpp)
        target_compile_definitions(app_tests PRIVATE KARST_MOCK_GPU="$<TARGET_FILE:mock_gpu>")
    endif()
    if(KARST_EXAMPLES)
        target_compile_definitions(app_tests PRIVATE KARST_LOOK_MAP="$<TARGET_FILE:look-map>")
        target_sources(app_tests PRIVATE app/examples_test.cpp)
    endif()
    if(KARST_SANDBOX)
        target_sources(app_tests PRIVATE app/editor_files_test.cpp app/editor_tools_test.cpp app/editor_undo_test.cpp
                       app/window_test.cpp)
        target_link_libraries(app_tests PRIVATE light_lab karst::karst)
        if(KARST_NET)
            target_sources(app_tests PRIVATE app/window_multiplayer_test.cpp)
        endif()
        target_compile_definitions(app_tests PRIVATE KARST_HAS_PLAY=$<AND:$<BOOL:${KARST_PHYSICS}>,$<BOOL:${KARST_AUDIO}>>)
    endif()
endif()
# The programs whose names start with "gpu" are those of `./dev portable` and `./dev matrix vulkan`.
get_directory_property(gpu_programs BUILDSYSTEM_TARGETS)
list(FILTER gpu_programs INCLUDE REGEX "^gpu.*_tests$")
add_custom_target(gpu_test_programs DEPENDS ${gpu_programs})
if(TARGET crystal-caves)
    add_test(NAME examples/TheAutopilotWinsCrystalCaves COMMAND crystal-caves --check)
endif()
file(GLOB vulkan_drivers /usr/share/vulkan/icd.d/*.json /usr/local/share/vulkan/icd.d/*.json /etc/vulkan/icd.d/*.json)
if(TARGET own-drawing AND NOT KARST_SANITIZE AND (vulkan_drivers OR DEFINED ENV{CI}))
    add_test(NAME examples/OwnDrawingIsValidVulkan COMMAND own-drawing own-drawing.png 96 5)
    set_tests_properties(examples/OwnDrawingIsValidVulkan PROPERTIES FAIL_REGULAR_EXPRESSION "Validation (Error|Warning)"
        ENVIRONMENT "VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation;VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT")
endif()
add_test(NAME dev/WaitsForAnotherApt COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/apt_test.sh)

# The manual and the installed package need every part, and gain nothing from the sanitizers.
if(NOT (KARST_SANDBOX AND KARST_NET AND KARST_AUDIO AND KARST_INSTALL) OR KARST_SANITIZE)
    return()
endif()
set(doc_examples Python3::Interpreter ${PROJECT_SOURCE_DIR}/tools/doc_examples.py)
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
add_custom_command(OUTPUT doc_examples.cxx COMMAND ${doc_examples} cpp doc_examples.cxx
                   DEPENDS ${pages} ${PROJECT_SOURCE_DIR}/tools/doc_examples.py VERBATIM)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/doc_examples.cxx PROPERTIES
                            COMPILE_OPTIONS "-Wno-shadow;-Wno-unused-variable;-Wno-unused-but-set-variable")
karst_test(docs SOURCES docs/reader.cpp ${CMAKE_CURRENT_BINARY_DIR}/doc_examples.cxx LIBRARIES karst::karst)
add_test(NAME docs/TheCommandsAndScriptsRun COMMAND ${doc_examples} run $<TARGET_FILE:karst>)
add_test(NAME docs/TheLinksLeadSomewhere COMMAND ${doc_examples} links)
add_test(NAME package/InstallsAndIsFound COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/install_test.sh ${PROJECT_BINARY_DIR})

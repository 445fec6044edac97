set(rendering
    camera.cpp devices.cpp frame_loader.cpp light.cpp map_picture.cpp material_options.cpp option_checks.cpp options.cpp
    render.cpp render_input.cpp restyling.cpp sprite_pictures.cpp)
list(TRANSFORM rendering PREPEND rendering/)
add_executable(karst
    batch.cpp command_line.cpp input.cpp input_options.cpp main.cpp platform.cpp terminal.cpp values.cpp
    commands/check.cpp commands/convert.cpp commands/edit.cpp commands/gpu.cpp commands/info.cpp commands/upgrade.cpp
    commands/invite.cpp commands/serve.cpp commands/view.cpp multiplayer/join_options.cpp ${rendering})
target_include_directories(karst PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(karst PRIVATE karst::karst CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
target_compile_definitions(karst PRIVATE KARST_HAS_GPU=$<BOOL:${KARST_GPU}> KARST_HAS_SCRIPT=$<BOOL:${KARST_SCRIPT}>
                           KARST_HAS_NET=$<BOOL:${KARST_NET}> KARST_HAS_SANDBOX=$<BOOL:${KARST_SANDBOX}>)
karst_configure(karst)
# The library does the heavy work, and a first build is shorter if the rest is optimised less.
target_compile_options(karst PRIVATE $<$<AND:$<CXX_COMPILER_ID:GNU,Clang>,$<CONFIG:Release>>:-O1>)

if(KARST_NET)
    target_sources(karst PRIVATE multiplayer/blocking_client.cpp multiplayer/collapse_rule.cpp multiplayer/dedicated_server.cpp
                   multiplayer/server_log.cpp multiplayer/world_keys.cpp)
endif()

if(KARST_GPU)
    target_sources(karst PRIVATE
        gpu_report/checks.cpp gpu_report/report.cpp gpu_report/test_scene.cpp gpu_report/timing.cpp)
endif()

if(KARST_SANDBOX)
    set(sandbox
        frame_loop.cpp launch.cpp settings.cpp
        editing/aim.cpp editing/autosave.cpp editing/document.cpp editing/draw_preview.cpp editing/draw_tool.cpp
        editing/drawing.cpp editing/editor.cpp editing/gizmo.cpp editing/object_edits.cpp editing/object_tool.cpp
        editing/objects.cpp editing/palette.cpp editing/select_tool.cpp editing/target.cpp editing/timeline.cpp
        editing/tool_options.cpp
        files/exports.cpp files/file_actions.cpp files/opening.cpp files/recent.cpp files/saving.cpp
        input/commands.cpp input/controls.cpp input/edit_commands.cpp input/view_commands.cpp
        panels/color_page.cpp panels/dialogs.cpp panels/export_dialog.cpp panels/icons.cpp panels/menus.cpp
        panels/outliner.cpp panels/overlay.cpp panels/palette_panel.cpp panels/render_page.cpp panels/side_panel.cpp
        panels/sprite_page.cpp panels/status.cpp panels/timeline_panel.cpp panels/tool_panel.cpp panels/view_page.cpp
        panels/widgets.cpp
        view/extras.cpp view/lit_view.cpp view/navigator.cpp view/overlay.cpp view/plain_view.cpp view/refinement.cpp
        view/sprite_preview.cpp view/view_overrides.cpp view/viewport.cpp
        window/imgui_layer.cpp window/picture_buffer.cpp window/swapchain.cpp window/window.cpp)
    if(KARST_PHYSICS AND KARST_AUDIO)
        list(APPEND sandbox play/creatures.cpp play/dust.cpp play/hud.cpp play/machines.cpp play/play_mode.cpp
             play/player.cpp play/props.cpp play/remote_effects.cpp play/soundscape.cpp)
    endif()
    if(KARST_PHYSICS)
        list(APPEND sandbox play/walker.cpp)
    endif()
    if(KARST_NET)
        list(APPEND sandbox multiplayer/chat.cpp multiplayer/figures.cpp multiplayer/guest.cpp multiplayer/host.cpp
             multiplayer/hosting.cpp multiplayer/joining.cpp multiplayer/member.cpp)
    endif()
    target_compile_definitions(karst PRIVATE KARST_HAS_PLAY=$<AND:$<BOOL:${KARST_PHYSICS}>,$<BOOL:${KARST_AUDIO}>>)
    list(TRANSFORM sandbox PREPEND sandbox/)
    target_sources(karst PRIVATE ${sandbox})
    target_link_libraries(karst PRIVATE PkgConfig::karst_imgui SDL2::SDL2 Vulkan::Vulkan)
    # Vulkan's structs are filled by naming the fields that are not zero.
    target_compile_options(karst PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-Wno-missing-field-initializers>)
endif()

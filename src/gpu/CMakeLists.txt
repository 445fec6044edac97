karst_module(gpu
    STANDS_ON mesh render
    SOURCES device.cpp pacer.cpp renderer.cpp tracer.cpp
            frame/frame_loop.cpp frame/frame_recorder.cpp frame/memory_plan.cpp frame/passes.cpp frame/settings.cpp
            frame/shader_choice.cpp frame/targets.cpp frame/temporal_history.cpp
            overlay/light_points.cpp overlay/overlay.cpp overlay/point_index.cpp
            raster/cascades.cpp raster/draw_list.cpp raster/mesh_pool.cpp raster/mesh_renderer.cpp
            raster/mesh_store.cpp raster/smooth_mesher.cpp
            scene/atlas.cpp scene/face_table.cpp scene/lamp_boxes.cpp scene/lamp_tree.cpp scene/material_store.cpp scene/part_table.cpp
            scene/scene_store.cpp scene/sky_store.cpp scene/tree_store.cpp scene/word_pool.cpp
            vulkan/calls.cpp vulkan/commands.cpp vulkan/context.cpp vulkan/dead_calls.cpp vulkan/instance.cpp
            vulkan/memory.cpp vulkan/pass_runner.cpp vulkan/physical_device.cpp vulkan/pipeline.cpp vulkan/pipeline_cache.cpp
            vulkan/pipelines.cpp vulkan/resources.cpp vulkan/spirv.cpp
            raster/coarse_mesh.cpp raster/stand_in_meshes.cpp
            scene/coarse_chunk.cpp scene/detail_plan.cpp scene/stand_in_trees.cpp scene/tree_room.cpp
    PRIVATE fmt::fmt Vulkan::Vulkan)
# Vulkan's structs are filled by naming the fields that are not zero.
target_compile_options(karst_gpu PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-Wno-missing-field-initializers>)
karst_shaders(karst_gpu shaders/common
    foliage.frag foliage.vert occlusion.comp plant.comp)
karst_shaders(karst_gpu shaders/overlay
    canvas.frag canvas.vert cubes.frag cubes.vert point_flood.comp point_light.comp puffs.frag puffs.vert)
karst_shaders(karst_gpu shaders/post
    bloom.comp display.comp glare.comp meter.comp resolve.comp)
karst_shaders(karst_gpu shaders/raster
    ambient.comp march.comp mesh_compose.comp mesh_layer.comp mesh_surfaces.comp quad_shadows.frag quad_shadows.vert
    quads.frag quads.vert smooth.frag smooth.vert smooth_shadows.frag smooth_shadows.vert)
karst_shaders(karst_gpu shaders/rays
    trace_rays.comp)
karst_shaders(karst_gpu shaders/traced
    accumulate.comp blur.comp bounce.comp cache_queue.comp cache_store.comp compose.comp fog.comp fog_blur.comp
    gather.comp lamps.comp outlines.comp reference.comp reflect.comp reflect_sun.comp reproject.comp
    soften.comp sun.comp surfaces.comp validate_history.comp)

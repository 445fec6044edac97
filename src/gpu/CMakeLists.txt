karst_module(gpu
    STANDS_ON mesh render
    SOURCES atlas.cpp buffer.cpp checks.cpp commands.cpp context.cpp device.cpp frame_recorder.cpp
            instance.cpp lamp_boxes.cpp lamp_tree.cpp material_store.cpp part_table.cpp pass_runner.cpp passes.cpp
            pipeline.cpp renderer.cpp scene_store.cpp sky_store.cpp targets.cpp texture.cpp timeline.cpp tracer.cpp
            cascades.cpp draw_list.cpp mesh_painter.cpp mesh_passes.cpp mesh_pool.cpp mesh_store.cpp
            tree_store.cpp vulkan_calls.cpp word_pool.cpp
            smooth_mesher.cpp
    PRIVATE fmt::fmt Vulkan::Vulkan)
# Vulkan's structs are filled by naming the fields that are not zero.
target_compile_options(karst_gpu PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-Wno-missing-field-initializers>)
karst_shaders(karst_gpu shaders
    march.comp
    accumulate.comp bloom.comp blur.comp bounce.comp cache_queue.comp cache_store.comp
    cache_trace.comp compose.comp display.comp fog.comp foliage.frag foliage.vert
    judge.comp lamps.comp meter.comp occlusion.comp plant.comp probe.comp reference.comp reflect.comp
    resolve.comp soften.comp sun.comp surfaces.comp trace_rays.comp)
karst_shaders(karst_gpu shaders/mesh
    ambient.comp mesh_compose.comp mesh_layer.comp mesh_surfaces.comp quad_shadows.frag quad_shadows.vert quads.frag
    quads.vert smooth.frag smooth.vert smooth_shadows.frag smooth_shadows.vert)

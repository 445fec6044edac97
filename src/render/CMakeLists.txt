set(lane_sources denoise/filter_lanes.cpp lights/emitter_descent.cpp modelling/backdrop.cpp modelling/face_lanes.cpp
    path/bounce_lanes.cpp path/sampler.cpp)
karst_module(render TUNED
    STANDS_ON scene trace
    SOURCES best_view.cpp camera_rays.cpp display.cpp glare.cpp metering.cpp optics.cpp passes.cpp smooth_color.cpp
            denoise/denoise.cpp denoise/light_balance.cpp denoise/lighting_filter.cpp denoise/oidn.cpp
            denoise/view_filter.cpp film/film.cpp
            lights/emitter_faces.cpp lights/emitter_tree.cpp lights/sky_lights.cpp
            modelling/band.cpp modelling/face_shader.cpp modelling/modelling_view.cpp
            modelling/outlines.cpp modelling/paint.cpp modelling/pixel_rays.cpp modelling/voxel_layer.cpp
            path/bounces.cpp path/face_frame.cpp path/fog_light.cpp path/meadow.cpp path/path_scene.cpp
            path/path_tracer.cpp path/path_vertex.cpp path/path_wave.cpp path/sample_plan.cpp path/shadow_rays.cpp
            sky/atmosphere.cpp sky/noise_table.cpp sky/sky_model.cpp
            ${lane_sources}
    PRIVATE fmt::fmt hwy::hwy)
# With no fused multiply-add, every target gives the same numbers. With no traps, comparisons vectorise.
set_source_files_properties(${lane_sources} PROPERTIES SKIP_PRECOMPILE_HEADERS ON
    COMPILE_OPTIONS "$<$<CXX_COMPILER_ID:GNU,Clang>:-ffp-contract=off;-fno-trapping-math>")
if(KARST_OIDN)
    target_link_libraries(karst_render PRIVATE OpenImageDenoise)
    set_source_files_properties(denoise/oidn.cpp PROPERTIES COMPILE_DEFINITIONS KARST_HAS_OIDN SKIP_PRECOMPILE_HEADERS ON)
endif()

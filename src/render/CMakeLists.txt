karst_module(render TUNED
    STANDS_ON scene trace
    SOURCES best_view.cpp camera_rays.cpp denoise.cpp display.cpp emitter_faces.cpp emitter_tree.cpp environment.cpp
            face_frame.cpp film.cpp image_size.cpp optics.cpp passes.cpp path_dice.cpp path_tracer.cpp path_vertex.cpp
            path_wave.cpp shadow_rays.cpp stage.cpp
    PRIVATE fmt::fmt hwy::hwy)
# With no fused multiply-add, every target draws the same numbers. With no traps, comparisons vectorise.
set_source_files_properties(path_dice.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON
    COMPILE_OPTIONS "$<$<CXX_COMPILER_ID:GNU,Clang>:-ffp-contract=off;-fno-trapping-math>")

# Compiles shaders/NAME.comp to NAME.spv.inc, a list of words for a C++ array.
function(karst_shader name)
    set(words ${CMAKE_CURRENT_BINARY_DIR}/${name}.spv.inc)
    add_custom_command(OUTPUT ${words}
        COMMAND Vulkan::glslc --target-env=vulkan1.3 -O $<$<BOOL:${KARST_STRICT}>:-Werror> -mfmt=num
                -I ${PROJECT_SOURCE_DIR}/src -MD -MF ${words}.d
                -o ${words} ${CMAKE_CURRENT_SOURCE_DIR}/shaders/${name}.comp
        DEPENDS shaders/${name}.comp
        DEPFILE ${words}.d
        COMMAND_EXPAND_LISTS VERBATIM)
    target_sources(karst_gpu PRIVATE ${words})
endfunction()

karst_module(gpu
    STANDS_ON render
    SOURCES buffer.cpp compute_pass.cpp context.cpp device.cpp instance.cpp tracer.cpp vulkan_calls.cpp
    PRIVATE fmt::fmt Vulkan::Vulkan)
target_include_directories(karst_gpu PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
# Vulkan's structs are filled by naming the fields that are not zero.
target_compile_options(karst_gpu PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-Wno-missing-field-initializers>)
karst_shader(trace_rays)

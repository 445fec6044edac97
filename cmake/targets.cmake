function(karst_set_flags target)
    target_compile_features(${target} PUBLIC cxx_std_20)
    if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
        if(NOT PROJECT_IS_TOP_LEVEL)
            # A host's -ffast-math would undo the checks for NaN, and change a world's bits.
            target_compile_options(${target} PRIVATE -fno-fast-math)
        endif()
        target_compile_options(${target} PRIVATE
            -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -fno-math-errno
            -fno-semantic-interposition)
        # Clang warns of what libstdc++ 12 itself calls in stable_sort.
        target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)
        # Sanitizers cause false warnings, and the plain build has shown the true ones.
        if(KARST_STRICT AND NOT KARST_SANITIZE)
            target_compile_options(${target} PRIVATE -Werror)
        endif()
    endif()
    if(KARST_SANITIZE)
        target_compile_options(${target} PRIVATE
            -fsanitize=${KARST_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
        target_link_options(${target} PUBLIC -fsanitize=${KARST_SANITIZE})
    endif()
endfunction()

# karst_precompile(NAME HEADER...) declares a target that holds the headers which most sources include, and these.
# That takes a third off the build. `./dev matrix` builds without it.
function(karst_precompile name)
    file(CONFIGURE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/${name}.cxx CONTENT "")
    add_library(${name} OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/${name}.cxx)
    target_link_libraries(${name} PRIVATE fmt::fmt glm::glm tl::expected)
    karst_set_flags(${name})
    target_compile_options(${name} PRIVATE -fPIC)
    target_precompile_headers(${name} PRIVATE <algorithm> <array> <chrono> <cmath> <filesystem> <functional> <map> <memory>
        <optional> <set> <span> <string> <vector> <fmt/core.h> <glm/common.hpp> <glm/geometric.hpp> <glm/mat3x3.hpp>
        <tl/expected.hpp> ${ARGN})
endfunction()

# karst_configure(TARGET [PRECOMPILED]) gives the settings of every target of the project.
function(karst_configure target)
    karst_set_flags(${target})
    set_target_properties(${target} PROPERTIES UNITY_BUILD ${KARST_UNITY} UNITY_BUILD_BATCH_SIZE 8)
    set(precompiled ${ARGN} karst_headers)
    list(GET precompiled 0 precompiled)
    if(TARGET ${precompiled})
        target_link_libraries(${target} PRIVATE fmt::fmt)
        target_compile_options(${target} PRIVATE -fPIC)
        target_precompile_headers(${target} REUSE_FROM ${precompiled})
    endif()
endfunction()

# Declares karst::NAME. tools/check_modules.py reads STANDS_ON to check what the module includes.
# It also stands on those in WHERE_BUILT that have been declared.
# A TUNED module's sources are compiled one by one, since in a batch the compiler inlines less. Builds that
# are only checked, with KARST_SANITIZE or KARST_LINT, batch them too.
# A SHARED module holds the modules that it stands on, so its users link nothing else. karst::karst leaves it out.
function(karst_module name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "SHARED;TUNED" "" "STANDS_ON;WHERE_BUILT;SOURCES;PUBLIC;PRIVATE")
    foreach(optional IN LISTS arg_WHERE_BUILT)
        if(TARGET karst_${optional})
            list(APPEND arg_STANDS_ON ${optional})
        endif()
    endforeach()
    if(arg_SHARED)
        add_library(karst_${name} SHARED ${arg_SOURCES})
        list(TRANSFORM arg_STANDS_ON PREPEND karst::)
        list(APPEND arg_PRIVATE ${arg_STANDS_ON})
        set(arg_STANDS_ON "")
    else()
        add_library(karst_${name} STATIC ${arg_SOURCES})
        target_link_libraries(karst_all INTERFACE karst_${name})
    endif()
    add_library(karst::${name} ALIAS karst_${name})
    set_target_properties(karst_${name} PROPERTIES
        POSITION_INDEPENDENT_CODE ON EXPORT_NAME ${name} KARST_STANDS_ON "${arg_STANDS_ON}")
    list(TRANSFORM arg_STANDS_ON PREPEND karst::)
    target_include_directories(karst_${name}
        PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
        PRIVATE ${PROJECT_SOURCE_DIR}/src)
    target_link_libraries(karst_${name} PUBLIC ${arg_STANDS_ON} ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
    set_property(GLOBAL APPEND PROPERTY KARST_MODULES ${name})
    karst_configure(karst_${name})
    if(arg_TUNED AND NOT KARST_SANITIZE AND NOT KARST_LINT)
        set_target_properties(karst_${name} PROPERTIES UNITY_BUILD OFF)
    endif()
endfunction()

add_custom_target(karst_shaders)

# karst_shaders(TARGET FOLDER FILE...) compiles each shader, such as sun.comp, into a header "gpu/spirv/sun.comp.h"
# that defines an array of words, karst::gpu::sun_comp.
#
# Only dead code is removed, and optimising is left to the driver. glslc's own -O merges each function's returns, which
# costs the ray passes up to half as many registers again. Shaders are built for Vulkan 1.2, since for 1.3 `discard`
# needs a feature that a borrowed device may not have enabled.
function(karst_shaders target folder)
    set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
    target_include_directories(${target} PRIVATE ${generated})
    foreach(shader ${ARGN})
        set(words ${generated}/gpu/spirv/${shader}.inc)
        set(binary ${generated}/gpu/spirv/${shader}.spv)
        string(REPLACE "." "_" name ${shader})
        file(CONFIGURE OUTPUT ${generated}/gpu/spirv/${shader}.h CONTENT
             "// NOLINTBEGIN\nnamespace karst::gpu {\nconstexpr unsigned ${name}[] = {\n#include \"${shader}.inc\"\n};\n}\n// NOLINTEND\n")
        add_custom_command(OUTPUT ${words}
            COMMAND Vulkan::glslc --target-env=vulkan1.2 -O0 $<$<BOOL:${KARST_STRICT}>:-Werror>
                    -I ${PROJECT_SOURCE_DIR}/src -MD -MF ${words}.d -MT ${words}
                    -o ${binary} ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/${shader}
            COMMAND ${KARST_SPIRV_OPT} --eliminate-dead-functions --eliminate-dead-code-aggressive
                    --remove-unused-interface-variables --eliminate-dead-variables --strip-debug -o ${binary} ${binary}
            COMMAND ${CMAKE_COMMAND} -DBINARY=${binary} -DWORDS=${words} -P ${PROJECT_SOURCE_DIR}/cmake/spirv_words.cmake
            DEPENDS ${folder}/${shader} ${PROJECT_SOURCE_DIR}/cmake/spirv_words.cmake
            DEPFILE ${words}.d
            COMMAND_EXPAND_LISTS VERBATIM)
        list(APPEND all_words ${words})
    endforeach()
    string(REPLACE "/" "_" group ${target}_${folder})
    add_custom_target(${group} DEPENDS ${all_words})
    add_dependencies(${target} ${group})
    add_dependencies(karst_shaders ${group})
endfunction()

# For sources that Highway includes once for each instruction set. Each set costs as much to compile as the next, so
# processors without SSE4 share the plain code. Sanitized builds leave out SSE4 too.
function(karst_dispatched)
    set(left_out HWY_SSSE3)
    if(KARST_SANITIZE)
        string(APPEND left_out |HWY_SSE4)
    endif()
    set_source_files_properties(${ARGN} PROPERTIES
        SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON COMPILE_DEFINITIONS "HWY_DISABLED_TARGETS=(${left_out})")
endfunction()

# karst_embed(FILE OUTPUT) writes a text file as a C++ string literal, into the current build folder.
function(karst_embed file output)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
    file(READ ${file} text)
    file(CONFIGURE OUTPUT ${output} CONTENT "R\"text(@text@)text\"\n" @ONLY)
endfunction()

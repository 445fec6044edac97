# Measurements of light, and a driver for the window, for both the benchmarks and the tests.
add_library(light_lab STATIC EXCLUDE_FROM_ALL desktop.cpp light_lab.cpp light_trials.cpp paths.cpp)
target_include_directories(light_lab PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(light_lab PUBLIC karst::gpu karst::script PRIVATE fmt::fmt)
target_compile_definitions(light_lab PRIVATE KARST_CHECKOUT="${PROJECT_SOURCE_DIR}")
karst_configure(light_lab)

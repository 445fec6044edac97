add_executable(karst
    check.cpp command_line.cpp convert.cpp devices.cpp edit.cpp info.cpp input.cpp main.cpp material_changes.cpp
    render.cpp render_options.cpp staging.cpp subject.cpp terminal.cpp values.cpp)
target_link_libraries(karst PRIVATE karst::karst CLI11::CLI11 fmt::fmt)
target_compile_definitions(karst PRIVATE 
    KARST_HAS_GPU=$<BOOL:${KARST_GPU}> KARST_HAS_SCRIPT=$<BOOL:${KARST_SCRIPT}>)
karst_configure(karst)

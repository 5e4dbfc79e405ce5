# The module runs inside other people's programs with no C library, so it gets no instrumentation,
# and the compiler may not turn its loops into calls. A call that is left fails the link.
set(bare -ffreestanding -fno-builtin -fno-stack-protector -fno-sanitize=all -fno-lto
         -fno-profile-arcs)
add_library(probes_audit MODULE module/audit.c)
cubridge_may_include(probes_audit probes/trace/module)
target_compile_options(probes_audit PRIVATE -O2 ${bare})
target_link_options(probes_audit PRIVATE -nostdlib -fno-sanitize=all -s
                    LINKER:-z,defs LINKER:-z,noexecstack LINKER:--hash-style=both)
set_target_properties(probes_audit PROPERTIES PREFIX "" OUTPUT_NAME audit SKIP_BUILD_RPATH ON
                      LIBRARY_OUTPUT_DIRECTORY $<1:${CMAKE_CURRENT_BINARY_DIR}>)

set(module ${CMAKE_CURRENT_BINARY_DIR}/audit.so)
configure_file(module/image.c.in image.c @ONLY)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/image.c PROPERTIES
                            OBJECT_DEPENDS ${module} COMPILE_OPTIONS -fno-lto)

add_library(probes_trace STATIC
  ${CMAKE_CURRENT_BINARY_DIR}/image.c
  explain/blind_spots.c
  explain/explain.c
  explain/replay.c
  explain/unreached.c
  explain/weigh.c
  watch/command.c
  watch/history.c
  watch/log_folder.c
)
add_dependencies(probes_trace probes_audit)
cubridge_may_include(probes_trace probes loader/base loader/internal.h)
target_link_libraries(probes_trace PUBLIC probes_check)

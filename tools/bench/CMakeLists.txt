add_executable(bench_discovery discovery.c)
cubridge_may_include(bench_discovery tools/cli loader/base)
target_link_libraries(bench_discovery PRIVATE tools_cli cubridge_static)

add_executable(bench_md_changes md_changes.c)
cubridge_may_include(bench_md_changes tools/cli tools/formats/openmm/openmm.h loader/base)
target_link_libraries(bench_md_changes PRIVATE tools_cli format_openmm cubridge_static)

add_executable(bench_discovery discovery.c)
cubridge_may_include(bench_discovery tools/cli loader/base)
target_link_libraries(bench_discovery PRIVATE tools_cli cubridge_static)

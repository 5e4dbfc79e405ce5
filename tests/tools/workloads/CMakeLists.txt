cubridge_add_test(water SOURCES water.c LIBRARIES tools_workloads)

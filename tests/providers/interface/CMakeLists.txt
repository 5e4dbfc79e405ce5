# What all capabilities promise alike.
add_library(smallest_inputs STATIC smallest.c)
target_link_libraries(smallest_inputs PUBLIC capability_suite)

cubridge_add_test(interface_handles SOURCES handles.c
                  LIBRARIES smallest_inputs DEPENDS provider_cpu)
cubridge_add_test(interface_memory SOURCES memory.c
                  LIBRARIES smallest_inputs scarce_memory DEPENDS provider_cpu)

add_library(probes STATIC child.c driver.c)
target_include_directories(probes INTERFACE ${PROJECT_SOURCE_DIR})
target_link_libraries(probes PUBLIC cubridge_base)

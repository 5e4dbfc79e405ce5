add_library(probes STATIC 
  binary.c gpu_code.c ldso.c ldso_search.c map.c packages.c sections.c
  child.c driver.c libraries.c)
target_include_directories(probes INTERFACE ${PROJECT_SOURCE_DIR})
target_link_libraries(probes PUBLIC cubridge_base)

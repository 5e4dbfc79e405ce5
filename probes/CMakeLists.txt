add_library(probes STATIC
  machine/child.c machine/driver.c machine/libraries.c
  binary/binary.c binary/gpu_code.c binary/ldso.c binary/ldso_search.c binary/sections.c
  packages/packages.c)
cubridge_may_include(probes probes/machine probes/binary probes/packages loader)
target_link_libraries(probes PUBLIC cubridge_static)

add_subdirectory(check)

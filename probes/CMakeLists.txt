add_library(probes STATIC
  base/memory.c
  base/temporary.c
  binary/binary.c
  binary/definers.c
  binary/elsewhere.c
  binary/gpu_code.c
  binary/interpreter.c
  binary/ldso.c
  binary/ldso_bind.c
  binary/ldso_search.c
  binary/mangling.c
  binary/names.c
  binary/privileges.c
  binary/sketch.c
  binary/static_runtime.c
  binary/static_tls.c
  machine/child.c
  machine/driver.c machine/driver_files.c
  machine/libraries.c
  packages/imports.c
  packages/markers.c
  packages/nvidia_wheels.c
  packages/packages.c
  packages/requirements.c
  packages/versions.c
)
cubridge_may_include(probes
  probes/base probes/binary probes/machine probes/packages loader/base loader/internal.h)
target_link_libraries(probes PUBLIC cubridge_static)

add_subdirectory(wheel)
add_subdirectory(check)
add_subdirectory(profile)
add_subdirectory(trace)

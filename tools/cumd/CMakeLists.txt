add_subdirectory(openmm)

add_executable(cumd
  main.c provider.c assemble.c forces.c case.c outputs.c provenance.c simulation.c
  npy/header.c npy/read.c npy/write.c
  bench/bench.c bench/device.c bench/peer.c bench/table.c bench/trial.c bench/workload.c)
target_link_libraries(cumd PRIVATE cumd_openmm tools_common cubridge_static ${CMAKE_DL_LIBS})
install(TARGETS cumd)
add_subdirectory(infer)

if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/run/CMakeLists.txt)
  add_subdirectory(run)
endif()

add_executable(cumd
  main.c common/provider.c assemble/assemble.c forces/forces.c assemble/case.c common/outputs.c common/provenance.c simulation/simulation.c
  bench/bench.c bench/device.c bench/peer.c bench/table.c bench/trial.c bench/workload.c
  infer/infer.c infer/model.c infer/speed.c
  ../formats/deepmd/system/system.c ../formats/deepmd/system/raw.c ../formats/deepmd/system/types.c
  simulation/fields.c run/progress.c simulation/settings.c simulation/subject.c simulation/tile.c simulation/water_box.c
  speed/speed.c speed/table.c
  run/run.c run/advance.c run/begin.c run/records.c run/results.c run/resume.c
  run/checkpoint.c run/crc32.c ../formats/dcd/dcd.c run/folder.c run/journal.c run/signals.c)
cubridge_may_include(cumd tools/cumd tools/cli tools/formats tools/workloads loader/base)
target_link_libraries(cumd PRIVATE
  format_npy format_openmm tools_cli tools_workloads cubridge_static ${CMAKE_DL_LIBS})
install(TARGETS cumd)

file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
target_compile_definitions(cumd PRIVATE CUMD_BIN_TO_LIB="${bin_to_lib}")
if(TARGET cubridge_model)
  add_dependencies(cumd cubridge_model) # it is loaded, not linked
endif()

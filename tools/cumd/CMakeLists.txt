set(feature "runs simulations and models from the command line")
cubridge_find_external(z zlib.h inflate PREFER_ARCHIVE) # for the CRC-32 of checkpoints
if(NOT TARGET cubridge_external_z)
  add_feature_info(cumd OFF "${feature}; it needs zlib")
  message(WARNING "cumd will not be built, since zlib was not found.")
  return()
endif()
add_feature_info(cumd ON "${feature}")

# The tests link this too, to read and forge checkpoints.
add_library(cumd_commands STATIC
  common/device.c common/gpu.c common/options.c common/outputs.c common/provenance.c
  common/provider.c
  simulation/fields.c simulation/parameters.c simulation/replica.c simulation/settings.c
  simulation/simulation.c simulation/tile.c simulation/water_box.c
  assemble/assemble.c assemble/case.c
  bench/bench.c bench/peer.c bench/table.c bench/trial.c bench/workload.c
  forces/forces.c
  infer/deviation.c infer/infer.c infer/model.c infer/speed.c
  run/run.c run/advance.c run/begin.c run/job.c run/records.c run/results.c run/resume.c
  run/rank.c run/replicas.c run/roster.c
  run/aside.c run/checkpoint.c run/folder.c run/journal.c run/progress.c run/signals.c run/stage.c
  speed/speed.c speed/table.c)
cubridge_may_include(cumd_commands tools/cumd tools/cli tools/workloads loader/base
  tools/formats/dcd/dcd.h tools/formats/deepmd/system/system.h tools/formats/npy/npy.h
  tools/formats/openmm/openmm.h)
target_link_libraries(cumd_commands PUBLIC
  format_dcd format_deepmd_system format_npy format_openmm
  tools_cli tools_workloads cubridge_static cubridge_external_z ${CMAKE_DL_LIBS})
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
target_compile_definitions(cumd_commands PRIVATE CUMD_BIN_TO_LIB="${bin_to_lib}")

add_executable(cumd main.c)
cubridge_may_include(cumd tools/cumd tools/cli loader/base)
cubridge_name_majors(cumd)
target_link_libraries(cumd PRIVATE cumd_commands)
install(TARGETS cumd)
if(TARGET cubridge_model)
  add_dependencies(cumd cubridge_model) # it is loaded, not linked
endif()

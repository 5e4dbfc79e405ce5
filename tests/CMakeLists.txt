include(Testing)

# An application's own code sees the public headers alone, so these come before the root is exposed.
add_subdirectory(system/outside/provider)
add_subdirectory(system/packages)

include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
foreach(folder
    support support/emulator
    loader loader/forward
    probes
    providers/assemble providers/infer providers/md providers/interface
    tools/workloads tools/cuprobe tools/cumd tools/cumd/run tools/formats/deepmd tools/formats/openmm
    system/outside system/matrix)
  add_subdirectory(${folder})
endforeach()

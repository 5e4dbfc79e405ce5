add_subdirectory(npy)
add_subdirectory(openmm)
add_subdirectory(deepmd/model)

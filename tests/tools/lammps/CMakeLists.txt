# The plugin as users build it, and what its tests need besides. ./run configures this project.
cmake_minimum_required(VERSION 3.21)
project(cubridge_lammps_tests LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 17)
set(MPI_CXX_SKIP_MPICXX ON)
add_subdirectory(../../../tools/lammps plugin)

find_package(MPI REQUIRED COMPONENTS CXX)
add_executable(built_in built_in.cpp)
target_link_libraries(built_in PRIVATE cubridge_pair ${LAMMPS_HEADERS}/../../liblammps.so.0
                      MPI::MPI_CXX)

add_library(fake_driver MODULE ../../support/fake_driver.c)
set_target_properties(fake_driver PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1
                      LINK_OPTIONS "LINKER:-soname,libcuda.so.1")
target_compile_definitions(fake_driver PRIVATE _GNU_SOURCE)
target_link_libraries(fake_driver PRIVATE ${CMAKE_DL_LIBS})

find_package(cubridge REQUIRED)
add_library(fake_gpu MODULE fake_gpu.cpp)
set_target_properties(fake_gpu PROPERTIES PREFIX "" OUTPUT_NAME cubridge-cuda13)
target_link_libraries(fake_gpu PRIVATE cubridge::headers)

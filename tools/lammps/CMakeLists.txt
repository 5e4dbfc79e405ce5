# The LAMMPS plugin. It is a project of its own, since it must match one LAMMPS and its MPI.
cmake_minimum_required(VERSION 3.21)
project(cubridge_lammps LANGUAGES C CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 17)
set(MPI_CXX_SKIP_MPICXX ON)
include(GNUInstallDirs)

find_package(cubridge REQUIRED)
find_package(MPI REQUIRED COMPONENTS CXX)
if(NOT TARGET cubridge::model)
  message(FATAL_ERROR "This cubridge has no model reader. Build it with HDF5 and libyaml.")
endif()

# Only headers are needed, since the program that loads the plugin has LAMMPS's code. That is as
# well: the CMake package in LAMMPS's wheel names files that are not there.
find_path(LAMMPS_HEADERS lmptype.h PATH_SUFFIXES lammps REQUIRED
          DOC "include/lammps of an installed LAMMPS, or src of its source tree")
set(LAMMPS_SIZES smallbig CACHE STRING "As LAMMPS was built: smallbig or bigbig")
string(TOUPPER ${LAMMPS_SIZES} sizes)
if(NOT LAMMPS_RELEASE)
  include(release.cmake)
  lammps_release(${LAMMPS_HEADERS} LAMMPS_RELEASE)
endif()

add_library(cubridge_pair OBJECT src/cubridge_potential.cpp src/cubridge_ranks.cpp
            src/cubridge_settings.cpp src/pair_cubridge.cpp)
set_target_properties(cubridge_pair PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(cubridge_pair PUBLIC src)
target_include_directories(cubridge_pair SYSTEM PUBLIC ${LAMMPS_HEADERS})
target_compile_definitions(cubridge_pair PUBLIC LAMMPS_${sizes})
target_compile_options(cubridge_pair PUBLIC -Wall -Wextra)
target_link_libraries(cubridge_pair PUBLIC cubridge::cubridge cubridge::model MPI::MPI_CXX)

# LAMMPS_PLUGIN_PATH finds only files whose names end in plugin.so.
add_library(cubridgeplugin MODULE plugin.cpp)
set_target_properties(cubridgeplugin PROPERTIES PREFIX "")
# A RUNPATH that awaits installation ends in an empty entry, which means the working directory.
set_target_properties(cubridgeplugin PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON
                      BUILD_WITH_INSTALL_RPATH ON)
target_compile_definitions(cubridgeplugin PRIVATE BUILT_FOR_LAMMPS=${LAMMPS_RELEASE})
target_link_libraries(cubridgeplugin PRIVATE cubridge_pair)
install(TARGETS cubridgeplugin DESTINATION ${CMAKE_INSTALL_LIBDIR}/lammps)

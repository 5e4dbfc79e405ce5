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

# Only headers are needed, since the program that loads the plugin has LAMMPS's code and its MPI.
# That is as well: the CMake package in LAMMPS's wheel names files that are not there, and older
# wheels carry an MPI under a name of their own.
find_path(LAMMPS_HEADERS lmptype.h PATH_SUFFIXES lammps REQUIRED
          DOC "include/lammps of an installed LAMMPS, or src of its source tree")
set(LAMMPS_BINARY "" CACHE FILEPATH "Its liblammps.so or static lmp, if not beside the headers")
set(LAMMPS_SIZES smallbig CACHE STRING "As LAMMPS was built: smallbig or bigbig")
string(TOUPPER ${LAMMPS_SIZES} sizes)
include(identify.cmake)
identify_lammps(${LAMMPS_HEADERS} "${LAMMPS_BINARY}" identity)

add_library(cubridge_pair STATIC host.cpp src/cubridge_deviation.cpp src/cubridge_deviation_file.cpp
            src/cubridge_potential.cpp src/cubridge_ranks.cpp src/cubridge_settings.cpp
            src/pair_cubridge.cpp)
set_target_properties(cubridge_pair PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(cubridge_pair PUBLIC src missing)
target_include_directories(cubridge_pair SYSTEM PUBLIC ${LAMMPS_HEADERS} ${MPI_CXX_INCLUDE_DIRS})
target_compile_definitions(cubridge_pair PUBLIC LAMMPS_${sizes} ${identity}
                           ${MPI_CXX_COMPILE_DEFINITIONS})
target_compile_options(cubridge_pair PUBLIC -Wall -Wextra)
target_link_libraries(cubridge_pair PUBLIC cubridge::cubridge cubridge::model ${CMAKE_DL_LIBS})

# Another LAMMPS may lack some of these symbols, and its dlopen() would then fail with a mangled
# name for a reason. With weak references the plugin opens, and can say what is wrong.
set(weak _ZN9LAMMPS_NS* _ZNK9LAMMPS_NS* _ZT?N9LAMMPS_NS* MPI_* ompi_*)
list(TRANSFORM weak PREPEND --weaken-symbol=)
add_custom_command(TARGET cubridge_pair POST_BUILD VERBATIM
                   COMMAND ${CMAKE_OBJCOPY} --wildcard ${weak} $<TARGET_FILE:cubridge_pair>)

# LAMMPS_PLUGIN_PATH finds only files whose names end in plugin.so.
add_library(cubridgeplugin MODULE plugin.cpp)
set_target_properties(cubridgeplugin PROPERTIES PREFIX "")
# A RUNPATH that awaits installation ends in an empty entry, which means the working directory.
set_target_properties(cubridgeplugin PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON
                      BUILD_WITH_INSTALL_RPATH ON)
target_link_libraries(cubridgeplugin PRIVATE cubridge_pair)
install(TARGETS cubridgeplugin DESTINATION ${CMAKE_INSTALL_LIBDIR}/lammps)

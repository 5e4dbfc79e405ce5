cmake_minimum_required(VERSION 3.21)

file(STRINGS include/cubridge/version.h version_line REGEX "define CUBRIDGE_VERSION ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(cubridge VERSION ${version} LANGUAGES C
        DESCRIPTION "One binary for whatever CUDA the machine has")

option(CUBRIDGE_TOOLS "Build cuprobe, cumd and the examples" ${PROJECT_IS_TOP_LEVEL})
option(CUBRIDGE_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(CUBRIDGE_INSTALL_DEVELOPMENT
       "Install the headers, the archive and the CMake and pkg-config files" ${PROJECT_IS_TOP_LEVEL})
option(CUBRIDGE_WERROR "Treat warnings as errors" OFF)
set(CUBRIDGE_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize=")

# First, so that a parent project's modules of the same names are not taken for ours.
list(PREPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(GNUInstallDirs)
include(FeatureSummary)
include(Catalog)
include(Compile)
include(Layers)
include(PackageProvider)
if(NOT PROJECT_IS_TOP_LEVEL)
  add_compile_options(-fno-fast-math) # a parent's -ffast-math would change results and hide NaNs
endif()

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME cubridge_runtime)
add_subdirectory(loader)
add_subdirectory(providers)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/cubridge)

if(CUBRIDGE_TOOLS OR CUBRIDGE_TESTS)
  set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME cubridge_tools)
  include(Externals)
  add_subdirectory(probes)
  add_subdirectory(tools)
  add_subdirectory(examples)
endif()

if(CUBRIDGE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

include(PackageBundle)
if(CUBRIDGE_INSTALL_DEVELOPMENT)
  include(PackageDevelopment)
endif()

if(NOT PROJECT_IS_TOP_LEVEL)
  include(PackageSubproject)
else()
  include(PackageTarball)
  if(SKBUILD)
    include(PackageWheel)
  endif()
  feature_summary(WHAT ENABLED_FEATURES DISABLED_FEATURES)
endif()

cmake_minimum_required(VERSION 3.21)

file(STRINGS include/cubridge/version.h version_line REGEX "define CUBRIDGE_VERSION ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(cubridge VERSION ${version} LANGUAGES C
        DESCRIPTION "One binary for whatever CUDA the machine has")

option(CUBRIDGE_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(CUBRIDGE_WERROR "Treat warnings as errors" OFF)
set(CUBRIDGE_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize=")

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(GNUInstallDirs)
include(FeatureSummary)
include(Compile)

add_subdirectory(loader)
add_subdirectory(providers)
add_subdirectory(probes)
add_subdirectory(tools)
add_subdirectory(examples)

if(CUBRIDGE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

install(DIRECTORY include/cubridge TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)

if(PROJECT_IS_TOP_LEVEL)
  feature_summary(WHAT ENABLED_FEATURES DISABLED_FEATURES)
endif()

# Someone else's project, in one LANGUAGE. It gets cubridge from GIT_URL, from SOURCE, or installed.
cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES ${LANGUAGE})
enable_testing()

# Habits of a parent that must not reach cubridge: a module named like one of its own, and a flag.
file(WRITE ${PROJECT_BINARY_DIR}/modules/Compile.cmake "message(FATAL_ERROR \"the wrong module\")")
list(APPEND CMAKE_MODULE_PATH ${PROJECT_BINARY_DIR}/modules)
add_compile_options(-ffast-math)

if(GIT_URL)
  include(FetchContent)
  FetchContent_Declare(cubridge GIT_REPOSITORY ${GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(cubridge)
elseif(SOURCE)
  add_subdirectory(${SOURCE} external EXCLUDE_FROM_ALL)
else()
  find_package(cubridge 0.1 REQUIRED)
endif()

set_source_files_properties(consumer.c linked.c PROPERTIES LANGUAGE ${LANGUAGE})

add_executable(with_shared consumer.c)
target_link_libraries(with_shared PRIVATE cubridge::cubridge)
set_target_properties(with_shared PROPERTIES INSTALL_RPATH "$ORIGIN/../lib")

add_executable(with_static consumer.c)
target_link_libraries(with_static PRIVATE cubridge::static)
cubridge_bundle_providers(with_static)

add_library(with_headers OBJECT consumer.c)
target_link_libraries(with_headers PRIVATE cubridge::headers)

add_executable(with_link_library linked.c)
target_link_libraries(with_link_library PRIVATE cubridge::cusolver cubridge::cufft cubridge::curand
  cubridge::nvrtc cubridge::nvml cubridge::nccl)

install(TARGETS with_shared with_static)

# An emulated GPU, for the last of the toolkits. Its threads are fibres, which are written for
# x86-64 and which ThreadSanitizer cannot follow.
get_property(toolkits GLOBAL PROPERTY CUBRIDGE_CUDA_TOOLKITS)
if(NOT toolkits OR NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$"
   OR CUBRIDGE_SANITIZE MATCHES thread)
  return()
endif()
list(GET toolkits -1 root)
cubridge_toolkit_major(${root} major)
cubridge_toolkit_headers(${root} headers)
math(EXPR cufft_major "${major} - 1")

enable_language(CXX)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_FLAGS_RELEASE -O2)
set(CMAKE_CXX_FLAGS_RELWITHDEBINFO "-O2 -g1")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CUBRIDGE_TEST_DIR}/fixtures/emulator)
get_directory_property(options COMPILE_OPTIONS)
list(FILTER options EXCLUDE REGEX "prototypes|conversion")
set_directory_properties(PROPERTIES COMPILE_OPTIONS "${options}")

add_library(emulated_kernels MODULE kernels.cpp simt.cpp)
set_target_properties(emulated_kernels PROPERTIES PREFIX "" OUTPUT_NAME md_kernels)
set_source_files_properties(simt.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)
target_include_directories(emulated_kernels PRIVATE ${PROJECT_SOURCE_DIR}/providers)
target_compile_options(emulated_kernels PRIVATE -mfma -fno-strict-aliasing -fcf-protection=none)
target_link_libraries(emulated_kernels PRIVATE cubridge::headers)
target_link_options(emulated_kernels PRIVATE LINKER:-T,${CMAKE_CURRENT_SOURCE_DIR}/shared_memory.ld)

add_library(emulated_driver SHARED driver.cpp memory.cpp modules.cpp streams.cpp)
set_target_properties(emulated_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1 CUDA_MAJOR ${major})
target_include_directories(emulated_driver SYSTEM PUBLIC ${headers})
target_link_libraries(emulated_driver PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
add_dependencies(emulated_driver emulated_kernels provider_cuda${major})

add_library(emulated_cufft SHARED cufft.cpp)
set_target_properties(emulated_cufft PROPERTIES OUTPUT_NAME cufft SOVERSION ${cufft_major})
target_compile_definitions(emulated_cufft PRIVATE CUFFT_MAJOR=${cufft_major})
# It checks its arrays' ranges itself, and a sanitizer would make it the slowest part.
target_compile_options(emulated_cufft PRIVATE -O2 -fcx-limited-range -fno-sanitize=all)
target_link_libraries(emulated_cufft PUBLIC emulated_driver)

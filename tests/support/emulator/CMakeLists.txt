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

add_library(emulated_driver SHARED driver.cpp memory.cpp modules.cpp streams.cpp)
set_target_properties(emulated_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1 CUDA_MAJOR ${major})
target_include_directories(emulated_driver SYSTEM PUBLIC ${headers})
target_link_libraries(emulated_driver PRIVATE Threads::Threads ${CMAKE_DL_LIBS})

add_library(emulated_threads OBJECT simt.cpp)
target_compile_options(emulated_threads PRIVATE -fno-sanitize=all -fcf-protection=none)

function(emulate_image name source argument)
  set(target emulated_${name})
  add_library(${target} MODULE kernels.cpp)
  set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME ${name})
  target_compile_definitions(${target} PRIVATE SOURCE="providers/${source}" ARGUMENT=${argument})
  target_compile_options(${target} PRIVATE -mfma -fno-strict-aliasing -Wno-unknown-pragmas ${ARGN})
  target_link_libraries(${target} PRIVATE cubridge::headers emulated_threads)
  target_link_options(${target} PRIVATE LINKER:-T,${CMAKE_CURRENT_SOURCE_DIR}/shared_memory.ld)
  file(CREATE_LINK ${PROJECT_BINARY_DIR}/providers/cuda${major}/${name}.fatbin
       ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/${name}.fatbin SYMBOLIC)
  add_dependencies(emulated_driver ${target} provider_cuda${major})
endfunction()

file(MAKE_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
emulate_image(md_image md/cuda/kernels/md.cu md_launch)
foreach(precision 32 64)
  emulate_image(assemble_${precision} assemble/cuda/kernels/assemble.cu assemble_launch -DCBR_PRECISION=${precision} -ffp-contract=off)
  emulate_image(infer_${precision} infer/cuda/kernels/infer.cu infer_launch -DCBR_PRECISION=${precision})
endforeach()

add_library(emulated_cublaslt SHARED cublaslt.cpp)
set_target_properties(emulated_cublaslt PROPERTIES OUTPUT_NAME cublasLt SOVERSION ${major})
target_link_libraries(emulated_cublaslt PUBLIC emulated_driver)

add_library(emulated_cufft SHARED cufft.cpp)
set_target_properties(emulated_cufft PROPERTIES OUTPUT_NAME cufft SOVERSION ${cufft_major})
target_compile_definitions(emulated_cufft PRIVATE CUFFT_MAJOR=${cufft_major})
# It checks its arrays' ranges itself, and a sanitizer would make it the slowest part.
target_compile_options(emulated_cufft PRIVATE -O2 -fcx-limited-range -fno-sanitize=all)
target_link_libraries(emulated_cufft PUBLIC emulated_driver)

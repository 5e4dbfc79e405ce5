if(NOT TARGET cubridge_link)
  return()
endif()

function(add_newer_library target folder soname source)
  add_library(${target} SHARED ${source})
  set_target_properties(${target} PROPERTIES PREFIX "" SUFFIX "" OUTPUT_NAME ${soname}
    C_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY ${CUBRIDGE_TEST_DIR}/fixtures/${folder})
  target_link_options(${target} PRIVATE LINKER:--default-symver,-Bsymbolic)
endfunction()

set(newer)
foreach(soname libcublas.so.13 libcublasLt.so.13 libcudnn.so.9)
  add_newer_library(newer_${soname} newer ${soname} newer_library.c)
  list(APPEND newer newer_${soname})
endforeach()

foreach(soname libcusparse.so.11 libcusparse.so.12 libcufft.so.10 libcufft.so.11 libcufft.so.12
               libcusolver.so.12)
  string(REGEX MATCH "[0-9]+$" major ${soname})
  add_newer_library(newer_${soname} newer ${soname} changed_library.c)
  target_compile_definitions(newer_${soname} PRIVATE MAJOR=${major})
  list(APPEND newer newer_${soname})
endforeach()

cubridge_add_test(loader_forward_stand_ins SOURCES stand_ins.c
  LIBRARIES fake_machine Threads::Threads ${CMAKE_DL_LIBS} DEPENDS stand_ins ${newer})
cubridge_add_test(loader_forward_link SOURCES link.c
  LIBRARIES cubridge::cufft cubridge::curand cubridge::cusolver cubridge::nvrtc cubridge::nvml
            cubridge::nccl fake_machine Threads::Threads ${CMAKE_DL_LIBS} DEPENDS ${newer})
set_target_properties(test_loader_forward_link PROPERTIES ENABLE_EXPORTS ON)

# These are stripped, and have a runtime's strings in the program or in the plugin that it loads.
foreach(major 12 13)
  add_library(runtime_plugin${major} MODULE runtime_plugin.c)
  target_compile_definitions(runtime_plugin${major} PRIVATE MARKS=RUNTIME_${major})
  target_link_libraries(runtime_plugin${major} PRIVATE cubridge::cublas -s)
endforeach()
add_newer_library(shared_runtime shared_runtime libcudart.so.13 newer_library.c)
add_library(runtime_plugin_shared MODULE runtime_plugin.c)
target_compile_definitions(runtime_plugin_shared PRIVATE MARKS="")
target_link_libraries(runtime_plugin_shared PRIVATE cubridge::cublas shared_runtime)
target_link_options(runtime_plugin_shared PRIVATE LINKER:--no-as-needed)
cubridge_add_test(loader_forward_runtime SOURCES runtime.c
  LIBRARIES cubridge::cuda cubridge::cublas fake_machine ${CMAKE_DL_LIBS} -s)
cubridge_add_test(loader_forward_runtime_plugins SOURCES runtime_plugins.c
  LIBRARIES fake_machine ${CMAKE_DL_LIBS}
  DEPENDS runtime_plugin12 runtime_plugin13 runtime_plugin_shared)

# The rest need the real headers and libraries of two majors.
get_property(toolkits GLOBAL PROPERTY CUBRIDGE_CUDA_TOOLKITS)
set(majors)
foreach(root IN LISTS toolkits)
  cubridge_toolkit_major(${root} major)
  cubridge_toolkit_headers(${root} headers_${major})
  find_file(cublasLt_${major} libcublasLt.so.${major} PATHS ${root} PATH_SUFFIXES lib64 lib
            NO_DEFAULT_PATH NO_CACHE)
  list(APPEND majors ${major})
endforeach()

function(test_cudart_adapters old new)
  set(set ${old}-on-${new})
  if(NOT TARGET newer_cudart${new})
    add_newer_library(newer_cudart${new} newer libcudart.so.${new} newer_cudart.c)
    target_include_directories(newer_cudart${new} SYSTEM PRIVATE ${headers_${new}})
  endif()
  # Given a bare path that does not exist yet, CMake would ask for -lcudart and get the real one.
  cubridge_add_test(adapters_${set} SOURCES old_cudart_user.c DEPENDS stand_in_cudart_${set}
                    LIBRARIES -Wl,$<TARGET_FILE:stand_in_cudart_${set}> newer_cudart${new})
  target_include_directories(test_adapters_${set} SYSTEM PRIVATE ${headers_${old}})
  target_compile_definitions(test_adapters_${set} PRIVATE NEW=${new})
  target_compile_options(test_adapters_${set} PRIVATE -Wno-deprecated-declarations)
  set_property(TARGET test_adapters_${set} APPEND PROPERTY BUILD_RPATH "$ORIGIN/../lib/cubridge/shim/${set}")
endfunction()

function(test_descriptors built running)
  set(name descriptors_${built})
  if(NOT TARGET test_${name})
    add_executable(test_${name} descriptors.c)
    target_include_directories(test_${name} SYSTEM PRIVATE ${headers_${built}})
    target_link_libraries(test_${name} PRIVATE cubridge::cublasLt ${CMOCKA_LIBRARY})
  endif()
  cmake_path(GET cublasLt_${running} PARENT_PATH folder)
  add_test(NAME ${name}_on_${running} COMMAND test_${name})
  set_tests_properties(${name}_on_${running} PROPERTIES
    ENVIRONMENT "CUBRIDGE_CUDA=${running};CUBRIDGE_CUDA_PATH=${folder}")
endfunction()

foreach(one IN LISTS majors)
  foreach(other IN LISTS majors)
    if(TARGET stand_in_cudart_${one}-on-${other})
      test_cudart_adapters(${one} ${other})
    endif()
    if(NOT one EQUAL other AND EXISTS ${headers_${one}}/cublasLt.h AND cublasLt_${other})
      test_descriptors(${one} ${other})
    endif()
  endforeach()
endforeach()

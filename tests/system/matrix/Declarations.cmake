# Compiles declarations.cpp and provider_symbols.c with each toolkit, after writing their headers.

# The compiler is not asked what it can find: it may find another toolkit's in a system folder.
function(write_library_headers header folder)
  set(libraries cuda cudart cublas cublasLt cufft curand cusparse cusolver nvrtc nvJitLink cudnn nccl
                nvml cupti nvvm cufile npp nvjpeg cusparseLt cutensor cudss)
  set(files cuda.h cuda_runtime_api.h cublas_v2.h cublasLt.h cufft.h curand.h cusparse.h
            cusolver_common.h nvrtc.h nvJitLink.h cudnn.h nccl.h nvml.h cupti_version.h nvvm.h
            cufile.h nppcore.h nvjpeg.h cusparseLt.h cutensor.h cudss.h)
  set(lines "")
  foreach(library file IN ZIP_LISTS libraries files)
    if(EXISTS ${folder}/${file})
      string(APPEND lines "#include <${file}>\n#define HAS_${library}\n")
    endif()
  endforeach()
  # nvJitLink and cuFile had no version call at first.
  string(APPEND lines "#if CUDA_VERSION < 12030\n#undef HAS_nvJitLink\n#undef HAS_cufile\n#endif\n")
  file(CONFIGURE OUTPUT ${header} CONTENT "${lines}")
endfunction()

function(write_cumd_calls header source)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  file(READ ${source} text)
  string(REGEX MATCHALL "int \\(\\*cu[A-Za-z0-9_]+\\)\\([^)]*\\)" calls "${text}")
  if(NOT calls)
    message(FATAL_ERROR "${source} no longer declares the driver's functions")
  endif()
  list(TRANSFORM calls REPLACE "int \\(\\*([^)]+)\\)(.*)" "CHECK_REQUIRED(\\1, \\2)\n")
  list(JOIN calls "" lines)
  file(CONFIGURE OUTPUT ${header} CONTENT "${lines}")
endfunction()

function(check_declarations root)
  cubridge_toolkit_major(${root} major)
  cubridge_toolkit_headers(${root} headers)
  file(STRINGS ${headers}/cuda.h has_all_functions REGEX "cuDeviceGetUuid_v2")
  if(NOT has_all_functions)
    message(STATUS "Not checking declarations against ${root}, which is older than CUDA 11.4")
    return()
  endif()
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/cuda${major})
  write_library_headers(${folder}/library_headers.h ${headers})
  separate_arguments(user_flags UNIX_COMMAND "${CUBRIDGE_NVCC_FLAGS}")
  set(object ${folder}/declarations.o)
  add_custom_command(OUTPUT ${object}
    COMMAND ${root}/bin/nvcc -std=c++17 -c -Wno-deprecated-gpu-targets ${user_flags}
            -I${folder} -I${CMAKE_CURRENT_BINARY_DIR} -I${PROJECT_SOURCE_DIR}
            -MD -MF ${object}.d -o ${object} ${CMAKE_CURRENT_SOURCE_DIR}/declarations.cpp
    DEPENDS declarations.cpp DEPFILE ${object}.d VERBATIM)
  add_custom_target(declarations_cuda${major} ALL DEPENDS ${object})
  add_dependencies(declarations_cuda${major} catalog_calls)

  add_library(symbols_cuda${major} OBJECT provider_symbols.c)
  target_include_directories(symbols_cuda${major} SYSTEM PRIVATE ${headers})
  target_link_libraries(symbols_cuda${major} PRIVATE cubridge_headers)
endfunction()

add_executable(print_catalog_calls print_catalog_calls.c)
target_link_libraries(print_catalog_calls PRIVATE cubridge_static)
add_custom_command(OUTPUT catalog_calls.h
  COMMAND print_catalog_calls > catalog_calls.h DEPENDS print_catalog_calls)
add_custom_target(catalog_calls DEPENDS catalog_calls.h)
write_cumd_calls(cumd_calls.h ${PROJECT_SOURCE_DIR}/tools/cumd/common/device.c)

foreach(root IN LISTS toolkits)
  check_declarations(${root})
endforeach()

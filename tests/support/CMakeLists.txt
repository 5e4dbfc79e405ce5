# Tiny real ELF libraries with NVIDIA's sonames, symbol versions and cross-imports. Each is
# fixtures/cuda/RELEASE/libNAME.so.VERSION. They are compiled by hand so that no sanitizer or
# project flag changes what they import.
set(fake_dir ${CUBRIDGE_TEST_DIR}/fixtures/cuda)
set(fake_files "")

function(add_fake folder name suffix version)
  cmake_parse_arguments(PARSE_ARGV 4 arg "" "CUDA" "LINK;FLAGS")
  string(REPLACE "." ";" parts ${version})
  list(POP_FRONT parts major minor patch)
  string(MAKE_C_IDENTIFIER ${name} symbol)
  set(file ${fake_dir}/${folder}/lib${name}.so.${version})
  set(linked "")
  foreach(dependency IN LISTS arg_LINK)
    list(APPEND linked ${fake_${folder}_${dependency}})
  endforeach()
  if(arg_LINK)
    list(GET arg_LINK 0 first)
    list(APPEND arg_FLAGS -DNEEDS=${first})
  endif()
  file(MAKE_DIRECTORY ${fake_dir}/${folder})
  add_custom_command(OUTPUT ${file} DEPENDS fake_library.c ${linked} VERBATIM COMMENT ""
    COMMAND ${CMAKE_C_COMPILER} -shared -fPIC -nostdlib -fno-stack-protector -o ${file}
            ${CMAKE_CURRENT_SOURCE_DIR}/fake_library.c -DNAME=${symbol} -DIS_${symbol}
            -DMAJOR=${major} -DMINOR=${minor} -DPATCH=${patch} -DCUDA=${arg_CUDA}
            -Wl,-soname,lib${name}.so.${suffix},--default-symver,--no-as-needed ${linked} ${arg_FLAGS})
  set(fake_${folder}_${name} ${file} PARENT_SCOPE)
  set(fake_files ${fake_files} ${file} PARENT_SCOPE)
endfunction()

macro(add_fake_toolkit release cuda cudart cublas cufft curand cusparse cusolver nvrtc_suffix)
  string(REGEX MATCH "^[0-9]+" major ${release})
  string(REGEX MATCH "^[0-9]+" fft_major ${cufft})
  string(REGEX MATCH "^[0-9]+" sparse_major ${cusparse})
  string(REGEX MATCH "^[0-9]+" solver_major ${cusolver})
  set(jit "")
  if(major GREATER 11)
    set(jit nvJitLink)
    add_fake(${release} nvJitLink ${major} ${release}.89 CUDA ${cuda})
  endif()
  add_fake(${release} cudart ${cudart} ${release}.89 CUDA ${cuda})
  add_fake(${release} nvrtc ${nvrtc_suffix} ${release}.89 CUDA ${cuda})
  add_fake(${release} nvrtc-builtins ${release} ${release}.89 CUDA ${cuda})
  add_fake(${release} cublasLt ${major} ${cublas} CUDA ${cuda})
  add_fake(${release} cublas ${major} ${cublas} CUDA ${cuda} LINK cublasLt)
  add_fake(${release} cufft ${fft_major} ${cufft} CUDA ${cuda})
  add_fake(${release} curand 10 ${curand} CUDA ${cuda})
  add_fake(${release} cusparse ${sparse_major} ${cusparse} CUDA ${cuda} LINK ${jit})
  add_fake(${release} cusolver ${solver_major} ${cusolver} CUDA ${cuda} LINK cublas cublasLt ${jit})
  add_fake(${release} nccl 2 2.${major}.5 CUDA ${cuda})
endmacro()

macro(add_fake_cudnn folder major version cuda)
  foreach(part cudnn ${ARGN})
    add_fake(${folder} ${part} ${major} ${version} CUDA ${cuda})
  endforeach()
endmacro()

macro(add_fake_stand_in set newer name suffix version cuda)
  set(fake_${set}_newer ${fake_${newer}_${name}})
  add_fake(${set} ${name} ${suffix} ${version} CUDA ${cuda} LINK newer FLAGS -DSTAND_IN)
endmacro()

macro(add_fake_stand_ins set newer cuda cudart cublas cufft nvrtc)
  add_fake_stand_in(${set} ${newer} cudart ${cudart} ${cublas}.0.0 ${cuda})
  add_fake_stand_in(${set} ${newer} cublas ${cublas} ${cublas}.0.0 ${cuda})
  add_fake_stand_in(${set} ${newer} cublasLt ${cublas} ${cublas}.0.0 ${cuda})
  add_fake_stand_in(${set} ${newer} cufft ${cufft} ${cufft}.0.0 ${cuda})
  add_fake_stand_in(${set} ${newer} nvrtc ${nvrtc} ${cublas}.0.0 ${cuda})
endmacro()

#                release cuda  cudart cuBLAS  cuFFT  cuRAND cuSPARSE cuSOLVER NVRTC
add_fake_toolkit(11.8    11080 11.0   11.11.3 10.9.0 10.3.0 11.7.5   11.4.1   11.2)
add_fake_toolkit(12.1    12010 12     12.1.3  11.0.2 10.3.2 12.1.0   11.4.5   12)
add_fake_toolkit(12.4    12040 12     12.4.5  11.2.1 10.3.5 12.3.1   11.6.1   12)
add_fake_toolkit(13.0    13000 13     13.1.0  12.0.0 10.4.0 12.6.3   12.0.4   13)
add_fake_cudnn(cudnn8-cu11 8 8.9.7 11080 cudnn_ops_infer cudnn_cnn_infer)
add_fake_cudnn(cudnn9-cu12 9 9.8.0 12040 cudnn_graph cudnn_ops cudnn_cnn)
add_fake_cudnn(cudnn9-cu13 9 9.13.0 13000 cudnn_graph cudnn_ops cudnn_cnn)
#                  set      newer cuda cudart cuBLAS cuFFT NVRTC
add_fake_stand_ins(11-on-12 12.4 11080 11.0   11     10    11.2)
add_fake_stand_ins(11-on-13 13.0 11080 11.0   11     10    11.2)
add_fake_stand_ins(12-on-13 13.0 12040 12     12     11    12)
add_fake_stand_in(cudnn-8-on-9 cudnn9-cu12 cudnn 8 8.9.7 11080)
add_fake(nvml-550 nvidia-ml 1 550.54.14 CUDA 12040)
add_fake(nvml-580 nvidia-ml 1 580.65.06 CUDA 13000)
add_fake(nvml-stub nvidia-ml 1 1.0.0 CUDA 12040 FLAGS -DSTUB)
add_fake(stubs cuda 1 1.0.0 CUDA 12040)
add_fake(stubs cublasLt 12 12.4.5 CUDA 12040 FLAGS -DSTUB)
add_fake(renamed cudart-d0da41ae 11.0 11.8.89 CUDA 11080 FLAGS -DIS_cudart)
add_fake(vast cufft 11 11.2.1 CUDA 12040 FLAGS -DVAST)
add_fake(sysv cufft 11 11.2.1 CUDA 12040 FLAGS -Wl,--hash-style=sysv)

# Libraries that want what the system lacks: a library, and a newer version of one.
add_fake(system absent 1 1.0.0 CUDA 12040)
add_fake(system cufft 11 11.2.1 CUDA 12040 LINK absent)
file(CONFIGURE OUTPUT future.map CONTENT "GLIBC_9.99 { global: *; };")
add_fake(newer m 6 6.0.0 CUDA 12040 FLAGS -Wl,--version-script=future.map)
add_fake(newer cufft 11 11.2.1 CUDA 12040 LINK m)

add_library(fake_driver MODULE fake_driver.c)
set_target_properties(fake_driver PROPERTIES
  OUTPUT_NAME cuda SUFFIX .so.1 C_VISIBILITY_PRESET default COMPILE_OPTIONS ""
  LINK_OPTIONS "LINKER:-soname,libcuda.so.1" LIBRARY_OUTPUT_DIRECTORY ${fake_dir})
target_link_libraries(fake_driver PRIVATE ${CMAKE_DL_LIBS})

add_custom_target(fake_cuda DEPENDS ${fake_files})
add_dependencies(fake_cuda fake_driver)

foreach(major 0 11 12 13)
  string(REPLACE cuda0 cpu name cuda${major})
  add_library(fake_${name} MODULE fake_provider.c)
  target_link_libraries(fake_${name} PRIVATE cubridge_headers)
  target_compile_definitions(fake_${name} PRIVATE PROVIDER="${name}" CUDA_MAJOR=${major})
  set_target_properties(fake_${name} PROPERTIES PREFIX "" OUTPUT_NAME cubridge-${name}
    LIBRARY_OUTPUT_DIRECTORY ${CUBRIDGE_TEST_DIR}/fixtures/providers)
  add_dependencies(fake_cuda fake_${name})
endforeach()

add_library(fake_machine STATIC machine.c)
target_link_libraries(fake_machine PUBLIC cubridge_static ${CMOCKA_LIBRARY})
target_compile_definitions(fake_machine PRIVATE EMULATED=$<BOOL:${CMAKE_CROSSCOMPILING_EMULATOR}>)
add_dependencies(fake_machine fake_cuda)

add_library(capability_suite STATIC capability.c scatter.c)
target_link_libraries(capability_suite PUBLIC cubridge m)

add_library(scarce_memory OBJECT scarce_memory.c)
if(CUBRIDGE_SANITIZE)
  target_compile_definitions(scarce_memory PRIVATE SANITIZED)
endif()

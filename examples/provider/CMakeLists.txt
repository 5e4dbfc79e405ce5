# Two programs with kernels of their own, each built for every CUDA toolkit and for the CPU:
#
#     cmake -S . -B build -DCMAKE_PREFIX_PATH=$PREFIX -DCUBRIDGE_TOOLKITS="/opt/cuda-12;/opt/cuda-13"
#     cmake --build build && build/saxpy && build/layer
cmake_minimum_required(VERSION 3.21)
project(example LANGUAGES C)
if(NOT TARGET cubridge::static)
  find_package(cubridge REQUIRED)
endif()

# One kernel.
cubridge_add_provider(saxpy_kernels SOURCES saxpy.cu CPU_SOURCES saxpy_cpu.c)
add_executable(saxpy saxpy_main.c)
target_link_libraries(saxpy PRIVATE saxpy_kernels cubridge::static)

# A kernel and cuBLAS, which needs no mention here.
cubridge_add_provider(layer_kernels SOURCES layer.cu CPU_SOURCES layer_cpu.c)
add_executable(layer layer_main.c)
target_link_libraries(layer PRIVATE layer_kernels cubridge::static)

install(TARGETS saxpy layer)

# An application's own providers. They see the public headers and nothing else of this project.
set(folder ${CUBRIDGE_TEST_DIR}/fixtures/outside)

add_library(outside_cpu MODULE cpu.c)
target_link_libraries(outside_cpu PRIVATE cubridge::headers m)
set_target_properties(outside_cpu PROPERTIES
  PREFIX "" OUTPUT_NAME cubridge-cpu LIBRARY_OUTPUT_DIRECTORY ${folder})

set(modules)
set(source ${CMAKE_CURRENT_SOURCE_DIR}/cuda.cu)
file(GLOB headers *.h ${PROJECT_SOURCE_DIR}/include/cubridge/*.h)
separate_arguments(user_flags UNIX_COMMAND "${CUBRIDGE_NVCC_FLAGS}")
get_property(toolkits GLOBAL PROPERTY CUBRIDGE_CUDA_TOOLKITS)
foreach(root IN LISTS toolkits)
  cubridge_toolkit_major(${root} major)
  _cubridge_architectures(${root} architectures)
  list(TRANSFORM architectures REPLACE "(.+)" "-gencode=arch=compute_\\1,code=sm_\\1")
  set(module ${folder}/cubridge-cuda${major}.so)
  add_custom_command(OUTPUT ${module}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${folder}
    COMMAND ${root}/bin/nvcc -std=c++17 -shared -cudart=static -Xcompiler=-fPIC,-fvisibility=hidden
            ${architectures} -Wno-deprecated-gpu-targets ${user_flags}
            $<$<BOOL:${CUBRIDGE_WERROR}>:-Werror=all-warnings>
            -I${PROJECT_SOURCE_DIR}/include -o ${module} ${source}
    DEPENDS ${source} ${headers} COMMAND_EXPAND_LISTS VERBATIM)
  list(APPEND modules ${module})
endforeach()
add_custom_target(outside_cuda DEPENDS ${modules})

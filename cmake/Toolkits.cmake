# The CUDA toolkits to build with, and how each turns a kernel into a fat binary. CMake's own CUDA
# language is not used, because it allows one toolkit in a build.
#
# Sets the global property CUBRIDGE_CUDA_TOOLKITS to the roots in use.

include_guard(GLOBAL)

set(CUBRIDGE_TOOLKITS auto CACHE STRING
    "Roots of CUDA toolkits, one for each major; 'auto' for the installed one; empty for none")
set(CUBRIDGE_ARCHITECTURES "" CACHE STRING
    "GPU architectures, such as 80;90, or 75-virtual for PTX alone. Empty for every GPU")
set(CUBRIDGE_NVCC_FLAGS "" CACHE STRING "More options for nvcc, such as -ccbin=g++-11")

function(_cubridge_ask_nvcc root option result)
  execute_process(COMMAND ${root}/bin/nvcc ${option}
                  OUTPUT_VARIABLE answer RESULT_VARIABLE failed ERROR_QUIET)
  if(failed)
    message(FATAL_ERROR "${root}/bin/nvcc ${option} failed. In CUBRIDGE_TOOLKITS, name the roots "
                        "of toolkits from CUDA 11.2 on, or leave it empty to build without CUDA.")
  endif()
  set(${result} "${answer}" PARENT_SCOPE)
endfunction()

function(cubridge_toolkit_major root result)
  _cubridge_ask_nvcc(${root} --version banner)
  string(REGEX MATCH "release ([0-9]+)\\." release "${banner}")
  set(${result} ${CMAKE_MATCH_1} PARENT_SCOPE)
endfunction()

# The folder that holds the toolkit's cuda.h.
function(cubridge_toolkit_headers root result)
  file(GLOB found ${root}/include/cuda.h ${root}/targets/*/include/cuda.h)
  if(NOT found)
    message(FATAL_ERROR "The toolkit in ${root} has no cuda.h. Install its cudart headers, or "
                        "configure with -DCUBRIDGE_TOOLKITS= to build without CUDA.")
  endif()
  list(GET found 0 header)
  cmake_path(GET header PARENT_PATH folder)
  set(${result} ${folder} PARENT_SCOPE)
endfunction()

# Machine code runs on the later GPUs of its family, so the first of each family serves them all.
# Tegra's do not follow that rule, so an Arm build takes every architecture.
function(_cubridge_architectures root result)
  _cubridge_ask_nvcc(${root} --list-gpu-code listing)
  string(REGEX MATCHALL "[0-9]+" supported "${listing}")
  list(SORT supported COMPARE NATURAL)
  if(NOT CUBRIDGE_ARCHITECTURES MATCHES "^([0-9]+(-virtual)?(;|$))*$")
    message(FATAL_ERROR "CUBRIDGE_ARCHITECTURES is '${CUBRIDGE_ARCHITECTURES}'. Write a list of "
                        "numbers such as 80;90, with -virtual after one that is to be PTX alone.")
  endif()
  string(REPLACE "-virtual" "" wanted "${CUBRIDGE_ARCHITECTURES}")
  set(chosen)
  set(last_family 0)
  foreach(architecture IN LISTS supported)
    math(EXPR family "${architecture} / 10")
    if(wanted)
      if(architecture IN_LIST wanted)
        list(APPEND chosen ${architecture})
      endif()
    elseif(family GREATER_EQUAL 5
           AND (family GREATER last_family OR CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64"))
      list(APPEND chosen ${architecture})
    endif()
    set(last_family ${family})
  endforeach()
  if(NOT chosen)
    message(FATAL_ERROR "The toolkit in ${root} supports none of CUBRIDGE_ARCHITECTURES. "
                        "Choose from ${supported}.")
  endif()
  set(${result} ${chosen} PARENT_SCOPE)
endfunction()

# nvcc's options for machine code of each architecture, and for PTX of the newest, which serves GPUs
# to come. An architecture that is asked for as -virtual gets PTX in place of machine code.
function(_cubridge_gencode_options root result)
  _cubridge_architectures(${root} architectures)
  list(GET architectures -1 newest)
  set(options)
  foreach(sm IN LISTS architectures)
    if(sm IN_LIST CUBRIDGE_ARCHITECTURES OR NOT CUBRIDGE_ARCHITECTURES)
      list(APPEND options -gencode=arch=compute_${sm},code=sm_${sm})
    endif()
    if(sm EQUAL newest OR "${sm}-virtual" IN_LIST CUBRIDGE_ARCHITECTURES)
      list(APPEND options -gencode=arch=compute_${sm},code=compute_${sm})
    endif()
  endforeach()
  set(${result} ${options} PARENT_SCOPE)
endfunction()

# cubridge_add_fatbin(OUTPUT TOOLKIT root SOURCE file [OPTIONS ...])
function(cubridge_add_fatbin output)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "TOOLKIT;SOURCE" "OPTIONS")
  _cubridge_gencode_options(${arg_TOOLKIT} gencode)
  separate_arguments(user_flags UNIX_COMMAND "${CUBRIDGE_NVCC_FLAGS}")
  cmake_path(ABSOLUTE_PATH arg_SOURCE)
  cmake_path(GET output PARENT_PATH folder)
  file(MAKE_DIRECTORY ${folder})
  add_custom_command(OUTPUT ${output}
    COMMAND ${arg_TOOLKIT}/bin/nvcc -fatbin -std=c++17 -Xfatbin=-compress-all ${gencode}
            -Wno-deprecated-gpu-targets $<$<BOOL:${CUBRIDGE_WERROR}>:-Werror=all-warnings>
            ${arg_OPTIONS} ${user_flags} -MD -MF ${output}.d -o ${output} ${arg_SOURCE}
    DEPENDS ${arg_SOURCE} DEPFILE ${output}.d COMMAND_EXPAND_LISTS VERBATIM)
endfunction()

function(_cubridge_installed_toolkit result)
  find_program(nvcc nvcc HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda /opt/cuda
               PATH_SUFFIXES bin NO_CACHE)
  set(root "")
  if(nvcc)
    file(REAL_PATH ${nvcc} nvcc)
    cmake_path(GET nvcc PARENT_PATH bin)
    cmake_path(GET bin PARENT_PATH root)
  endif()
  set(${result} "${root}" PARENT_SCOPE)
endfunction()

function(_cubridge_choose_toolkits)
  set(roots "${CUBRIDGE_TOOLKITS}")
  if(roots STREQUAL "auto")
    _cubridge_installed_toolkit(roots)
  endif()
  set(majors)
  foreach(root IN LISTS roots)
    cubridge_toolkit_major(${root} major)
    if(major IN_LIST majors)
      message(FATAL_ERROR "CUBRIDGE_TOOLKITS has two toolkits of CUDA ${major}. Keep one.")
    endif()
    list(APPEND majors ${major})
    _cubridge_architectures(${root} architectures)
    list(JOIN architectures " " architectures)
    add_feature_info("provider cuda${major}" TRUE "from ${root}, for architectures ${architectures}")
  endforeach()
  if(NOT roots)
    add_feature_info("CUDA providers" FALSE "no toolkit; install one, or set CUBRIDGE_TOOLKITS")
  endif()
  set_property(GLOBAL PROPERTY CUBRIDGE_CUDA_TOOLKITS "${roots}")
endfunction()

_cubridge_choose_toolkits()

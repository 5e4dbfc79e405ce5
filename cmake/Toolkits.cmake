# The CUDA toolkits to build with, and how each compiles a kernel. CMake's own CUDA
# language is not used, because it allows one toolkit in a build.
#
# Sets the global property CUBRIDGE_CUDA_TOOLKITS to the roots in use.

include_guard(GLOBAL)
cmake_policy(VERSION 3.21)
include(FeatureSummary)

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

# Sets `result` to the architectures in ARGN, each in one spelling. `setting` is what to call them.
function(_cubridge_read_architectures result setting)
  foreach(entry IN LISTS ARGN)
    if(NOT entry MATCHES "^(sm_)?[0-9]+[af]?(-real|-virtual)?$")
      message(FATAL_ERROR "${setting} has '${entry}'. Write architectures such as 80 or 90a, with "
                          "-virtual after one that is to be PTX alone.")
    endif()
  endforeach()
  list(TRANSFORM ARGN REPLACE "^sm_|-real$" "" OUTPUT_VARIABLE entries)
  list(REMOVE_DUPLICATES entries)
  list(SORT entries COMPARE NATURAL)
  set(${result} "${entries}" PARENT_SCOPE)
endfunction()

# Machine code runs on the later GPUs of its family, so the first of each family serves them all.
# Tegra's do not follow that rule, so an Arm build takes every architecture.
function(_cubridge_default_architectures result)
  set(chosen)
  set(last_family 0)
  foreach(architecture IN LISTS ARGN)
    math(EXPR family "${architecture} / 10")
    if(family GREATER_EQUAL 5
       AND (family GREATER last_family OR CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64"))
      list(APPEND chosen ${architecture})
    endif()
    set(last_family ${family})
  endforeach()
  set(${result} ${chosen} PARENT_SCOPE)
endfunction()

# Sets `result` to those of CUBRIDGE_ARCHITECTURES that the toolkit knows, which may be none.
function(_cubridge_architectures root result)
  _cubridge_ask_nvcc(${root} --list-gpu-code listing)
  string(REGEX MATCHALL "[0-9]+" supported "${listing}")
  list(SORT supported COMPARE NATURAL)
  if(CUBRIDGE_ARCHITECTURES)
    _cubridge_read_architectures(chosen CUBRIDGE_ARCHITECTURES ${CUBRIDGE_ARCHITECTURES})
    list(JOIN supported "|" numbers)
    list(FILTER chosen INCLUDE REGEX "^(${numbers})([^0-9]|$)")
  else()
    _cubridge_default_architectures(chosen ${supported})
  endif()
  set(${result} "${chosen}" PARENT_SCOPE)
endfunction()

# nvcc's options for machine code of each architecture, and for PTX of the newest that serves GPUs
# to come, as 90a does not. One that is asked for as -virtual gets PTX in place of machine code.
function(_cubridge_gencode_options root result)
  _cubridge_architectures(${root} architectures)
  if(NOT architectures)
    message(FATAL_ERROR "The toolkit in ${root} supports none of CUBRIDGE_ARCHITECTURES. Choose "
                        "from `nvcc --list-gpu-code`, or leave it out of CUBRIDGE_TOOLKITS.")
  endif()
  set(portable ${architectures})
  list(FILTER portable EXCLUDE REGEX "[0-9][af]")
  list(POP_BACK portable newest)
  set(options)
  foreach(entry IN LISTS architectures)
    string(REPLACE "-virtual" "" sm ${entry})
    if(entry STREQUAL sm)
      list(APPEND options -gencode=arch=compute_${sm},code=sm_${sm})
    endif()
    if(entry STREQUAL "${newest}" OR NOT entry STREQUAL sm)
      list(APPEND options -gencode=arch=compute_${sm},code=compute_${sm})
    endif()
  endforeach()
  set(${result} ${options} PARENT_SCOPE)
endfunction()

# nvcc refuses a host compiler that is newer than itself, so where it refuses its default, the first
# that it accepts is taken. Sets `result` to the option for that, if one is needed.
function(_cubridge_choose_host_compiler root result)
  set(compilers default ${CMAKE_CXX_COMPILER})
  foreach(version RANGE 15 7 -1)
    list(APPEND compilers g++-${version})
  endforeach()
  set(refusal "")
  foreach(compiler IN LISTS CMAKE_CUDA_HOST_COMPILER compilers)
    set(option -ccbin=${compiler})
    list(REMOVE_ITEM option -ccbin=default)
    execute_process(COMMAND ${root}/bin/nvcc ${option} ${ARGN} -E -x cu /dev/null
                    RESULT_VARIABLE failed OUTPUT_QUIET ERROR_VARIABLE said)
    if(NOT failed)
      if(refusal)
        message(STATUS "${root}/bin/nvcc refuses the first choice of C++ compiler; using ${compiler}")
      endif()
      set(${result} ${option} PARENT_SCOPE)
      return()
    elseif(NOT refusal)
      set(refusal "${said}")
    endif()
  endforeach()
  message(FATAL_ERROR "${root}/bin/nvcc works with no C++ compiler here. Install one that it accepts, "
                      "such as g++-11 for CUDA 11, or name one in CMAKE_CUDA_HOST_COMPILER. It said:\n"
                      "${refusal}")
endfunction()

# Sets `result` to the toolkit's nvcc, with the options that every use of it has.
function(_cubridge_nvcc root result)
  string(MD5 key "${root} ${CUBRIDGE_NVCC_FLAGS}")
  get_property(command GLOBAL PROPERTY CUBRIDGE_NVCC_${key})
  if(NOT command)
    separate_arguments(user_flags UNIX_COMMAND "${CUBRIDGE_NVCC_FLAGS}")
    set(host "")
    if(NOT CUBRIDGE_NVCC_FLAGS MATCHES "-ccbin|--compiler-bindir")
      _cubridge_choose_host_compiler(${root} host ${user_flags})
    endif()
    set(command ${root}/bin/nvcc ${host} -Wno-deprecated-gpu-targets ${user_flags})
    set_property(GLOBAL PROPERTY CUBRIDGE_NVCC_${key} ${command})
  endif()
  set(${result} ${command} PARENT_SCOPE)
endfunction()

# _cubridge_add_nvcc_command(OUTPUT TOOLKIT root SOURCE file [OPTIONS ...] [DEPENDS ...])
# It runs in the output's folder.
function(_cubridge_add_nvcc_command output)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "TOOLKIT;SOURCE" "OPTIONS;DEPENDS")
  _cubridge_nvcc(${arg_TOOLKIT} nvcc)
  _cubridge_gencode_options(${arg_TOOLKIT} gencode)
  list(INSERT nvcc 1 ${arg_OPTIONS}) # before the user's flags, which then have the last word
  cmake_path(ABSOLUTE_PATH arg_SOURCE)
  cmake_path(GET output PARENT_PATH folder)
  string(REPLACE " " "\\ " as_make_reads_it "${output}") # nvcc escapes only the other files' names
  add_custom_command(OUTPUT ${output}
    COMMAND ${nvcc} ${gencode} -Xfatbin=-compress-all
            $<$<BOOL:${CUBRIDGE_WERROR}>:-Werror=all-warnings>
            -MD -MF ${output}.d -MT ${as_make_reads_it} -o ${output} ${arg_SOURCE}
    DEPENDS ${arg_SOURCE} ${arg_DEPENDS} DEPFILE ${output}.d WORKING_DIRECTORY ${folder}
    COMMAND_EXPAND_LISTS VERBATIM)
endfunction()

# cubridge_add_fatbin(OUTPUT TOOLKIT root SOURCE file [OPTIONS ...])
function(cubridge_add_fatbin output)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "TOOLKIT;SOURCE" "OPTIONS")
  cmake_path(GET output PARENT_PATH folder)
  file(MAKE_DIRECTORY ${folder})
  _cubridge_add_nvcc_command(${output} TOOLKIT ${arg_TOOLKIT} SOURCE ${arg_SOURCE}
    OPTIONS -fatbin -std=c++17 ${arg_OPTIONS})
endfunction()

function(_cubridge_installed_toolkit result)
  set(nvcc nvcc-NOTFOUND) # or a variable of the caller's would be taken for the answer
  get_filename_component(projects "${CMAKE_CUDA_COMPILER}" DIRECTORY)
  find_program(nvcc nvcc HINTS ${projects} ${CUDAToolkit_ROOT} ENV CUDA_HOME ENV CUDA_PATH
               PATHS /usr/local/cuda /opt/cuda PATH_SUFFIXES bin NO_CACHE)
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

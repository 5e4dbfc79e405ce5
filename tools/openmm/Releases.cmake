# The releases of OpenMM that the platform is built for, and where their headers come from.
#
# A wheel should serve whichever release the user has, or installs later. Its list of build
# requirements can hold only one release of a package, so pip is asked for each from here.

set(supported "8.5;8.6")
set(default "")
if(SKBUILD)
  set(default all)
endif()
set(CUBRIDGE_OPENMM "${default}" CACHE STRING
    "OpenMM's releases to build the platform for: all, or a list such as 8.5;8.6=PREFIX")
option(CUBRIDGE_REQUIRE_OPENMM "Fail if the platform cannot be built for one of those" OFF)
if(CUBRIDGE_OPENMM STREQUAL "all")
  set(CUBRIDGE_OPENMM ${supported})
endif()

function(_cubridge_lack_openmm why)
  if(CUBRIDGE_REQUIRE_OPENMM)
    message(FATAL_ERROR "${why}")
  endif()
  message(WARNING "${why} The rest is built without it.")
endfunction()

# Only its headers and the symbols of its library are used, so any Python's wheel will do.
function(_cubridge_download_openmm release folder)
  find_package(Python COMPONENTS Interpreter)
  message(STATUS "Downloading OpenMM ${release}, for its headers")
  file(REMOVE_RECURSE ${folder}.part)
  execute_process(
    COMMAND ${Python_EXECUTABLE} -m pip install --quiet --disable-pip-version-check --no-deps
            --no-compile --no-user --only-binary :all: --python-version 3.12
            --platform manylinux_2_34_${CMAKE_SYSTEM_PROCESSOR} --target ${folder}.part
            "openmm==${release}.*"
    RESULT_VARIABLE failed ERROR_VARIABLE errors)
  if(failed)
    _cubridge_lack_openmm("pip could not get OpenMM ${release}, for the platform:\n${errors}")
  else()
    file(RENAME ${folder}.part/OpenMM.libs ${folder})
  endif()
  file(REMOVE_RECURSE ${folder}.part)
endfunction()

# Sets `result` to a folder with include and lib, or to nothing.
function(_cubridge_find_openmm release prefix result)
  set(root ${prefix})
  if(NOT prefix)
    set(root ${CMAKE_CURRENT_BINARY_DIR}/openmm-${release})
    if(NOT EXISTS ${root})
      _cubridge_download_openmm(${release} ${root})
    endif()
  endif()
  if(EXISTS ${root}/include/OpenMM.h AND EXISTS ${root}/lib/libOpenMM.so)
    set(${result} ${root} PARENT_SCOPE)
  elseif(prefix)
    message(FATAL_ERROR "${prefix} does not hold include/OpenMM.h and lib/libOpenMM.so.")
  else()
    set(${result} "" PARENT_SCOPE)
  endif()
endfunction()

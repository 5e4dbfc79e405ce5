# Finds out which LAMMPS a set of headers belongs to. host.cpp asks the running one the same.

# The library or program that has LAMMPS's code, where an install or a source tree keeps it.
function(find_lammps_binary headers out)
  set(${out} "" PARENT_SCOPE)
  if(EXISTS ${headers}/version.h)
    set(patterns ../build/liblammps*.so ../build/lmp ../build/lmp_*)
  else()
    set(patterns ../../liblammps*.so ../../lib*/liblammps*.so
                 ../../lib/${CMAKE_LIBRARY_ARCHITECTURE}/liblammps*.so ../../bin/lmp)
  endif()
  list(TRANSFORM patterns PREPEND ${headers}/)
  foreach(pattern IN LISTS patterns)
    file(GLOB found ${pattern})
    if(found)
      list(GET found 0 binary)
      get_filename_component(binary ${binary} ABSOLUTE)
      set(${out} ${binary} PARENT_SCOPE)
      return()
    endif()
  endforeach()
endfunction()

# Sets `release`, `build_id`, and `has_old_strings` if it has the std::string of before C++11.
function(read_lammps_binary binary)
  if(NOT EXISTS ${binary})
    message(FATAL_ERROR "LAMMPS_BINARY is ${binary}, which does not exist.")
  endif()
  set(title "Massively Parallel Simulator - ")
  set(old_symbol "_ZN9LAMMPS_NS5utils7logmesgEPNS_6LAMMPSERKSs")
  file(STRINGS ${binary} lines REGEX "${title}|^${old_symbol}$|^lammps_version$")
  if(NOT lines)
    message(FATAL_ERROR "${binary} does not hold LAMMPS's code. Set LAMMPS_BINARY to the "
                        "liblammps.so that it runs.")
  endif()
  string(REGEX MATCH "${title}([^;]*)" ignored "${lines}")
  set(release "${CMAKE_MATCH_1}" PARENT_SCOPE)
  if(old_symbol IN_LIST lines)
    set(has_old_strings ON PARENT_SCOPE)
  endif()
  execute_process(COMMAND ${CMAKE_COMMAND} -E env LC_ALL=C ${CMAKE_READELF} --notes ${binary}
                  OUTPUT_VARIABLE notes COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCH "Build ID: ([0-9a-f]+)" ignored "${notes}")
  set(build_id "${CMAKE_MATCH_1}" PARENT_SCOPE)
endfunction()

# A source tree has its release in version.h, and an install only in the binary `beside` it.
function(release_of_lammps_headers headers beside out)
  set(release "")
  if(EXISTS ${headers}/version.h)
    file(STRINGS ${headers}/version.h lines REGEX "^#define LAMMPS_(VERSION|UPDATE) ")
    list(TRANSFORM lines REPLACE "^[^\"]*\"([^\"]*)\".*" "\\1")
    list(JOIN lines " - " release)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers}/version.h)
  elseif(beside)
    read_lammps_binary(${beside})
  endif()
  set(${out} "${release}" PARENT_SCOPE)
endfunction()

# Sets `out` to the definitions that tie the plugin to one LAMMPS. `binary` may be empty.
function(identify_lammps headers binary out)
  find_lammps_binary(${headers} beside)
  if(NOT binary)
    set(binary "${beside}")
    set(beside "") # It cannot disagree with itself, so it is read only once.
  endif()
  release_of_lammps_headers(${headers} "${beside}" of_headers)
  set(release "${of_headers}")
  set(build_id "")
  set(has_old_strings OFF)
  if(binary)
    read_lammps_binary(${binary})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${binary})
  endif()
  if(release AND of_headers AND NOT release STREQUAL of_headers)
    message(FATAL_ERROR "${headers} is of LAMMPS ${of_headers}, but ${binary} is of ${release}. "
                        "Set LAMMPS_HEADERS and LAMMPS_BINARY to those of one build.")
  endif()

  # A snapshot between releases is called "Development" or "Maintenance", whatever its classes.
  if(NOT build_id AND NOT release MATCHES "^[0-9]+ [A-Za-z]+ [0-9]+( - Update [0-9]+)?$")
    message(FATAL_ERROR "Nothing tells the LAMMPS of ${headers} from others whose classes differ. "
                        "Set LAMMPS_BINARY to its liblammps.so, or to its lmp if it has no shared "
                        "library. Between releases, that must be linked with -Wl,--build-id.")
  endif()
  message(STATUS "Building for LAMMPS ${release} ${binary}")
  set(definitions "BUILT_FOR_RELEASE=\"${release}\"" "BUILT_FOR_ID=\"${build_id}\"")
  if(has_old_strings)
    list(APPEND definitions _GLIBCXX_USE_CXX11_ABI=0)
  endif()
  set(${out} ${definitions} PARENT_SCOPE)
endfunction()

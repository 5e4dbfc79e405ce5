# Other people's libraries, which only the tools and the readers of files use.
#
# cubridge_find_external(NAME HEADER FUNCTION [PREFER_ARCHIVE] [NEEDS OTHER]) makes the target
# cubridge_external_NAME, or else adds libNAME to the caller's list `missing`. OTHER is a library
# that it calls, and that has been found before. The cache entries
# CUBRIDGE_<NAME>_INCLUDE_DIR and CUBRIDGE_<NAME>_LIBRARY overrule the search. A program that links
# only archives can be copied onto a bare machine.
#
# CMake's own modules will not do. The library must also link, since a cross build may find the
# host's own and some archives lack -fPIE; and the module for HDF5 would run the host's h5cc.

include(CheckSymbolExists)

function(cubridge_find_external name header function)
  cmake_parse_arguments(PARSE_ARGV 3 given PREFER_ARCHIVE NEEDS "")
  string(TOUPPER CUBRIDGE_${name} prefix)
  set(names ${name} ${name}_serial NAMES_PER_DIR) # Debian calls its HDF5 "serial"
  if(given_PREFER_ARCHIVE)
    set(names lib${name}.a ${name})
  endif()
  find_path(${prefix}_INCLUDE_DIR ${header} PATH_SUFFIXES ${name}/serial ${name})
  find_library(${prefix}_LIBRARY NAMES ${names})
  mark_as_advanced(${prefix}_INCLUDE_DIR ${prefix}_LIBRARY)
  set(libraries ${${prefix}_LIBRARY} m ${CMAKE_DL_LIBS} Threads::Threads)
  if(given_NEEDS)
    list(INSERT libraries 1 cubridge_external_${given_NEEDS})
  endif()
  if(NOT ${prefix}_LINKS AND ${prefix}_INCLUDE_DIR AND ${prefix}_LIBRARY)
    unset(${prefix}_LINKS CACHE) # look again, in case it has been installed since
    set(CMAKE_REQUIRED_QUIET ON)
    set(CMAKE_REQUIRED_INCLUDES ${${prefix}_INCLUDE_DIR})
    set(CMAKE_REQUIRED_LIBRARIES ${libraries})
    check_symbol_exists(${function} ${header} ${prefix}_LINKS)
  endif()
  if(NOT ${prefix}_LINKS)
    set(missing ${missing} lib${name} PARENT_SCOPE)
  elseif(NOT TARGET cubridge_external_${name})
    add_library(cubridge_external_${name} INTERFACE IMPORTED GLOBAL)
    target_include_directories(cubridge_external_${name} INTERFACE ${${prefix}_INCLUDE_DIR})
    target_link_libraries(cubridge_external_${name} INTERFACE ${libraries})
  endif()
endfunction()

# Installs a licence notice. The wheel takes its copies from the property.
function(_cubridge_carry_notice file)
  install(FILES ${file} DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/cubridge)
  set_property(GLOBAL APPEND PROPERTY CUBRIDGE_NOTICE_FILES ${file})
endfunction()

# If NAME is linked as an archive, this installs its notice: HEADER, to the end of the comment that
# states the copyright. A FILE in the folder CUBRIDGE_NOTICES takes its place.
function(cubridge_install_notice name header file)
  string(TOUPPER CUBRIDGE_${name} prefix)
  if(${prefix}_LIBRARY MATCHES "\\.a$" AND NOT EXISTS ${CUBRIDGE_NOTICES}/${file})
    file(READ ${${prefix}_INCLUDE_DIR}/${header} text)
    string(FIND "${text}" "Copyright" copyright)
    string(SUBSTRING "${text}" ${copyright} -1 rest)
    string(FIND "${rest}" "*/" end)
    math(EXPR end "${copyright} + ${end}")
    string(SUBSTRING "${text}" 0 ${end} notice)
    file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/${file} "${notice}*/\n")
    _cubridge_carry_notice(${CMAKE_CURRENT_BINARY_DIR}/${file})
  endif()
endfunction()

# Not every header holds its library's licence, so whoever supplies such an archive supplies that.
set(CUBRIDGE_NOTICES "" CACHE PATH "A folder of further licence notices to install")
if(CUBRIDGE_NOTICES)
  string(REGEX REPLACE "[[*?]" "[\\0]" folder "${CUBRIDGE_NOTICES}") # it is no pattern
  file(GLOB notices CONFIGURE_DEPENDS ${folder}/*)
  foreach(notice IN LISTS notices)
    _cubridge_carry_notice(${notice})
  endforeach()
endif()

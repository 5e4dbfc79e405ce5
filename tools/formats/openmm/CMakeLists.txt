option(CUBRIDGE_REQUIRE_READER "Fail if cumd would be built without its OpenMM reader" OFF)

add_library(format_openmm STATIC inputs.c write_state.c)
cubridge_may_include(format_openmm tools/formats/openmm loader/base tools/cumd tools/cli)
target_link_libraries(format_openmm PUBLIC cubridge_base m)

# Finds a library, as an archive if there is one, so that cumd can be copied onto a bare machine.
# It must also link: a cross build may find the host's own, and some archives lack -fPIE.
function(_cubridge_find_reader_library name header function)
  string(TOUPPER CUBRIDGE_${name} prefix)
  find_path(${prefix}_INCLUDE_DIR ${header})
  find_library(${prefix}_LIBRARY NAMES lib${name}.a ${name})
  mark_as_advanced(${prefix}_INCLUDE_DIR ${prefix}_LIBRARY)
  if(NOT ${prefix}_LINKS AND ${prefix}_INCLUDE_DIR AND ${prefix}_LIBRARY)
    unset(${prefix}_LINKS CACHE) # look again, in case it has been installed since
    set(CMAKE_REQUIRED_QUIET ON)
    set(CMAKE_REQUIRED_INCLUDES ${${prefix}_INCLUDE_DIR})
    set(CMAKE_REQUIRED_LIBRARIES ${${prefix}_LIBRARY} Threads::Threads)
    check_symbol_exists(${function} ${header} ${prefix}_LINKS)
  endif()
  if(NOT ${prefix}_LINKS)
    set(missing ${missing} lib${name} PARENT_SCOPE)
  endif()
endfunction()

include(CheckSymbolExists)
set(missing "")
_cubridge_find_reader_library(expat expat.h XML_ParserCreate)
_cubridge_find_reader_library(z zlib.h inflate)
_cubridge_find_reader_library(lzma lzma.h lzma_stream_decoder)

if(missing)
  list(JOIN missing ", " missing)
  add_feature_info("OpenMM reader" OFF "cumd reads OpenMM's XML; it needs ${missing}")
  if(CUBRIDGE_REQUIRE_READER)
    message(FATAL_ERROR "The reader of OpenMM's files needs ${missing}.")
  endif()
  target_sources(format_openmm PRIVATE absent.c)
  return()
endif()

add_feature_info("OpenMM reader" ON "cumd reads OpenMM's XML, plain, gzip or xz")
set_property(GLOBAL PROPERTY CUBRIDGE_HAS_OPENMM_READER ON)
target_sources(format_openmm PRIVATE
  read.c state.c system.c reader.c parameters.c sites.c bonded.c nonbonded.c pairs.c
  custom.c custom_terms.c custom_pairs.c shapes.c expression_parse.c expression_match.c
  xml.c xml_parse.c source.c sha256.c)
target_include_directories(format_openmm SYSTEM PUBLIC
  ${CUBRIDGE_EXPAT_INCLUDE_DIR} ${CUBRIDGE_Z_INCLUDE_DIR} ${CUBRIDGE_LZMA_INCLUDE_DIR})
target_link_libraries(format_openmm PUBLIC
  ${CUBRIDGE_EXPAT_LIBRARY} ${CUBRIDGE_Z_LIBRARY} ${CUBRIDGE_LZMA_LIBRARY} Threads::Threads)

# Of the three, only Expat asks that its notice go with a binary. The header begins with it.
if(CUBRIDGE_EXPAT_LIBRARY MATCHES "\\.a$")
  file(READ ${CUBRIDGE_EXPAT_INCLUDE_DIR}/expat.h header)
  string(FIND "${header}" "*/" end)
  string(SUBSTRING "${header}" 0 ${end} notice)
  file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/LICENSE.expat "${notice}*/\n")
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/LICENSE.expat
          DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/cubridge)
endif()

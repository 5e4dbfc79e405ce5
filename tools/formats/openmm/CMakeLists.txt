option(CUBRIDGE_REQUIRE_READER "Fail if cumd would be built without its OpenMM reader" OFF)

# What OpenMM's forces mean, read from a tree. The platform uses it too, so it needs no library.
add_library(format_openmm_tree STATIC
  inputs.c live.c state.c system.c reader.c parameters.c sites.c bonded.c nonbonded.c pairs.c
  custom.c functions.c ensemble.c xml.c xml_build.c)
cubridge_may_include(format_openmm_tree tools/formats/openmm loader/base)
target_link_libraries(format_openmm_tree PUBLIC cubridge_base m)

add_library(format_openmm STATIC write_state.c)
cubridge_may_include(format_openmm tools/formats/openmm loader/base)
target_link_libraries(format_openmm PUBLIC format_openmm_tree)

set(missing "")
cubridge_find_external(expat expat.h XML_ParserCreate PREFER_ARCHIVE)
cubridge_find_external(z zlib.h inflate PREFER_ARCHIVE)
cubridge_find_external(lzma lzma.h lzma_stream_decoder PREFER_ARCHIVE)
cubridge_find_external(md sha2.h SHA256Init PREFER_ARCHIVE)
if(missing)
  list(JOIN missing ", " missing)
  add_feature_info("OpenMM reader" OFF "cumd reads OpenMM's XML; it needs ${missing}")
  if(CUBRIDGE_REQUIRE_READER)
    message(FATAL_ERROR "The reader of OpenMM's files needs ${missing}.")
  endif()
  message(WARNING "cumd will not read OpenMM's files. That needs ${missing}.")
  target_sources(format_openmm PRIVATE absent.c)
  return()
endif()

add_feature_info("OpenMM reader" ON "cumd reads OpenMM's XML, plain, gzip or xz")
set_property(GLOBAL PROPERTY CUBRIDGE_HAS_OPENMM_READER ON)
target_sources(format_openmm PRIVATE read.c xml_parse.c source.c foreign.c)
target_link_libraries(format_openmm PUBLIC
  cubridge_external_expat cubridge_external_z cubridge_external_lzma cubridge_external_md)

# The licences of zlib and liblzma do not ask that a notice go with a binary.
cubridge_install_notice(expat expat.h LICENSE.expat)
cubridge_install_notice(md sha2.h LICENSE.libmd)

# What the build needs of loader/catalog/tables.c, so that no build file names a CUDA major.
#
#   CUBRIDGE_MAJORS                  oldest first
#   CUBRIDGE_SONAME_<LIBRARY>_<N>    the end of a soname in CUDA N; LIBRARY is as in CBR_CUBLASLT
#   CUBRIDGE_STAND_IN_<LIBRARY>_<N>  the version that its stand-ins report, if it has any

set(tables ${PROJECT_SOURCE_DIR}/loader/catalog/tables.c)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${tables})
file(STRINGS ${tables} rows REGEX "^ +{")
set(CUBRIDGE_MAJORS)
foreach(row IN LISTS rows)
  if(row MATCHES "{\\.number = ([0-9]+),")
    list(PREPEND CUBRIDGE_MAJORS ${CMAKE_MATCH_1})
  elseif(row MATCHES "{CBR_([A-Z_]+), +([0-9]+), +\"([0-9.]+)\"")
    set(edition ${CMAKE_MATCH_1}_${CMAKE_MATCH_2})
    set(CUBRIDGE_SONAME_${edition} ${CMAKE_MATCH_3})
    if(row MATCHES "\\.stand_in = \"([0-9.]+)\"")
      set(CUBRIDGE_STAND_IN_${edition} ${CMAKE_MATCH_1})
    endif()
  endif()
endforeach()

# Gives a target the majors as its help texts and messages spell them.
function(cubridge_name_majors target)
  list(JOIN CUBRIDGE_MAJORS "|" choices)
  list(JOIN CUBRIDGE_MAJORS "|cuda" providers)
  list(JOIN CUBRIDGE_MAJORS ", " words)
  string(REGEX REPLACE ", ([0-9]+)$" " or \\1" words "${words}")
  target_compile_definitions(${target} PRIVATE CBR_MAJOR_CHOICES="${choices}"
    CBR_CUDA_PROVIDER_CHOICES="cuda${providers}" CBR_MAJORS_IN_WORDS="${words}")
endfunction()

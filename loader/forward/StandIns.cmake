# Builds lib/cubridge/shim/SET/OLD_SONAME, where ld.so never looks by itself.

# They go into other people's programs, which have no sanitizer's run time.
add_compile_options(-fno-sanitize=all)
add_link_options(-fno-sanitize=all)
add_library(stand_in_core OBJECT first_call.c)

# An empty library, from which the linker takes the newer soname for DT_NEEDED.
function(_cubridge_add_placeholder soname)
  if(NOT TARGET placeholder_${soname})
    file(CONFIGURE OUTPUT empty.c CONTENT "typedef int nothing;\n")
    add_library(placeholder_${soname} SHARED EXCLUDE_FROM_ALL empty.c)
    set_target_properties(placeholder_${soname} PROPERTIES NO_SONAME ON
      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/placeholders)
    target_link_options(placeholder_${soname} PRIVATE LINKER:-soname,${soname})
  endif()
endfunction()

# `cuda` is the toolkit that the library reports, and `version` is its own.
function(_cubridge_add_stand_in set library old_end new_end cuda version)
  set(target stand_in_${library}_${set})
  set(old_soname lib${library}.so.${old_end})
  set(new_soname lib${library}.so.${new_end})
  add_library(${target} MODULE stand_in.c adapters/${library}.c
    $<$<STREQUAL:${library},cudart>:adapters/cudart_structs.c>)
  string(REGEX REPLACE "^[^0-9]*([0-9]+)-on-([0-9]+)$" "OLD=\\1;NEW=\\2" majors ${set})
  string(REGEX REPLACE "(.+)\\.(.+)\\.(.+)" "OLD_MAJOR=\\1;OLD_MINOR=\\2;OLD_PATCH=\\3" own ${version})
  string(REGEX REPLACE "(.+)\\.(.+)\\..+" "1000 * \\1 + 10 * \\2" cuda ${cuda})
  math(EXPR cuda ${cuda})
  target_compile_definitions(${target} PRIVATE ${majors} ${own} OLD_CUDA=${cuda}
    OLD_SONAME="${old_soname}" NEW_SONAME="${new_soname}" LIST="lists/${library}.inc")

  # NVIDIA's symbol version is the soname.
  set(script ${CMAKE_CURRENT_BINARY_DIR}/${set}/${library}.map)
  file(CONFIGURE OUTPUT ${script} CONTENT "${old_soname} { global: cu*; nvrtc*; pegasus*; __cu*; __nv*; local: *; };\n")
  _cubridge_add_placeholder(${new_soname})
  add_dependencies(${target} placeholder_${new_soname})
  target_link_libraries(${target} PRIVATE stand_in_core ${CMAKE_DL_LIBS})
  target_link_options(${target} PRIVATE LINKER:-soname,${old_soname},--version-script=${script},-z,defs
    LINKER:--push-state,--no-as-needed,$<TARGET_FILE:placeholder_${new_soname}>,--pop-state)
  set_target_properties(${target} PROPERTIES PREFIX "" SUFFIX "" OUTPUT_NAME ${old_soname}
    LIBRARY_OUTPUT_DIRECTORY ${CUBRIDGE_PROVIDER_DIR}/shim/${set})
  install(TARGETS ${target} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/cubridge/shim/${set})
  add_dependencies(stand_ins ${target})
endfunction()

foreach(library cublas cublasLt cudart cufft cusolver cusparse nvrtc)
  string(TOUPPER ${library} id)
  foreach(old IN LISTS CUBRIDGE_MAJORS)
    foreach(new IN LISTS CUBRIDGE_MAJORS)
      # Where the soname was kept, the newer library itself serves.
      if(new GREATER old AND CUBRIDGE_STAND_IN_${id}_${old} AND
         NOT CUBRIDGE_SONAME_${id}_${old} STREQUAL CUBRIDGE_SONAME_${id}_${new})
        _cubridge_add_stand_in(${old}-on-${new} ${library}
          ${CUBRIDGE_SONAME_${id}_${old}} ${CUBRIDGE_SONAME_${id}_${new}}
          ${CUBRIDGE_STAND_IN_CUDART_${old}} ${CUBRIDGE_STAND_IN_${id}_${old}})
      endif()
    endforeach()
  endforeach()
endforeach()

# cuDNN's majors vary apart from CUDA's.
_cubridge_add_stand_in(cudnn-8-on-9 cudnn 8 9 11.8.0 8.9.6)

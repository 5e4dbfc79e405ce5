# Builds lib/cubridge/shim/SET/OLD_SONAME, where ld.so never looks by itself.

# Each library's status for "not supported", and the ends of its sonames in CUDA 11, 12 and 13.
# NVRTC has no such status, so it gets "internal error".
set(cublas 15 11 12 13)
set(cublasLt 15 11 12 13)
set(cudart 801 11.0 12 13)
set(cufft 16 10 11 12)
set(nvrtc 11 11.2 12 13)

# They go into other people's programs, which have no sanitizer's run time.
add_compile_options(-fno-sanitize=all)
add_link_options(-fno-sanitize=all)
add_library(stand_in_core OBJECT first_call.c stand_in.c)

# An empty library, from which the linker takes the newer soname for DT_NEEDED.
function(add_placeholder soname)
  if(NOT TARGET placeholder_${soname})
    file(CONFIGURE OUTPUT empty.c CONTENT "typedef int nothing;\n")
    add_library(placeholder_${soname} SHARED EXCLUDE_FROM_ALL empty.c)
    set_target_properties(placeholder_${soname} PROPERTIES NO_SONAME ON
      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/placeholders)
    target_link_options(placeholder_${soname} PRIVATE LINKER:-soname,${soname})
  endif()
endfunction()

function(add_stand_in set column library old_soname new_soname not_supported)
  set(target stand_in_${library}_${set})
  string(REGEX MATCH "([0-9]+)-on-([0-9]+)" majors ${set})
  set(majors OLD=${CMAKE_MATCH_1} NEW=${CMAKE_MATCH_2})
  generate(${set}/${library}.c ${library} KIND=stand_in COLUMN=${column}
           "PREAMBLE=\"${old_soname}\", \"${new_soname}\", 0, ${not_supported}")
  add_library(${target} MODULE ${set}/${library}.c adapters/${library}.c)
  if(library STREQUAL "cudart")
    generate(${set}/layouts.h layouts KIND=layouts SET=${set})
    target_sources(${target} PRIVATE adapters/cudart_structs.c ${set}/layouts.h)
    target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${set})
  endif()
  target_compile_definitions(${target} PRIVATE ${majors})

  # NVIDIA's symbol version is the soname.
  set(script ${CMAKE_CURRENT_BINARY_DIR}/${set}/${library}.map)
  file(CONFIGURE OUTPUT ${script} CONTENT "${old_soname} { global: cu*; nvrtc*; __cu*; __nv*; local: *; };\n")
  add_placeholder(${new_soname})
  add_dependencies(${target} placeholder_${new_soname})
  target_link_libraries(${target} PRIVATE stand_in_core ${CMAKE_DL_LIBS})
  target_link_options(${target} PRIVATE LINKER:-soname,${old_soname},--version-script=${script},-z,defs
    LINKER:--push-state,--no-as-needed,$<TARGET_FILE:placeholder_${new_soname}>,--pop-state)
  set_target_properties(${target} PROPERTIES PREFIX "" SUFFIX "" OUTPUT_NAME ${old_soname}
    LIBRARY_OUTPUT_DIRECTORY ${CUBRIDGE_PROVIDER_DIR}/shim/${set})
  install(TARGETS ${target} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/cubridge/shim/${set})
  add_dependencies(stand_ins ${target})
endfunction()

set(columns 0 1 2)
set(old_majors 11 11 12)
set(new_majors 12 13 13)
foreach(column old new IN ZIP_LISTS columns old_majors new_majors)
  foreach(library cublas cublasLt cudart cufft nvrtc)
    math(EXPR old_index "${old} - 10")
    math(EXPR new_index "${new} - 10")
    list(GET ${library} 0 not_supported)
    list(GET ${library} ${old_index} old_end)
    list(GET ${library} ${new_index} new_end)
    add_stand_in(${old}-on-${new} ${column} ${library} lib${library}.so.${old_end}
                 lib${library}.so.${new_end} ${not_supported})
  endforeach()
endforeach()
add_stand_in(cudnn-8-on-9 0 cudnn libcudnn.so.8 libcudnn.so.9 9)

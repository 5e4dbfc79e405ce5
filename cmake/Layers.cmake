# cubridge_may_include(TARGET PATH...) lets TARGET include the public headers, and those that each
# PATH names, by their paths from the project's root. No other include compiles. A PATH is a folder,
# or one header that is the only door to its folder.
#
# An include folder would also expose its neighbours, so no product has the root on its path. Each
# PATH has a view in the build tree instead: a folder of short headers that lead to the real ones.

function(_cubridge_write_view view folder door)
  string(MAKE_C_IDENTIFIER "CBR_INSIDE_${door}" inside)
  string(REGEX REPLACE "[[*?]" "[\\0]" below "${PROJECT_SOURCE_DIR}/${folder}") # it is no pattern
  file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
       ${below}/*.h ${below}/*.cuh ${below}/*.inc)
  foreach(header IN LISTS headers)
    set(text "#include \"${PROJECT_SOURCE_DIR}/${header}\"\n")
    if(header STREQUAL door)
      set(text "#define ${inside}\n${text}#undef ${inside}\n")
    elseif(door)
      set(text "#ifndef ${inside}\n#error \"use ${door}\"\n#endif\n${text}")
    endif()
    file(CONFIGURE OUTPUT ${view}/${header} CONTENT "@text@" @ONLY)
  endforeach()
endfunction()

# Sets `result` to the include folders for these paths. Those with a door come last, so that they
# hide nothing that another one grants.
function(cubridge_views result)
  set(views)
  foreach(path IN LISTS ARGN)
    string(MAKE_C_IDENTIFIER ${path} name)
    set(view ${PROJECT_BINARY_DIR}/views/${name})
    if(IS_DIRECTORY ${PROJECT_SOURCE_DIR}/${path})
      list(PREPEND views ${view})
      set(folder ${path})
      set(door "")
    else()
      list(APPEND views ${view})
      cmake_path(GET path PARENT_PATH folder)
      set(door ${path})
    endif()
    get_property(written GLOBAL PROPERTY CUBRIDGE_VIEW_${name})
    if(NOT written)
      _cubridge_write_view(${view} ${folder} "${door}")
      set_property(GLOBAL PROPERTY CUBRIDGE_VIEW_${name} ON)
    endif()
  endforeach()
  set(${result} ${views} PARENT_SCOPE)
endfunction()

function(cubridge_may_include target)
  cubridge_views(views ${ARGN})
  target_include_directories(${target} PRIVATE ${views} ${PROJECT_SOURCE_DIR}/include)
endfunction()

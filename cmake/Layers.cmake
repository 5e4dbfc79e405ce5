# cubridge_may_include(TARGET PATH...) lets TARGET include the headers in these folders or files,
# by their paths from the project's root. It can include no others but the public ones.
#
# An include folder would also expose its neighbours, so no product has the root on its path. Each
# PATH has a view in the build tree instead: a folder of one-line headers that lead to the real ones.

function(cubridge_views result)
  set(views)
  foreach(path IN LISTS ARGN)
    string(MAKE_C_IDENTIFIER ${path} name)
    set(view ${PROJECT_BINARY_DIR}/views/${name})
    list(APPEND views ${view})
    get_property(written GLOBAL PROPERTY CUBRIDGE_VIEW_${name})
    if(written)
      continue()
    endif()
    set_property(GLOBAL PROPERTY CUBRIDGE_VIEW_${name} ON)
    set(headers ${path})
    if(IS_DIRECTORY ${PROJECT_SOURCE_DIR}/${path})
      file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
           ${PROJECT_SOURCE_DIR}/${path}/*.h ${PROJECT_SOURCE_DIR}/${path}/*.cuh)
    endif()
    foreach(header IN LISTS headers)
      file(CONFIGURE OUTPUT ${view}/${header} @ONLY
           CONTENT "#include \"@PROJECT_SOURCE_DIR@/@header@\"\n")
    endforeach()
  endforeach()
  set(${result} ${views} PARENT_SCOPE)
endfunction()

function(cubridge_may_include target)
  cubridge_views(views ${ARGN})
  target_include_directories(${target} PRIVATE ${views} ${PROJECT_SOURCE_DIR}/include)
endfunction()

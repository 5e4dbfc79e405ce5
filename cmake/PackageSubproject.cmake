# What changes when a parent project adds this one with add_subdirectory() or FetchContent.

get_property(providers GLOBAL PROPERTY CUBRIDGE_PROVIDER_TARGETS)

# Nothing links to a provider, so without this a build of the parent's program alone has none.
add_dependencies(cubridge ${providers})
add_dependencies(cubridge_static ${providers})
if(NOT CUBRIDGE_INSTALL_DEVELOPMENT)
  set_target_properties(cubridge_static PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

# A generator with several configurations gives libcubridge a folder for each.
get_property(several_configurations GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
if(several_configurations)
  set_target_properties(${providers} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/$<CONFIG>/cubridge)
endif()

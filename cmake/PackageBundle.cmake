set_property(GLOBAL PROPERTY CUBRIDGE_COPY_SCRIPT ${CMAKE_CURRENT_LIST_DIR}/PackageCopyProviders.cmake)

# cubridge_bundle_providers(TARGET) copies the providers into a folder `cubridge` beside TARGET's
# file in the build tree. A target that links cubridge::static has no libcubridge.so for them to lie
# beside, so that is where it looks. Call it in the directory that creates TARGET. It replaces
# no file that it did not put there.
function(cubridge_bundle_providers target)
  get_property(installed GLOBAL PROPERTY CUBRIDGE_INSTALLED_PROVIDERS)
  get_property(built GLOBAL PROPERTY CUBRIDGE_PROVIDER_TARGETS)
  if(built)
    list(TRANSFORM built REPLACE "(.+)" "$<TARGET_FILE:\\1>" OUTPUT_VARIABLE modules)
  else()
    file(GLOB modules "${installed}/cubridge-*.so")
  endif()

  get_property(script GLOBAL PROPERTY CUBRIDGE_COPY_SCRIPT)
  set(folder "$<TARGET_FILE_DIR:${target}>/cubridge")
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${modules})
  add_custom_command(TARGET ${target} POST_BUILD VERBATIM
    COMMAND ${CMAKE_COMMAND} "-DMODULES=${modules}" "-DFOLDER=${folder}"
            "-DRECORD=${CMAKE_BINARY_DIR}/CMakeFiles/cubridge.bundled" -P "${script}")
endfunction()

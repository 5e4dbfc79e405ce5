# The compiled files of the Python wheel. pyproject.toml installs this component alone.

get_property(providers GLOBAL PROPERTY CUBRIDGE_PROVIDER_TARGETS)
get_property(openmm_plugins GLOBAL PROPERTY CUBRIDGE_OPENMM_TARGETS)
add_custom_target(wheel_contents)
add_dependencies(wheel_contents
  cubridge cubridge_python cuprobe stand_ins ${providers} ${openmm_plugins})

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME cubridge_wheel)

# The command is the program itself, with the environment as its prefix. A launcher in Python would
# pass its ignored signals and its locale on to whatever `cuprobe run` starts.
install(TARGETS cuprobe DESTINATION ${SKBUILD_SCRIPTS_DIR})
install(TARGETS ${providers} DESTINATION ${SKBUILD_DATA_DIR}/lib/cubridge)

# These hold the loader, which looks for the providers beside itself.
install(TARGETS cubridge_python ${openmm_plugins} DESTINATION ${SKBUILD_DATA_DIR}/lib)

if(TARGET cumd)
  add_dependencies(wheel_contents cumd)
  install(TARGETS cumd DESTINATION ${SKBUILD_SCRIPTS_DIR})
endif()

# A wheel holds no links, so the reader's one file has its soname. Its HDF5 may be one that ld.so
# would not find, such as a conda environment's.
if(TARGET cubridge_model)
  add_dependencies(wheel_contents cubridge_model)
  get_target_property(abi cubridge_model SOVERSION)
  set_target_properties(cubridge_model PROPERTIES VERSION ${abi} INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS cubridge_model LIBRARY DESTINATION ${SKBUILD_DATA_DIR}/lib NAMELINK_SKIP)
endif()

get_property(notices GLOBAL PROPERTY CUBRIDGE_NOTICE_FILES)
install(FILES ${notices} DESTINATION ${SKBUILD_METADATA_DIR}/licenses)

# The module cannot know where an installer has put the command, so it has a copy of its own.
install(TARGETS cuprobe DESTINATION cubridge/_native)
install(FILES $<TARGET_FILE:cubridge> DESTINATION cubridge/_native RENAME libcubridge.so)

# Each copy of cuprobe looks for the stand-ins from its own place.
foreach(folder ${SKBUILD_DATA_DIR}/lib/cubridge cubridge/_native/cubridge)
  install(DIRECTORY ${CUBRIDGE_PROVIDER_DIR}/shim DESTINATION ${folder})
endforeach()

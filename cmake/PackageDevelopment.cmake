# Installs what a build against cubridge needs. No file names the prefix, so it can be moved.

include(CMakePackageConfigHelpers)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME cubridge_development)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/cubridge)
set(generated ${PROJECT_BINARY_DIR}/package)

install(DIRECTORY include/cubridge TYPE INCLUDE)
install(TARGETS cubridge LIBRARY NAMELINK_ONLY)
set_target_properties(cubridge_static PROPERTIES EXPORT_NAME static)
set_target_properties(cubridge_headers PROPERTIES EXPORT_NAME headers)
get_property(link_libraries GLOBAL PROPERTY CUBRIDGE_LINK_TARGETS)
if(TARGET cubridge_module)
  list(APPEND link_libraries cubridge_module)
endif()
install(TARGETS cubridge_static cubridge_headers ${link_libraries} EXPORT cubridge)
install(EXPORT cubridge NAMESPACE cubridge:: FILE cubridgeTargets.cmake DESTINATION ${package_dir})

configure_package_config_file(cmake/cubridgeConfig.cmake.in ${generated}/cubridgeConfig.cmake
  INSTALL_DESTINATION ${package_dir} PATH_VARS CMAKE_INSTALL_LIBDIR
  NO_SET_AND_CHECK_MACRO)
# The interfaces only grow, so a later release serves whoever asks for an earlier one.
write_basic_package_version_file(${generated}/cubridgeConfigVersion.cmake
  COMPATIBILITY SameMajorVersion)
install(FILES ${generated}/cubridgeConfig.cmake ${generated}/cubridgeConfigVersion.cmake
              cmake/PackageBundle.cmake cmake/PackageCopyProviders.cmake cmake/PackageProvider.cmake
              cmake/PackageCheckModule.cmake cmake/Toolkits.cmake cmake/provider_exports.map
        DESTINATION ${package_dir})

file(RELATIVE_PATH pc_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
string(REGEX REPLACE "/$" "" pc_to_prefix ${pc_to_prefix})
file(RELATIVE_PATH prefix_to_lib ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH prefix_to_include ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/cubridge.pc.in ${generated}/cubridge.pc @ONLY)
install(FILES ${generated}/cubridge.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

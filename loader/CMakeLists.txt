add_subdirectory(base)

# Each folder uses only those above it.
set(sources
  elf/file.c elf/ldcache.c elf/sections.c elf/symbols.c
  catalog/catalog.c catalog/releases.c catalog/tables.c
  report/lines.c report/log.c report/report.c report/status.c
  search/compat.c search/folders.c search/machine.c search/process.c search/python.c
  search/search.c search/modulefiles.c search/settings.c search/exclusions.c search/pin.c
  search/site_file.c search/typed_paths.c search/variables.c
  inspect/compilers.c inspect/identify.c inspect/inspect.c inspect/inventory.c
  inspect/selection_file.c inspect/static_runtime.c
  select/judge.c select/requests.c select/select.c select/select_driver.c
  explain/causes.c explain/driver_errors.c explain/explain.c
  explain/path_lists.c explain/places.c explain/record.c
  explain/installers.c explain/pins.c explain/repository.c
  explain/fixes.c explain/fix_access.c explain/fix_install.c explain/fix_modules.c
  explain/linked_runtime.c
  load/devices.c load/in_place.c load/load.c load/rehearsal.c load/room.c
  load/verify.c load/version_calls.c
  driver_choice.c lookup.c libraries.c survey.c
  host/context.c host/handle.c host/modules.c host/open.c host/own_modules.c)

file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_property(SOURCE host/modules.c PROPERTY COMPILE_DEFINITIONS
  CBR_BIN_TO_LIB="${bin_to_lib}" CBR_INSTALLED_LIB="${CMAKE_INSTALL_FULL_LIBDIR}")

function(_cubridge_add_loader target type)
  add_library(${target} ${type} ${sources} $<TARGET_OBJECTS:cubridge_base>)
  cubridge_may_include(${target} loader)
  cubridge_name_majors(${target})
  target_link_libraries(${target} PUBLIC cubridge_headers PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
endfunction()

_cubridge_add_loader(cubridge SHARED)
add_library(cubridge::cubridge ALIAS cubridge)
set_target_properties(cubridge PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION 0 C_VISIBILITY_PRESET default
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/cubridge.map)
target_link_options(cubridge PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/cubridge.map)

# Everything in the archive is hidden, so that two libraries that each link it do not meet.
_cubridge_add_loader(cubridge_static STATIC)
add_library(cubridge::static ALIAS cubridge_static)
set_target_properties(cubridge_static PROPERTIES OUTPUT_NAME cubridge)

add_subdirectory(forward)
if(TARGET cubridge_link)
  add_subdirectory(module)
endif()

# The rest of what a developer needs is in cmake/PackageDevelopment.cmake.
install(TARGETS cubridge EXPORT cubridge LIBRARY NAMELINK_SKIP)

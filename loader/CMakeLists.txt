set(base_sources base/arena.c base/files.c base/text.c base/version.c)
set(loader_sources
  elf/file.c elf/ldcache.c elf/symbols.c
  catalog.c settings.c keyed_file.c machine.c process.c
  search.c search_python.c inspect.c identify.c inventory.c selection_file.c
  requests.c judge.c select.c select_driver.c explain.c record.c fixes.c load.c verify.c lookup.c libraries.c
  devices.c driver_errors.c modules.c context.c open.c
  report.c status.c log.c)

function(cubridge_loader_target target)
  target_include_directories(${target} PRIVATE .)
  target_link_libraries(${target} PUBLIC cubridge_headers PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
  file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_property(SOURCE modules.c PROPERTY COMPILE_DEFINITIONS
    CBR_BIN_TO_LIB="${bin_to_lib}" CBR_INSTALLED_LIB="${CMAKE_INSTALL_FULL_LIBDIR}")
  if(CUBRIDGE_SANITIZE MATCHES "address")
    target_compile_definitions(${target} PRIVATE CBR_EXACT_ALLOCATIONS)
  endif()
endfunction()

add_library(cubridge SHARED ${base_sources} ${loader_sources})
add_library(cubridge::cubridge ALIAS cubridge)
cubridge_loader_target(cubridge)
set_target_properties(cubridge PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION 0 C_VISIBILITY_PRESET default
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/cubridge.map)
target_link_options(cubridge PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/cubridge.map)

# Everything in the archive is hidden, so that two libraries that each link it do not meet.
add_library(cubridge_static STATIC ${base_sources} ${loader_sources})
add_library(cubridge::static ALIAS cubridge_static)
cubridge_loader_target(cubridge_static)
set_target_properties(cubridge_static PROPERTIES OUTPUT_NAME cubridge)

# The loader's own headers, for this project's probes, tools and tests.
add_library(cubridge_base INTERFACE)
target_include_directories(cubridge_base INTERFACE .)
target_link_libraries(cubridge_base INTERFACE cubridge_static)

add_subdirectory(forward)

# The rest of what a developer needs is in cmake/PackageDevelopment.cmake.
install(TARGETS cubridge EXPORT cubridge LIBRARY NAMELINK_SKIP)

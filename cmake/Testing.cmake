# CMocka programs under CTest.

set(CUBRIDGE_TEST_DIR ${PROJECT_BINARY_DIR}/tests)

# The tests must run on a GPU node that lacks CMocka. It is linked statically where the system
# has an archive; Debian has none, so there the shared library is copied beside the tests.
find_path(CMOCKA_INCLUDE_DIR cmocka.h)
find_library(CMOCKA_LIBRARY NAMES libcmocka.a libcmocka-static.a libcmocka.so.0)
if(NOT CMOCKA_INCLUDE_DIR OR NOT CMOCKA_LIBRARY)
  message(FATAL_ERROR "The tests need CMocka. Install it, or configure with -DCUBRIDGE_TESTS=OFF.")
endif()
if(NOT CMOCKA_LIBRARY MATCHES "\\.a$")
  configure_file(${CMOCKA_LIBRARY} ${CUBRIDGE_TEST_DIR}/libcmocka.so.0 COPYONLY)
endif()

include_directories(SYSTEM ${CMOCKA_INCLUDE_DIR})
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CUBRIDGE_TEST_DIR})
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${CUBRIDGE_TEST_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CUBRIDGE_TEST_DIR}/fixtures)
set(CMAKE_BUILD_RPATH "$ORIGIN;$ORIGIN/../lib")

# Without binfmt_misc, a test under an emulator cannot start the target's programs by itself. It
# starts these scripts in their place.
function(_cubridge_emulate program)
  cmake_path(GET program FILENAME name)
  list(JOIN CMAKE_CROSSCOMPILING_EMULATOR "' '" emulator)
  file(GENERATE OUTPUT ${CUBRIDGE_TEST_DIR}/emulated/${name}
       CONTENT "#!/bin/sh\nexec '${emulator}' '${program}' \"$@\"\n"
       FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
endfunction()

if(CMAKE_CROSSCOMPILING_EMULATOR)
  find_program(TARGET_LDCONFIG ldconfig PATHS ${CMAKE_PREFIX_PATH} PATH_SUFFIXES sbin
               NO_DEFAULT_PATH REQUIRED)
  _cubridge_emulate(${TARGET_LDCONFIG})
  _cubridge_emulate(${PROJECT_BINARY_DIR}/bin/cuprobe)
endif()

# cubridge_add_test(NAME SOURCES ... [LIBRARIES ...] [DEPENDS ...] [LABELS ...])
# Builds tests/test_NAME. It finds its fixtures from its own path, so a build tree can be copied to
# another machine. A program that exits with 77 shows as skipped.
function(cubridge_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES;DEPENDS;LABELS")
  add_executable(test_${name} ${arg_SOURCES})
  target_link_libraries(test_${name} PRIVATE ${arg_LIBRARIES} ${CMOCKA_LIBRARY})
  if(arg_DEPENDS)
    add_dependencies(test_${name} ${arg_DEPENDS})
  endif()
  add_test(NAME ${name} COMMAND test_${name})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300 LABELS "${arg_LABELS}")
endfunction()

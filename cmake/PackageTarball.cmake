# The `package` target: the whole install as a tarball. tools/release builds it for an old glibc.

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME cubridge-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CHECKSUM SHA256)
set(CPACK_STRIP_FILES ON)
set(CPACK_SOURCE_GENERATOR "") # it would pack the build folders too; git archive does that job
include(CPack)

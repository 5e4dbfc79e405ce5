/* The release of cubridge itself.
 *
 * Ownership: the string is static. Thread safety: safe. Errors: none. */
#ifndef CUBRIDGE_VERSION_H
#define CUBRIDGE_VERSION_H

/* The release of these headers. The build reads its version from this line. */
#define CUBRIDGE_VERSION "0.3.0"

#ifdef __cplusplus
extern "C" {
#endif

/* The release of the library that is running, which may be newer than CUBRIDGE_VERSION. */
const char *cubridge_version(void);

#ifdef __cplusplus
}
#endif
#endif

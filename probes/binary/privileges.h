/* Whether the kernel would start a program in secure-execution mode (AT_SECURE) for this user. */
#ifndef PROBES_BINARY_PRIVILEGES_H
#define PROBES_BINARY_PRIVILEGES_H

/* The reason, as in "is setuid"; NULL if the program would gain nothing. */
const char *privileges_of(const char *program);

#endif

/* The capability "example.distance": the Euclidean distance between two vectors on the host.
 * An application and its providers share this header. libcubridge never sees it. */
#ifndef EXAMPLE_DISTANCE_H
#define EXAMPLE_DISTANCE_H

#include <cubridge/report.h>

#define EXAMPLE_DISTANCE "example.distance"
#define EXAMPLE_DISTANCE_VERSION 1

typedef struct distance_table {
    size_t size;
    cubridge_status (*between)(void *session, const double *a, const double *b, int count,
                               double *distance, cubridge_report *report);
} distance_table;

#endif

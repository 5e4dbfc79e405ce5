/* cuBLASLt 12 dropped three preferences, which only narrowed the heuristic's search: it now takes
 * the pointer mode, the epilogue and the count of multiprocessors from the operation itself. */
#ifndef LOADER_FORWARD_PREFERENCES_H
#define LOADER_FORWARD_PREFERENCES_H

static inline int status_of_preference(int attribute, int status)
{
    enum { INVALID_VALUE = 7, POINTER_MODE_MASK = 10, EPILOGUE_MASK = 11, SM_COUNT_TARGET = 13 };
    int dropped = attribute == POINTER_MODE_MASK || attribute == EPILOGUE_MASK ||
                  attribute == SM_COUNT_TARGET;
    return dropped && status == INVALID_VALUE ? 0 : status;
}

#endif

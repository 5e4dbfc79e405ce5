/* The whole application interface. Each header below documents its own ownership, thread safety
 * and errors. Provider modules include <cubridge/module.h> or <cubridge/provider.h>.
 * <cubridge/deviation.h> is left out, since it would bring all the names of <math.h>. */
#ifndef CUBRIDGE_CUBRIDGE_H
#define CUBRIDGE_CUBRIDGE_H

#include <cubridge/assemble.h>
#include <cubridge/context.h>
#include <cubridge/function.h>
#include <cubridge/handle.h>
#include <cubridge/infer.h>
#include <cubridge/libraries.h>
#include <cubridge/md.h>
#include <cubridge/options.h>
#include <cubridge/report.h>
#include <cubridge/status.h>
#include <cubridge/version.h>

#endif

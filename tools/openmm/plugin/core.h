// The C that the plugin stands on.
#ifndef CUBRIDGE_OPENMM_CORE_H
#define CUBRIDGE_OPENMM_CORE_H

extern "C" {
#include "loader/base/text.h"
#include "tools/openmm/core/simulation.h"
}

#endif

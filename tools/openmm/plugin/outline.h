// Copies of a System and a NonbondedForce without their longest lists.
//
// OpenMM takes a third of a microsecond to serialize a number, and those lists hold two thirds of a
// System's. So it serializes only these outlines, and Tree writes the rows. A later release that
// has more settings gives its outline a later version, which the reader refuses.
#ifndef CUBRIDGE_OPENMM_OUTLINE_H
#define CUBRIDGE_OPENMM_OUTLINE_H

#include <openmm/NonbondedForce.h>
#include <openmm/System.h>

#include <memory>

namespace cubridge
{

// It has no constraints and no forces.
std::unique_ptr<OpenMM::System> outline_of(const OpenMM::System &system);

// It has no particles and no exceptions.
std::unique_ptr<OpenMM::NonbondedForce> outline_of(const OpenMM::NonbondedForce &force);

} // namespace cubridge
#endif

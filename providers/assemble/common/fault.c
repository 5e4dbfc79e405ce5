#include "providers/assemble/common/args.h"

static cubridge_status report_not_finite(const assemble_fault *fault, const char *array,
                                         error_sink errors)
{
    return cbr_raise(errors, CUBRIDGE_NOT_FINITE,
                     fault->neighbour < 0
                         ? "this slot is empty: fill it with zeros, or pass CUBRIDGE_SKIP_EMPTY"
                         : "check what produced the array; overlapping atoms are a common cause",
                     "frame %d, atom %d, slot %d: %s holds NaN or infinity", fault->frame,
                     fault->atom, fault->slot, array);
}

cubridge_status cbr_report_fault(const assemble_fault *fault, cubridge_precision precision,
                                 error_sink errors)
{
    const char *type = precision == CUBRIDGE_F32 ? "f32" : "f64";
    const char *shrink = precision == CUBRIDGE_F32 ? "check the inputs' units, or use f64"
                                                   : "check the inputs' units";
    switch (fault->kind) {
    case NO_FAULT:
        break;
    case BAD_INDEX:
        return cbr_raise(errors, CUBRIDGE_INDEX_OUT_OF_RANGE,
                         "count the ghosts in nall, and number atoms from 0 within each frame",
                         "frame %d, atom %d, slot %d: nlist holds %d, which is not below nall",
                         fault->frame, fault->atom, fault->slot, fault->neighbour);
    case BAD_NET_DERIV:
        return report_not_finite(fault, "net_deriv", errors);
    case BAD_IN_DERIV:
        return report_not_finite(fault, "in_deriv", errors);
    case BAD_RIJ:
        return report_not_finite(fault, "rij", errors);
    case TERM_OVERFLOW:
        return cbr_raise(errors, CUBRIDGE_OVERFLOW, shrink,
                         "frame %d, atom %d, slot %d: the product of the inputs overflows %s",
                         fault->frame, fault->atom, fault->slot, type);
    case FORCE_OVERFLOW:
    case ATOM_VIRIAL_OVERFLOW:
        return cbr_raise(errors, CUBRIDGE_OVERFLOW, shrink, "frame %d, atom %d: %s overflows %s",
                         fault->frame, fault->atom,
                         fault->kind == FORCE_OVERFLOW ? "force" : "atom_virial", type);
    case VIRIAL_OVERFLOW:
        return cbr_raise(errors, CUBRIDGE_OVERFLOW, shrink, "frame %d: virial overflows %s",
                         fault->frame, type);
    }
    return CUBRIDGE_OK;
}

/* A peer for cumd bench: the definitions as plain loops, under the names of DeePMD-kit's
 * double-precision CPU operators. With PEER_BIAS set, it gets one force wrong. */
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#define EXPORTED_AS(symbol) __asm__(symbol) __attribute__((visibility("default")))

void prod_force(double *force, const double *net_deriv, const double *in_deriv, const int *nlist,
                int nloc, int nall, int nnei, int nframes)
    EXPORTED_AS("_ZN6deepmd16prod_force_a_cpuIdEEvPT_PKS1_S4_PKiiiii");
void prod_virial(double *virial, double *atom_virial, const double *net_deriv,
                 const double *in_deriv, const double *rij, const int *nlist, int nloc, int nall,
                 int nnei) EXPORTED_AS("_ZN6deepmd17prod_virial_a_cpuIdEEvPT_S2_PKS1_S4_S4_PKiiii");

static double pair_force(const double *net_deriv, const double *in_deriv, size_t slot, size_t axis)
{
    double sum = 0;
    for (size_t c = 4 * slot; c < 4 * slot + 4; c++)
        sum += net_deriv[c] * in_deriv[3 * c + axis];
    return sum;
}

void prod_force(double *force, const double *net_deriv, const double *in_deriv, const int *nlist,
                int nloc, int nall, int nnei, int nframes)
{
    memset(force, 0, 3 * sizeof *force * (size_t)nall * (size_t)nframes);
    force[0] = getenv("PEER_BIAS") ? 1e-6 : 0;
    for (size_t slot = 0; slot < (size_t)nloc * (size_t)nnei; slot++) {
        for (size_t a = 0; a < 3; a++) {
            double pair = pair_force(net_deriv, in_deriv, slot, a);
            force[slot / (size_t)nnei * 3 + a] -= pair;
            if (nlist[slot] >= 0)
                force[(size_t)nlist[slot] * 3 + a] += pair;
        }
    }
}

void prod_virial(double *virial, double *atom_virial, const double *net_deriv,
                 const double *in_deriv, const double *rij, const int *nlist, int nloc, int nall,
                 int nnei)
{
    memset(virial, 0, 9 * sizeof *virial);
    memset(atom_virial, 0, 9 * sizeof *atom_virial * (size_t)nall);
    for (size_t slot = 0; slot < (size_t)nloc * (size_t)nnei; slot++) {
        for (size_t ab = 0; ab < 9 && nlist[slot] >= 0; ab++) {
            double term = pair_force(net_deriv, in_deriv, slot, ab / 3) * rij[3 * slot + ab % 3];
            atom_virial[(size_t)nlist[slot] * 9 + ab] += term;
            virial[ab] += term;
        }
    }
}

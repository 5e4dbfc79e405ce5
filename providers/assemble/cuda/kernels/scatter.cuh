/* Adding a chunk's terms to the atoms' sums.
 *
 * Atomics cost by the cache lines that they touch. So the warp turns the chunk round in shared
 * memory: a group of adjacent lanes takes one pair at a time, and each lane makes one word of it.
 * A lane always makes the same word, so its running sum gives the centre's term and the total
 * virial as well. */
#ifndef PROVIDERS_ASSEMBLE_CUDA_KERNELS_SCATTER_CUH
#define PROVIDERS_ASSEMBLE_CUDA_KERNELS_SCATTER_CUH

#include "providers/assemble/cuda/kernels/load.cuh"

/* The slots of a chunk that add something. Every term is the product of two of a slot's factors,
 * which are p, 1 and r. Their odd count keeps the lanes on different banks. */
struct pair_queue {
    enum { P = 0, ONE = 3, R = 4, FACTORS = 7 };
    real factors[CHUNK_SIZE][FACTORS];
    int32_t neighbours[CHUNK_SIZE];
};

template <assemble_outputs Outputs> class chunk_scatter
{
    static constexpr int VALUES = ATOM_VALUES(Outputs);
    static constexpr int STRIDE = ATOM_STRIDE(Outputs, LIMBS);
    static constexpr int GROUP_SIZE = (Outputs == ATOM_VIRIALS ? 16 : 4) * LIMBS;
    static constexpr int GROUPS = WARP_SIZE / GROUP_SIZE;

    pair_queue &queue;
    const int group = lane_index() / GROUP_SIZE;
    const int word = lane_index() % GROUP_SIZE;
    const int value = word % VALUES;
    const int limb = LIMBS == 1 ? 0 : word / VALUES;
    const bool has_word = word < VALUES * LIMBS;
    const bool is_force = VALUES == FORCE_VALUES || value < FORCE_VALUES;
    const int left = pair_queue::P + (is_force ? value : (value - FORCE_VALUES) / 3);
    const int right = is_force ? pair_queue::ONE : pair_queue::R + value % 3;
    const fixed_scale scale;
    cbr_word *const column; /* this lane's word of atom 0 */
    cbr_word total = 0;
    int count = 0;

  public:
    __device__ chunk_scatter(pair_queue &warp_queue, const frame_sums &sums)
        : queue(warp_queue), scale(sums.scales[is_force ? FORCE : VIRIAL]),
          column(sums.atoms + word)
    {
        queue.factors[lane_index()][pair_queue::ONE] = 1;
    }

    /* Returns whether any lane had something to add. */
    __device__ bool enqueue(const slot_terms &terms, int32_t neighbour)
    {
        bool adds = terms.levels[FORCE] != 0;
        unsigned adding = __ballot_sync(ALL_LANES, adds);
        int place = count_before(adding);
        count = __popc(adding);
        __syncwarp();
        if (adds) {
            for (int a = 0; a < 3; a++) {
                queue.factors[place][pair_queue::P + a] = terms.p[a];
                if (Outputs == ATOM_VIRIALS)
                    queue.factors[place][pair_queue::R + a] = terms.r[a];
            }
            queue.neighbours[place] = neighbour;
        }
        __syncwarp();
        return count > 0;
    }

    __device__ void scatter(uint32_t centre)
    {
        cbr_word sum = 0;
#pragma unroll 2
        for (int pair = has_word ? group : count; pair < count; pair += GROUPS) {
            real term = queue.factors[pair][left];
            if (Outputs == ATOM_VIRIALS)
                term *= queue.factors[pair][right];
            cbr_word fixed = to_fixed(term, limb, &scale);
            int32_t neighbour = queue.neighbours[pair];
            if (neighbour >= 0)
                add_to_global(column + (size_t)(uint32_t)neighbour * STRIDE, fixed);
            sum += fixed;
        }
        sum = warp_sum<GROUP_SIZE>(sum);
        total += sum;
        if (group == 0 && has_word && is_force)
            add_to_global(column + (size_t)centre * STRIDE, 0 - sum);
    }

    __device__ void store_virial(cbr_word *virial) const
    {
        if (group == 0 && has_word && !is_force)
            virial[limb * VIRIAL_VALUES + value - FORCE_VALUES] = total;
    }
};

/* Where atoms get no virials, the total is cheaper to keep in the lanes that read the slots. */
class virial_total
{
    cbr_word words[LIMBS * VIRIAL_VALUES] = {};

  public:
    __device__ void add(const slot_terms &terms, const fixed_scale &scale)
    {
#pragma unroll
        for (int word = 0; word < LIMBS * VIRIAL_VALUES; word++) {
            int value = word % VIRIAL_VALUES;
            real term = terms.p[value / 3] * terms.r[value % 3];
            words[word] += to_fixed(term, word / VIRIAL_VALUES, &scale);
        }
    }

    __device__ void store(cbr_word *virial) const
    {
#pragma unroll
        for (int word = 0; word < LIMBS * VIRIAL_VALUES; word++) {
            cbr_word sum = warp_sum(words[word]);
            if (lane_index() == 0)
                virial[word] = sum;
        }
    }
};

#endif

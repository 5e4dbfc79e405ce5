/* The long-range correction of a custom nonbonded force: for a uniform fluid, the integral of what
 * the cutoff and the switch leave out, averaged over the pairs as OpenMM averages it. */
#include "providers/md/common/geometry.h"
#include "providers/md/common/model/custom/drafts.h"

enum { MAX_CLASSES = 4096, MAX_HALVINGS = 40, MAX_PANELS = 4000 };

_Static_assert(PROGRAM_LANES == 8, "a panel has Gauss's rule of eight points");

typedef struct integral {
    const md_tail *tail;
    md_program_inputs inputs;
    md_register *registers;
    bool is_inverted; /* the variable is cutoff / r, which brings infinity to 0 */
    int panels;
    double size, error;
} integral;

static double panel(integral *self, double from, double to)
{
    static const double nodes[] = {0.1834346424956498, 0.5255324099163290, 0.7966664774136267,
                                   0.9602898564975363};
    static const double weights[] = {0.3626837833783620, 0.3137066458778873, 0.2223810344533745,
                                     0.1012285362903763};
    double half = (to - from) / 2, cutoff = self->tail->cutoff, sum = 0, size = 0;
    for (int lane = 0; lane < PROGRAM_LANES; lane++) {
        double x = from + half + (lane % 2 ? half : -half) * nodes[lane / 2];
        self->inputs.distances[lane] = self->is_inverted ? cutoff / x : x;
    }
    cbr_md_run_program(&self->tail->program, &self->inputs, self->registers);
    for (int lane = 0; lane < PROGRAM_LANES; lane++) {
        double square = self->inputs.distances[lane] * self->inputs.distances[lane];
        double part = half * weights[lane / 2] * square *
                      (self->is_inverted ? square / cutoff : 1) *
                      program_result(&self->tail->program, self->registers, lane, ENERGY_RESULT, 0);
        sum += part;
        size += fabs(part);
    }
    self->panels++;
    self->size = fmax(self->size, size);
    return sum;
}

static double refined(integral *self, double from, double to, double whole, int halvings)
{
    double middle = (from + to) / 2;
    double low = panel(self, from, middle), high = panel(self, middle, to);
    double error = fabs(low + high - whole);
    if (error > 1e-9 * self->size && halvings < MAX_HALVINGS && self->panels < MAX_PANELS) {
        low = refined(self, from, middle, low, halvings + 1);
        return low + refined(self, middle, to, high, halvings + 1);
    }
    self->error += error;
    return low + high;
}

/* Returns NaN if it does not converge. */
static double integrate(const md_tail *tail, const md_tail_pair *pair, md_register *registers)
{
    integral self = {.tail = tail, .registers = registers, .is_inverted = true};
    for (int lane = 0; lane < PROGRAM_LANES; lane++)
        for (int side = 0; side < 2; side++)
            self.inputs.rows[lane][side] = pair->rows[side];
    double sum = refined(&self, 0, 1, panel(&self, 0, 1), 0);
    self.is_inverted = false;
    if (tail->switch_start > 0)
        sum += refined(&self, tail->switch_start, tail->cutoff,
                       panel(&self, tail->switch_start, tail->cutoff), 0);
    return self.error <= 1e-5 * self.size ? sum : NAN;
}

cubridge_status cbr_md_refresh_tails(md_model *model, error_sink errors)
{
    for (md_tail *tail = model->tails; tail < model->tails + model->tail_count; tail++) {
        double sum = 0, atoms = model->atom_count;
        if (!tail->is_stale)
            continue;
        md_register *registers = model->registers;
        load_uniforms(&tail->program, registers);
        for (int32_t i = 0; i < tail->pair_count && isfinite(sum); i++)
            sum += tail->pairs[i].count * integrate(tail, &tail->pairs[i], registers);
        if (!isfinite(sum))
            return REFUSE(errors,
                          "turn the correction off, or use an energy that falls faster than 1/r^3",
                          "%s: its long-range correction does not converge", tail->label);
        /* 2 pi N^2 times the mean over N (N + 1) / 2 pairs. */
        tail->by_volume = 4 * MD_PI * atoms / (atoms + 1) * sum;
        tail->is_stale = false;
    }
    return CUBRIDGE_OK;
}

/* A class is the atoms of one kind and one type. */
static bool find_classes(md_builder *builder, const md_draft *draft, const md_pair_kinds *kinds,
                         md_classes *classes)
{
    int32_t atoms = draft->given->count;
    int32_t(*keys)[2] = cbr_md_scratch(builder, (size_t)atoms, sizeof *keys);
    for (int32_t atom = 0; keys && atom < atoms; atom++) {
        keys[atom][0] = kinds->classes.of_rows[atom];
        keys[atom][1] = draft->types.of_rows[atom];
    }
    if (!keys || !cbr_md_classify(builder, keys, atoms, sizeof *keys, classes))
        return false;
    return classes->count <= MAX_CLASSES ||
           FAIL_DRAFT(builder, draft, CUBRIDGE_UNSUPPORTED, "turn the correction off",
                      "a long-range correction may have at most %d different atoms", MAX_CLASSES);
}

/* Returns how many there are, and lists them unless `pairs` is NULL. */
static int32_t list_pairs(const md_draft *draft, const md_pair_kinds *kinds,
                          const md_classes *classes, md_tail_pair *pairs)
{
    const int32_t *kind_of = kinds->classes.of_rows;
    double with_itself = draft->given->set_count ? -1 : 1;
    int32_t count = 0;
    for (int32_t both = 0; both < classes->count * classes->count; both++) {
        int32_t a = both / classes->count, b = both % classes->count;
        const int32_t atoms[2] = {classes->firsts[a], classes->firsts[b]};
        md_pair_counts counts =
            kinds->counts[kind_of[atoms[0]] * kinds->classes.count + kind_of[atoms[1]]];
        double number = classes->sizes[a] *
                        (a == b ? (classes->sizes[b] + with_itself) / 2 : classes->sizes[b]);
        for (int first = 0; a <= b && number > 0 && first < 2; first++) {
            if (counts.times[first] && pairs)
                pairs[count] = (md_tail_pair){
                    {parameters_of(draft, atoms[first]), parameters_of(draft, atoms[1 - first])},
                    number * counts.times[first]};
            count += counts.times[first] != 0;
        }
    }
    return count;
}

bool cbr_md_build_tail(md_builder *builder, const md_draft *draft, const md_pair_kinds *kinds)
{
    md_classes classes;
    if (!find_classes(builder, draft, kinds, &classes))
        return false;
    int32_t count = list_pairs(draft, kinds, &classes, NULL);
    md_tail_pair *pairs = cbr_md_keep(builder, (size_t)count, sizeof *pairs);
    if (!pairs)
        return false;
    md_tail *tail = &builder->model->tails[builder->model->tail_count++];
    *tail = (md_tail){.booking = draft->booking,
                      .label = draft->label,
                      .switch_start = draft->given->switch_distance,
                      .cutoff = draft->cutoff,
                      .pair_count = list_pairs(draft, kinds, &classes, pairs),
                      .pairs = pairs,
                      .is_stale = true};
    return cbr_md_compile(builder, draft, AS_TAIL, &tail->program);
}

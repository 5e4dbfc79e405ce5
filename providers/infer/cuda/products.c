/* The fitting net's matrix products, by cuBLASLt.
 *
 * The algorithm is the heuristic's first choice, which follows from the shape and the GPU's model,
 * and is never timed. One that splits a sum must add the parts up afterwards, in a fixed order. */
#include "providers/infer/cuda/potential.h"

#define LT(self, ...) CALL_LOADED(self, lt_status, __VA_ARGS__)

static cubridge_status lt_status(error_sink errors, const char *function, int result)
{
    return cbr_library_status(errors, function, result, "cuBLASLt", LT_ALLOCATION_FAILED,
                              "set CUBLASLT_LOG_LEVEL=1 to see why");
}

static int number_type(const cuda_potential *self)
{
    return self->ensemble->networks->precision == CUBRIDGE_F32 ? LT_FLOAT : LT_DOUBLE;
}

void cbr_open_products(cuda_potential *self, uint32_t flags)
{
    multiplier *products = &self->products;
    const uint64_t workspace = PRODUCT_WORKSPACE_BYTES;
    const uint32_t reductions = LT_REDUCE_IN_WORKSPACE;
    int single = flags & CUBRIDGE_INFER_TF32 ? LT_IN_TF32 : LT_IN_FLOAT;
    LT(self, cublasLtCreate, &products->handle);
    LT(self, cublasLtMatmulDescCreate, &products->operation,
       number_type(self) == LT_FLOAT ? single : LT_IN_DOUBLE, number_type(self));
    LT(self, cublasLtMatmulPreferenceCreate, &products->preference);
    LT(self, cublasLtMatmulPreferenceSetAttribute, products->preference, LT_MOST_WORKSPACE,
       &workspace, sizeof workspace);
    LT(self, cublasLtMatmulPreferenceSetAttribute, products->preference, LT_REDUCTIONS, &reductions,
       sizeof reductions);
}

static void forget(const cuda_potential *self, product_plan *plan)
{
    for (int i = 0; i < 3; i++)
        if (plan->layouts[i])
            (void)self->functions.cublasLtMatrixLayoutDestroy(plan->layouts[i]);
    *plan = (product_plan){0};
}

void cbr_close_products(cuda_potential *self)
{
    multiplier *products = &self->products;
    for (int i = 0; i < PRODUCT_PLANS; i++)
        forget(self, &products->plans[i]);
    if (products->preference)
        (void)self->functions.cublasLtMatmulPreferenceDestroy(products->preference);
    if (products->operation)
        (void)self->functions.cublasLtMatmulDescDestroy(products->operation);
    if (products->handle)
        (void)self->functions.cublasLtDestroy(products->handle);
}

/* cuBLASLt's matrices are by column, so it sees each of ours transposed, and multiplies them in the
 * other order. */
static void make_plan(cuda_potential *self, product_plan *plan, int32_t rows, int32_t inputs,
                      int32_t outputs)
{
    const multiplier *products = &self->products;
    void **layouts = plan->layouts;
    int choices = 0;
    forget(self, plan);
    LT(self, cublasLtMatrixLayoutCreate, &layouts[0], number_type(self), padded(outputs),
       (uint64_t)inputs, (int64_t)padded(outputs));
    LT(self, cublasLtMatrixLayoutCreate, &layouts[1], number_type(self), (uint64_t)inputs,
       (uint64_t)rows, (int64_t)padded(inputs));
    LT(self, cublasLtMatrixLayoutCreate, &layouts[2], number_type(self), padded(outputs),
       (uint64_t)rows, (int64_t)padded(outputs));
    LT(self, cublasLtMatmulAlgoGetHeuristic, products->handle, products->operation, layouts[0],
       layouts[1], layouts[2], layouts[2], products->preference, 1, &plan->choice, &choices);
    if (is_ok(&self->base) && choices == 0)
        self->base.status = cbr_raise(
            self->base.errors, CUBRIDGE_UNSUPPORTED, "use a newer cuBLASLt, or the CPU provider",
            "cuBLASLt has no repeatable product of %d by %d by %d", rows, inputs, outputs);
    plan->rows = is_ok(&self->base) ? rows : 0;
    plan->inputs = inputs;
    plan->outputs = outputs;
}

static const product_plan *plan_for(cuda_potential *self, int32_t rows, int32_t inputs,
                                    int32_t outputs)
{
    multiplier *products = &self->products;
    for (const product_plan *plan = products->plans; plan < products->plans + PRODUCT_PLANS; plan++)
        if (plan->rows == rows && plan->inputs == inputs && plan->outputs == outputs)
            return plan;
    product_plan *plan = &products->plans[products->oldest_plan];
    products->oldest_plan = (products->oldest_plan + 1) % PRODUCT_PLANS;
    make_plan(self, plan, rows, inputs, outputs);
    return plan;
}

void cbr_multiply(const frame_work *work, void *workspace, const void *in, int32_t inputs,
                  size_t weights, int32_t outputs, void *out)
{
    static const float single_one = 1;
    static const double double_one = 1, zero = 0;
    cuda_potential *self = work->owner;
    if (!is_ok(&self->base))
        return;
    const multiplier *products = &self->products;
    const product_plan *plan = plan_for(self, work->launch.rows, inputs, outputs);
    const void *one = number_type(self) == LT_FLOAT ? (const void *)&single_one : &double_one;
    const char *matrix =
        (const char *)work->launch.model.numbers + weights * real_bytes(self->ensemble->networks);
    LT(self, cublasLtMatmul, products->handle, products->operation, one, matrix, plan->layouts[0],
       in, plan->layouts[1], &zero, out, plan->layouts[2], out, plan->layouts[2], &plan->choice,
       workspace, PRODUCT_WORKSPACE_BYTES, work->stream);
}

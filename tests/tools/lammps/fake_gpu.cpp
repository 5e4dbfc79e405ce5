// A CUDA provider that computes nothing, and gives each atom its GPU's ordinal as an energy.
// It has version 1 of the capability, as the providers of release 0.2.0 have.
#include <cubridge/infer.h>
#include <cubridge/provider.h>

#include <algorithm>
#include <cstddef>

namespace
{

cubridge_status open_session(const cubridge_host *host, void **session, cubridge_report *)
{
    *session = const_cast<cubridge_info *>(host->info);
    return CUBRIDGE_OK;
}

cubridge_status create(void *session, const cubridge_dp_model *,
                       const cubridge_infer_config *config, void **state, cubridge_report *)
{
    if (config->flags & ~(CUBRIDGE_INFER_TF32 | CUBRIDGE_INFER_NO_TABLE))
        return CUBRIDGE_INVALID_ARGUMENT;
    *state = session;
    return CUBRIDGE_OK;
}

void release(void *)
{
}

cubridge_status run(void *state, const cubridge_infer_args *args, cubridge_report *)
{
    if (args->atom_energy)
        std::fill_n(args->atom_energy, args->nloc, static_cast<cubridge_info *>(state)->device);
    return CUBRIDGE_OK;
}

constexpr cubridge_infer_table table = {
    offsetof(cubridge_infer_table, create_ensemble), create, release, run, nullptr, nullptr};
constexpr cubridge_capability infer = {sizeof infer, CUBRIDGE_INFER, 1, &table, nullptr, 0};
constexpr const cubridge_capability *capabilities[] = {&infer};
constexpr cubridge_provider provider = {sizeof provider, 1, "cuda13",     13,     0,
                                        capabilities,    1, open_session, release};

} // namespace

const cubridge_provider *cubridge_provider_entry(uint32_t, uint32_t)
{
    return &provider;
}

#include "platform_data.h"

#include "integrators.h"
#include "tree.h"

#include <openmm/OpenMMException.h>

#include <algorithm>
#include <future>

using namespace OpenMM;

namespace cubridge
{

void check_types(const System &system, const Integrator &integrator)
{
    for (int i = 0; i < system.getNumForces(); i++) {
        const Force &force = system.getForce(i);
        std::string type = type_name(typeid(force));
        if (!openmm_reads_force(type.c_str()))
            throw OpenMMException(type + " is not supported");
    }
    describe_all(integrator);
}

// All that can be refused is refused here, while the script can still have another platform.
PlatformData::PlatformData(ContextImpl &owner, const omm_settings &settings)
    : context(owner), handle(omm_create(&settings), omm_destroy),
      atoms(static_cast<size_t>(owner.getSystem().getNumParticles()))
{
    if (!handle)
        throw std::bad_alloc();
    const System &system = context.getSystem();
    check_types(system, context.getIntegrator());
    // Starting the driver can take as long as reading a System.
    std::future<bool> opened = std::async(omm_open_provider, simulation());
    Tree tree(system);
    omm_read_system(simulation(), &tree.file);
    if (!opened.get())
        fail();
    call(omm_start);
    for (const omm_integrator &integrator : describe_all(context.getIntegrator())) {
        call(omm_check_groups, integrator.groups);
        call(omm_set_integrator, &integrator);
    }
    for (int i = 0; i < system.getNumForces(); i++)
        forces.push_back(&system.getForce(i));
}

PlatformData &PlatformData::of(const ContextImpl &context)
{
    const auto &outcome = *static_cast<const Outcome *>(context.getPlatformData());
    if (outcome.refusal)
        std::rethrow_exception(outcome.refusal);
    return *outcome.data;
}

void PlatformData::fail() const
{
    throw OpenMMException(omm_error(simulation()));
}

void PlatformData::pass_on_parameters()
{
    const cbr_list *parameters = omm_parameters(simulation());
    while (places.size() < parameters->count) {
        const auto *next = static_cast<const openmm_parameter *>(parameters->items[places.size()]);
        places.push_back(&context.getParameters().at(next->name));
    }
    values.clear();
    for (const double *place : places)
        values.push_back(*place);
    call(omm_set_parameters, values.data());
}

std::vector<Vec3> PlatformData::get(omm_part part)
{
    std::vector<Vec3> vectors(part == OMM_BOX ? 3 : atoms);
    call(omm_get, part, components(vectors));
    return vectors;
}

void PlatformData::set(omm_part part, const std::vector<Vec3> &vectors)
{
    if (vectors.size() != (part == OMM_BOX ? 3 : atoms))
        throw OpenMMException("the System's number of particles has changed; call reinitialize()");
    call(omm_set, part, reinterpret_cast<const double *>(vectors.data()));
}

void PlatformData::update(const Force &force)
{
    auto index =
        static_cast<size_t>(std::find(forces.begin(), forces.end(), &force) - forces.begin());
    Tree tree(force);
    call(omm_update_force, index, &tree.file);
}

std::string PlatformData::save()
{
    std::string checkpoint(omm_checkpoint_size(simulation()), 0);
    call(omm_save, checkpoint.data());
    return checkpoint;
}

void PlatformData::load(const std::string &checkpoint)
{
    call(omm_load, checkpoint.data(), checkpoint.size());
}

} // namespace cubridge

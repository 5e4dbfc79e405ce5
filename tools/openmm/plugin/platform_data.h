// What the platform keeps for one Context. Its errors become OpenMM's exceptions.
#ifndef CUBRIDGE_OPENMM_PLATFORM_DATA_H
#define CUBRIDGE_OPENMM_PLATFORM_DATA_H

#include "core.h"

#include <openmm/internal/ContextImpl.h>

#include <exception>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace cubridge
{

// Throws for a type of force or integrator that is not supported.
void check_types(const OpenMM::System &system, const OpenMM::Integrator &integrator);

class PlatformData
{
  public:
    PlatformData(OpenMM::ContextImpl &owner, const omm_settings &settings);
    static PlatformData &of(const OpenMM::ContextImpl &context);

    // Calls a function of the simulation, and throws if it fails.
    template <class Function, class... Arguments> void call(Function function, Arguments... rest)
    {
        if (!function(simulation(), rest...))
            fail();
    }

    // The same, once it has the Context's global parameters: setting one notifies no kernel.
    template <class Function, class... Arguments> void compute(Function function, Arguments... rest)
    {
        pass_on_parameters();
        call(function, rest...);
    }

    omm_simulation *simulation() const
    {
        return handle.get();
    }

    std::vector<OpenMM::Vec3> get(omm_part part);
    void set(omm_part part, const std::vector<OpenMM::Vec3> &vectors);
    void update(const OpenMM::Force &force);
    std::string save();
    void load(const std::string &checkpoint);

    std::map<std::string, std::string> properties;

  private:
    [[noreturn]] void fail() const;
    void pass_on_parameters();

    OpenMM::ContextImpl &context;
    std::unique_ptr<omm_simulation, decltype(&omm_destroy)> handle;
    std::vector<const OpenMM::Force *> forces; // The System's own list may change.
    size_t atoms;
    std::vector<const double *> places; // of the parameters, within the Context
    std::vector<double> values;
};

// A platform that throws while reinitialize() creates a Context's insides leaves it to crash. So a
// refusal is kept, and thrown at each use. The first comes before the integrator has been bound.
struct Outcome {
    std::unique_ptr<PlatformData> data;
    std::exception_ptr refusal;
};

// A Vec3 is three doubles and nothing else.
inline double *components(std::vector<OpenMM::Vec3> &vectors)
{
    static_assert(sizeof(OpenMM::Vec3) == sizeof(double[3]));
    return reinterpret_cast<double *>(vectors.data());
}

} // namespace cubridge
#endif

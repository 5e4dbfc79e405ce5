// The platform "cubridge": its properties, and the entry points of the plugin.
#include "integrators.h"
#include "kernels.h"

#include <openmm/OpenMMException.h>

#include <charconv>
#include <cstdio>
#include <mutex>
#include <random>
#include <set>

using namespace OpenMM;

namespace cubridge
{
namespace
{

using Properties = std::map<std::string, std::string>;

// A script with many Contexts would otherwise hear of a missing GPU from each.
void warn_once(const char *lines)
{
    static std::mutex mutex;
    static std::set<std::string> said;
    std::lock_guard<std::mutex> lock(mutex);
    if (said.insert(lines).second)
        std::fprintf(stderr, "cubridge: %s", lines);
}

[[noreturn]] void refuse(const Properties &all, const std::string &name, const char *why)
{
    throw OpenMMException(name + "=" + all.at(name) + " is not supported; " + why);
}

template <class Number> Number number_or(const Properties &all, const char *name, Number if_empty)
{
    const std::string &text = all.at(name);
    auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), if_empty);
    if (!text.empty() && (error != std::errc() || *end))
        refuse(all, name, "give a whole number");
    return if_empty;
}

// OpenMM's platforms take a value in any case.
bool is(const Properties &all, const char *name, const char *value)
{
    return cbr_equal_in_any_case(all.at(name).c_str(), value);
}

const char *text_or_null(const Properties &all, const char *name)
{
    return all.at(name).empty() ? nullptr : all.at(name).c_str();
}

omm_fast_pme fast_pme_of(const Properties &all)
{
    if (is(all, "FastPme", "auto"))
        return OMM_WHERE_FASTER;
    if (!is(all, "FastPme", "true") && !is(all, "FastPme", "false"))
        refuse(all, "FastPme", "give auto, true or false");
    return is(all, "FastPme", "true") ? OMM_ALWAYS : OMM_NEVER;
}

omm_settings settings_of(ContextImpl &context, const Properties &all)
{
    const std::string &device = all.at("DeviceIndex");
    if (!is(all, "Precision", "mixed") && !is(all, "Precision", "single"))
        refuse(all, "Precision", "cubridge computes in mixed precision");
    if (device.find_first_of(", ") != std::string::npos)
        refuse(all, "DeviceIndex", "cubridge uses one GPU");
    std::random_device entropy;
    uint64_t fresh = number_or(all, "Seed", uint64_t{entropy()} << 32 | entropy());
    return {text_or_null(all, "Provider"),
            text_or_null(all, "DeviceIndex"),
            number_or(all, "Threads", 0),
            fast_pme_of(all),
            choose_seed(context.getSystem(), context.getIntegrator(), fresh),
            warn_once};
}

void record_choices(const cubridge_info &provider, Properties &all)
{
    all["Precision"] = "mixed";
    all["DeterministicForces"] = "true";
    all["UseCpuPme"] = "false";
    all["Provider"] = provider.provider;
    all["DeviceName"] = provider.device_name;
    all["DeviceIndex"] = provider.device < 0 ? "" : std::to_string(provider.device);
    all["Threads"] = std::to_string(provider.threads);
}

class CubridgePlatform : public Platform
{
  public:
    CubridgePlatform()
    {
        add_state_kernels(*this);
        add_force_kernels(*this);
        add_motion_kernels(*this);
        add_barostat_kernel(*this);
        add_property("Precision", "mixed");
        add_property("DeterministicForces", "true");
        add_property("FastPme", "auto");
        for (const char *name : {"DeviceIndex", "DeviceName", "Provider", "Seed", "Threads"})
            add_property(name, "");
        // These tune other platforms' own ways of working, and mean nothing here.
        for (const char *name :
             {"CudaCompiler", "CudaHostCompiler", "DisablePmeStream", "OpenCLPlatformIndex",
              "OpenCLPlatformName", "TempDirectory", "UseBlockingSync", "UseCpuPme"})
            add_property(name, "");
    }

    const std::string &getName() const override
    {
        static const std::string name = "cubridge";
        return name;
    }

    // This is slower than Reference's, so a Context that names no platform never gets this one.
    double getSpeed() const override
    {
        return 0;
    }

    bool supportsDoublePrecision() const override
    {
        return false;
    }

    const std::string &getPropertyValue(const Context &context,
                                        const std::string &name) const override
    {
        if (&context.getPlatform() != this)
            throw OpenMMException("getPropertyValue: the Context is on another platform");
        const Properties &all = PlatformData::of(getContextImpl(context)).properties;
        auto renamed = deprecatedPropertyReplacements.find(name);
        auto found =
            all.find(renamed == deprecatedPropertyReplacements.end() ? name : renamed->second);
        return found == all.end() ? Platform::getPropertyValue(context, name) : found->second;
    }

    void contextCreated(ContextImpl &context, const Properties &given) const override
    {
        Properties all = given;
        for (const std::string &name : getPropertyNames())
            all.emplace(name, getPropertyDefaultValue(name));
        auto outcome = std::make_unique<Outcome>();
        try {
            outcome->data = std::make_unique<PlatformData>(context, settings_of(context, all));
            record_choices(*omm_provider(outcome->data->simulation()), all);
            outcome->data->properties = all;
            take_over_barostat(context);
        } catch (const OpenMMException &) {
            outcome->refusal = std::current_exception();
        }
        context.setPlatformData(outcome.release());
    }

    void contextDestroyed(ContextImpl &context) const override
    {
        delete static_cast<Outcome *>(context.getPlatformData());
    }

  private:
    // Older scripts put a platform's name before that of its property.
    void add_property(const std::string &name, const char *value)
    {
        platformProperties.push_back(name);
        setPropertyDefaultValue(name, value);
        for (const char *prefix : {"Cuda", "OpenCL", "Cpu"})
            deprecatedPropertyReplacements[prefix + name] = name;
    }
};

} // namespace
} // namespace cubridge

#pragma GCC visibility push(default)

// libOpenMM's soname has no version, and its classes change with each minor release.
extern "C" void registerPlatforms()
{
    const std::string built = std::to_string(CUBRIDGE_OPENMM_RELEASE / 100) + "." +
                              std::to_string(CUBRIDGE_OPENMM_RELEASE % 100);
    const std::string &running = Platform::getOpenMMVersion();
    if ((running + ".").rfind(built + ".", 0) != 0)
        throw OpenMMException("this plugin of cubridge is for OpenMM " + built + ", and not " +
                              running + "; load the one that was built for that release");
    // OpenMM keeps it for the life of the process, and Contexts may outlive static objects.
    static Platform *const platform = new cubridge::CubridgePlatform;
    Platform::registerPlatform(platform);
}

// Where a platform lacks a kernel, OpenMM does not say for what. This names the force or the
// integrator, or returns NULL. The text lasts until the thread's next call.
extern "C" const char *cubridge_openmm_refusal(const System *system, const Integrator *integrator)
{
    thread_local std::string cause;
    try {
        cubridge::check_types(*system, *integrator);
        return nullptr;
    } catch (const std::exception &error) {
        cause = error.what();
        return cause.c_str();
    }
}

#pragma GCC visibility pop

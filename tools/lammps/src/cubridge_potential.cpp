#include "cubridge_potential.h"

#include <cubridge/context.h>

#include <algorithm>
#include <cstdlib>
#include <stdexcept>

namespace cubridge_lammps
{
namespace
{

std::string variable(const char *name)
{
    const char *value = std::getenv(name);
    return value ? value : "";
}

std::string without_last_newline(std::string text)
{
    text.erase(text.find_last_not_of('\n') + 1);
    return text;
}

// Asks the driver, since opening a provider to find out would put every rank on the first GPU.
// Whatever fails here fails again in cubridge_open(), which explains it.
int visible_gpus()
{
    int (*start)(unsigned) = nullptr;
    int (*get_count)(int *) = nullptr;
    const cubridge_symbol symbols[] = {{"cuInit", &start, false},
                                       {"cuDeviceGetCount", &get_count, false}};
    const cubridge_request driver = {sizeof driver, "cuda", nullptr, nullptr, symbols, 2};
    int count = 0;
    if (cubridge_load(nullptr, &driver, 1, nullptr) != CUBRIDGE_OK || start(0) != 0 ||
        get_count(&count) != 0)
        return 0;
    return count;
}

// Empty if there is no choice to make. Naming a device forbids falling back to the CPU.
std::string device_for(const std::string &provider, int local_rank)
{
    const std::string name = provider.empty() ? variable("CUBRIDGE_PROVIDER") : provider;
    const bool may_use_gpu = name.empty() || name == "auto" || name.compare(0, 4, "cuda") == 0;
    if (!may_use_gpu || !variable("CUBRIDGE_DEVICE").empty())
        return "";
    const int gpus = visible_gpus();
    return gpus > 1 ? std::to_string(local_rank % gpus) : "";
}

} // namespace

Potential::Potential(const Settings &settings, Share share)
{
    if (!report)
        throw std::bad_alloc();
    for (const std::string &path : settings.models)
        read(path);
    open(settings.provider, share);
    create(settings);
}

void Potential::read(const std::string &path)
{
    cubridge_model_file *opened = nullptr;
    const cubridge_status status = cubridge_model_file_open(path.c_str(), &opened);
    files.emplace_back(opened, cubridge_model_file_close);
    if (status != CUBRIDGE_OK)
        throw std::runtime_error(without_last_newline(cubridge_model_file_error(opened)));
    models.push_back(cubridge_model_file_model(opened));
}

void Potential::open(const std::string &provider, Share share)
{
    const std::string device = device_for(provider, share.local_rank);
    cubridge_options options = {};
    options.size = sizeof options;
    options.provider = provider.empty() ? nullptr : provider.c_str();
    options.device = device.empty() ? nullptr : device.c_str();
    if (variable("CUBRIDGE_THREADS").empty() && variable("OMP_NUM_THREADS").empty())
        options.threads = share.processors;

    const uint32_t version = cubridge_infer_version_for(models.data(), model_count());
    const cubridge_needs needs = {sizeof needs, CUBRIDGE_INFER, version, nullptr, 0};
    cubridge_context *opened = nullptr;
    check(cubridge_open(&options, &needs, &opened, report.get()));
    context.reset(opened);
}

void Potential::create(const Settings &settings)
{
    config.size = sizeof config;
    config.precision = CUBRIDGE_F32;
    for (const auto &file : files)
        config.precision = std::max(config.precision, cubridge_model_file_precision(file.get()));
    if (!settings.precision.empty())
        config.precision = settings.precision == "f32" ? CUBRIDGE_F32 : CUBRIDGE_F64;
    if (settings.tf32 && config.precision != CUBRIDGE_F32)
        throw std::runtime_error("'tf32 yes' needs 'precision f32'");
    config.flags =
        (settings.tf32 ? CUBRIDGE_INFER_TF32 : 0) | (settings.graphs ? CUBRIDGE_INFER_GRAPHS : 0);
    check(cubridge_potential_create_ensemble(context.get(), models.data(), model_count(), &config,
                                             &handle, report.get()));
}

int32_t Potential::model_count() const
{
    return static_cast<int32_t>(models.size());
}

void Potential::check(cubridge_status status)
{
    if (status != CUBRIDGE_OK)
        throw std::runtime_error(take_warnings());
}

const cubridge_dp_model &Potential::model() const
{
    return *models[0];
}

double Potential::largest_cutoff() const
{
    double largest = 0;
    for (const cubridge_dp_model *each : models)
        largest = std::max(largest, each->rcut);
    return largest;
}

int32_t Potential::type_named(const std::string &name) const
{
    std::string names;
    for (int32_t type = 0; type < model().type_count; type++) {
        const char *known = cubridge_model_file_type_name(files[0].get(), type);
        if (!known)
            throw std::runtime_error("the model has no type names, so give none in pair_coeff");
        if (name == known)
            return type;
        names.append(" ").append(known);
    }
    throw std::runtime_error("the model has no type '" + name + "'; it has" + names);
}

std::string Potential::summary() const
{
    const cubridge_info &info = *cubridge_context_info(context.get());
    const std::string text = std::string(config.precision == CUBRIDGE_F32 ? "f32" : "f64") +
                             ", provider " + info.provider;
    if (info.device < 0)
        return text + ", threads " + std::to_string(info.threads);
    return text + ", GPU " + std::to_string(info.device) + " (" + info.device_name + ")" +
           (config.flags & CUBRIDGE_INFER_TF32 ? ", TF32" : "");
}

std::vector<std::string> Potential::file_warnings() const
{
    std::vector<std::string> warnings;
    for (const auto &file : files) {
        const char *lines = cubridge_model_file_warning(file.get());
        const std::string text = without_last_newline(lines ? lines : "");
        if (lines && std::find(warnings.begin(), warnings.end(), text) == warnings.end())
            warnings.push_back(text);
    }
    return warnings;
}

void Potential::infer(const cubridge_infer_args &args)
{
    check(cubridge_infer(&handle, &args, report.get()));
}

std::string Potential::take_warnings()
{
    const std::string text = cubridge_report_text(report.get(), CUBRIDGE_WARNING);
    cubridge_report_clear(report.get());
    return without_last_newline(text);
}

} // namespace cubridge_lammps

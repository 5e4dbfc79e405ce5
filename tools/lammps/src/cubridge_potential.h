// One rank's models, provider and potential. Failures throw std::runtime_error.
#ifndef CUBRIDGE_LAMMPS_POTENTIAL_H
#define CUBRIDGE_LAMMPS_POTENTIAL_H

#include "cubridge_ranks.h"
#include "cubridge_settings.h"

#include <cubridge/infer.h>
#include <cubridge/model_file.h>

#include <memory>
#include <string>
#include <vector>

namespace cubridge_lammps
{

class Potential
{
  public:
    Potential(const Settings &settings, Share share);

    const cubridge_dp_model &model() const; // the first
    double largest_cutoff() const;
    int32_t type_named(const std::string &name) const;
    std::string summary() const;
    std::vector<std::string> file_warnings() const;

    void infer(const cubridge_infer_args &args);

    // Those since the last call, or an empty string.
    std::string take_warnings();

  private:
    void read(const std::string &path);
    void open(const std::string &provider, Share share);
    void create(const Settings &settings);
    int32_t model_count() const;
    void check(cubridge_status status);

    // Members are destroyed last to first, and a potential must go before its context.
    template <typename T> using Owned = std::unique_ptr<T, void (*)(T *)>;
    Owned<cubridge_report> report{cubridge_report_create(), cubridge_report_destroy};
    std::vector<Owned<cubridge_model_file>> files;
    std::vector<const cubridge_dp_model *> models;
    Owned<cubridge_context> context{nullptr, cubridge_close};
    cubridge_potential handle = {};
    Owned<cubridge_potential> potential{&handle, cubridge_potential_destroy};
    cubridge_infer_config config = {};
};

} // namespace cubridge_lammps
#endif

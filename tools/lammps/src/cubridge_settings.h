// The words after `pair_style cubridge`.
#ifndef CUBRIDGE_LAMMPS_SETTINGS_H
#define CUBRIDGE_LAMMPS_SETTINGS_H

#include <cstdint>
#include <string>
#include <vector>

namespace cubridge_lammps
{

// What `relative` or `relative_v` adds to the mean's magnitude, in LAMMPS's units.
struct Level {
    bool is_given = false;
    double value = 0;
};

// The defaults are DeePMD-kit's.
struct DeviationSettings {
    std::string file = "model_devi.out";
    int64_t interval = 100; // in steps; 0 for never
    bool each_atom = false;
    Level force_level, virial_level;
};

struct Settings {
    std::vector<std::string> models; // the first gives the forces
    std::string provider;            // empty: as CUBRIDGE_PROVIDER says
    std::string precision; // "f32", "f64", or empty for the highest of the models' weights
    bool tf32 = false;
    bool graphs = false; // LAMMPS may be a library of a program whose other threads use the GPU.
    DeviationSettings deviation;

    bool reports_deviation() const
    {
        return models.size() > 1 && deviation.interval > 0;
    }
};

// Throws std::runtime_error, which names the word that is wrong.
Settings parse_settings(const std::vector<std::string> &words);

} // namespace cubridge_lammps
#endif

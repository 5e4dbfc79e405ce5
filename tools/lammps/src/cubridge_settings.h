// The words after `pair_style cubridge`.
#ifndef CUBRIDGE_LAMMPS_SETTINGS_H
#define CUBRIDGE_LAMMPS_SETTINGS_H

#include <string>
#include <vector>

namespace cubridge_lammps
{

struct Settings {
    std::string model;
    std::string provider;  // empty: as CUBRIDGE_PROVIDER says
    std::string precision; // "f32", "f64", or empty for that of the model's weights
    bool tf32 = false;
};

// Throws std::runtime_error, which names the word that is wrong.
Settings parse_settings(const std::vector<std::string> &words);

} // namespace cubridge_lammps
#endif

// The text of model_devi.out, as DP-GEN reads it. Failures throw std::runtime_error.
#ifndef CUBRIDGE_LAMMPS_DEVIATION_FILE_H
#define CUBRIDGE_LAMMPS_DEVIATION_FILE_H

#include "cubridge_settings.h"

#include <cstdio>
#include <memory>
#include <string>
#include <vector>

namespace cubridge_lammps
{

class DeviationFile
{
  public:
    // Unless it appends, it empties the file and writes the header.
    DeviationFile(const Settings &given, bool appends);

    bool is_at(const std::string &other_path) const;
    void write(int64_t step, const std::vector<double> &columns);

  private:
    void write_header(bool each_atom);
    void end_line();
    [[noreturn]] void fail() const;

    std::string path;
    std::unique_ptr<FILE, int (*)(FILE *)> stream{nullptr, std::fclose};
};

} // namespace cubridge_lammps
#endif

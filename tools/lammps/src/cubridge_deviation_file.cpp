#include "cubridge_deviation_file.h"

#include <sys/stat.h>

#include <cerrno>
#include <cstring>
#include <stdexcept>

namespace cubridge_lammps
{
namespace
{

bool leads_to(const std::string &path, const struct stat &file)
{
    struct stat found;
    return stat(path.c_str(), &found) == 0 && found.st_dev == file.st_dev &&
           found.st_ino == file.st_ino;
}

void refuse_to_overwrite_a_model(const Settings &given)
{
    struct stat output;
    if (stat(given.deviation.file.c_str(), &output) != 0)
        return;
    for (const std::string &model : given.models)
        if (leads_to(model, output))
            throw std::runtime_error("out_file would overwrite the model '" + model + "'");
}

} // namespace

DeviationFile::DeviationFile(const Settings &given, bool appends) : path(given.deviation.file)
{
    refuse_to_overwrite_a_model(given);
    stream.reset(std::fopen(path.c_str(), appends ? "ae" : "we"));
    if (!stream)
        fail();
    if (!appends)
        write_header(given.deviation.each_atom);
}

// Names are not compared, since an input may have moved the file or changed its directory.
bool DeviationFile::is_at(const std::string &other_path) const
{
    struct stat opened;
    return fstat(fileno(stream.get()), &opened) == 0 && leads_to(other_path, opened);
}

void DeviationFile::write_header(bool each_atom)
{
    std::fprintf(stream.get(), "#%11s", "step");
    for (const char *name :
         {"max_devi_v", "min_devi_v", "avg_devi_v", "max_devi_f", "min_devi_f", "avg_devi_f"})
        std::fprintf(stream.get(), "%19s", name);
    if (each_atom)
        std::fprintf(stream.get(), "%19s", "atm_devi_f(N)");
    end_line();
}

void DeviationFile::write(int64_t step, const std::vector<double> &columns)
{
    std::fprintf(stream.get(), "%12lld", static_cast<long long>(step));
    for (double value : columns)
        std::fprintf(stream.get(), " %18.6e", value);
    end_line();
}

// Runs that explore often end in a crash, and the lines before it are the ones that matter.
void DeviationFile::end_line()
{
    std::fputc('\n', stream.get());
    if (std::fflush(stream.get()) != 0 || std::ferror(stream.get()))
        fail();
}

void DeviationFile::fail() const
{
    const std::string cause = std::strerror(errno);
    throw std::runtime_error("cannot write out_file '" + path + "': " + cause);
}

} // namespace cubridge_lammps

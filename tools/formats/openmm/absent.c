/* What takes the reader's place in a build that lacks its libraries. */
#include "tools/formats/openmm/openmm.h"

const char *openmm_read(const char *system_path, const char *state_path, const cbr_list *overrides,
                        openmm_inputs *inputs)
{
    (void)state_path, (void)overrides;
    return cbr_format(&inputs->arena,
                      "%s: this cumd was built without the reader of OpenMM's files; install the "
                      "development packages of Expat, zlib, liblzma and libmd, and build it again",
                      system_path);
}

/* What a build without MiniZip has in place of archive.c. */
#include "probes/wheel/archive.h"

bool archive_list(archive *zip)
{
    zip->status = CUBRIDGE_CANNOT_TELL;
    zip->problem = "is a wheel, and this cuprobe was built without MiniZip, so it cannot read one";
    return false;
}

const char *archive_read(archive *zip, const member *file)
{
    (void)file;
    archive_list(zip);
    return NULL;
}

bool archive_unpack(archive *zip, archive_placer *place, void *context)
{
    (void)place, (void)context;
    return archive_list(zip);
}

/* Which CUDA release a subject was built for. */
#include "probes/check/exam.h"

#include "probes/binary/static_runtime.h"

#include <limits.h>

enum { CUDA_10 = 10, MAJORS_IN_SET = CHAR_BIT * sizeof(cbr_set) };

/* The majors that ship a soname, whether or not the catalog has them. */
static cbr_set majors_shipping(const char *soname)
{
    cbr_library_name name = cbr_parse_library_name(soname);
    int outside = cbr_release_outside_catalog(name) / 1000;
    if (outside)
        return CBR_BIT(outside);
    cbr_set majors = cbr_majors_of_name(name);
    if (cbr_is_shared_with_cuda_10(name))
        majors |= CBR_BIT(CUDA_10) | CBR_BIT(CUDA_10 + 1);
    if (name.library == CBR_CUDNN && cbr_equal(name.suffix, "8"))
        majors |= CBR_BIT(CUDA_10);
    /* A later major may keep any soname of the newest that does not hold the major's number. */
    int newest = cbr_majors[0].number;
    if (majors & CBR_BIT(newest) && cbr_version_parse(name.suffix, NULL).part[0] != newest)
        majors |= ~(CBR_BIT(newest) - 1);
    return majors;
}

/* A major outside the catalog is believed only if nothing else is left. */
static int one_major_of(cbr_set majors)
{
    return cbr_only_member(majors & cbr_all_majors() ? majors & cbr_all_majors() : majors);
}

/* A runtime works beside another major's libraries, so it only says which to look for while none
 * has been found. */
static int major_of_static_runtime(const trial *tried)
{
    CBR_FOR_EACH (const use, wanted, tried->uses)
        if (wanted->object && wanted->library != CBR_DRIVER)
            return 0;
    CBR_FOR_EACH (const loaded, object, tried->process.objects) {
        int major = static_runtime_of(object) / 1000;
        if (major)
            return major < MAJORS_IN_SET ? major : 0;
    }
    return 0;
}

/* People copy cuDNN into any toolkit, so it speaks last, and only from its own wheel. */
static int major_of_cudnn_wheel(const trial *tried)
{
    CBR_FOR_EACH (const use, wanted, tried->uses) {
        const cbr_candidate *cudnn = wanted->library == CBR_CUDNN && wanted->object
                                         ? binary_candidate(wanted->object->file)
                                         : NULL;
        if (cudnn && cudnn->folder->packages)
            return cudnn->cuda_major;
    }
    return 0;
}

int major_of_uses(const trial *tried)
{
    cbr_set majors = ~(cbr_set)0;
    CBR_FOR_EACH (const use, wanted, tried->uses) {
        cbr_set possible = majors_shipping(wanted->name);
        majors = majors & possible ? majors & possible : majors;
    }
    CBR_FOR_EACH (const use, wanted, tried->uses) {
        const cbr_candidate *candidate =
            wanted->object ? binary_candidate(wanted->object->file) : NULL;
        if (candidate && candidate->cuda_major && wanted->library != CBR_CUDNN &&
            majors & CBR_BIT(candidate->cuda_major))
            majors = CBR_BIT(candidate->cuda_major);
    }
    int of_runtime = cbr_only_member(majors) ? 0 : major_of_static_runtime(tried);
    if (of_runtime && majors & CBR_BIT(of_runtime))
        return of_runtime;
    return one_major_of(majors) ? one_major_of(majors) : major_of_cudnn_wheel(tried);
}

int major_for(const subject *item, const char *soname)
{
    cbr_set majors = majors_shipping(soname);
    int own = item->now.cuda_major;
    return majors & CBR_BIT(own) || !one_major_of(majors) ? own : one_major_of(majors);
}

/* Of the catalog's libraries, only NCCL can neither be asked for its major nor shows it by name. */
int static_runtime_of(const loaded *object)
{
    const char *soname = object->file->elf.soname;
    cbr_library_id owner = soname ? owner_of(soname) : CBR_NO_LIBRARY;
    return owner == CBR_NO_LIBRARY || owner == CBR_NCCL ? binary_static_runtime(object->file) : 0;
}

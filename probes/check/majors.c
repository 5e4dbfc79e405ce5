/* Which CUDA major a subject was built for. */
#include "probes/check/exam.h"

int major_of_uses(const trial *tried)
{
    cbr_set majors = cbr_all_majors();
    CBR_FOR_EACH (const use, wanted, tried->uses) {
        cbr_set possible = cbr_majors_of_name(cbr_parse_library_name(wanted->name));
        majors = majors & possible ? majors & possible : majors;
    }
    CBR_FOR_EACH (const use, wanted, tried->uses) {
        const cbr_candidate *candidate =
            wanted->object ? binary_candidate(wanted->object->file) : NULL;
        if (candidate && wanted->library != CBR_CUDNN && majors & CBR_BIT(candidate->cuda_major))
            majors = CBR_BIT(candidate->cuda_major);
    }
    return cbr_only_member(majors);
}

int major_for(const subject *item, const char *soname)
{
    cbr_set majors = cbr_majors_of_name(cbr_parse_library_name(soname));
    return cbr_only_member(majors) ? cbr_only_member(majors) : item->now.cuda_major;
}

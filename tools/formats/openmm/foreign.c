#include "tools/formats/openmm/foreign.h"

#include "loader/base/files.h"
#include "loader/base/text.h"

#include <fnmatch.h>
#include <string.h>

#define TO_SYSTEM                                                                     \
    "call its createSystem(), for a box of solvent with nonbondedMethod=app.PME and " \
    "constraints=app.HBonds, and write that with XmlSerializer.serialize()"
#define TO_STATE                                                                                 \
    "give its positions and box to a Context, and write that one's getState(getPositions=True) " \
    "with XmlSerializer.serialize()"
#define READ_WITH(reader) "read it with OpenMM's app." reader ", "

/* Both lists are of patterns, between bars. A mark is the start of a line, with no blanks. */
static const struct foreign_format {
    const char *what, *marks, *suffixes, *advice;
} formats[] = {
    {"an AMBER topology (prmtop)", "%VERSION*|%FLAG*", "prmtop|parm7",
     READ_WITH("AmberPrmtopFile") TO_SYSTEM},
    {"a CHARMM or NAMD topology (psf)", "PSF|PSF[CDEXN]*|*!NTITLE*", "psf",
     READ_WITH("CharmmPsfFile and app.CharmmParameterSet") "call setBox(), " TO_SYSTEM},
    {"a GROMACS topology (top)", "#include\"*.itp\"*|[[]defaults]*|[[]moleculetype]*|[[]system]*",
     "top|itp", READ_WITH("GromacsTopFile and the box of the gro file") TO_SYSTEM},
    {"a GROMACS run input (tpr)", "", "tpr",
     "OpenMM cannot read one, so take the top and gro files that it was made from"},
    {"a GROMACS structure (gro)", "", "gro", READ_WITH("GromacsGroFile") TO_STATE},
    {"a PDBx/mmCIF structure", "_atom_site.*|_entry.id*", "cif|pdbx",
     READ_WITH("PDBxFile") TO_STATE},
    {"a PDB structure", "ATOM[0-9]*|HETATM[0-9]*|CRYST1*", "pdb", READ_WITH("PDBFile") TO_STATE},
    {"an AMBER restart file", "", "inpcrd|rst7|rst|restrt|ncrst",
     READ_WITH("AmberInpcrdFile") TO_STATE},
    {"a file of CHARMM or AMBER coordinates", "", "crd|cor",
     READ_WITH("CharmmCrdFile or app.AmberInpcrdFile") TO_STATE},
    {"a trajectory", "", "dcd|xtc|trr|nc|ncdf|mdcrd",
     "take a frame with MDTraj or MDAnalysis, " TO_STATE},
    {"a checkpoint of cumd", "cumdcheckpoint[0-9]*", "",
     "to go on from it, give --resume and its folder as --out; to begin from it, give the "
     "state.xml of its run"},
};

static bool any_matches(cbr_arena *arena, const char *patterns, const cbr_list *texts, int flags)
{
    cbr_list each = cbr_split(arena, patterns, "|");
    CBR_FOR_EACH (const char, pattern, each)
        CBR_FOR_EACH (const char, text, *texts)
            if (fnmatch(pattern, text, flags) == 0)
                return true;
    return false;
}

/* The content comes first, since AMBER's topologies are often named .top too. */
static const struct foreign_format *identify(cbr_arena *arena, const char *path, const char *text)
{
    text = cbr_replace(arena, cbr_replace(arena, text, " ", ""), "\t", "");
    cbr_list lines = cbr_split(arena, text, "\r\n");
    for (size_t i = 0; i < CBR_COUNT(formats); i++)
        if (any_matches(arena, formats[i].marks, &lines, 0))
            return &formats[i];

    const char *dot = strchr(cbr_base_name(path), '.');
    cbr_list suffixes = cbr_split(arena, dot, ".");
    for (size_t i = 0; i < CBR_COUNT(formats); i++)
        if (any_matches(arena, formats[i].suffixes, &suffixes, FNM_CASEFOLD))
            return &formats[i];
    return NULL;
}

const char *foreign_advice(cbr_arena *arena, const char *path, const char *start, size_t size)
{
    const struct foreign_format *format =
        identify(arena, path, cbr_copy_part(arena, start, strnlen(start, size)));
    return format ? cbr_format(arena, "it is %s, not OpenMM's XML; %s (see docs/openmm.md)",
                               format->what, format->advice)
                  : NULL;
}

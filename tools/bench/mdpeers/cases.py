"""The systems, and the physics that every code is given. Units are OpenMM's: nm, ps, kJ/mol."""

from dataclasses import dataclass

Triple = tuple[int, int, int]

TIME_STEP = 0.002
TEMPERATURE, FRICTION, SEED = 300.0, 1.0, 1
CONSTRAINT_TOLERANCE = 1e-5
CUTOFF = 0.9
EWALD_TOLERANCE = 5e-4
# What OpenMM derives from the two above. It is pinned, like each grid, because OpenMM's platforms
# round in different ways.
EWALD_ALPHA = 2.92029


@dataclass(frozen=True)
class Case:
    """In the lists of what GROMACS tries, the likeliest value comes first."""

    name: str
    title: str
    cell: str  # the case whose System and State this one repeats
    pme_grid: Triple  # of the cell's System
    gromacs_grids: tuple[
        Triple, ...
    ]  # of about its default spacing, and finer ones that suit cuFFT
    nstlists: tuple[int, ...]
    thread_shares: tuple[float, ...]  # of the cores
    copies: Triple = (1, 1, 1)
    keeps_volume: bool = False  # during equilibration

    @property
    def tiled(self) -> bool:
        return self.cell != self.name


CASES = {
    case.name: case
    for case in (
        Case(
            name="water",
            title="Water",
            cell="water",
            pme_grid=(28, 28, 28),
            gromacs_grids=((28, 28, 28), (25, 25, 25), (32, 32, 32)),
            nstlists=(200, 100, 150),  # its box is too small for the buffer that 300 needs
            thread_shares=(0.5, 0.25),
        ),
        Case(
            name="villin",
            title="Villin",
            cell="villin",
            pme_grid=(42, 42, 42),
            gromacs_grids=((40, 40, 40), (48, 48, 48)),
            nstlists=(300, 200, 400),
            thread_shares=(1, 0.5),
        ),
        Case(
            name="dhfr",
            title="DHFR",
            cell="dhfr",
            pme_grid=(56, 56, 56),
            gromacs_grids=((56, 56, 56), (52, 52, 52), (64, 64, 64)),
            nstlists=(200, 300, 400),
            thread_shares=(1, 0.75),
            keeps_volume=True,
        ),
        Case(
            name="apoa1",
            title="ApoA1",
            cell="apoa1",
            pme_grid=(98, 98, 70),
            gromacs_grids=((96, 96, 72), (96, 96, 64), (100, 100, 72)),
            nstlists=(300, 200, 400),
            thread_shares=(1, 0.75),
        ),
        Case(
            name="million",
            title="ApoA1 2x2x3",
            cell="apoa1",
            pme_grid=(98, 98, 70),
            gromacs_grids=((192, 192, 192), (200, 200, 216)),
            nstlists=(300, 200, 400),
            thread_shares=(1,),
            copies=(2, 2, 3),
        ),
    )
}


def grid_name(grid: Triple) -> str:
    return "x".join(map(str, grid))

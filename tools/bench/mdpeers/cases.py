"""The cases, each a system with a protocol, and the physics that every code is given.

Units are OpenMM's: nm, ps, kJ/mol and bar.
"""

from dataclasses import dataclass, replace

Triple = tuple[int, int, int]

TIME_STEP = 0.002
TEMPERATURE, FRICTION, SEED = 300.0, 1.0, 1
PRESSURE, BAROSTAT_INTERVAL = 1.0, 25
CONSTRAINT_TOLERANCE = 1e-5
CUTOFF = 0.9
EWALD_TOLERANCE = 5e-4
# What OpenMM derives from the two above. It is pinned, like each grid, because OpenMM's platforms
# round in different ways.
EWALD_ALPHA = 2.92029
# The intervals of GROMACS's barostat. It records its graphs anew after each coupling and each
# search, so it gains if the two fall on the same steps.
NSTPCOUPLES = (200, 100)

# What cubridge can be set beside. The last is cubridge itself, with no replicas.
OPENMM, GROMACS, ALONE = PEERS = ("OpenMM", "GROMACS", "one simulation")


@dataclass(frozen=True)
class Protocol:
    suffix: str  # of a case's name
    title: str
    peers: tuple[str, ...]
    time_step: float = TIME_STEP
    barostat: bool = False
    replicas: int = 1


FIXED_VOLUME = Protocol("", "Fixed volume, 2 fs", (OPENMM, GROMACS))
PROTOCOLS = (
    FIXED_VOLUME,
    Protocol("-npt", "1 bar, 2 fs", (OPENMM, GROMACS), barostat=True),
    # GROMACS's leapfrog would need heavier hydrogens than the Systems have.
    Protocol("-npt-4fs", "1 bar, 4 fs", (OPENMM,), time_step=0.004, barostat=True),
    Protocol("-replicas", "16 replicas in all, 2 fs", (ALONE,), replicas=16),
)


@dataclass(frozen=True)
class Case:
    """In the lists of what GROMACS tries, the likeliest value comes first."""

    name: str
    title: str  # of the system
    cell: str  # the case whose System and State this one uses
    pme_grid: Triple  # of the cell's System
    # These have about GROMACS's default spacing, or are finer and suit cuFFT. A System that cannot
    # be converted has none.
    gromacs_grids: tuple[Triple, ...] = ()
    nstlists: tuple[int, ...] = ()
    thread_shares: tuple[float, ...] = ()  # of the cores
    copies: Triple = (1, 1, 1)
    keeps_volume: bool = False  # during equilibration
    ewald_alpha: float = EWALD_ALPHA
    temperature: float = TEMPERATURE
    protocol: Protocol = FIXED_VOLUME

    @property
    def tiled(self) -> bool:
        return self.copies != (1, 1, 1)

    @property
    def peers(self) -> list[str]:
        return [peer for peer in self.protocol.peers if peer != GROMACS or self.gromacs_grids]

    def under(self, protocol: Protocol) -> "Case":
        return replace(self, name=self.name + protocol.suffix, protocol=protocol)


SYSTEMS = {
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
        Case(
            name="popc",
            title="POPC",
            cell="popc",
            pme_grid=(45, 45, 49),
            ewald_alpha=2.19022,  # for its cutoff of 1.2 nm
            temperature=303.15,
        ),
    )
}
CASES = {
    case.name: case
    for case in (system.under(protocol) for protocol in PROTOCOLS for system in SYSTEMS.values())
}
DEFAULT_CASES = (
    *("water", "villin", "dhfr", "apoa1", "million"),
    *("dhfr-npt", "apoa1-npt", "popc-npt", "dhfr-npt-4fs", "apoa1-npt-4fs", "villin-replicas"),
)


def grid_name(grid: Triple) -> str:
    return "x".join(map(str, grid))

"""Trials of Lennard-Jones: spellings that the tuned kernels take, and near misses of them."""

from __future__ import annotations

from random import Random

import numpy as np
import openmm as mm
from expressions import choose_exclusions, choose_range
from trial import SINGLE, Trial

TYPES = 4
BY_SIGMA = (
    "4*eps*((sig/r)^12-(sig/r)^6)",
    "4*eps*x*(x-1); x=(sig/r)^6",
    "eps*((rmin/r)^12-2*(rmin/r)^6); rmin=sig*2^(1/6)",
    "-4*eps*(sig^6*r^-6-sig^12*r^-12)",
    "4*eps*(square(x)-x); x=cube(square(sig*recip(r)))",
    "4*eps*(sig^12-sig^6*r^6)/sqrt(r^24)",
)
BY_COEFFICIENTS = (
    "A/r^12-B/r^6",
    "(a/r6)^2-B/r6; r6=r^6; a=sqrt(A)",
    "(A*r6-B)*r6; r6=r2*r2*r2; r2=1/(r*r)",
    "A/abs(r)^12-B/max(r,0)^6",
)
# OpenMM integrates in single precision, in which this cancels to nothing far away.
BY_A_SQUARE = "eps*((1-2*u^3)^2-1); u=sig*sig/(r*r)"
# The first is CHARMM-GUI's.
FORCE_SWITCHES = (
    "step(Ron-r)*(A*tr6*tr6-B*tr6+B*onoff3-A*onoff6)"
    "+step(r-Ron)*step(Roff-r)*(cr12*rjunk6-cr6*rjunk3)"
    "-step(r-Ron)*step(Ron-r)*(cr12*rjunk6-cr6*rjunk3);"
    "cr6=B*ofdif3*rjunk3; cr12=A*ofdif6*rjunk6; rjunk3=r3-recof3; rjunk6=tr6-recof6;"
    "r3=r1*tr2; r1=sqrt(tr2); tr6=tr2*tr2*tr2; tr2=1.0/s2; s2=r*r;"
    "onoff3=recof3/on3; onoff6=recof6/on6; ofdif3=off3/(off3-on3); ofdif6=off6/(off6-on6);"
    "recof3=1.0/off3; on6=on3*on3; on3=c2onnb*Ron; recof6=1.0/off6; off6=off3*off3;"
    "off3=c2ofnb*Roff; c2ofnb=Roff*Roff; c2onnb=Ron*Ron",
    "select(step(r-Ron), A*Roff^6/(Roff^6-Ron^6)*(r^-6-Roff^-6)^2"
    "-B*Roff^3/(Roff^3-Ron^3)*(r^-3-Roff^-3)^2, A*(r^-12-(Ron*Roff)^-6)-B*(r^-6-(Ron*Roff)^-3))",
)
# Each changes the law, which is U. Those of the second list are too rough for OpenMM's integrals.
SMOOTH_MISSES = ("U*1.001", "-U", "U+0.01/r^8", "U+0.02*eps/r^6", "U*r^0.01", "U*(1+exp(-9*r))")
ROUGH_MISSES = (
    "U+0.001",
    "U*step(0.75-r)",
    "U*step(r-0.5)",
    "U+step(r-0.6)*step(0.62-r)",
    "U*step(1.3-r)",
    "min(U,0.1)",
    "max(U,-0.05)",
    "abs(U)",
    "select(step(r-0.7),U,1.01*U)",
    "U*step(eps-0.5)",
    "U+0.001*max(0,r-0.7)",
)


def spell_law(random: Random, may_be_rough: bool, cutoff: float | None = None) -> str:
    """Of sig and eps. With a cutoff, it may have a force switch."""
    law = random.choice(BY_SIGMA + BY_COEFFICIENTS + may_be_rough * (BY_A_SQUARE,))
    if cutoff and random.random() < 0.5:
        end = cutoff * random.choice([1, 1, 1, 1, 0.99, 1.01])
        start = random.choice(["0.7", "0.7", "0.8", "0.6+sig/3"])
        law = f"{random.choice(FORCE_SWITCHES)}; Ron={start}; Roff={end!r}"
    if random.random() < 0.4:
        law = f"{random.choice(SMOOTH_MISSES + may_be_rough * ROUGH_MISSES)}; U={law}"
    return f"{law}; A=4*eps*sig^12; B=4*eps*sig^6"


def sigma_and_epsilon(random: Random) -> list[float]:
    return [random.uniform(0.3, 0.42), random.uniform(0.2, 1) * (random.random() < 0.85)]


def add_mixing(random: Random, force: mm.CustomNonbondedForce, atoms: range) -> str:
    """Gives the atoms their parameters, and returns the definitions of sig and eps."""
    rows = [sigma_and_epsilon(random) for _ in range(TYPES)]
    if random.random() < 0.4:
        table = np.array([[sigma_and_epsilon(random) for _ in rows] for _ in rows])
        table = np.minimum(table, table.transpose(1, 0, 2)).reshape(-1, 2)
        for name, values in zip(("sigmas", "epsilons"), table.T, strict=True):
            force.addTabulatedFunction(name, mm.Discrete2DFunction(TYPES, TYPES, list(values)))
        names, rows = ["type"], [[index] for index in range(TYPES)]
        text = "sig=sigmas(type1, type2); eps=epsilons(type1, type2)"
    else:
        sigma = random.choice(["0.5*(s1+s2)", "sqrt(s1*s2)", "((s1^6+s2^6)/2)^(1/6)"])
        epsilon = random.choice(["sqrt(e1*e2)", "sqrt(e1*e2)", "e1*e2", "(e1+e2)/2"])
        names, text = ["s", "e"], f"sig={sigma}; eps={epsilon}"
    for name in names:
        force.addPerParticleParameter(name)
    for _ in atoms:
        force.addParticle(random.choice(rows))
    return text


def standard_force(trial: Trial, like: mm.CustomNonbondedForce, depth: float) -> mm.NonbondedForce:
    random, force = trial.random, mm.NonbondedForce()
    force.setNonbondedMethod(like.getNonbondedMethod())
    force.setCutoffDistance(like.getCutoffDistance())
    force.setUseSwitchingFunction(like.getNonbondedMethod() != 0 and random.random() < 0.5)
    force.setSwitchingDistance(random.uniform(0.5, 0.8))
    force.setUseDispersionCorrection(random.random() < 0.7)
    rows = [sigma_and_epsilon(random) for _ in range(TYPES)]
    for _ in trial.positions:
        sigma, epsilon = random.choice(rows)
        force.addParticle(random.uniform(-0.02, 0.02), sigma, depth * epsilon)
    return force


def add_bonds(trial: Trial, atoms: range, exclusions: list[list[int]], periodic: bool) -> None:
    force = mm.CustomBondForce(spell_law(trial.random, may_be_rough=True))
    force.setUsesPeriodicBoundaryConditions(periodic)
    for name in ("sig", "eps"):
        force.addPerBondParameter(name)
    for pair in exclusions:
        force.addBond(*pair, sigma_and_epsilon(trial.random))
    trial.add(force, atoms, SINGLE)


def spellings(trial: Trial) -> None:
    """A custom force, mostly beside a standard one that leaves Lennard-Jones to it."""
    random, force = trial.random, mm.CustomNonbondedForce("")
    periodic = random.random() < 0.75
    atoms = trial.add_fluid(periodic, 5)
    choose_range(trial, force, periodic)
    has_tail = periodic and force.getUseLongRangeCorrection()
    cutoff = force.getCutoffDistance().value_in_unit(mm.unit.nanometer)
    law = spell_law(random, not has_tail, None if has_tail else cutoff)
    mixing, scale = add_mixing(random, force, atoms), trial.add_global(force, "scale", 0.5, 2)
    force.setEnergyFunction(f"{scale}*law; law={law}; {mixing}")
    exclusions = choose_exclusions(trial, atoms)
    for pair in exclusions:
        force.addExclusion(*pair)
    trial.add(force, atoms, SINGLE)
    if random.random() < 0.8:
        standard = standard_force(trial, force, depth=random.choice([0, 0, 0, 0, 1]))
        if random.random() < 0.1:
            standard.setCutoffDistance(trial.choose_cutoff())
        for pair in exclusions[random.random() < 0.1 :]:
            standard.addException(*pair, 0, 1, 0)
        trial.add(standard, atoms, SINGLE)
    add_bonds(trial, atoms, exclusions, periodic)


def offsets(trial: Trial) -> None:
    """The State moves parameters from their defaults, to which the dispersion correction keeps."""
    random, like = trial.random, mm.CustomNonbondedForce("")
    periodic = random.random() < 0.85
    atoms = trial.add_fluid(periodic, 5)
    choose_range(trial, like, periodic)
    force = standard_force(trial, like, depth=random.choice([0, 1, 1, 1]))
    names = [trial.add_global(force, stem, 0, 1) for stem in ("first", "second")]

    def scales() -> list[float]:
        return [random.choice([0, random.uniform(0, most)]) for most in (0.05, 0.03, 0.5)]

    for name in names:
        for atom in random.sample(atoms, 20):
            force.addParticleParameterOffset(name, atom, *scales())
    for pair in choose_exclusions(trial, atoms):
        index = force.addException(*pair, random.choice([0, 0.001]), *sigma_and_epsilon(random))
        for name in random.sample(names, random.randint(0, 2)):
            force.addExceptionParameterOffset(name, index, *scales())
    force.setExceptionsUsePeriodicBoundaryConditions(random.random() < 0.5)
    trial.add(force, atoms, SINGLE)

"""Energies and forces agree with the Reference platform's, before and after each kind of change."""

import locale
import math
import subprocess
from collections.abc import Callable
from pathlib import Path
from xml.etree import ElementTree

import cubridge.openmm  # noqa: F401
import numpy as np
import openmm as mm
import pytest
from systems import (
    MOLECULES,
    assert_close,
    assert_like_reference,
    bits,
    energy,
    plain,
    positions,
    start,
    step,
    umbrella,
    water,
    water_positions,
)

Changeable = tuple[mm.Force, Callable[[], object]]
FOUR = (0, 3, 15, 30)


def bonds() -> Changeable:
    force = mm.HarmonicBondForce()
    force.addBond(0, 30, 0.3, 100)
    return force, lambda: force.setBondParameters(0, 0, 30, 0.2, 900)


def angles() -> Changeable:
    force = mm.HarmonicAngleForce()
    force.addAngle(0, 3, 15, 1, 100)
    return force, lambda: force.setAngleParameters(0, 0, 3, 15, 2.5, 300)


def torsions() -> Changeable:
    force = mm.PeriodicTorsionForce()
    force.addTorsion(*FOUR, 1, 0.5, 10)
    return force, lambda: force.setTorsionParameters(0, *FOUR, 2, 1.5, 90)


def rb_torsions() -> Changeable:
    force = mm.RBTorsionForce()
    force.addTorsion(*FOUR, 1, 2, 3, 4, 5, 6)
    return force, lambda: force.setTorsionParameters(0, *FOUR, 60, 50, 40, 30, 20, 10)


def cmap() -> Changeable:
    force = mm.CMAPTorsionForce()
    force.addTorsion(force.addMap(6, np.sin(range(36))), *FOUR, 3, 15, 30, 66)
    return force, lambda: force.setMapParameters(0, 6, 50 + 40 * np.cos(range(36)))


def custom_bonds() -> Changeable:
    force = umbrella()
    return force, lambda: force.setBondParameters(0, 0, 30, [700])


def custom_angles() -> Changeable:
    force = mm.CustomAngleForce("k*theta")
    force.addPerAngleParameter("k")
    force.addAngle(0, 3, 15, [5])
    return force, lambda: force.setAngleParameters(0, 0, 3, 15, [50])


def custom_torsions() -> Changeable:
    force = mm.CustomTorsionForce("k*(2 + cos(theta))")
    force.addPerTorsionParameter("k")
    force.addTorsion(*FOUR, [5])
    return force, lambda: force.setTorsionParameters(0, *FOUR, [50])


def external() -> Changeable:
    force = mm.CustomExternalForce("100*(x - x0)^2")
    force.addPerParticleParameter("x0")
    force.addParticle(6, [0.1])
    return force, lambda: force.setParticleParameters(0, 6, [0.9])


def compound_with_a_table() -> Changeable:
    force = mm.CustomCompoundBondForce(2, "table(distance(p1, p2))")
    force.addTabulatedFunction("table", mm.Continuous1DFunction([0, 9, 4, 1], 0, 3))
    force.addBond([0, 30])
    return force, lambda: force.getTabulatedFunction(0).setFunctionParameters([90, 50, 7], 0, 4)


def centroids() -> Changeable:
    force = mm.CustomCentroidBondForce(2, "k*distance(g1, g2)")
    force.addPerBondParameter("k")
    force.addBond([force.addGroup([0, 1, 2]), force.addGroup([30, 33])], [5])
    return force, lambda: force.setBondParameters(0, [0, 1], [80])


def pairs(law: str = "scale*a1*a2*exp(-5*r)") -> Changeable:
    force = mm.CustomNonbondedForce(law)
    force.setNonbondedMethod(force.CutoffPeriodic)
    force.setCutoffDistance(0.55)
    force.addGlobalParameter("scale", 1)
    force.addPerParticleParameter("a")
    for atom in range(3 * MOLECULES):
        force.addParticle([atom % 3 == 0])
        for earlier in range(atom - atom % 3, atom):
            force.addExclusion(earlier, atom)
    return force, lambda: force.setParticleParameters(3, [30])


KINDS = [bonds, angles, torsions, rb_torsions, cmap, custom_bonds, custom_angles, custom_torsions]
KINDS += [external, compound_with_a_table, centroids, pairs]


@pytest.mark.parametrize("make", KINDS)
def test_a_force_is_updated_among_others_of_its_kind(make: Callable[[], Changeable]) -> None:
    (first, change_first), (second, change_second) = make(), make()
    context = step(start(water(first, second)), 3)
    assert_like_reference(context)
    before = energy(context)
    change_first()
    change_second()
    assert energy(context) == before
    second.updateParametersInContext(context)
    halfway = energy(context)
    assert abs(halfway - before) > 1
    for force in (first, second, first):
        force.updateParametersInContext(context)
    assert energy(context) - halfway == pytest.approx(halfway - before, rel=1e-3)
    assert_like_reference(context)


def test_charges_exceptions_and_offsets_are_updated() -> None:
    system = water(bonds()[0])
    nonbonded = system.getForce(0)
    exception = nonbonded.addException(0, 3, 0, 0.3, 0)
    nonbonded.addGlobalParameter("lam", 0.5)
    nonbonded.addParticleParameterOffset("lam", 6, 0.2, 0, 0)
    nonbonded.addExceptionParameterOffset("lam", 4, 0.1, 0, 0)
    context = start(system)
    context.setParameter("lam", 0.9)
    assert_like_reference(context)
    nonbonded.setParticleParameters(9, -0.3, 0.3, 0.5)
    nonbonded.setExceptionParameters(exception, 0, 3, 0.2, 0.3, 0.4)
    nonbonded.setParticleParameterOffset(0, "lam", 6, -0.4, 0, 0)
    nonbonded.updateParametersInContext(context)
    assert_like_reference(context)


def test_the_dispersion_correction_follows_a_new_default() -> None:
    system = water()
    nonbonded = system.getForce(0)
    nonbonded.addGlobalParameter("lam", 0)
    for oxygen in range(0, 3 * MOLECULES, 3):
        nonbonded.addParticleParameterOffset("lam", oxygen, 0, 0, 1)
    context = start(system)
    for default in (1, 0.5):
        nonbonded.setGlobalParameterDefaultValue(0, default)
        nonbonded.updateParametersInContext(context)
        assert_like_reference(context)
        context.setParameter("lam", 0.2)


def test_an_update_takes_only_parameters() -> None:
    force = umbrella()
    context = start(water(force))
    before = energy(context)
    force.setEnergyFunction("1000")
    force.updateParametersInContext(context)
    context.getSystem().getForce(0).updateParametersInContext(context)
    assert energy(context) == before


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda force: force.addBond(3, 6, [1]), "has changed its terms"),
        (lambda force: force.setBondParameters(0, 3, 30, [1]), "has changed its terms"),
        (lambda force: force.addGlobalParameter("new", 1), "has changed its global parameters"),
        (lambda force: force.setBondParameters(0, 0, 30, [math.nan]), "not a finite number"),
    ],
)
def test_a_refused_update_loses_nothing(change: Callable[[mm.Force], None], cause: str) -> None:
    force = umbrella()
    context, undisturbed = step(start(water(force)), 5), step(start(water(umbrella())), 10)
    change(force)
    with pytest.raises(mm.OpenMMException, match=cause):
        force.updateParametersInContext(context)
    assert bits(step(context, 5)) == bits(undisturbed)


@pytest.mark.parametrize("law", ["scale*a1*a2*exp(-5*r)", "scale*a1*a2*(2.4e-6/r^12 - 2.5e-3/r^6)"])
def test_a_global_parameter_changes_even_in_a_tuned_law(law: str) -> None:
    def make() -> mm.Context:
        system = water(pairs(law)[0], umbrella())
        for oxygen in range(0, 3 * MOLECULES, 3):
            system.getForce(0).setParticleParameters(oxygen, -0.834, 1, 0)
        return start(system)

    context, undisturbed = make(), make()
    for scale, r0 in ((0.5, 0.3), (0, 0.4), (2, 0.5), (1, 0.3)):
        context.setParameter("scale", scale)
        context.setParameter("r0", r0)
        assert_like_reference(context)
    assert bits(step(context, 5)) == bits(step(undisturbed, 5))


@pytest.mark.parametrize("groups", [set(), {0}, {1}, {2}, {31}, {0, 2, 31}])
def test_a_state_has_only_its_force_groups(groups: set[int]) -> None:
    system = water(umbrella(), angles()[0])
    system.getForce(0).setReciprocalSpaceForceGroup(1)
    system.getForce(1).setForceGroup(2)
    system.getForce(2).setForceGroup(31)
    assert_like_reference(start(system), groups or 0)


@pytest.mark.parametrize(
    "make",
    [
        lambda: mm.TwoParticleAverageSite(0, 3, 0.5, 0.5),
        lambda: mm.ThreeParticleAverageSite(0, 3, 15, 0.3, 0.3, 0.4),
        lambda: mm.OutOfPlaneSite(0, 1, 2, 0.2, 0.3, 15),
        lambda: mm.LocalCoordinatesSite([0, 1, 2], [1, 0, 0], [-1, 1, 0], [-1, 0, 1], [0, 0, 0.15]),
        lambda: mm.SymmetrySite(0, [0, 1, 0], [1, 0, 0], [0, 0, -1], [0.17, 0.17, 0.17], False),
    ],
)
def test_a_virtual_site_follows_its_parents(make: Callable[[], mm.VirtualSite]) -> None:
    system, places = water(), []
    system.setVirtualSite(system.addParticle(0), make())
    system.getForce(0).addParticle(0.1, 1, 0)
    for name in ("Reference", "cubridge"):
        context = mm.Context(system, mm.VerletIntegrator(0.001), mm.Platform.getPlatform(name))
        context.setPositions(np.vstack([water_positions(), [9, 9, 9]]))
        context.computeVirtualSites()
        places.append([positions(step(context, steps))[-1] for steps in (0, 5)])
    assert_close(*np.array(places), 1e-6)
    assert_like_reference(context)


@pytest.mark.parametrize(
    "settings",
    [
        {"NonbondedMethod": 2, "ReactionFieldDielectric": 5},
        {"UseSwitchingFunction": True, "SwitchingDistance": 0.3},
        {"UseDispersionCorrection": False},
        {"ExceptionsUsePeriodicBoundaryConditions": True},
        {"ForceGroup": 1},
    ],
)
def test_each_setting_of_the_nonbonded_force_counts(settings: dict[str, object]) -> None:
    system = water(umbrella())
    system.getForce(0).addException(0, 3 * MOLECULES - 3, 0.5, 0.3, 0.2)
    before = energy(start(system), {0})
    for name, value in settings.items():
        getattr(system.getForce(0), f"set{name}")(value)
    assert abs(energy(start(system), {0}) - before) > 1
    assert_like_reference(start(system), {0})


def test_the_nonbonded_force_has_no_setting_that_the_plugin_does_not_know() -> None:
    """A new one must be added to its outline."""
    root = ElementTree.fromstring(mm.XmlSerializer.serialize(mm.NonbondedForce()))
    assert (len(root.attrib), len(root), root.attrib["version"]) == (22, 5, "4")


def test_overlapping_atoms_have_an_energy() -> None:
    at = water_positions()
    at[3:6] = at[0:3] + 0.03
    energies = []
    for platform in ("cubridge", "Reference"):
        context = start(water(), platform=platform)
        context.setPositions(at)
        energies.append(energy(context))
    assert energies[0] == pytest.approx(energies[1], rel=1e-4)
    assert energies[0] > 1e9


def test_pme_is_as_pinned_or_on_the_cpu_as_references() -> None:
    system = water()
    nonbonded = system.getForce(0)
    assert nonbonded.getPMEParametersInContext(start(system))[1:] == [21, 21, 21]
    nonbonded.setPMEParameters(0, 0, 0, 0)
    nonbonded.setEwaldErrorTolerance(1e-4)
    ours = nonbonded.getPMEParametersInContext(start(system, Provider="cpu"))
    theirs = nonbonded.getPMEParametersInContext(start(system, platform="Reference"))
    assert ours == pytest.approx(theirs)
    assert nonbonded.getPMEParametersInContext(start(system))[0] == pytest.approx(theirs[0])


def test_the_fast_mode_tells_parameters_that_openmm_can_use() -> None:
    system = water()
    nonbonded = system.getForce(0)
    nonbonded.setPMEParameters(0, 0, 0, 0)
    nonbonded.setEwaldErrorTolerance(1e-4)
    fast, usual = start(system, FastPme="true"), start(system, FastPme="false")
    theirs = nonbonded.getPMEParametersInContext(start(system, platform="Reference"))
    assert nonbonded.getPMEParametersInContext(fast) == pytest.approx(theirs)
    energies = [c.getState(energy=True).getPotentialEnergy()._value for c in (fast, usual)]
    assert energies[0] != energies[1]
    assert energies[0] == pytest.approx(energies[1], abs=1)


@pytest.mark.parametrize("time_step", [0, 0.002])
def test_verlets_kinetic_energy_is_that_at_the_positions_time(time_step: float) -> None:
    assert_like_reference(start(water(), mm.VerletIntegrator(time_step)))


@pytest.mark.parametrize(
    "barostat",
    [lambda: mm.MonteCarloBarostat(1, 300), lambda: mm.MonteCarloAnisotropicBarostat([1] * 3, 300)],
)
def test_the_current_pressure(barostat: Callable[[], mm.Force]) -> None:
    system = water(barostat())
    ours, theirs = (
        np.array(plain(system.getForce(1).computeCurrentPressure(start(system, platform=platform))))
        for platform in ("cubridge", "CPU")  # Reference differs from both, in so small a box.
    )
    assert_close(ours, theirs, 3e-3)


def test_a_decimal_comma_changes_nothing(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    command = ["localedef", "-i", "de_DE", "-f", "UTF-8", tmp_path / "de_DE.UTF-8"]
    if subprocess.run(command, capture_output=True).returncode:
        pytest.skip("the sources of the locales are not installed")
    expected = energy(start(water()))
    monkeypatch.setenv("LOCPATH", str(tmp_path))
    locale.setlocale(locale.LC_NUMERIC, "de_DE.UTF-8")
    try:
        assert energy(start(water())) == expected
    finally:
        locale.setlocale(locale.LC_NUMERIC, "C")

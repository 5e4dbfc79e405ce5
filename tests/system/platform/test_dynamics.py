"""Steps, the settings that may change between them, and the minimiser."""

from collections.abc import Callable

import cubridge.openmm  # noqa: F401
import numpy as np
import openmm as mm
import pytest
from openmm import app
from systems import (
    EDGE,
    MOLECULES,
    assert_close,
    bits,
    energy,
    langevin,
    plain,
    positions,
    start,
    step,
    umbrella,
    volume,
    water,
    water_positions,
)

Membrane = mm.MonteCarloMembraneBarostat


def kelvin(context: mm.Context) -> float:
    return plain(context.getState(energy=True).getKineticEnergy()) / (3 * MOLECULES * 0.0083145)


def compound() -> mm.Integrator:
    integrator = mm.CompoundIntegrator()
    integrator.addIntegrator(mm.VerletIntegrator(0.001))
    integrator.addIntegrator(mm.LangevinMiddleIntegrator(0, 20, 0.002))
    return integrator


@pytest.mark.parametrize(
    ("make", "change"),
    [
        (lambda: mm.VerletIntegrator(0.002), lambda c: c.getIntegrator().setStepSize(0.0005)),
        (lambda: mm.VerletIntegrator(0.002), lambda c: c.setParameter("r0", 5)),
        (lambda: mm.LangevinIntegrator(0, 1, 0.002), lambda c: c.getIntegrator().setFriction(99)),
        (compound, lambda c: c.getIntegrator().setCurrentIntegrator(1)),
    ],
)
def test_a_change_counts_from_its_own_step(
    make: Callable[[], mm.Integrator], change: Callable[[mm.Context], None]
) -> None:
    ends = []
    for platform in ("cubridge", "Reference"):
        context = step(start(water(umbrella(), mm.CMMotionRemover()), make(), platform), 5)
        change(context)
        ends.append((positions(step(context, 5)) - water_positions(), plain(context.getTime())))
        assert context.getStepCount() == 10
    assert_close(ends[0][0], ends[1][0], 1e-4)
    assert ends[0][1] == ends[1][1]


def test_the_thermostats_follow_their_temperatures() -> None:
    by_friction = start(water(), mm.LangevinMiddleIntegrator(300, 200, 0.001), Seed="1")
    by_collisions = start(
        water(mm.AndersenThermostat(300, 500)), mm.VerletIntegrator(0.001), Seed="1"
    )
    for temperature in (100, 600):
        by_friction.getIntegrator().setTemperature(temperature)
        by_collisions.setParameter("AndersenTemperature", temperature)
        for context in (by_friction, by_collisions):
            step(context, 100)
            mean = np.mean([kelvin(step(context, 10)) for _ in range(10)])
            assert mean == pytest.approx(temperature, rel=0.15)


def test_a_barostat_follows_its_frequency_and_its_pressure() -> None:
    barostat = mm.MonteCarloBarostat(1, 300, 0)
    context = start(water(barostat))
    assert volume(step(context, 50)) == pytest.approx(EDGE**3, rel=1e-12)
    barostat.setFrequency(1)
    context.setParameter(barostat.Pressure(), 20000)
    step(context, 100)
    barostat.setFrequency(0)
    squeezed = volume(context)
    assert squeezed < 0.9 * EDGE**3
    assert volume(step(context, 50)) == squeezed


def test_a_membrane_barostat_follows_its_modes() -> None:
    barostat = Membrane(9000, 0, 300, Membrane.XYIsotropic, Membrane.ZFixed, 1)
    context = start(water(barostat))

    def edges_after(steps: int) -> np.ndarray:
        return np.diag(plain(step(context, steps).getState().getPeriodicBoxVectors(asNumpy=True)))

    x, y, z = edges_after(30)
    assert x == y < z == EDGE
    barostat.setXYMode(Membrane.XYAnisotropic)
    barostat.setZMode(Membrane.ZFree)
    x, y, z = edges_after(30)
    assert x != y
    assert z != EDGE


def test_the_minimiser_reports_and_keeps_the_constraints() -> None:
    class Reporter(mm.MinimizationReporter):
        def report(self, iteration: int, x: list, gradient: list, facts: dict) -> bool:
            seen.append((iteration, np.reshape(x, (-1, 3)), gradient, facts["system energy"]))
            return iteration == 19

    seen = []
    context = start(water())
    mm.LocalEnergyMinimizer.minimize(context, 1, 0, Reporter())
    iterations, points, gradients, energies = zip(*seen, strict=True)
    assert iterations == tuple(range(20))
    assert list(energies) == sorted(energies, reverse=True)
    assert energy(context) == pytest.approx(energies[-1], abs=1e-3)
    assert_close(positions(context), points[-1], 1e-12)
    assert np.dot(gradients[-2], (points[-1] - points[-2]).ravel()) < 0
    lengths = np.linalg.norm(points[-1][0::3] - points[-1][1::3], axis=1)
    assert lengths == pytest.approx(0.09572, rel=1e-8)


def test_the_minimiser_needs_positions() -> None:
    context = mm.Context(water(), langevin(), mm.Platform.getPlatform("cubridge"))
    with pytest.raises(mm.OpenMMException, match="positions have not been set"):
        mm.LocalEnergyMinimizer.minimize(context)


def test_a_blow_up_names_its_step_and_can_be_left_behind() -> None:
    context = step(start(water(umbrella())), 3)
    saved, expected = context.createCheckpoint(), bits(step(context, 4))
    context.setStepCount(100)
    step(context, 2).setParameter("r0", 1e9)
    with pytest.raises(mm.OpenMMException, match=r"(?s)atom \d+ .*step 102 by the Context's"):
        step(context, 20)
    assert context.getStepCount() == 102
    assert np.isnan(positions(context)).all()
    context.loadCheckpoint(saved)
    assert bits(step(context, 4)) == expected


def test_new_positions_are_enough_after_a_blow_up() -> None:
    system, platform = water(umbrella()), mm.Platform.getPlatform("cubridge")
    simulation = app.Simulation(app.Topology(), system, mm.VerletIntegrator(0.002), platform)
    context = simulation.context
    context.setPositions(water_positions())
    context.setParameter("r0", 1e9)
    with pytest.raises(mm.OpenMMException, match="at step 0, atom"):
        simulation.step(1)
    context.setParameter("r0", 0.3)
    context.setPositions(water_positions())
    context.setVelocitiesToTemperature(300, 1)
    expected = start(water(umbrella()), mm.VerletIntegrator(0.002))
    assert bits(step(context, 3)) == bits(step(expected, 3))


def test_a_state_is_set_even_after_a_failure_that_nothing_has_read(
    capfd: pytest.CaptureFixture[str],
) -> None:
    context = start(water(umbrella()))
    saved, expected = context.getState(True, True, parameters=True), bits(context)
    context.setParameter("r0", 1e9)
    step(context, 2).setState(saved)
    assert bits(context) == expected
    assert "steps had failed" in capfd.readouterr().err


def test_a_barostat_with_no_free_axis_does_nothing() -> None:
    barostat = mm.MonteCarloAnisotropicBarostat([1, 1, 1], 300, False, False, False, 1)
    assert volume(step(start(water(barostat)), 5)) == pytest.approx(EDGE**3, rel=1e-12)


def test_a_bad_box_is_refused_at_the_step_and_loses_nothing() -> None:
    context = start(water())
    context.setPeriodicBoxVectors(*np.eye(3))
    with pytest.raises(mm.OpenMMException, match="cutoff"):
        step(context, 1)
    context.setPeriodicBoxVectors(*np.eye(3) * EDGE)
    assert bits(step(context, 3)) == bits(step(start(water()), 3))


def test_force_groups_that_are_dropped_later_are_an_error() -> None:
    system = water(umbrella())
    system.getForce(1).setForceGroup(3)
    context = start(system)
    context.getIntegrator().setIntegrationForceGroups({0})
    with pytest.raises(mm.OpenMMException, match="leaves out force group 3"):
        step(context, 1)

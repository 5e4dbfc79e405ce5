"""What repeats, and checkpoints."""

import io
import struct
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cubridge.openmm  # noqa: F401
import openmm as mm
import pytest
from openmm import app
from systems import (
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
BAROSTATS = [
    lambda: mm.MonteCarloBarostat(1, 300, 3),
    lambda: mm.MonteCarloAnisotropicBarostat([1, 1, 1], 300, True, True, True, 3),
    lambda: Membrane(1, 10, 300, Membrane.XYIsotropic, Membrane.ZFree, 3),
]


class Meddler:
    """A reporter that reads all that it can, and tries another window."""

    def describeNextReport(self, simulation: app.Simulation) -> dict:  # noqa: N802
        return {"steps": 1, "include": ["positions", "velocities", "forces", "energy"]}

    def report(self, simulation: app.Simulation, state: mm.State) -> None:
        context, barostat = simulation.context, simulation.system.getForce(2)
        context.setParameter("r0", 0.9)
        energy(context, {0})
        context.setParameter("r0", state.getParameters()["r0"])
        context.setPositions(positions(context))
        context.createCheckpoint()
        if hasattr(barostat, "computeCurrentPressure"):
            barostat.computeCurrentPressure(context)


@pytest.mark.parametrize("barostat", BAROSTATS)
def test_reporters_change_no_bit(barostat: Callable[[], mm.Force]) -> None:
    def run(*reporters: object) -> str:
        system, platform = water(umbrella(), barostat()), mm.Platform.getPlatform("cubridge")
        simulation = app.Simulation(app.Topology(), system, langevin(), platform)
        simulation.reporters += reporters
        simulation.context.setPositions(water_positions())
        for _ in range(30):
            simulation.step(2)
            simulation.context.applyConstraints(1e-8)
        simulation.minimizeEnergy(maxIterations=2)
        simulation.step(30)
        return bits(simulation.context)

    log = io.StringIO()
    assert run() == run(Meddler(), app.StateDataReporter(log, 7, temperature=True, volume=True))
    assert log.getvalue().count("\n") == 1 + 90 // 7


def test_contexts_are_independent_even_in_threads() -> None:
    def run(seed: int) -> str:
        return bits(step(start(water(BAROSTATS[0]()), langevin(seed)), 30))

    alone = [run(seed) for seed in (1, 2, 3)]
    assert len(set(alone)) == 3
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(run, (1, 2, 3))) == alone


def test_a_seed_of_0_is_a_fresh_one_whatever_the_barostat_has() -> None:
    def run() -> str:
        barostat = BAROSTATS[0]()
        barostat.setRandomNumberSeed(5)
        return bits(step(start(water(barostat), langevin(0)), 1))

    assert run() != run()


def test_going_back_to_a_state_does_not_bring_back_its_noise() -> None:
    context = start(water())
    state = context.getState(positions=True, velocities=True)
    first = bits(step(context, 2))
    context.setState(state)
    assert context.getStepCount() == 0
    assert bits(step(context, 2)) != first


@pytest.mark.parametrize("barostat", BAROSTATS)
def test_a_checkpoint_resumes_with_the_same_bits(barostat: Callable[[], mm.Force]) -> None:
    original, resumed = (start(water(umbrella(), barostat()), langevin(0)) for _ in range(2))
    step(original, 40).setParameter("r0", 0.5)
    step(resumed, 2).loadCheckpoint(step(original, 7).createCheckpoint())
    assert bits(step(original, 60)) == bits(step(resumed, 60))


def test_reinitialize_keeps_the_bits() -> None:
    context, undisturbed = (start(water(BAROSTATS[0]())) for _ in range(2))
    step(context, 20).reinitialize(preserveState=True)
    assert bits(step(context, 20)) == bits(step(undisturbed, 40))


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data, at: data[:-1], "cut short"),
        (lambda data, at: data[: at + 20], "cut short"),
        (lambda data, at: data[:at] + b"x" + data[at + 1 :], "damaged"),
        (lambda data, at: data[: at + 8] + struct.pack("i", 2) + data[at + 12 :], "format 2"),
    ],
)
def test_a_bad_checkpoint_changes_nothing(
    damage: Callable[[bytes, int], bytes], cause: str
) -> None:
    context = start(water())
    data = context.createCheckpoint()
    with pytest.raises(mm.OpenMMException, match=cause):
        step(context, 3).loadCheckpoint(damage(data, data.rindex(b"cubridge")))
    assert bits(context) == bits(step(start(water()), 3))


def test_format_1_opens() -> None:
    """It is of water(umbrella(), BAROSTATS[0]()) after 47 steps, with r0 at 0.5."""
    data = (Path(__file__).parent / "format-1.chk").read_bytes()
    context = start(water(umbrella(), BAROSTATS[0]()), langevin(9))
    context.loadCheckpoint(data)
    assert context.createCheckpoint() == data
    assert (context.getStepCount(), context.getParameter("r0")) == (47, 0.5)
    assert plain(context.getTime()) == pytest.approx(0.094)
    assert_close(volume(context), 2.6519531240, 1e-9)
    assert_close(energy(context), -1301.1144)
    assert_close(plain(context.getState(energy=True).getKineticEnergy()), 799.7976)

"""Where a script's Contexts run, and what it is told."""

from pathlib import Path

import pytest
from conftest import Launch

RUNNING = "cubridge: running on the provider cpu\n"
WHERE = "print(context.getPlatform().getName())\n"
LISTING = (
    "print([mm.Platform.getPlatform(i).getName() for i in range(mm.Platform.getNumPlatforms())])\n"
)


@pytest.mark.parametrize(
    "place",
    [
        "None",
        "'CPU', Threads='1'",
        "'CUDA', CudaPrecision='Single', DeviceIndex='0', DeterministicForces='true'",
    ],
)
def test_a_script_runs_unchanged(launch: Launch, place: str) -> None:
    done = launch(f"for _ in 'ab': context = step(start(water(), None, {place}), 2)\n{WHERE}")
    assert (done.stdout, done.stderr) == ("cubridge\n", RUNNING)


def test_without_a_gpu_it_says_why_once(launch: Launch) -> None:
    script = "for _ in 'ab': start(water(), None, 'CUDA', DeviceIndex='0')"
    done = launch(script, CUBRIDGE_PROVIDER="auto", CUDA_VISIBLE_DEVICES="")
    assert done.stderr.count("falling back to the CPU") == 1
    assert done.stderr.endswith(RUNNING)


def test_a_gpu_that_is_not_there_is_not_replaced(launch: Launch) -> None:
    done = launch("start(water(), DeviceIndex='99')", CUBRIDGE_PROVIDER="auto")
    assert "OpenMMException: cubridge: " in done.stderr


def test_a_script_sees_what_python_would_give_it(launch: Launch, tmp_path: Path) -> None:
    script = "import sys\nprint(__name__, __file__, sys.argv, sys.path[0])\nsys.exit(7)"
    arguments = ("--strict", "-m", "--", "--help", "a b")
    through, plainly = (launch(script, arguments=arguments, plainly=way) for way in (False, True))
    assert (through.stdout, through.returncode) == (plainly.stdout, 7)
    assert str(tmp_path) in through.stdout


REFUSALS = {
    "CustomCVForce is not supported": "system.addForce(unsupported_force())",
    "BrownianIntegrator is not supported": "integrator = mm.BrownianIntegrator(1, 1, 1)",
    "with the method LJPME": "system.getForce(0).setNonbondedMethod(5)",
    "the constraints at atom": "system.addConstraint(0, 3, 0.35)",
    "energy parameter derivatives": "system.getForce(1).addEnergyParameterDerivative('r0')",
    "leaves out force group 0": "integrator.setIntegrationForceGroups({1})",
    "AndersenThermostat is not supported at 9 K": "system.addForce(mm.AndersenThermostat(9, 1))",
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_what_is_not_supported_runs_where_it_asked(launch: Launch, cause: str) -> None:
    script = f"system, integrator = water(umbrella()), langevin()\n{REFUSALS[cause]}\n"
    script += "context = start(system, integrator, 'CPU')"
    done = launch(f"{script}\nenergy(context)\n{WHERE}")
    assert (done.stdout, done.returncode) == ("CPU\n", 0)
    (line,) = done.stderr.splitlines()
    assert cause in line
    assert line.endswith("This Context runs on CPU.")

    strict = launch(script, "--strict")
    assert strict.returncode == 1
    assert cause in strict.stderr.partition("OpenMMException: cubridge: ")[2]


def test_a_forces_name_stays_text(launch: Launch) -> None:
    done = launch("""
        system = water()
        system.getForce(0).setName("\\x1b[2Jmine")
        system.getForce(0).setNonbondedMethod(5)
        start(system, None, "CPU")
    """)
    assert "\x1b" not in done.stderr
    assert "mine" in done.stderr


@pytest.mark.parametrize("setting", ["Precision='double'", "DeviceIndex='0,1'", "Seed='x'"])
def test_asking_by_name_alone_never_falls_back(launch: Launch, setting: str) -> None:
    done = launch(f"import cubridge.openmm\nstart(water(), {setting})", plainly=True)
    assert f"cubridge: {setting.replace(chr(39), '')} is not supported" in done.stderr
    assert done.returncode == 1


def test_without_openmms_cuda_the_next_best_serves_unless_it_must_be_double(launch: Launch) -> None:
    done = launch("""
        start(water(unsupported_force()), None, "CUDA", Precision="mixed")
        mm.Platform.getPlatform("CUDA").setPropertyDefaultValue("CudaPrecision", "double")
        print(start(water(), None, "CPU").getPlatform().getName())
        start(water(), None, "CUDA")
    """)
    assert done.stdout == "cubridge\n"
    assert "as OpenMM has no CUDA here" in done.stderr
    assert "OpenMMException: cubridge: Precision=double" in done.stderr


def test_a_mistyped_property_is_an_error(launch: Launch) -> None:
    done = launch("start(water(), None, 'CUDA', Presicion='mixed')")
    assert "OpenMMException: cubridge: Illegal property name: Presicion" in done.stderr


def test_another_contexts_platform_falls_back_too(launch: Launch) -> None:
    script = "ours = start(water(), None, None).getPlatform()\n"
    script += f"context = mm.Context(water(unsupported_force()), langevin(), ours)\n{WHERE}"
    assert launch(script).stdout == "CPU\n"


def test_the_cpu_platforms_threads_are_kept(launch: Launch) -> None:
    script = (
        "c = start(water(), None, 'CPU')\nprint(c.getPlatform().getPropertyValue(c, 'Threads'))"
    )
    assert launch(script, OPENMM_CPU_THREADS="3").stdout == "3\n"


def test_a_script_is_still_main_when_it_exits(launch: Launch) -> None:
    done = launch("""
        import atexit, pickle
        class Result: ...
        atexit.register(lambda: print(b"Result" in pickle.dumps(Result())))
    """)
    assert done.stdout == "True\n"


def test_reference_is_left_alone(launch: Launch) -> None:
    assert launch(f"context = start(water(), None, 'Reference')\n{WHERE}").stdout == "Reference\n"


def test_the_default_platform_counts_as_asked_for(launch: Launch) -> None:
    script = f"import cubridge.openmm\ncontext = start(water(), None, None)\n{WHERE}"
    assert launch(script, OPENMM_DEFAULT_PLATFORM="Reference").stdout == "Reference\n"
    assert launch(script, OPENMM_DEFAULT_PLATFORM="CUDA").stdout == "cubridge\n"
    assert launch(script, plainly=True, OPENMM_DEFAULT_PLATFORM="cubridge").stdout == "cubridge\n"


def test_only_install_changes_what_other_code_sees(launch: Launch) -> None:
    look = f"{LISTING}context = start(water(), None, None)\n{WHERE}"
    script = f"{look}import cubridge.openmm\nstart(water())\n{look}"
    script += f"cubridge.openmm.install()\n{look}"
    lines = launch(script, plainly=True).stdout.splitlines()
    assert "cubridge" not in "".join(lines[:5])
    assert lines[0:2] == lines[2:4]
    assert lines[4:] == [lines[0].replace("]", ", 'CUDA']"), "cubridge"]


def test_the_platform_that_was_asked_for_answers_for_ours(launch: Launch) -> None:
    done = launch("""
        context = start(water(), None, "CPU", Threads="1")
        print(mm.Platform.getPlatform("CPU").getPropertyValue(context, "Threads"))
        print(mm.Platform.getPlatform("CUDA").getPropertyValue(context, "CudaPrecision"))
    """)
    assert done.stdout == "1\nmixed\n"


def test_reinitialize_moves_a_context_with_its_state(launch: Launch) -> None:
    script = """
        system, integrator = water(umbrella()), langevin()
        context = step(start(system, integrator, "CPU"), 3)
        context.setParameter("r0", 0.7)
        before = positions(context)
        system.addForce(unsupported_force())
        try:
            context.reinitialize(preserveState=True)
        except mm.OpenMMException as error:
            print(error)
        assert_close(positions(context), before, 1e-15)
        integrator.step(2)
        print(context.getPlatform().getName(), context.getStepCount(), context.getParameter("r0"))
    """
    assert launch(script).stdout == "CPU 5 0.7\n"
    refused = "cubridge: CustomCVForce is not supported\ncubridge 5 0.7\n"
    assert launch(script, "--strict").stdout == refused


@pytest.mark.parametrize("saver", ["CPU", "cubridge"])
def test_a_run_goes_on_from_another_platforms_checkpoint(launch: Launch, saver: str) -> None:
    save = """
        context = step(start(water(umbrella()), None, "CPU"), 3)
        context.setParameter("r0", 0.7)
        open("run.chk", "wb").write(context.createCheckpoint())
        print(bits(context))
    """
    load = f"""
        forces = [umbrella()] if "{saver}" == "CPU" else [umbrella(), unsupported_force()]
        context = start(water(*forces), None, "CPU")
        context.loadCheckpoint(open("run.chk", "rb").read())
        print(bits(context))
    """
    saved, loaded = launch(save, plainly=saver == "CPU"), launch(load)
    assert 'r0=".7"' in saved.stdout
    assert loaded.stdout == saved.stdout
    assert f"from the platform {saver}" in loaded.stderr


def test_installing_again_without_a_seed_forgets_the_last(launch: Launch) -> None:
    script = """
        import cubridge.openmm
        start(water())
        cubridge.openmm.install()
        print(len({bits(step(start(water(), langevin(0)), 1)) for _ in range(2)}))
    """
    assert launch(script, "--seed", "1").stdout == "2\n"


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_a_seed_repeats_each_context_and_child_and_tells_them_apart(
    launch: Launch, method: str
) -> None:
    script = f"""
        import multiprocessing

        def run():
            context = start(water(), langevin(0), "CUDA")
            context.setVelocitiesToTemperature(300)
            for _ in range(3):
                print(energy(step(context, 2)), flush=True)
                context.reinitialize()
                context.setPositions(water_positions())

        if __name__ == "__main__":
            for _ in range(2):
                run()
                child = multiprocessing.get_context("{method}").Process(target=run)
                child.start()
                child.join()
    """
    first, again, other = (launch(script, "--seed", seed).stdout.split() for seed in "112")
    assert first == again
    assert len({*first, *other}) == 24

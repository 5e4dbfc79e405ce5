"""Beside a release of OpenMM that the wheel was not built for."""

from conftest import Launch


def test_the_launcher_refuses_with_the_fix(launch: Launch) -> None:
    done = launch("print('started')")
    assert (done.returncode, done.stdout) == (1, "")
    assert "built for OpenMM 8.5 and 8.6, and this is OpenMM 8.4" in done.stderr
    assert "fix: pip install 'openmm==8.6.*'" in done.stderr
    assert "Traceback" not in done.stderr


def test_nothing_is_loaded_and_other_platforms_work(launch: Launch) -> None:
    script = """
        import cubridge.openmm
        try:
            mm.Platform.getPlatformByName("cubridge")
        except ImportError:
            print("libcubridge_openmm" in open("/proc/self/maps").read())
        print(start(water(), None, "CPU").getPlatform().getName())
    """
    assert launch(script, plainly=True).stdout == "False\nCPU\n"


def test_the_plugin_itself_refuses(launch: Launch) -> None:
    script = """
        import sys
        mm.Platform.loadPluginLibrary(sys.prefix + "/lib/libcubridge_openmm-8.6.so")
    """
    done = launch(script, plainly=True)
    assert done.returncode == 1
    assert "OpenMMException" in done.stderr

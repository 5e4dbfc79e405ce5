"""Whether a subject will load, here or on other machines, and what describes such a machine."""

from __future__ import annotations

import json
import os
from dataclasses import replace
from pathlib import Path
from subprocess import CompletedProcess
from tempfile import TemporaryDirectory
from typing import Any, Iterable, Mapping, Union

from ._cuprobe import operands, report_of, run
from ._results import Machine, Report
from ._subjects import Subject

Profile = Union[str, "os.PathLike[str]", Mapping[str, Any]]


def check(
    subject: Subject,
    *more: Subject,
    gpu: bool = True,
    driver: int | str | None = None,
    arch: int | str | Iterable[int | str] | None = None,
    on: Profile | Iterable[Profile] | None = None,
    strict: bool = False,
) -> Report:
    """Says whether packages, wheels, programs or libraries would load, as `cuprobe check` does.

    A string without a slash names a package, which is not imported, unless it names a wheel. With
    `gpu=False`, the driver and the GPUs are not judged. `driver` and `arch`, such as 535 and
    [70, 80], state another machine. `on` takes profiles: files, folders of them, or what profile()
    returns. Report.machines then has each one's answer, and the rest is that of the worst.

    A diagnosis is returned, not raised: see Report.ok. With `strict`, that is also false if the
    verdict is "cannot-tell", or if a subject has no CUDA support. A driver, an architecture or a
    profile that cannot be read raises ValueError.
    """
    options = ["--json"] if gpu else ["--json", "--no-gpu"]
    if driver is not None:
        options.append(f"--driver={driver}")
    if arch is not None:
        architectures = [arch] if isinstance(arch, (int, str)) else arch
        options.append(f"--arch={','.join(map(str, architectures))}")
    if strict:
        options.append("--strict")
    subjects = operands([subject, *more])
    done = run("check", *options, *subjects) if on is None else _run_on(on, [*options, *subjects])

    answer = json.loads(done.stdout)
    machines = tuple(_machine_of(item) for item in answer.get("machines", ()))
    report = replace(report_of(answer), machines=machines)
    if not report.ok or done.returncode == 0:
        return report
    doubt = "cannot tell whether it will load, which strict does not accept"
    return replace(report, refusal=os.fsdecode(done.stderr).strip() or doubt)


def profile(out: str | os.PathLike[str] | None = None) -> dict[str, Any]:
    """Describes this machine, as `cuprobe profile` does, and saves that as `out` if it is given."""
    text = run("profile").stdout
    if out is not None:
        Path(out).write_bytes(text)
    described: dict[str, Any] = json.loads(text)
    return described


def _run_on(on: Profile | Iterable[Profile], arguments: list[str]) -> CompletedProcess[bytes]:
    profiles = [on] if isinstance(on, (str, os.PathLike, Mapping)) else list(on)
    if not profiles:
        raise ValueError("on= names no profile")
    with TemporaryDirectory() as folder:
        files = [_file_of(each, Path(folder, f"{at}.json")) for at, each in enumerate(profiles)]
        return run("check", *(f"--on={file}" for file in files), *arguments)


def _file_of(described: Profile, spare: Path) -> Path:
    if not isinstance(described, Mapping):
        Path(described).stat()
        return Path(described).absolute()
    spare.write_text(json.dumps(dict(described)))
    return spare


def _machine_of(item: dict[str, Any]) -> Machine:
    """The file that held a profile which was given as a mapping is gone by now."""
    file = Path(item["profile"])
    return Machine(
        name=item["name"],
        profile=file if file.exists() else None,
        driver=item["driver"]["release"],
        gpus=tuple(gpu["sm"] for gpu in item["gpus"]),
        glibc=item["glibc"],
        report=report_of(item),
    )

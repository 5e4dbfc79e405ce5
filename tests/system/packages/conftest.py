"""The packages, each built once and placed outside the checkout."""

import os
import shutil
import sys
from pathlib import Path

import pytest
from commands import CHECKOUT, run


@pytest.fixture(scope="session")
def repository(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """A git repository of the working tree, so that what is not yet committed is tested too."""
    copy = tmp_path_factory.mktemp("repository") / "source[1]"  # a pattern, if it were globbed
    listing = run(
        "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=CHECKOUT
    )
    for name in listing.split("\0"):
        if (CHECKOUT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, copy / name)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    alone = {"PATH": os.environ["PATH"]}
    for step in ("init --initial-branch=main", "add --all", "commit --message=copy"):
        run(*git, *step.split(), cwd=copy, env=alone)
    return copy


@pytest.fixture(scope="session")
def release() -> Path:
    """What tools/release writes, for one GPU architecture that all three majors support."""
    out = CHECKOUT / "build/packages-test"
    settings = ["-DCUBRIDGE_ARCHITECTURES=90", "-DCUBRIDGE_WERROR=ON"]
    run(CHECKOUT / "tools/release", "--out", out, *settings)
    return out / "dist"


@pytest.fixture(scope="session")
def prefix(release: Path, tmp_path_factory: pytest.TempPathFactory) -> Path:
    """The tarball, unpacked and renamed."""
    folder = tmp_path_factory.mktemp("tarball")
    (tarball,) = release.glob("*.tar.gz")
    run("tar", "-xzf", tarball, cwd=folder)
    (unpacked,) = folder.iterdir()
    return unpacked.rename(folder / "moved here")


@pytest.fixture(scope="session")
def venv(release: Path, tmp_path_factory: pytest.TempPathFactory) -> Path:
    """A new environment with the wheel in it. CUBRIDGE_TEST_PYTHON chooses its interpreter."""
    folder = tmp_path_factory.mktemp("venv")
    (wheel,) = release.glob("*.whl")
    run(os.environ.get("CUBRIDGE_TEST_PYTHON", sys.executable), "-mvenv", "--without-pip", folder)
    run(sys.executable, "-mpip", "--python", folder, "install", "--no-index", wheel)
    return folder

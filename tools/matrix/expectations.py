"""What the documented rules make of one cell on one host."""

from dataclasses import dataclass

from cells import Cell
from hosts import GPU, MAJORS, NO_DRIVER, Host
from installs import Install

FIRST_WITH_BLACKWELL = 12080


@dataclass(frozen=True)
class LibrarySet:
    main: Install
    nvrtc: Install

    def supplier(self, library: str) -> Install:
        return self.nvrtc if library.startswith("nvrtc") else self.main

    def version(self, library: str) -> str:
        return self.supplier(library).versions[library]


def best_set(cell: Cell, host: Host) -> LibrarySet | None:
    """With no driver, libraries are still looked up: the newest are taken."""
    majors = MAJORS if host is NO_DRIVER else host.majors
    fitting = [install for install in cell.usable if install.major in majors]
    if not fitting:
        return None
    main = max(fitting, key=lambda install: install.major)
    older = cell.older_nvrtc
    if older and older.major == main.major and older.cuda <= host.cuda < main.cuda:
        return LibrarySet(main, older)
    return LibrarySet(main, main)


def reason_for_cpu(cell: Cell, host: Host) -> str:
    """Empty if a CUDA provider must open."""
    if not host.majors:
        return host.verdicts[min(MAJORS)]
    if best_set(cell, host):
        return "" if host.has_code else GPU
    if cell.usable:
        return host.verdicts[max(install.major for install in cell.usable)]
    if cell.others and not any(install.major in host.majors for install in cell.others):
        return "wrong-major"
    return cell.fault


def warnings_on_opening(chosen: LibrarySet, host: Host) -> set[str]:
    if host.sm >= 100 and chosen.main.cuda < FIRST_WITH_BLACKWELL:
        return {GPU}
    # A driver runs the later libraries of its major, but cannot compile their NVRTC's PTX.
    return {"ptx-too-new"} if chosen.nvrtc.cuda > host.cuda else set()

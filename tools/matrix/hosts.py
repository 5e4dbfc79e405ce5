"""The columns of the matrix: a driver and a GPU, and what NVIDIA says that they can run."""

from dataclasses import dataclass

MAJORS = (13, 12, 11)

OK = "ok"
MISSING = "driver-missing"
DRIVER = "driver-too-old"
GPU = "gpu-unsupported"  # named even if the driver is too old as well, since no upgrade would help


@dataclass(frozen=True)
class Host:
    driver: str  # its release; empty for none
    cuda: int  # the newest that the driver supports
    sm: int
    verdicts: dict[int, str]  # on each major's libraries
    has_code: bool = True  # the providers are built for this GPU

    @property
    def title(self) -> str:
        return f"{self.driver.split('.')[0]} sm_{self.sm}" if self.driver else "no driver"

    @property
    def majors(self) -> list[int]:
        return [major for major in MAJORS if self.verdicts[major] == OK]

    def provider_verdict(self, major: int) -> str:
        return self.verdicts[major] if self.has_code else GPU


NO_DRIVER = Host("", 0, 0, {11: MISSING, 12: MISSING, 13: MISSING})
RECENT = Host("580.65.06", 13000, 90, {11: OK, 12: OK, 13: OK})

HOSTS = [
    NO_DRIVER,
    Host("440.118.02", 10020, 70, {11: DRIVER, 12: DRIVER, 13: DRIVER}),
    Host("450.80.02", 11000, 70, {11: OK, 12: DRIVER, 13: GPU}),
    Host("470.256.02", 11040, 37, {11: OK, 12: GPU, 13: GPU}, has_code=False),
    Host("525.60.13", 12000, 90, {11: OK, 12: OK, 13: DRIVER}),
    Host("580.65.06", 13000, 70, {11: OK, 12: OK, 13: GPU}),
    RECENT,
    Host("580.65.06", 13000, 120, {11: OK, 12: OK, 13: OK}),
]

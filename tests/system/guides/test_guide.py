"""The follower itself must notice when a page and its commands disagree."""

import pytest
from guide import follow, read_steps


def faults_of(commands: str) -> list[str]:
    return follow(read_steps(f"Prose.\n\n```console\n{commands}\n```\n", "page.md"), [])


@pytest.mark.parametrize(
    "commands",
    [
        "$ name=one\n$ echo $name \\\n    two >&2\none two",
        "$ echo took 1.5 s\ntook ... s",
        "$ seq 5\n1\n...\n5\n...",
        "$ echo error: no; false\nerror: no",
    ],
)
def test_a_true_page_passes(commands: str) -> None:
    assert faults_of(commands) == []


@pytest.mark.parametrize(
    "commands",
    [
        "$ echo one\ntwo",
        "$ echo one",
        "$ echo 125\n1.5",
        "$ seq 2\n1",
        "$ seq 3\n1...3",
        "$ seq 3\n...\n2",
        "$ false | cat",
        "$ exit\n$ true",
    ],
)
def test_an_untrue_page_fails_at_its_line(commands: str) -> None:
    (fault,) = faults_of(commands)
    assert fault.startswith("page.md:4: ")


@pytest.mark.parametrize("block", ["```\nls\n```\n", "```sh\nls\n```\n", "```console\nls\n```\n"])
def test_no_block_is_passed_over_in_silence(block: str) -> None:
    with pytest.raises(ValueError, match=r"page\.md:1"):
        read_steps(block, "page.md")

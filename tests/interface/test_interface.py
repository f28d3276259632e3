"""Later versions keep what tests/interface/ lists, and the man page and completion show it."""

import os
import pty
import re
import select
import subprocess

import pytest

import offered
from support import BUILD, ROOT, TIMEOUT, execute, require

MAN_PAGE = BUILD / "share/man/man1/nestprof.1"
BASH_COMPLETION = BUILD / "share/bash-completion/completions/nestprof"
BASH_PACKAGE = "/usr/share/bash-completion/bash_completion"
PROFILE = offered.FIXTURES / "flame.nprof"


def listed(name):
    """Each release has a folder, with what it added."""
    lists = ROOT.glob(f"tests/interface/*/{name}.txt")
    lines = [line for path in lists for line in path.read_text().splitlines()]
    return {line for line in lines if line and not line.startswith("#")}


@pytest.mark.parametrize("name", offered.LISTS)
def test_the_interface_is_the_listed_one(nestprof, name):
    found = offered.LISTS[name](nestprof)
    removed, added = sorted(listed(name) - found), sorted(found - listed(name))
    assert not removed, "Users depend on these, so bring them back:\n" + "\n".join(removed)
    assert not added, f"Promise these in the next release's {name}.txt:\n" + "\n".join(added)


def test_what_was_released_is_unchanged():
    """Its lists and its fixtures. A later release adds a folder to each, and a SHA256SUMS."""
    releases = list(ROOT.glob("tests/interface/*/SHA256SUMS"))
    assert releases
    execute(["sha256sum", "--check", "--quiet", *releases], cwd=ROOT / "tests", stdout=2)


def test_the_man_page_renders_without_warnings():
    for device in ("utf8", "ps"):
        done = execute([require("groff"), "-man", "-ww", "-z", f"-T{device}", MAN_PAGE])
        assert done.stderr == ""
    summary = execute([require("lexgrog"), MAN_PAGE]).stdout
    assert '"nestprof - find where a scientific or MPI program spends its time"' in summary


def test_the_man_page_has_all_that_help_has(nestprof):
    env = {"MANWIDTH": 1000, "LC_ALL": "C.UTF-8", "COLUMNS": 1000}
    page = execute([require("man"), "--warnings", "--local-file", MAN_PAGE], env=env)
    assert page.stderr == ""
    text = " ".join(page.stdout.split())
    for command in offered.commands(nestprof):
        for line in nestprof("help", command, env=env).stdout.splitlines():
            if line.startswith(("  ", "usage: ")):
                assert " ".join(line.removeprefix("usage: ").split()) in text
    assert set(re.findall(r"NESTPROF_\w+", text)) <= listed("settings")


SETUP = {
    "bash": f"source {BASH_COMPLETION}",
    "bash-completion": f"source {BASH_PACKAGE}; source {BASH_COMPLETION}",
    "zsh": f"fpath=({BUILD}/share/zsh/site-functions $fpath); autoload compinit; compinit -u -D",
}


def type_into_shell(shell, folder, lines):
    """Types each line at a prompt, and returns the arguments that nestprof would have got."""
    command = [require("zsh"), "-f"] if shell == "zsh" else ["bash", "--norc"]
    ours, theirs = pty.openpty()
    env = {"PATH": f"{folder}/tools:{os.defpath}", "HOME": str(folder), "TERM": "vt100"}
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], theirs)
    record = """nestprof() { echo "$*" >>~/.typed; }; PS1='rea''dy> '"""
    with subprocess.Popen(command, cwd=folder, env=env, start_new_session=True, **streams) as child:
        try:
            for number, line in enumerate([f"{SETUP[shell]}; {record}", *lines]):
                os.write(ours, f"{line}\necho done-$(({number}))\n".encode())
                shown = b""
                while not re.search(rb"done-%d\s.*ready> " % number, shown, re.DOTALL):
                    assert select.select([ours], [], [], TIMEOUT)[0], shown
                    shown += os.read(ours, 4096)
        finally:
            child.kill()
            os.close(ours)
            os.close(theirs)
    return (folder / ".typed").read_text().splitlines()


COMPLETIONS = {
    "timer\t": "timers",
    "help conv\t": "help convert",
    "top --forma\tj\t": "top --format json",
    "top --format=ma\t": "top --format=markdown",
    "top --format=csv --full\t": "top --format=csv --full-names",
    "top --match a::b --no-i\t": "top --match a::b --no-inline",
    "top sol\t": "top solver.nprof",
    "top --match sol\t": "top --match sol",
    "top --search-path s\tx": "top --search-path sources/x",
    "html -o sol\t": "html -o solver.nprof",
    "convert --to spee\t": "convert --to speedscope",
    "run --clock w\t--with gp\t": "run --clock wall --with gperftools",
    "run --label a=b --no-m\t": "run --label a=b --no-mpi",
    "run -q -o out my-unusual-t\t": "run -q -o out my-unusual-tool",
    "run -- my-unusual-t\tsol\t": "run -- my-unusual-tool solver.nprof",
    "run my-unusual-tool --no-m\t": "run my-unusual-tool --no-m",
}


@pytest.mark.parametrize("shell", SETUP)
def test_tab_completes(tmp_path, shell):
    if shell == "bash-completion":
        require(BASH_PACKAGE)
    (tmp_path / "solver.nprof").touch()
    (tmp_path / "sources").mkdir()
    (tmp_path / "tools").mkdir()
    (tmp_path / "tools" / "my-unusual-tool").touch(0o755)
    typed = type_into_shell(shell, tmp_path, [f"nestprof {keys}" for keys in COMPLETIONS])
    # Zsh joins a value to its flag.
    wanted = [line.replace("=", " ") for line in COMPLETIONS.values()]
    assert [line.replace("=", " ") for line in typed] == wanted


def test_zsh_understands_the_options_of_every_command(nestprof, tmp_path):
    commands = offered.commands(nestprof)
    typed = type_into_shell("zsh", tmp_path, [f"nestprof {name} --hel\t" for name in commands])
    assert typed == [f"{name} --help" for name in commands]


def bash_offers(*words):
    script = (
        'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _nestprof; echo "${COMPREPLY[*]}"'
    )
    return execute(["bash", "-c", script, BASH_COMPLETION, "nestprof", *words]).stdout.split()


def test_bash_offers_every_option(nestprof):
    for command in offered.commands(nestprof):
        flags = [long for _, long, _ in offered.options(nestprof, command)]
        assert bash_offers(command, "--") == [*flags, "--help"]


@pytest.mark.parametrize(
    "command, flag",
    [("top", "--stat"), ("top", "--by"), ("top", "--format"), ("convert", "--to")]
    + [("run", "--clock"), ("run", "--with")],
)
def test_the_values_offered_are_those_that_are_accepted(nestprof, command, flag):
    """Completion takes them from the help, and the error from the parser."""
    refusal = nestprof(command, flag, "?", "true" if command == "run" else PROFILE).stderr
    accepted = re.search(r"(?:one of|are) ([\w, -]+)", refusal)[1].split(", ")
    assert sorted(bash_offers(command, flag, "")) == sorted(accepted)

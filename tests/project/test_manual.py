"""The manual's links lead somewhere, and its commands use options that exist."""

import re

import offered
from support import ROOT

README = ROOT / "README.md"
MANUAL = sorted((ROOT / "docs").glob("*.md"))
PAGES = [README, ROOT / "CHANGELOG.md", *MANUAL]


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)


def links(page):
    """(file, anchor or "") of each link that stays in the tree."""
    text = re.sub(r"`[^`\n]*`", "", prose(page))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    titles = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def test_every_link_leads_somewhere():
    broken = [
        f"{page.name}: {target.name}#{anchor}"
        for page in PAGES
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_the_readme_lists_every_page():
    assert set(MANUAL) - {target for target, _ in links(README)} == set()


def flags_given(command, words):
    if command == "run":  # what follows `--with` or the program's name is not ours
        words = re.match(r"(?: (?!--with)-\S+(?: [^- ]\S*)?)*", words)[0]
    return re.findall(r" (--[a-z][a-z-]*)", words)


def test_commands_use_options_that_exist(nestprof):
    commands = offered.commands(nestprof)
    line = re.compile(rf"\bnestprof ({'|'.join(commands)})\b([^`\n#|]*)")
    used = {
        f"{command} {flag}"
        for page in PAGES
        for command, words in line.findall(page.read_text())
        for flag in flags_given(command, words)
    }
    assert "run --rate" in used and "top --metric" in used
    assert used - {flag.removesuffix(" VALUE") for flag in offered.flags(nestprof)} == set()


def test_the_page_of_run_has_all_its_options(nestprof):
    page = (ROOT / "docs" / "run.md").read_text()
    options = offered.options(nestprof, "run")
    absent = [flag for short, flag, _ in options if f"`{short or flag}" not in page]
    assert absent == ["--rank-of"]  # internal

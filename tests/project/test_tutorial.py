"""The tutorial's own commands, typed into one shell, on shortened copies of its examples."""

import re

from support import BUILD, ROOT, execute

TUTORIAL = (ROOT / "docs" / "tutorial.md").read_text()
SHORTER = {
    "flame.c": ("STEPS = 400", "STEPS = 40"),
    "pairs.c": ("STEPS = 40", "STEPS = 4"),
    "in.imbalanced": ("steps index 200", "steps index 20"),
}
OVERSUBSCRIBE = {
    "OMPI_MCA_rmaps_base_oversubscribe": 1,
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
}


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", TUTORIAL, re.M | re.S)


def make_source_tree(tree):
    (tree / "build").mkdir()
    (tree / "examples").mkdir()
    (tree / "include").symlink_to(ROOT / "include")
    for folder in ("bin", "lib"):
        (tree / "build" / folder).symlink_to(BUILD / folder)
    for name, (long, short) in SHORTER.items():
        text = (ROOT / "examples" / name).read_text()
        assert long in text
        (tree / "examples" / name).write_text(text.replace(long, short))


def test_its_commands_find_and_fix_the_imbalance(nestprof, require, tmp_path):
    for tool in ("mpicc", "mpirun", "lmp"):
        require(tool)
    make_source_tree(tmp_path)
    commands = re.findall(r"^\$ ((?:.*\\\n)*.*)", "".join(blocks("console")), re.M)
    script = "\n".join(commands)
    output = execute(["bash", "-exc", script], cwd=tmp_path, env=OVERSUBSCRIBE).stdout

    before, after = re.findall(r"mean temperature .*", output)
    assert before == after
    assert "Rank 1 is late" in output
    assert re.search(r"region +energy \(pairs.c:14\)", output)
    assert "heat[i] += 1e-5 * exp" in output
    folder = tmp_path / "build" / "tutorial"
    assert (folder / "before.html").exists()

    # The load on the machine decides the times, so the fixes are seen in the work that they move.
    def flops_of_rank_1(profile):
        return nestprof.json("top", folder / profile, "--metric", "flops", "--rank", 1)["total"]

    assert flops_of_rank_1("after.nprof") < flops_of_rank_1("before.nprof") / 2
    assert "Balancing" in (folder / "log.lammps").read_text()


def test_it_quotes_the_example_as_it_is():
    (quoted,) = blocks("c")
    assert quoted in (ROOT / "examples" / "flame.c").read_text()

"""Libraries that RTLD_DEEPBIND or dlmopen hide from preloading are sampled, and bind as alone."""

import re

import pytest

from scenarios import assert_times_match, measured

ways = pytest.mark.parametrize("way", ["deep", "namespace"])


@pytest.fixture
def plugin(build_program):
    return build_program("isolated_plugin.c", "-Wl,-z,lazy", shared=True)


@pytest.fixture
def host(build_program, plugin):
    """It finds the plugin by a RUNPATH, which serves no other caller of dlopen."""
    flags = ["-rdynamic", f"-Wl,--enable-new-dtags,-rpath,{plugin.parent}", "-ldl"]
    return build_program("isolated_host.c", flags)


def assert_sampled_whole(nestprof, run):
    assert_times_match(nestprof, run)
    assert "[broken stack]" not in nestprof.rows(run)
    assert "behind the sampler" not in nestprof.warnings(run)


@ways
@pytest.mark.parametrize(("binding", "find_object"), [("now", 1), ("lazy", 0)])
def test_their_threads_are_sampled(nestprof, host, plugin, way, binding, find_object):
    env = {"NESTPROF_FIND_OBJECT": find_object}
    run = nestprof.record(host, way, binding, plugin.name, "run_threads", env=env)
    assert_sampled_whole(nestprof, run)


@ways
def test_origin_is_the_callers(nestprof, host, plugin, way):
    name = f"$ORIGIN/../{plugin.parent.name}/{plugin.name}"
    assert_sampled_whole(nestprof, nestprof.record(host, way, "now", name, "run_threads"))


def test_a_deeply_bound_library_shares_the_signal_and_stays_in_the_run(nestprof, host, plugin):
    env = {"PLUGIN_STARTS_EARLY": 1, "PLUGIN_BLOCKS": 1}
    run = nestprof.record(host, "deep", "now", plugin, "take_signal_and_exec", env=env)
    assert "in_early_thread" in run.stdout
    assert_sampled_whole(nestprof, run)
    assert nestprof.json("info", run)["complete"]


@pytest.mark.parametrize("clock", ["cpu", "wall"])
def test_a_thread_that_is_missed_gets_a_warning(nestprof, host, plugin, clock):
    command = [host, "namespace", "now", plugin, "run_threads"]
    run = nestprof.record(*command, options=["--clock", clock], env={"PLUGIN_STARTS_EARLY": 1})
    warnings = nestprof.warnings(run)
    said = re.search(r"behind the sampler's back used (\d+) ms", warnings)
    assert int(said[1]) / 1000 == pytest.approx(measured(run)["in_early_thread"], rel=0.1)

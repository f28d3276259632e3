"""The text that perf script, perf stat and perf report write, in their many layouts."""

import json
from collections import Counter

import pytest

import support

BUSY = """
volatile double sum;
void heavy(void) { for (int i = 0; i < 12000000; i++) sum += i; }
void light(void) { for (int i = 0; i < 4000000; i++) sum += i; }
int main(void) { heavy(); light(); return 0; }
"""


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "file").write_text(text)
        return "file"

    return save


def perf(*arguments, **options):
    return support.execute([support.require("perf"), *arguments], **options)


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    """A perf.data, and each function's own seconds by perf's count."""
    folder = tmp_path_factory.mktemp("perf")
    program, data = folder / "busy 2", folder / "perf.data"
    support.execute(["cc", "-O0", "-xc", "-", "-o", program], input=BUSY)
    options = ["-qNg", "-e", "cpu-clock:u", "-d", "--sample-cpu", "-k", "mono", "-o", data]
    if perf("record", *options, program, check=False).returncode:
        pytest.skip("perf may not record here")
    seconds = Counter()
    for line in perf("script", "-i", data, "-G", "-F", "period,ip,sym").stdout.splitlines():
        seconds[line.split()[2]] += int(line.split()[0]) * 1e-9
    return data, seconds


def counters(info):
    return {counter["name"]: counter["value"] for counter in info["counters"]}


def warned(view, words):
    return any(words in warning for warning in view["warnings"])


@pytest.mark.parametrize("stacks", [[], ["-G"]])
@pytest.mark.parametrize(
    "fields",
    [
        "+misc,+tod",
        "+addr",
        "+flags",
        "comm,period,event,ip,sym,dso",
        "comm,tid,period,event,ip,sym",
        "comm,pid,tid,cpu,misc,period,event,ip,sym,dso",
        "time,period,event,ip,sym",
        "period,event,ip,sym,dso",
        "comm,tid,time,period,ip,sym,dso",
        "comm,period,ip,sym,dso",
        "period,ip,sym,dso",
    ],
)
def test_script_keeps_the_period_in_every_layout(nestprof, saved, recorded, fields, stacks):
    data, seconds = recorded
    text = perf("script", "-i", data, "-F", fields, "--show-task-events", *stacks).stdout
    top = nestprof.json("top", saved(text))
    has_event = "event" in fields or "+" in fields
    scale = 1 if has_event else 1e9
    assert top["total"] == pytest.approx(seconds.total() * scale)
    assert nestprof.rows("file")["heavy"]["self"] == pytest.approx(seconds["heavy"] * scale)
    assert len(top["warnings"]) == (not has_event)


def test_script_says_when_a_number_could_be_the_period(nestprof, saved):
    top = nestprof.json("top", saved("prog 7 300 cycles:\n\t10 f (/p)\n"))
    assert top["total"] == 1 and warned(top, "Line 1 is ambiguous") and warned(top, "no period")


@pytest.mark.parametrize(
    ("little", "big", "both"),
    [
        ("cpu_atom/cycles/P", "cpu_core/cycles/P", "cycles:P"),
        ("cpu_atom/cycles:u/", "cpu_core/cycles:u/", "cycles:u"),
        ("armv8_cortex_a53/cycles/", "armv8_cortex_a72/cycles/", "cycles"),
    ],
)
def test_core_types_are_added_up(nestprof, saved, little, big, both):
    parts = [(little, 2, "startup"), (big, 98, "solve"), ("page-faults", 5, "touch")]
    script = "".join(f"p 1 1.0: {n} {event}:\n\t10 {name} (/p)\n\n" for event, n, name in parts)
    report = "".join(
        f"# Samples: {n}  of event '{event}'\n# Event count (approx.): {n}\n"
        f"# Overhead  Symbol\n   100.00%  [.] {name}\n"
        for event, n, name in parts
    )
    for text in (script, report):
        top = nestprof.json("top", saved(text))
        assert (top["metric"], top["total"]) == (both, 100)
        assert {row["name"]: row["self"] for row in top["rows"]} == {"solve": 98, "startup": 2}
        assert warned(top, f"{little}, {big}")
        assert "page-faults" in nestprof("report", "file", check=True).stdout
        assert nestprof.json("top", "file", "--metric", little)["total"] == 2


BANNER = " Performance counter stats for 'system wide':\n\n"
END = "\n       0.500000000 seconds time elapsed\n"
HEADING = "#           time socket cpus             counts unit events\n"
# Each has 1,234.5 ms of task-clock and 3,000 cycles.
STATS = {
    "decimal commas": "1234,50,msec,task-clock,1,21%,12,100,00,0,CPUs utilized\n"
    "3000,,cycles,0,00%,12,100,00,2,GHz\n,,,,,0,5,stalled cycles per insn\n",
    "semicolons": "1234,50;msec;task-clock;12;100,00;;\n3000;;cycles;12;100,00;;\n",
    "French": BANNER + "  1\u202f234,50 msec task-clock\n  3 000      cycles\n" + END,
    "CPUs": BANNER + "CPU0   1,000.00 msec task-clock\nCPU1   234.50 msec task-clock\n"
    "CPU0   3,000      cycles  # 1 GHz\nCPU0      # 0.5 stalled\nCPU1  <not counted>  cycles\n"
    + END,
    "caches": BANNER + "S0-D0-L3-ID0   4   1234.50 msec task-clock\n"
    "S0-D0-L3-ID0   4   1000      cycles\nS1-D1-L3-ID1   4   2000      cycles\n" + END,
    "threads": BANNER + "  io pool 2-17   1234.50 msec task-clock\n"
    "  io pool 2-17   1000      cycles\n  a-b#1-18   2000      cycles\n" + END,
    "sockets as CSV": "S0,16,1234,50,msec,task-clock,12,100,00,,\n"
    "S0,16,2952,,cycles,12,100,00,,\nS1,16,48,,cycles,12,100,00,,\n",
    "intervals and summary": HEADING + "  1.000000001 S0  2  1234.50 msec task-clock\n"
    "  1.000000001 S0  2  1000      cycles\n  2.000000001 S0  2  2000      cycles\n"
    f"{BANNER}S0  2  3000      cycles\n{END}",
    "JSON with decimal commas": '{"cpu" : "0", "counter-value" : "1234,500000", "unit" : "msec", '
    '"event" : "task-clock", "pcnt-running" : 100,00, "metric-value" : 0,5}\n'
    '{"cpu" : "0", "counter-value" : "3000,000000", "unit" : "", "event" : "cycles", }\n'
    '{"cpu" : "0", "metric-value" : 0,5, "metric-unit" : "stalled"}\n',
}


@pytest.mark.parametrize("layout", STATS)
def test_stat_layouts(nestprof, saved, layout):
    info = nestprof.json("info", saved(STATS[layout]))
    found = {name: value for name, value in counters(info).items() if name != "time elapsed"}
    assert found == pytest.approx({"task-clock": 1.2345, "cycles": 3000})
    assert info["warnings"] == []


@pytest.mark.parametrize("style", [[], ["-x,"], ["-x;"]])
@pytest.mark.parametrize("mode", [[], ["-r", "2"], ["-I", "10"], ["-I", "10", "--summary"]])
def test_stat_of_the_real_perf(nestprof, saved, recorded, style, mode):
    events = "{task-clock,page-faults},{task-clock,software/config=2,period=100/}"
    program = recorded[0].with_name("busy 2")
    info = nestprof.json("info", saved(perf("stat", *style, *mode, "-e", events, program).stderr))
    by_stem = {name.split(":")[0].split("/")[0]: value for name, value in counters(info).items()}
    assert by_stem["page-faults"] == pytest.approx(by_stem["software"], abs=2)
    assert by_stem["task-clock"] > 0
    assert len(info["warnings"]) == 1 and warned(info, "more than once")


def test_stat_counts_once_what_perf_prints_twice(nestprof, saved):
    lines = [f"CPU{cpu}  500 ns   duration_time\n" for cpu in (0, 1)]
    lines += [f"CPU0  {value}      cycles\n" for value in ("<not counted>", 70, 71)]
    found = counters(nestprof.json("info", saved(BANNER + "".join(lines) + END)))
    assert (found["cycles"], found["duration_time"]) == pytest.approx((70, 5e-7))


def test_stat_keeps_core_types_and_cgroups_apart(nestprof, saved):
    text = "  10      cpu_core/cycles/  # 1 GHz  (99.00%)\n  20      cpu_atom/cycles/   (0.50%)\n"
    text += "  30      faults     web\n  40      faults     db\n"
    info = nestprof.json("info", saved(BANNER + text + END))
    expected = {"cpu_core/cycles/": 10, "cpu_atom/cycles/": 20, "faults web": 30, "faults db": 40}
    assert counters(info) == {**expected, "time elapsed": 0.5}
    assert warned(info, "as little as 0.50%")


def test_stat_adds_intervals_of_json(nestprof, saved):
    line = {"counter-value": "5.000000", "unit": "", "event": "cycles"}
    lines = [{"interval": 1.0, **line}, {"interval": 2.0, **line}, line]
    info = nestprof.json("info", saved("".join(json.dumps(line) + "\n" for line in lines)))
    assert counters(info) == {"cycles": 10}


@pytest.mark.parametrize("order", [1, -1])
def test_stat_tells_of_an_unreadable_line_at_either_end(nestprof, saved, order):
    lines = ["5,,cycles,12,100.00,,\n", "5x,,faults,12,100.00,,\n"][::order]
    assert warned(nestprof.json("info", saved("".join(lines))), "Left out 1 line")


def test_stat_without_counts_is_an_error(nestprof, saved):
    done = nestprof("info", saved(BANNER))
    assert done.returncode == 2 and "has no counts" in done.stderr


@pytest.mark.parametrize(
    "options",
    [
        "--children",
        "--no-children",
        "--children -n --show-total-period",
        "--no-children -g folded -n",
        "--children -g fractal --sort sym,dso,pid",
        "--no-children -g flat --sort cpu,sym",
        "--children -t , -n",
        "--no-children -g none -t ; --show-total-period",
        "--no-children -v --showcpuutilization",
    ],
)
def test_report_agrees_with_the_samples(nestprof, saved, recorded, options):
    data, seconds = recorded
    top = nestprof.json(
        "top", saved(perf("report", "--stdio", "-i", data, *options.split()).stdout)
    )
    rows, exact = nestprof.rows("file"), "period" in options
    assert top["total"] == pytest.approx(seconds.total())
    for name in ("heavy", "light"):
        slack = 1e-12 if exact else top["total"] * 1e-3
        assert rows[name]["self"] == pytest.approx(seconds[name], abs=slack)
    if "--children" in options:
        assert rows["main"]["total"] >= 0.99 * (seconds["heavy"] + seconds["light"])
    else:
        assert rows["heavy"]["total"] is None
    assert warned(top, "Amounts are worked out from percentages") != exact
    assert not warned(top, "Left out") and not warned(top, "add up to")


TITLE = "# Samples: 1K of event 'cycles'\n# Event count (approx.): 123456789\n"


def test_report_gives_no_more_than_it_knows(nestprof, saved):
    text = "# Children      Self  Command  Symbol\n"
    text += "    60.00%    10.00%  a        [.] f\n    30.00%    20.00%  b        [.] f\n"
    text += "    50.00%     5.00%  a        [.] g\n    50.00%     5.00%  a        [.] g\n"
    rows = nestprof.rows(saved(TITLE + text))
    assert (rows["f"]["self"], rows["f"]["total"]) == (37_040_000, 111_110_000)
    assert rows["g"]["total"] is None  # two overloads, of which one may call the other
    assert warned(nestprof.json("top", "file"), "add up to 40.0%")


def test_report_of_a_group_stays_in_percent(nestprof, saved):
    text = TITLE.replace("event 'cycles'", "events 'anon group { cycles, faults }'")
    text += "#         Overhead  Symbol\n    75.00%  10.00%  [.] f\n    25.00%  90.00%  [k] g\n"
    top = nestprof.json("top", saved(text), "--metric", "faults")
    assert (top["unit"], top["total"], top["rows"][0]["self"]) == ("percent", 100, 90)


@pytest.mark.parametrize(
    ("rest", "cause"), [("", "no rows"), ("# Overhead  Command / Symbol\n", "--hierarchy")]
)
def test_report_that_cannot_be_read_names_the_cause(nestprof, saved, rest, cause):
    done = nestprof("top", saved(TITLE + rest))
    assert done.returncode == 2 and cause in done.stderr


def test_text_quoted_in_a_mail(nestprof, saved):
    def quoted(text):
        return saved("You wrote:\n" + "".join(">>   " + line for line in text.splitlines(True)))

    assert counters(nestprof.json("info", quoted(STATS["CPUs"])))["cycles"] == 3000
    assert nestprof.rows(quoted(TITLE + "# Period  Symbol\n    12  [.] f\n"))["f"]["self"] == 12


def test_report_with_an_empty_event_and_remarks_on_symbols(nestprof, saved):
    heading = "# Children      Self  Command  Symbol  IPC   [IPC Coverage]\n"
    text = "# Samples: 0  of event 'dummy:u'\n# Event count (approx.): 0\n" + heading
    text += "# Events: 1K cycles\n" + heading
    text += "".join(f"    50.00%    50.00%  {name}  [.] f   -      -\n" for name in "ab")
    top = nestprof.json("top", saved(text))
    assert (top["metric"], top["rows"][0]["total"]) == ("cycles", 100)

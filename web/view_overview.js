// The first view: the budget, what to change, hot spots, and where the cost goes.

const DIAGNOSES_SHOWN = 3;
const HOT_SPOTS = 10;
const WAITING_ROWS = 4;
const SMALLEST_HOT_SPOT = 0.02; // of the hottest

/**
 * @param {Profile} profile
 * @param {Tab[]} tabs
 */
function diagnosesCard(profile, tabs) {
    const { diagnoses, remarks } = profile.data;
    const cures = diagnoses.filter(({ kind }) => kind !== "hot-spot");
    /** @param {Diagnosis} finding */
    const linkOf = (finding) => linkTo(tabs, evidenceOf(profile, tabs, finding));
    const verdicts = remarks.map((remark) =>
        element("li", { "data-kind": remark.kind }, ...withCode(remark.text), " ", linkOf(remark)),
    );
    const items = (cures.length > 0 ? cures : diagnoses).map((diagnosis) => {
        const { kind, seconds, text, advice } = diagnosis;
        const saving =
            seconds === null
                ? [element("small", {}, kind.replace("-", " "))]
                : [element("small", {}, "could save"), inSeconds(seconds)];
        return element(
            "li",
            { "data-kind": kind },
            element("div", { class: "saving" }, ...saving),
            element(
                "div",
                {},
                element("p", {}, ...withCode(text)),
                advice && element("p", { class: "advice" }, ...withCode(advice)),
            ),
            linkOf(diagnosis),
        );
    });
    /** @param {HTMLElement[]} some */
    const list = (some) => some.length > 0 && element("ol", { class: "diagnoses" }, ...some);
    const rest = items.splice(DIAGNOSES_SHOWN);
    return (
        items.length + remarks.length > 0 &&
        card(
            cures.length > 0 ? "What to change" : "Findings",
            "",
            list(items),
            rest.length > 0 &&
                element("details", {}, element("summary", {}, `${rest.length} smaller`), list(rest)),
            verdicts.length > 0 && element("ul", { class: "sentences remarks" }, ...verdicts),
        )
    );
}

/**
 * @param {ProfileData} data
 * @param {Tab[]} tabs
 */
function killCard({ memory_kill: kill }, tabs) {
    if (!kill) return null;
    const link = linkTo(tabs, { view: "memory" });
    const words = element("div", { class: "kill" }, ...withCode(kill), " ", link);
    return card("Out of memory", "", words);
}

/** @param {ProfileData} data */
function headline(data) {
    const { run, samples, budget } = data;
    const ofRun = run.ranks === run.run_ranks ? "" : ` of ${inCount(run.run_ranks)}`;
    const working = (run.ranks ?? 1) > 1 ? "Threads a rank" : "Threads";
    return tiles([
        ["Wall time", inSeconds(run.wall)],
        ["CPU time", inSeconds(run.cpu)],
        run.job_peak_memory && run.ranks === run.run_ranks
            ? ["Peak memory of the job", jobMemoryInWords(data)]
            : ["Peak memory", inBytes(run.peak_memory)],
        ["Ranks", inCount(run.ranks) + ofRun],
        budget ? [working, inCount(budget.threads)] : ["Threads", inCount(run.threads)],
        ["Samples", inCount(samples)],
    ]);
}

/**
 * @param {Profile} profile
 * @param {Tab[]} tabs
 * @returns {View}
 */
function overviewView(profile, tabs) {
    const { data } = profile;
    const { run, budget, own_cost: ownCost, warnings, functions, outline } = data;
    const key = functions.some((row) => row.self !== null) ? "self" : "total";
    const costly = data.hottest.filter((row) => row[key]);
    // Time that was not sampled is no place to look.
    const places = costly.filter((row) => !row.waits && !(data.samples && row.kind === "other"));
    const work = places
        .filter((row) => Number(row[key]) >= SMALLEST_HOT_SPOT * Number(places[0][key]))
        .slice(0, HOT_SPOTS);
    // A budget tells the other kinds of waiting better, since it leaves out idle helper threads.
    const waiting = costly
        .filter((row) => row.waits && (!budget || row.kind === "mpi"))
        .slice(0, WAITING_ROWS);
    /** @param {number} fn its figures here are those of no choice, and so must be there */
    const choose = (fn) =>
        profile.rowOf(fn) ? navigate({ ...readState(""), view: "functions", fn }) : selectFunction(fn);
    /** @type {(title: string, described: Described[], key: string, open?: typeof choose) => Table<Row>} */
    const tableOf = (title, described, key, open = choose) => {
        const columns = briefColumns(title, described, [key, `${key}_share`]);
        return new Table(columns, { idOf: (row) => row.id, choose: open });
    };
    const workTable = tableOf("Name", data.hottest_columns, key);
    const inside = data.hottest_columns.map((column) => ({
        ...column,
        title: column.unit === "share" ? "share" : "inside it",
    }));
    const waitingTable = tableOf(budget ? "MPI call" : "MPI or waiting", inside, key);
    waitingTable.element.classList.add("waiting");
    const outlineTable = data.outline_of_timers
        ? tableOf("Timer", data.outline_columns, "total", (fn) => openView("timers", fn))
        : tableOf("Name", data.outline_columns, "total");
    const outlineCaption = data.outline_of_timers
        ? "wall time, each with the timers inside it"
        : "each with what it calls";
    const tables = element(
        "div",
        { class: "pair" },
        work.length + waiting.length > 0 &&
            card(
                "Hot spots",
                profile.measure(),
                work.length > 0 && workTable.element,
                waiting.length > 0 && waitingTable.element,
            ),
        outline.length > 0 && card("Where it goes", outlineCaption, outlineTable.element),
    );
    return {
        parts: [
            killCard(data, tabs),
            headline(data),
            budget &&
                budget.wall > 0 &&
                budgetCard(budget, run.ranks, (part) => evidenceOfPart(profile, tabs, part)),
            diagnosesCard(profile, tabs),
            sentences("warnings", warnings),
            tables,
            sentences("notes", ownCost ? [ownCost] : []),
        ],
        update({ fn }) {
            workTable.show(work, fn);
            waitingTable.show(waiting, fn);
            outlineTable.show(outline, fn);
        },
    };
}

// The first view: findings, hot spots, and where the cost goes.

const HOT_SPOTS = 12;

/**
 * @param {Profile} profile
 * @returns {View}
 */
function overviewView(profile) {
    const { run, samples, findings, warnings, pruned, functions, outline } = profile.data;
    const key = functions.some((row) => row.self !== null) ? "self" : "total";
    const hottest = profile.data.hottest.filter((row) => row[key]).slice(0, HOT_SPOTS);
    /** @param {number} id */
    const choose = (id) => (profile.rowOf(id) ? openView("functions", id) : selectFunction(id));
    /** @type {(described: Described[], key: string) => Table<Row>} */
    const tableOf = (described, key) => {
        const columns = briefColumns("Name", described, [key, `${key}_share`]);
        return new Table(columns, { idOf: (row) => row.id, choose });
    };
    const hotTable = tableOf(profile.data.hottest_columns, key);
    const outlineTable = tableOf(profile.data.outline_columns, "total");
    const ofRun = run.ranks === run.run_ranks ? "" : ` of ${inCount(run.run_ranks)}`;
    const headline = tiles([
        ["Wall time", inSeconds(run.wall)],
        ["CPU time", inSeconds(run.cpu)],
        ["Peak memory", inBytes(run.peak_memory)],
        ["Ranks", inCount(run.ranks) + ofRun],
        ["Threads", inCount(run.threads)],
        ["Samples", inCount(samples)],
    ]);
    const tables = element(
        "div",
        { class: "pair" },
        hottest.length > 0 && card("Hot spots", profile.measure(), hotTable.element),
        outline.length > 0 &&
            card("Where it goes", "each with what it calls", outlineTable.element),
    );
    return {
        parts: [
            headline,
            sentences("warnings", warnings),
            findingsCard(findings),
            tables,
            sentences("notes", pruned),
        ],
        update({ fn }) {
            hotTable.show(hottest, fn);
            outlineTable.show(outline, fn);
        },
    };
}

// The first view: findings, hot spots, and where the cost goes.

const HOT_SPOTS = 12;

/**
 * @param {Profile} profile
 * @param {string} key
 * @param {string} title
 * @param {(row: Row) => Figure} value
 * @returns {Column<Row>[]}
 */
function costColumns(profile, key, title, value) {
    return [
        figureColumn(key, title, value, profile.format),
        shareColumn(`${key}_share`, `${title} %`, (row) => profile.shareOf(value(row))),
    ];
}

/**
 * @param {Profile} profile
 * @param {Row[]} rows
 * @param {"self" | "total"} key
 */
function overviewTable(profile, rows, key) {
    /** @type {Column<Row>[]} */
    const columns = [
        nameColumn("Name"),
        ...costColumns(profile, key, key === "self" ? "Self" : "Total", (row) => row[key]),
    ];
    /** @param {number} id */
    const choose = (id) => (profile.rowOf(id) ? openView("functions", id) : selectFunction(id));
    return new Table(knownColumns(rows, columns), { idOf: (row) => row.id, choose });
}

/**
 * @param {Profile} profile
 * @returns {View}
 */
function overviewView(profile) {
    const { run, samples, findings, warnings, pruned, functions, outline } = profile.data;
    const key = functions.some((row) => row.self !== null) ? "self" : "total";
    const ranking = profile.data.hottest ?? functions;
    const hottest = ranking.filter((row) => row[key]).slice(0, HOT_SPOTS);
    const hotTable = overviewTable(profile, hottest, key);
    const outlineTable = overviewTable(profile, outline, "total");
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

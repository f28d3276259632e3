// The page of `nestprof scale`: the plots, the runs, and where time is lost.

/** @param {ScaledRun[]} runs */
function runsCard(runs) {
    const threaded = runs.some((run) => run.workers !== run.ranks);
    /** @type {[Exclude<keyof ScaledRun, "name">, string, (value: Figure) => string][]} */
    const figures = [
        ["ranks", "Ranks", inCount],
        ["threads", "Threads", inCount],
        ["time", "Time", inSeconds],
        ["speedup", "Speed-up", inRatio],
        ["efficiency", "Efficiency", inPercent],
        ["serial_fraction", "Serial fraction", inPercent],
        ["imbalance", "Imbalance", inSeconds],
        ["communication", "Communication", inSeconds],
        ["extra_work", "Extra work", inSeconds],
        ["size", "Size", inCount],
        ["throughput", "Size per second", inCount],
    ];
    /** @type {Column<ScaledRun>[]} */
    const columns = figures
        .filter(([key]) => key !== "threads" || threaded)
        .map(([key, title, format]) => figureColumn(key, title, (run) => run[key], format));
    const table = new Table(knownColumns(runs, [nameColumn("Profile"), ...columns]));
    const split = runs.some((run) => run.imbalance !== null);
    const caption = split ? "imbalance, communication and extra work add up to the time lost" : "";
    return card("Runs", caption, table.show(runs).element);
}

/**
 * @param {ScaleData} data
 * @returns {View}
 */
function lossesView({ runs, rows }) {
    const most = largest(rows.map((row) => row.lost));
    /** @type {Column<Loss>[]} */
    const columns = [
        nameColumn("Name"),
        {
            key: "lost",
            title: "Lost against ideal",
            kind: "share loss",
            value: (row) => row.lost,
            cell: ({ lost }) => [
                bar([ratio(lost, most), "rise"]),
                element("span", {}, inSeconds(lost)),
            ],
        },
        ...runs.map((run, i) => {
            /** @param {Loss} row */
            const time = (row) => row.times[i];
            return figureColumn(`run${i}`, `On ${inCount(run.workers)}`, time, inSeconds);
        }),
    ];
    const table = new Table(columns, { sortedBy: "lost" });
    return searchableTable(table, rows, "Where the largest run loses time");
}

/**
 * @param {ScaleData} data
 * @returns {Page}
 */
function scalePage(data) {
    const build = () => {
        const losses = lossesView(data);
        const plots = element("div", { class: "card plots" }, svgElement(data.plots));
        const above = [...findingsOf(data), plots, runsCard(data.runs)];
        return { ...losses, parts: [...above, ...losses.parts] };
    };
    const tabs = [{ name: "scaling", title: "Scaling", build }];
    return { title: data.title, tabs, missing: [], warnings: data.warnings, names: new Map() };
}

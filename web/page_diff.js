// The page of `nestprof diff`: its views, and the table of changes.

/**
 * @param {Figure} value
 * @param {(value: Figure) => string} format
 */
function withSign(value, format) {
    if (!value) return format(value);
    return (value > 0 ? "+" : "−") + format(Math.abs(value));
}

/** @param {Figure} fraction */
const inSignedPercent = (fraction) => withSign(fraction, inPercent);

/**
 * A bar from the middle: right for a rise, left for a fall.
 * @param {Change} change
 * @param {number} most the change that fills one half
 */
function changeBar({ delta, significant }, most) {
    const half = Math.abs(ratio(delta, most) ?? 0) / 2;
    const rises = (delta ?? 0) > 0;
    const direction = rises ? "rise" : "fall";
    return bar([rises ? 0.5 : 0.5 - half, "gap"], [half, significant ? direction : "noise"]);
}

/**
 * @param {Change[]} rows
 * @param {(value: Figure) => string} format
 * @param {string} cost "self" or "total"
 * @returns {Column<Change>[]}
 */
function changeColumns(rows, format, cost) {
    const most = largest(rows.map(({ delta }) => Math.abs(delta ?? 0)));
    /** @param {Figure} value */
    const signed = (value) => withSign(value, format);
    /** @param {Figure} value */
    const either = (value) => (value === null ? UNKNOWN : `±${format(value)}`);
    const nested = rows.some((row) => row.depth > 0);
    /** @type {Column<Change>[]} */
    const columns = [
        nameColumn("Name", ({ status }) => status && element("mark", {}, status)),
        {
            key: "size",
            title: "Size of change",
            kind: "change",
            value: ({ delta }) => (delta === null ? null : Math.abs(delta)),
            cell: (row) => [changeBar(row, most)],
        },
        figureColumn("delta", `Change in ${cost}`, (row) => row.delta, signed),
        figureColumn("relative", "Change %", (row) => row.relative, inSignedPercent),
        figureColumn("noise", "Noise", (row) => row.noise || null, either),
        figureColumn("self_delta", "In self", (row) => (nested ? row.self_delta : null), signed),
        figureColumn("old", `Old ${cost}`, (row) => row.old, format),
        figureColumn("new", `New ${cost}`, (row) => row.new, format),
        figureColumn("from_calls", "More calls", (row) => row.from_calls, signed),
        figureColumn("from_speed", "Slower calls", (row) => row.from_speed, signed),
        figureColumn("old_calls", "Old calls", (row) => row.old_calls, inCount),
        figureColumn("new_calls", "New calls", (row) => row.new_calls, inCount),
    ];
    return knownColumns(rows, columns);
}

/**
 * @param {Change[]} rows
 * @param {(value: Figure) => string} format
 * @param {string} measure
 * @param {boolean} ofTotals
 * @returns {View}
 */
function changesView(rows, format, measure, ofTotals) {
    const table = new Table(changeColumns(rows, format, ofTotals ? "total" : "self"), {
        empty: rows.length ? undefined : "No row has changed, or none was chosen.",
        sortedBy: "size",
        attributesOf: (row) => ({ class: row.significant ? "significant" : "within-noise" }),
    });
    const cost = ofTotals ? "with all that each row calls" : "without what each row calls";
    const words = `Changes in ${measure}, ${cost}. Grey rows are within the noise.`;
    return searchableTable(table, rows, words);
}

/**
 * @param {DiffData} data
 * @returns {View}
 */
function diffOverview(data) {
    const format = formatterOf(data.unit);
    const changes = changesView(data.rows, format, printable(data.metric_words), data.of_totals);
    const headline = tiles([
        ["Old", format(data.old)],
        ["New", format(data.new)],
        ["Change", withSign(data.delta, format)],
        ["Change %", inSignedPercent(data.relative)],
        ["Beyond noise", data.significant ? "Yes" : "No"],
    ]);
    return { ...changes, parts: [headline, ...findingsOf(data), ...changes.parts] };
}

/**
 * @param {DiffData} data
 * @returns {Page}
 */
function diffPage(data) {
    const { title, tree, timers } = data;
    const byTimer = () => changesView(timers, inSeconds, "wall time", data.timers_of_totals);
    /** @type {[string, string, (() => View) | null][]} */
    const all = [
        ["changes", "Changes", () => diffOverview(data)],
        ["flame", "Flame graph", tree.length ? () => new DiffFlameView(data, tree) : null],
        ["timers", "Timers", timers.length ? byTimer : null],
    ];
    const views = tabsAmong(all, (name) =>
        name === "flame"
            ? "It needs whole call paths with a cost, in every profile."
            : "Timers are compared beside samples, if every profile has both and none of " +
              "`--metric`, `--under` and `--exclude` is given.",
    );
    return { title, ...views, warnings: data.warnings, names: new Map() };
}

// Who sends how much to whom: a matrix of ranks, the largest pairs, and the sizes of messages.

const MOST_MATRIX_LABELS = 8;
const FAINTEST_CELL = 0.2; // so that any traffic can be told from none

/** @typedef {{messages: number, bytes: number}} Volume */
/** @typedef {Volume & {from: number, to: number}} RankPair */
/** @typedef {{up_to: number, messages: number}} SizeCount */

/**
 * @typedef {object} Traffic
 * @property {Volume} total
 * @property {Volume} unlisted
 * @property {Volume} outside
 * @property {number} pair_count
 * @property {RankPair[]} pairs the largest
 * @property {SizeCount[]} sizes
 * @property {number} bin_width ranks in a row or column of the matrix
 * @property {number} last_rank
 * @property {RankPair[]} cells between bins
 */

/** @param {number} count */
function inMessages(count) {
    return `${inCount(count)} message${count === 1 ? "" : "s"}`;
}

/**
 * @param {Traffic} traffic
 * @param {RankPair} cell
 */
function cellInWords({ bin_width: width, last_rank: lastRank }, { from, to, messages, bytes }) {
    /** @param {number} bin */
    const ranks = (bin) => {
        const [first, last] = [bin * width, Math.min((bin + 1) * width - 1, lastRank)];
        return first === last ? `rank ${first}` : `ranks ${first}–${last}`;
    };
    return `From ${ranks(from)} to ${ranks(to)}: ${inBytes(bytes)} in ${inMessages(messages)}`;
}

/** @param {Traffic} traffic */
function matrixAxes({ bin_width: width, last_rank: lastRank }) {
    const bins = Math.floor(lastRank / width) + 1;
    const step = 2 ** Math.max(0, Math.ceil(Math.log2(bins / MOST_MATRIX_LABELS)));
    const axes = ["senders", "receivers"].map((kind) => {
        const labels = Array.from({ length: Math.ceil(bins / step) }, (_, i) => {
            const label = element("span", {}, String(i * step * width));
            label.style.setProperty("--place", String((i * step + 0.5) / bins));
            return label;
        });
        return element("div", { class: kind, "aria-hidden": "true" }, ...labels);
    });
    return { bins, axes };
}

/** @param {Traffic} traffic */
function matrixCard(traffic) {
    const { bins, axes } = matrixAxes(traffic);
    const hint = "Point at a cell for its figures.";
    const reading = element("p", { class: "reading hint" }, hint);
    const scale = element("span", { class: "hint" });
    const patches = traffic.cells.map((cell) => {
        const words = cellInWords(traffic, cell);
        const patch = element("i", { role: "img", "aria-label": words });
        patch.style.gridArea = `${cell.from + 1} / ${cell.to + 1}`;
        patch.addEventListener("pointerenter", () => setChildren(reading, [words]));
        patch.addEventListener("pointerleave", () => setChildren(reading, [hint]));
        return patch;
    });
    const cells = element("div", { class: "cells" }, ...patches);
    const matrix = element("div", { class: "matrix" }, ...axes, cells);
    matrix.style.setProperty("--bins", String(bins));
    /** @type {(keyof Volume)[]} */
    const measures = ["bytes", "messages"];
    const choices = measures.map((name) => button(capitalised(name), () => colourBy(name)));
    /** @param {keyof Volume} measure */
    function colourBy(measure) {
        const most = largest(traffic.cells.map((cell) => cell[measure]));
        traffic.cells.forEach((cell, i) => {
            const heat = FAINTEST_CELL + (1 - FAINTEST_CELL) * (ratio(cell[measure], most) ?? 0);
            patches[i].style.setProperty("--heat", String(heat));
        });
        choices.forEach((choice, i) =>
            choice.setAttribute("aria-pressed", String(measures[i] === measure)),
        );
        setChildren(scale, [`Full colour is ${formatterOf(measure)(most)}`]);
    }
    colourBy("bytes");
    const groups = traffic.bin_width > 1 ? `, in groups of ${inCount(traffic.bin_width)}` : "";
    return card(
        "Matrix",
        `senders down, receivers across${groups}`,
        element("div", { class: "toolbar" }, element("div", { class: "switch" }, ...choices), scale),
        matrix,
        reading,
    );
}

/**
 * A figure with a bar against the largest.
 * @template Item
 * @param {keyof Volume} measure
 * @param {(row: Item) => number} value
 * @param {Item[]} rows
 * @returns {Column<Item>}
 */
function volumeColumn(measure, value, rows) {
    const column = figureColumn(measure, capitalised(measure), value, formatterOf(measure));
    return withBars(column, largest(rows.map(value)));
}

/** @param {RankPair[]} pairs */
function pairTable(pairs) {
    /** @type {Column<RankPair>[]} */
    const columns = [
        figureColumn("from", "From", (row) => row.from, String),
        figureColumn("to", "To", (row) => row.to, String),
        figureColumn("messages", "Messages", (row) => row.messages, inCount),
        figureColumn("mean", "Mean size", (row) => Math.round(row.bytes / row.messages), inBytes),
        volumeColumn("bytes", (row) => row.bytes, pairs),
    ];
    return new Table(columns, { sortedBy: "bytes" });
}

/** @param {SizeCount[]} sizes */
function sizesCard(sizes) {
    /** @type {Column<SizeCount>[]} */
    const columns = [
        figureColumn("up_to", "Up to", (row) => row.up_to, inBytes),
        volumeColumn("messages", (row) => row.messages, sizes),
    ];
    return card("Sizes", "", new Table(columns).show(sizes).element);
}

/** @param {Traffic} traffic */
function trafficNotes({ unlisted, outside }) {
    /** @type {(part: Volume, whither: string) => string[]} */
    const note = ({ messages, bytes }, whither) =>
        messages ? [`In no pair: ${inBytes(bytes)} in ${inMessages(messages)} to ${whither}.`] : [];
    return sentences("notes", [
        "Pairs and sizes are of whole ranks over the whole run, without collectives and one-sided calls.",
        ...note(unlisted, "more peers than a rank has room to list"),
        ...note(outside, "processes outside the sender's `MPI_COMM_WORLD`"),
    ]);
}

/**
 * @param {Profile} profile
 * @param {Traffic & Lateness} traffic
 * @returns {View}
 */
function messagesView(profile, traffic) {
    const { total, pairs, pair_count: pairCount, sizes } = traffic;
    const table = pairTable(pairs);
    const waits = lateWaitTable(profile);
    const headline = tiles([
        ["Sent point to point", inBytes(total.bytes)],
        ["Messages", inCount(total.messages)],
        ["Pairs of ranks", inCount(pairCount)],
    ]);
    const caption = pairs.length < pairCount ? `the ${inCount(pairs.length)} largest` : "";
    const charts = [pairs.length > 0 && matrixCard(traffic), sizes.length > 0 && sizesCard(sizes)];
    return {
        parts: [
            headline,
            latenessCard(traffic, waits),
            charts.some(Boolean) && element("div", { class: "pair" }, ...charts),
            trafficNotes(traffic),
            pairs.length > 0 && card("Pairs", caption, table.element),
        ],
        update(state) {
            table.show([...pairs].sort(table.order(state)));
            waits.show(traffic.waits, state.fn);
        },
    };
}

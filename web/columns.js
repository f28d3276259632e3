// The kinds of column that tables share, and sorting by them.

/**
 * @template T
 * @typedef {object} Column
 * @property {string} key
 * @property {string} title
 * @property {string} kind the class of its cells
 * @property {(row: T) => Figure | string} value
 * @property {(row: T) => Child[]} cell
 */

/**
 * @template T
 * @param {string} key
 * @param {string} title
 * @param {(row: T) => Figure} value
 * @param {(value: Figure) => string} format
 * @returns {Column<T>}
 */
function figureColumn(key, title, value, format) {
    return { key, title, kind: "figure", value, cell: (row) => [format(value(row))] };
}

/**
 * A share as a bar and a percentage.
 * @template T
 * @param {string} key
 * @param {string} title
 * @param {(row: T) => Figure} value
 * @returns {Column<T>}
 */
function shareColumn(key, title, value) {
    /** @param {T} row */
    const cell = (row) => [
        value(row) !== null && bar([value(row), "cost"]),
        element("span", {}, inPercent(value(row))),
    ];
    return { key, title, kind: "share", value, cell };
}

/**
 * @template T
 * @param {string} key
 * @param {string} title
 * @param {(row: T) => string | null | undefined} text
 * @returns {Column<T>}
 */
function textColumn(key, title, text) {
    /** @param {T} row */
    const cell = (row) => {
        const shown = printable(text(row) ?? "");
        return [element("span", { title: shown.slice(0, LONGEST_TOOLTIP) }, shown)];
    };
    return { key, title, kind: "text", value: (row) => text(row) ?? null, cell };
}

/**
 * @template {{name: string, depth?: number, note?: string | null}} T
 * @param {string} title
 * @param {(row: T) => Child} [lead] what stands before the name
 * @returns {Column<T>}
 */
function nameColumn(title, lead) {
    /** @param {T} row */
    const cell = (row) => {
        const note = row.note && element("span", { class: "hint" }, `\u00a0${row.note}`);
        const line = element("div", {}, lead?.(row), nameElement(row.name), note);
        line.style.paddingLeft = `min(${14 * (row.depth ?? 0)}px, 60%)`;
        return [line];
    };
    return { key: "name", title, kind: "label", value: (row) => row.name, cell };
}

/**
 * The least and the largest total over ranks, each with the rank that has it.
 * @param {(value: Figure) => string} format
 * @returns {Column<Row>[]}
 */
function spreadColumns(format) {
    return /** @type {const} */ (["min", "max"]).map((key) => ({
        key,
        title: `${key === "min" ? "Min" : "Max"} @rank`,
        kind: "figure extreme",
        value: (row) => row[key],
        cell: (row) => {
            const rank = row[key === "min" ? "min_rank" : "max_rank"];
            return [format(row[key]), element("small", {}, rank === null ? "" : `@${rank}`)];
        },
    }));
}

/**
 * Leaves out the columns that no row has a value for.
 * @template T
 * @param {T[]} rows
 * @param {Column<T>[]} columns
 */
function knownColumns(rows, columns) {
    return columns.filter((column) => rows.some((row) => column.value(row) !== null));
}

/**
 * Figures largest first and text from A to Z, or the reverse. Unknown is always last.
 * @template T
 * @param {Column<T> | undefined} column
 * @param {boolean} reverse
 * @returns {(a: T, b: T) => number}
 */
function orderBy(column, reverse) {
    return (a, b) => {
        const left = column?.value(a) ?? null;
        const right = column?.value(b) ?? null;
        if (left === null || right === null) return Number(left === null) - Number(right === null);
        const order =
            typeof left === "string" ? left.localeCompare(String(right)) : Number(right) - left;
        return reverse ? -order : order;
    };
}

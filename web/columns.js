// The kinds of column that tables share, and sorting by them.

// The address's `sort` has its own names for these.
const KEYS_IN_LINKS = new Map(Object.entries({ psmp: "self_share", psub: "total_share" }));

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
 * A column of figures, each with a bar for its part of the whole.
 * @template T
 * @param {Column<T>} column
 * @param {Figure} whole
 * @returns {Column<T>}
 */
function withBars(column, whole) {
    /** @param {T} row */
    const cell = (row) => [
        bar([ratio(/** @type {Figure} */ (column.value(row)), whole), "cost"]),
        element("span", {}, ...column.cell(row)),
    ];
    return { ...column, kind: "share amount", cell };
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
        const title = shown.slice(0, LONGEST_TOOLTIP);
        return [element("span", { title }, element("bdi", {}, shown))];
    };
    return { key, title, kind: "text", value: (row) => text(row) ?? null, cell };
}

/**
 * Python calls the top level of every file `<module>`, so that name gets its file.
 * @param {{name: string, file?: string | null}} row
 */
function toldApart({ name, file }) {
    if (name !== "<module>" || !file) return name;
    const steps = file.endsWith("/__init__.py") ? 2 : 1;
    return `${name} ${file.split("/").slice(-steps).join("/")}`;
}

/**
 * @template {{name: string, depth?: number, file?: string | null}} T
 * @param {string} title
 * @param {(row: T) => Child} [lead] what stands before the name
 * @returns {Column<T>}
 */
function nameColumn(title, lead) {
    /** @param {T} row */
    const cell = (row) => {
        const line = element("div", {}, lead?.(row), nameElement(toldApart(row)));
        line.style.paddingLeft = `min(${14 * (row.depth ?? 0)}px, 60%)`;
        return [line];
    };
    return { key: "name", title, kind: "label", value: (row) => row.name, cell };
}

/**
 * The columns that the program describes. Major shares get a bar, and extremes their rank.
 * @param {Described[]} described
 * @returns {Column<Row>[]}
 */
function listedColumns(described) {
    return described.map(({ key: name, title, unit, minor }, place) => {
        const key = KEYS_IN_LINKS.get(name) ?? name;
        const format = formatterOf(unit);
        const heading = key.startsWith("counter:") ? title : capitalised(title);
        /** @type {Column<Row>} */
        const column = figureColumn(key, heading, (row) => row.figures[place], format);
        const { value, cell } = column;
        if (key === "min" || key === "max") {
            /** @param {Figure} rank */
            const at = (rank) => element("small", {}, rank === null ? "" : `@${rank}`);
            column.kind = "figure extreme";
            column.cell = (row) => [...cell(row), at(row[`${key}_rank`])];
        } else if (unit === "share" && !minor) {
            column.kind = "share";
            column.cell = (row) => [
                value(row) !== null && bar([row.figures[place], "cost"]),
                element("span", {}, ...cell(row)),
            ];
        }
        return column;
    });
}

/**
 * The name, and some of those columns.
 * @param {string} title
 * @param {Described[]} described
 * @param {string[]} keys
 * @returns {Column<Row>[]}
 */
function briefColumns(title, described, keys) {
    return [nameColumn(title), ...listedColumns(described).filter(({ key }) => keys.includes(key))];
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

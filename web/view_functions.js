// The table of all functions, beside the callers and callees of the selected one.

const LONGEST_HEADING = 240;

/** @typedef {{id: number, name: string, total: Figure, calls: Figure}} Neighbour */

/**
 * @param {Profile} profile
 * @param {Calls} calls
 * @param {number} id
 * @param {"caller" | "callee"} side
 */
function neighbourTable(profile, calls, id, side) {
    /** @type {Neighbour[]} */
    const rows = [];
    calls[side === "caller" ? "callee" : "caller"].forEach((end, i) => {
        if (end !== id) return;
        const other = calls[side][i];
        const name = profile.labelOf(other);
        rows.push({ id: other, name, total: calls.total[i], calls: calls.calls[i] });
    });
    rows.sort((a, b) => (b.total ?? 0) - (a.total ?? 0));
    /** @type {Column<Neighbour>[]} */
    const figures = [
        figureColumn("calls", "Calls", (row) => row.calls, inCount),
        figureColumn("total", "Total", (row) => row.total, profile.format),
    ];
    const title = side === "caller" ? "Called by" : "Calls to";
    const table = new Table([nameColumn(title), ...knownColumns(rows, figures)], {
        idOf: (row) => row.id,
        empty: "None recorded.",
    });
    table.element.classList.add(`${side}s`);
    return table.show(rows).element;
}

/**
 * @param {Profile} profile
 * @param {Row | undefined} row
 * @returns {Child[]}
 */
function functionDetails(profile, row) {
    const { calls } = profile.data;
    if (!row)
        return [element("p", { class: "empty" }, "Select a row for its callers and callees.")];
    const source = row.file && (row.line ? `${row.file}:${row.line}` : row.file);
    const place = [row.module, source].filter(Boolean).join(" · ");
    const full = printable(row.full_name ?? row.name);
    const name =
        full.length <= LONGEST_HEADING ? full : shorten(printable(row.name), LONGEST_HEADING);
    return [
        element("h2", {}, name),
        place && element("p", { class: "place" }, printable(place)),
        tiles([
            ["Self", profile.withShare(row.self)],
            ["Total", profile.withShare(row.total)],
        ]),
        row.mix && element("p", { class: "mix" }, row.mix),
        sourceOf(profile, row.id) &&
            button("Show the source", () => openView("source", row.id), { class: "to-source" }),
        calls && neighbourTable(profile, calls, row.id, "caller"),
        calls && neighbourTable(profile, calls, row.id, "callee"),
    ];
}

/**
 * @param {Profile} profile
 * @returns {View}
 */
function functionsView(profile) {
    const { functions, calls } = profile.data;
    const sortedBy = functions.some((row) => row.self !== null) ? "self" : "total";
    /** @type {Column<Row>[]} */
    const columns = knownColumns(functions, [
        nameColumn("Name"),
        ...listedColumns(profile.data.functions_columns),
        textColumn("stage", "Stage", (row) => row.stage),
        textColumn("module", "Library", (row) => row.module),
    ]);
    const table = new Table(columns, { idOf: (row) => row.id, sortedBy });
    const fit = new ColumnFit(table);
    const spacer = element("span", { class: "spacer" });
    const count = element("span", { class: "hint", role: "status" });
    const aside = element("aside", { class: "card" });
    const list = element("div", { class: "card fill" }, table.element);
    return {
        parts: [
            element("div", { class: "toolbar" }, searchBox("Filter"), count, spacer, fit.button),
            element("div", { class: "split" }, list, calls && aside),
        ],
        update(state) {
            const matches = matcherOf(state.q);
            const rows = functions.filter((row) => matches(row.name)).sort(table.order(state));
            const some = state.q ? `${inCount(rows.length)} of ` : "";
            count.textContent = `${some}${inCount(functions.length)} rows · ${profile.measure()}`;
            table.show(rows, state.fn);
            fit.update(state);
            const walking = aside.contains(document.activeElement);
            const shown = state.fn === null ? rows[0] : profile.rowOf(state.fn);
            setChildren(aside, functionDetails(profile, shown));
            if (walking) focusOn(aside.querySelector("tbody tr"));
        },
    };
}

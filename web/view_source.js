// The source of the hottest functions, with the cost of each line.

/** @typedef {{line: Figure, self: Figure, total: Figure, text: string | null}} SourceLine */
/** @typedef {{file: string | null, lines: SourceLine[]}} SourceFile */
/** @typedef {{warnings: string[], functions: {id: number, files: SourceFile[]}[]}} Source */

/**
 * @param {Profile} profile
 * @param {number | null} id
 */
function sourceOf(profile, id) {
    return profile.data.source?.functions.find((entry) => entry.id === id);
}

/**
 * Zero is left blank, so that the lines with a cost stand out.
 * @param {Profile} profile
 * @param {SourceLine} line
 * @param {number} most the largest total in the function
 */
function sourceRow(profile, { line, self, total, text }, most) {
    const idle = self === 0 && total === 0;
    const row = element(
        "tr",
        { class: idle ? "idle" : null },
        element("td", { class: "figure" }, self !== 0 && profile.format(self)),
        element("td", { class: "figure" }, !idle && profile.format(total)),
        element("td", { class: "figure" }, !idle && inPercent(profile.shareOf(total))),
        element("td", { class: "number" }, String(line ?? "?")),
        element("td", { class: "code" }, element("code", {}, printable(text ?? ""))),
    );
    row.style.setProperty("--heat", String(ratio(total ?? self, most) ?? 0));
    return row;
}

/**
 * @param {Profile} profile
 * @param {SourceFile} source
 * @param {number} most
 */
function sourceTable(profile, { file, lines }, most) {
    const titles = ["Self", "Total", "%", "Line"].map((title) =>
        element("th", { class: "figure" }, title),
    );
    const place = element("th", { class: "code" }, printable(file ?? "Without line information"));
    const body = element("tbody");
    lines.forEach((line, i) => {
        if (i > 0 && (line.line ?? 0) > (lines[i - 1].line ?? 0) + 1) {
            const mark = element("td", { colspan: 4, class: "number" }, "⋯");
            body.append(element("tr", { class: "gap" }, mark, element("td")));
        }
        body.append(sourceRow(profile, line, most));
    });
    return element("table", {}, element("thead", {}, element("tr", {}, ...titles, place)), body);
}

/**
 * @param {Profile} profile
 * @param {number} id
 * @returns {Child[]}
 */
function sourceTables(profile, id) {
    const files = sourceOf(profile, id)?.files;
    if (!files) {
        const text =
            `This page has no source for ${shorten(printable(profile.nameOf(id)), 120)}. It has ` +
            "that of the costliest functions that were built with -g and whose files could be read.";
        return [element("p", { class: "empty" }, text)];
    }
    const most = largest(files.flatMap(({ lines }) => lines.map((l) => l.total ?? l.self)));
    return files.map((file) => sourceTable(profile, file, most));
}

/**
 * @param {Profile} profile
 * @param {Source} source
 * @returns {View}
 */
function sourceView(profile, source) {
    const rows = source.functions.flatMap(({ id }) => profile.rowOf(id) ?? []);
    const title = "Function, yours first";
    const columns = briefColumns(title, profile.data.functions_columns, ["self", "total"]);
    const table = new Table(columns, { idOf: (row) => row.id, sortedBy: "" });
    const text = element("div", { class: "table source", tabindex: 0, "aria-label": "Source" });
    const split = element(
        "div",
        { class: "split" },
        element("aside", { class: "card" }, table.element),
        element("div", { class: "card fill" }, text),
    );
    /** @type {number | null} */
    let shown = null;
    return {
        parts: [sentences("warnings", source.warnings), split],
        update(state) {
            const id = state.fn ?? source.functions[0].id;
            table.show([...rows].sort(table.order(state)), id);
            if (id === shown) return;
            shown = id;
            setChildren(text, sourceTables(profile, id));
            text.scrollTo(0, 0);
        },
    };
}

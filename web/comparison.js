// What the pages of `diff` and `scale` have in common.

const MOST_OPEN_WARNINGS = 2; // each run brings its own, and many would bury the result

/** @param {{findings: string[], warnings: string[]}} data */
function findingsOf({ findings, warnings }) {
    const list = sentences("warnings", warnings);
    const summary = element("summary", {}, `${warnings.length} warnings`);
    return [
        findingsCard(findings),
        warnings.length > MOST_OPEN_WARNINGS
            ? element("details", { class: "card folded-warnings" }, summary, list)
            : list,
    ];
}

/**
 * @template {{name: string}} T
 * @param {Table<T>} table
 * @param {T[]} rows
 * @param {string} caption
 * @returns {View}
 */
function searchableTable(table, rows, caption) {
    const hint = element("span", { class: "hint" }, caption);
    return {
        parts: [
            element("div", { class: "toolbar" }, searchBox("Filter"), hint),
            element("div", { class: "card fill" }, table.element),
        ],
        update(state) {
            const matches = matcherOf(state.q);
            table.show(rows.filter((row) => matches(row.name)).sort(table.order(state)));
        },
    };
}

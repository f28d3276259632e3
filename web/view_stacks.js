// Where the threads of a running or killed job stand.

/**
 * @typedef {{name: string, file: string | null, line: number | null}} StandingFrame
 * @typedef {{heading: string, is_old: boolean, frames: StandingFrame[]}} Standing
 * @typedef {{summary: string, groups: Standing[], group_count: number}} Standings
 */

/** @param {Standing} group */
function standingCard({ heading, is_old: isOld, frames }) {
    /** @type {Column<StandingFrame>[]} */
    const columns = [
        nameColumn("From the outermost"),
        textColumn("line", "Line", (row) => row.file && `${row.file}:${row.line}`),
    ];
    const table = frames.length > 0 && new Table(columns).show(frames).element;
    return card(printable(heading), isOld ? "where it last ran" : "", table);
}

/**
 * @param {Standings} standings
 * @returns {View}
 */
function stacksView({ summary, groups, group_count: count }) {
    const rest = `These are ${groups.length} of ${inCount(count)} groups; \`stacks -n 0\` lists all.`;
    const texts = [summary, ...(count > groups.length ? [rest] : [])];
    return {
        parts: [
            card("Where the threads stand", "the odd ones first", sentences("findings", texts)),
            ...groups.map(standingCard),
        ],
        update() {},
    };
}

// The budget in detail: who waits, in which call, and for how long.

/**
 * @param {Profile} profile
 * @param {Budget} budget
 * @param {Wait[]} waits
 * @returns {View}
 */
function waitsView(profile, budget, waits) {
    const words = new Map(budget.parts.map((part) => [part.name, part.words]));
    const rows = waits.map((wait) => ({
        ...wait,
        id: profile.idOf(wait.name) ?? -1,
        name: wait.name ?? "[no function]",
    }));
    /** @typedef {(typeof rows)[number]} WaitRow */
    /** @type {Column<WaitRow>} */
    const activity = textColumn("part", "Activity", (row) => words.get(row.part));
    const { cell } = activity;
    activity.cell = (row) => [element("div", {}, partSwatch(row.part), ...cell(row))];
    /** @type {Column<WaitRow>} */
    const share = figureColumn("share", "Share", (row) => row.seconds / budget.wall, inPercent);
    /** @type {Column<WaitRow>[]} */
    const columns = [
        nameColumn("Function"),
        textColumn("call", "In its call of", (row) => row.call),
        textColumn("line", "Line", (row) => row.line),
        activity,
        textColumn("cause", "Cause", (row) => row.cause),
        figureColumn("seconds", "Wall time", (row) => row.seconds, inSeconds),
        withBars(share, 1),
    ];
    const table = new Table(knownColumns(rows, columns), { idOf: (row) => row.id });
    return {
        parts: [
            budgetCard(budget, profile.data.run.ranks),
            card("Longest waits", "and time in the system", table.element),
        ],
        update: ({ fn }) => void table.show(rows, fn),
    };
}

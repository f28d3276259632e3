// Names come first: short of room, a table of functions puts its lesser columns away.

const NAME_WIDTH = 360; // pixels
// In the order in which they go. The style sheet has a rule for each.
const LESSER_COLUMNS = ["running", "module", "min", "vector", "max"];

/** @template T */
class ColumnFit {
    /** @param {Table<T>} table */
    constructor(table) {
        this.table = table;
        this.button = button("All columns", () => navigate({ wide: !readState().wide }));
    }

    /** @param {PageState} state */
    update({ wide, sort }) {
        const { element: frame, columns, headers } = this.table;
        const lesser = LESSER_COLUMNS.flatMap((key) =>
            columns.filter((column) => column.key === key && key !== sort),
        );
        /** @type {Column<T>[]} */
        const away = [];
        frame.classList.remove("all-columns");
        frame.dataset.without = "";
        for (const column of lesser) {
            if (headers[0].offsetWidth >= NAME_WIDTH) break;
            away.push(column);
            frame.dataset.without = away.map(({ key }) => key).join(" ");
        }
        const shown = wide && away.length > 0;
        if (shown) frame.dataset.without = "";
        frame.classList.toggle("all-columns", shown);
        this.button.hidden = away.length === 0;
        const title = `Adds ${away.map(({ title }) => title).join(", ")}`;
        setAttributes(this.button, { "aria-pressed": String(shown), title });
    }
}

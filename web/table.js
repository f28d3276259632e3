// A table that renders its rows a piece at a time, and can be walked with the keyboard.

const ROWS_IN_PIECE = 200;

/**
 * @template T
 * @typedef {object} TableOptions
 * @property {(row: T) => number} [idOf] makes rows selectable
 * @property {(id: number) => void} [choose] instead of only selecting
 * @property {(row: T) => Attributes} [attributesOf]
 * @property {(row: T, key: string) => void} [onKey]
 * @property {string} [sortedBy] makes headers sortable; the column that rows come sorted by
 * @property {string} [empty]
 */

/** @template T */
class Table {
    /**
     * @param {Column<T>[]} columns
     * @param {TableOptions<T>} [options]
     */
    constructor(columns, options = {}) {
        this.columns = columns;
        this.options = options;
        /** @type {T[]} */
        this.rows = [];
        this.first = 0;
        /** @type {number | null} */
        this.selected = null;
        this.headers = columns.map((column) => this.header(column));
        this.body = element("tbody");
        this.earlier = button("Show earlier rows", () => this.prepend(), { class: "more" });
        this.later = button("Show more rows", () => this.append(), { class: "more" });
        this.empty = element("p", { class: "empty" }, options.empty ?? "Nothing matches.");
        const head = element("thead", {}, element("tr", {}, ...this.headers));
        const table = element("table", {}, head, this.body);
        const parts = [this.earlier, table, this.later, this.empty];
        this.element = element("div", { class: "table" }, ...parts);
        new IntersectionObserver((entries) => {
            if (entries.some((entry) => entry.isIntersecting)) this.append();
        }).observe(this.later);
    }

    /** @param {Column<T>} column */
    header({ key, title, kind }) {
        const text = printable(title);
        const attributes = { class: kind, scope: "col", title: text };
        if (this.options.sortedBy === undefined) return element("th", attributes, text);
        const label = element("button", { type: "button" }, text);
        const cell = element("th", { ...attributes, "data-column": key }, label);
        cell.addEventListener("click", () => {
            const { sort, reverse } = readState();
            navigate({ sort: key, reverse: (sort || this.options.sortedBy) === key && !reverse });
        });
        return cell;
    }

    /**
     * Marks the header that the state sorts by, and gives its order.
     * @param {PageState} state
     */
    order({ sort, reverse }) {
        const column = this.columns.find(({ key }) => key === (sort || this.options.sortedBy));
        const rising = reverse !== ["label", "text"].includes(column?.kind ?? "");
        const direction = rising ? "ascending" : "descending";
        this.headers.forEach((header, i) =>
            setAttributes(header, { "aria-sort": this.columns[i] === column ? direction : null }),
        );
        return orderBy(column, reverse);
    }

    /**
     * Keeps the rendered rows, and so the focus and the scroll, if only the selection changed.
     * @param {T[]} rows
     * @param {number | null} [selected]
     */
    show(rows, selected = null) {
        const same = rows.length === this.rows.length && rows.every((r, i) => r === this.rows[i]);
        const moved = selected !== this.selected;
        this.rows = rows;
        this.selected = selected;
        if (!same || !rows.length) this.renderFrom(0);
        this.markSelection();
        if (moved) this.revealSelection();
        return this;
    }

    /** @param {number} first */
    renderFrom(first) {
        this.first = first;
        this.body.replaceChildren();
        this.append();
    }

    append() {
        const end = this.first + this.body.rows.length;
        this.body.append(...this.rows.slice(end, end + ROWS_IN_PIECE).map((row) => this.line(row)));
        this.markSelection();
    }

    prepend() {
        const first = Math.max(0, this.first - ROWS_IN_PIECE);
        this.body.prepend(...this.rows.slice(first, this.first).map((row) => this.line(row)));
        this.first = first;
        this.markSelection();
    }

    markSelection() {
        this.earlier.hidden = this.first === 0;
        this.later.hidden = this.first + this.body.rows.length >= this.rows.length;
        this.empty.hidden = this.rows.length > 0;
        if (!this.options.idOf) return;
        const lines = [...this.body.rows];
        const chosen = lines.filter((line) => line.dataset.id === String(this.selected));
        // Tab stops once in a table; the arrows do the rest.
        for (const line of lines) {
            line.setAttribute("aria-selected", String(chosen.includes(line)));
            line.tabIndex = line === (chosen[0] ?? lines[0]) ? 0 : -1;
        }
    }

    revealSelection() {
        const index = this.rows.findIndex((row) => this.options.idOf?.(row) === this.selected);
        if (index < 0 || this.body.contains(document.activeElement)) return;
        if (!this.body.rows[index - this.first]) this.renderFrom(Math.max(0, index - 20));
        this.body.rows[index - this.first].scrollIntoView({ block: "nearest" });
    }

    /** @param {T} row */
    focus(row) {
        const index = this.rows.indexOf(row);
        if (index >= 0 && !this.body.rows[index - this.first]) this.renderFrom(index);
        this.body.rows[index - this.first]?.focus();
    }

    /** @param {T} row */
    line(row) {
        const { idOf, attributesOf, onKey, choose = selectFunction } = this.options;
        const cells = this.columns.map(({ key, kind, value, cell }) => {
            const raw = value(row);
            const attributes = {
                class: raw === null ? `${kind} unknown` : kind,
                "data-column": key,
                "data-value": typeof raw === "number" ? raw : null,
            };
            return element("td", attributes, ...cell(row));
        });
        const line = element("tr", { "data-id": idOf?.(row), ...attributesOf?.(row) }, ...cells);
        line.tabIndex = -1;
        if (idOf) line.addEventListener("click", () => choose(idOf(row)));
        line.addEventListener("keydown", (event) => {
            if (event.altKey || event.ctrlKey || event.metaKey) return;
            if (event.key === "Enter" && idOf) choose(idOf(row));
            else if (event.key === "ArrowDown") focusOn(line.nextElementSibling);
            else if (event.key === "ArrowUp") focusOn(line.previousElementSibling);
            else return onKey?.(row, event.key);
            event.preventDefault();
        });
        return line;
    }
}

/** @param {Element | null} target */
function focusOn(target) {
    if (target instanceof HTMLElement || target instanceof SVGElement) target.focus();
}

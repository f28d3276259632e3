// The nested timer table, with the sampled functions under each timer.

const TIMERS_SHOWN_WHOLE = 60;
const OPEN_TIMER_SHARE = 0.05;

/**
 * @typedef {object} TimerLinks
 * @property {TimerNode | null} parent
 * @property {TimerNode[]} children
 * @property {boolean} open
 */

/** @typedef {Row & TimerLinks} TimerNode */

/**
 * Links the rows. In a long table the small timers start closed.
 * @param {Timers} timers
 */
function timerNodes({ rows, total }) {
    /** @type {TimerNode[]} */
    const path = [];
    return rows.map((row) => {
        const parent = path[row.depth - 1] ?? null;
        const large = (ratio(row.total, total) ?? 1) >= OPEN_TIMER_SHARE;
        /** @type {TimerNode} */
        const node = { ...row, parent, children: [], open: large };
        node.open ||= rows.length <= TIMERS_SHOWN_WHOLE;
        parent?.children.push(node);
        path[row.depth] = node;
        return node;
    });
}

/**
 * The text's columns. It shows self as a row, and times without their unit.
 * @param {Profile} profile
 * @param {Timers} timers
 * @returns {Column<TimerNode>[]}
 */
function timerColumns({ data }, timers) {
    const time = capitalised(((data.run.ranks ?? 1) > 1 && data.stat) || "time");
    /** @type {Column<Row>} */
    const self = figureColumn("self", "Self", (row) => row.self, inSeconds);
    return listedColumns(timers.rows_columns).flatMap((column) => {
        if (column.key === "total") column.title = time;
        if (column.key === "cpu_total") column.title = `Sampled ${column.title.toLowerCase().replace(/^cpu$/, "CPU")}`;
        return column.key === "parent_share" ? [column, self] : [column];
    });
}

/** @param {GlobalFigure[]} globals */
function globalsCard(globals) {
    /** @type {(key: "min" | "mean" | "max" | "total", title: string) => Column<GlobalFigure>} */
    const column = (key, title) => ({
        key,
        title,
        kind: "figure wide",
        value: (row) => row[key],
        cell: (row) => [formatterOf(row.unit)(row[key])],
    });
    /** @type {Column<GlobalFigure>[]} */
    const columns = [
        nameColumn("Figure"),
        column("min", "Min"),
        column("mean", "Mean"),
        column("max", "Max"),
        figureColumn("max_rank", "On rank", (row) => row.max_rank, inCount),
        figureColumn("max_over_min", "Max/min", (row) => row.max_over_min, inRatio),
        column("total", "Total"),
    ];
    const table = new Table(knownColumns(globals, columns)).show(globals);
    return element(
        "details",
        { class: "card" },
        element("summary", {}, "Totals of the run"),
        table.element,
    );
}

/**
 * The nodes with all their ancestors.
 * @param {TimerNode[]} nodes
 */
function withAncestors(nodes) {
    const all = new Set(nodes);
    for (const node of all) if (node.parent) all.add(node.parent);
    return all;
}

class TimersView {
    /**
     * @param {Profile} profile
     * @param {Timers} timers
     */
    constructor(profile, timers) {
        this.nodes = timerNodes(timers);
        this.state = readState("");
        const name = nameColumn("Timer", (/** @type {TimerNode} */ node) => this.toggle(node));
        const figures = knownColumns(this.nodes, timerColumns(profile, timers));
        this.table = new Table([name, ...figures], {
            idOf: (node) => node.id,
            sortedBy: "total",
            attributesOf: (node) => ({
                class: `kind-${node.kind}`,
                "data-depth": node.depth,
                "aria-expanded": node.children.length ? String(node.open) : null,
            }),
            onKey: (node, key) => {
                if (key === "ArrowRight") this.setOpen([node], true);
                if (key === "ArrowLeft") this.setOpen([node], false);
            },
        });
        const sampled = figures.some(({ key }) => key === "cpu_total");
        const hint = sampled ? " · sampled functions in italics" : "";
        const toolbar = element(
            "div",
            { class: "toolbar" },
            searchBox("Filter", () => this.focusMatch()),
            button("Expand all", () => this.setOpen(this.nodes, true)),
            button("Collapse all", () => this.setOpen(this.nodes, false)),
            element(
                "span",
                { class: "hint" },
                `Wall clock, ${inSeconds(timers.total)} in all${hint}`,
            ),
        );
        this.parts = [
            toolbar,
            element("div", { class: "card fill" }, this.table.element),
            timers.globals.length > 0 && globalsCard(timers.globals),
        ];
    }

    focusMatch() {
        const matches = matcherOf(this.state.q);
        const first = this.table.rows.find((node) => matches(node.name));
        if (first) this.table.focus(first);
    }

    /** @param {TimerNode} node */
    toggle(node) {
        if (!node.children.length) return element("span", { class: "toggle" });
        const attributes = { class: "toggle", tabindex: -1, "aria-label": "Expand or collapse" };
        return button("", () => this.setOpen([node], !node.open), attributes);
    }

    /**
     * @param {TimerNode[]} nodes
     * @param {boolean} open
     */
    setOpen(nodes, open) {
        for (const node of nodes) node.open = open;
        this.draw();
        if (nodes.length === 1) this.table.focus(nodes[0]);
    }

    /** @param {PageState} state */
    update(state) {
        const matches = matcherOf(state.q);
        const newlySelected = state.fn !== this.state.fn;
        const newlySought = state.q !== "" && state.q !== this.state.q;
        const wanted = this.nodes.filter(
            (node) =>
                (newlySelected && node.id === state.fn) || (newlySought && matches(node.name)),
        );
        if (newlySought) for (const node of wanted) node.open = true;
        if (newlySought || !wanted.some((node) => this.table.rows.includes(node))) {
            for (const { parent } of withAncestors(wanted)) if (parent) parent.open = true;
        }
        this.state = state;
        this.draw();
    }

    draw() {
        const { q, sort, fn } = this.state;
        const matches = matcherOf(q);
        /** @type {Set<TimerNode | null>} the matches, and all inside them */
        const found = new Set();
        for (const node of this.nodes) {
            if (found.has(node.parent) || matches(node.name)) found.add(node);
        }
        const kept = withAncestors(this.nodes.filter((node) => found.has(node)));
        const order = this.table.order(this.state);
        /** @type {(siblings: TimerNode[]) => TimerNode[]} */
        const visible = (siblings) => {
            const shown = siblings.filter((node) => kept.has(node));
            if (sort) shown.sort(order);
            return shown.flatMap((node) => [node, ...(node.open ? visible(node.children) : [])]);
        };
        this.table.show(visible(this.nodes.filter((node) => !node.parent)), fn);
    }
}

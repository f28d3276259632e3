// The nested timer table, with the sampled functions under each timer.

const TIMERS_SHOWN_WHOLE = 60;
const OPEN_TIMER_SHARE = 0.05;

/**
 * @typedef {object} TimerLinks
 * @property {TimerNode | null} parent
 * @property {TimerNode[]} children
 * @property {boolean} open
 */

/** @typedef {TimerRow & TimerLinks} TimerNode */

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
 * @param {Profile} profile
 * @param {Timers} timers
 * @returns {Column<TimerNode>[]}
 */
function timerColumns(profile, { rows, total, sampled_metric: sampled }) {
    /** @type {(amount: Figure, unit: number, row: TimerNode) => Figure} */
    const rate = (amount, unit, row) => (amount ? ratio(amount / unit, row.total) : null);
    /** @param {TimerNode} row */
    const byteRate = (row) => (row.only_starts ? null : rate(row.bytes, 2 ** 20, row));
    /** @param {TimerNode} row */
    const ofParent = (row) => ratio(row.total, row.parent ? row.parent.total : total);
    /** @type {(name: string) => Column<TimerNode>} */
    const counter = (name) =>
        figureColumn(`counter:${name}`, name, (row) => row.counters?.[name] || null, inCount);
    const counters = new Set(rows.flatMap((row) => Object.keys(row.counters ?? {})));
    const many = (profile.data.run.ranks ?? 1) > 1;
    const stat = profile.data.stat ?? "mean";
    const time = many ? stat[0].toUpperCase() + stat.slice(1) : "Time";
    const share = profile.data.selection ? "% selected" : "% of run";
    return [
        shareColumn("total_share", share, (row) => ratio(row.total, total)),
        figureColumn("total", time, (row) => row.total, inSeconds),
        ...(many ? spreadColumns(inSeconds) : []),
        figureColumn("parent_share", "% parent", ofParent, inPercent),
        figureColumn("self", "Self", (row) => row.self, inSeconds),
        figureColumn("cpu_total", `Sampled ${sampled}`, (row) => row.cpu_total, inSeconds),
        figureColumn("calls", "Calls", (row) => row.calls, inCount),
        figureColumn("flop_rate", "MFlop/s", (row) => rate(row.flops, 1e6, row), inCount),
        figureColumn("byte_rate", "MiB/s", byteRate, inCount),
        ...[...counters].map(counter),
    ];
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
        const hint = timers.sampled_metric ? " · sampled functions in italics" : "";
        const toolbar = element(
            "div",
            { class: "toolbar" },
            searchBox("Filter"),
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

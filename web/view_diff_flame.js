// The differential flame graph: the widths of one side, coloured by change.

// From a small change to the largest. Blue and orange differ in every kind of colour blindness.
const RISE_COLOURS = ["#fde3cf", "#fbc49d", "#f7a06b", "#ee7a3f"];
const FALL_COLOURS = ["#d6e8fa", "#b0d1f3", "#86b7ea", "#5b9bde"];
const NOISE_COLOUR = "#dfe2e7";

class DiffFlameView {
    /**
     * @param {DiffData} data
     * @param {Change[]} tree
     */
    constructor(data, tree) {
        this.data = data;
        this.tree = tree;
        this.format = formatterOf(data.unit);
        /** @type {Pick<Change, "name" | "old" | "new" | "delta" | "relative" | "significant">[]} */
        this.nodes = [...tree, { ...data, name: "All" }];
        this.most = largest(this.nodes.map(({ delta }) => Math.abs(delta ?? 0)));
        this.layouts = { old: this.layoutOf("old"), new: this.layoutOf("new") };
        this.sides = switchBetween(["Old widths", "New widths"], (now) => ({
            side: now ? "" : "old",
        }));
        /** @param {number} node */
        const zoomTo = (node) => navigate({ zoom: node < tree.length ? node : null });
        this.frame = new FlameFrame(zoomTo, [this.sides.element]);
        this.parts = this.frame.parts;
    }

    /** @param {"old" | "new"} side */
    layoutOf(side) {
        const id = this.tree.map((_, node) => node);
        const depth = this.tree.map((change) => change.depth);
        const total = this.nodes.map((change) => change[side]);
        return new FlameLayout({ id, depth, total, self: [], trunk: 0 }, 0);
    }

    /** @param {number} node */
    colourOf(node) {
        const { delta, significant } = this.nodes[node];
        if (!delta || !significant) return NOISE_COLOUR;
        const colours = delta > 0 ? RISE_COLOURS : FALL_COLOURS;
        // Each shade is twice the change of the one before.
        const halvings = Math.floor(Math.log2(this.most / Math.abs(delta)));
        return colours[Math.max(0, colours.length - 1 - halvings)];
    }

    /**
     * As in "1.00 s → 1.20 s: +200 ms (+20.0%)".
     * @param {number} node
     */
    changeInWords(node) {
        const { old, new: now, delta, relative } = this.nodes[node];
        const share = old ? ` (${inSignedPercent(relative)})` : "";
        return `${this.format(old)} → ${this.format(now)}: ${withSign(delta, this.format)}${share}`;
    }

    /**
     * @param {number} node
     * @returns {Child[]}
     */
    describe(node) {
        const own = this.tree[node]?.self_delta ?? null;
        return [
            element("div", {}, `${this.changeInWords(node)} in total`),
            own !== null && element("div", {}, `${withSign(own, this.format)} in self`),
            !this.nodes[node].significant && element("div", { class: "hint" }, "Within the noise"),
        ];
    }

    /**
     * Shows the change in the stacks that hold a match, and gives the nodes that match.
     * @param {string} query
     */
    showMatches(query) {
        const matches = matcherOf(query);
        const { old, new: now } = this.layouts;
        const found = new Set(query ? old.tree.id.filter((i) => matches(this.tree[i].name)) : []);
        const delta = matchedCost(now.tree, found) - matchedCost(old.tree, found);
        const words = `${withSign(delta, this.format)} in the boxes that match`;
        this.frame.showMatches(query && (found.size ? words : "No box matches"), delta);
        return found;
    }

    /** @param {"old" | "new"} side */
    keyFor(side) {
        /** @param {string[]} colours */
        const ramp = (colours) => `linear-gradient(90deg, ${colours.join()})`;
        const key = legend([
            ["total fell", ramp([...FALL_COLOURS].reverse())],
            ["within the noise", NOISE_COLOUR],
            ["total rose", ramp(RISE_COLOURS)],
        ]);
        const absent = side === "new" ? "Vanished code shows with old" : "New code shows with new";
        key.classList.add("ramps");
        key.append(element("li", {}, `${absent} widths`));
        return key;
    }

    /** @param {PageState} state */
    update(state) {
        const side = state.side === "old" ? "old" : "new";
        const layout = this.layouts[side];
        const wanted = layout.pathTo(layout.has(state.zoom) ? Number(state.zoom) : layout.root);
        const top = wanted.filter((node) => layout.weight(node) > 0).at(-1) ?? layout.root;
        const found = this.showMatches(state.q);
        this.sides.press(side === "new");
        this.frame.draw(
            {
                layout,
                top,
                colourOf: (node) => this.colourOf(node),
                nameOf: (node) => printable(this.nodes[node].name),
                describe: (node) => this.describe(node),
                isSelected: (node) => found.has(node),
                isFound: (node) => found.has(node),
            },
            `${printable(this.data.metric_words)} ${this.changeInWords(top)}`,
            this.keyFor(side),
        );
    }
}

// The flame graph with its controls.

const MOST_BREADCRUMBS = 6;

class FlameView {
    /**
     * @param {Profile} profile
     * @param {Tree} tree
     */
    constructor(profile, tree) {
        const { inverted, functions, pruned } = profile.data;
        this.profile = profile;
        this.tree = tree;
        this.trunk = foldedRows(tree);
        this.layout = new FlameLayout(tree, this.trunk);
        this.flame = new FlameCanvas((node) => this.zoomTo(node));
        this.search = searchBox("Search");
        this.matched = element("span", { class: "matched", role: "status" });
        this.breadcrumbs = element("div", { class: "breadcrumbs" });
        this.key = element("div");
        this.hasLibraries = functions.some((row) => row.module);
        this.switches = {
            topDown: button("Top-down", () => navigate({ inverted: false, zoom: null })),
            inverted: button("Inverted", () => navigate({ inverted: true, zoom: null })),
            library: button("By library", () => navigate({ colour: "" })),
            kind: button("By kind", () => navigate({ colour: "kind" })),
            folded: button("Fold trunk", () =>
                navigate({ unfolded: this.layout.trunk > 0, zoom: null }),
            ),
        };
        const { topDown, library, kind, folded } = this.switches;
        const toolbar = element(
            "div",
            { class: "toolbar" },
            this.search,
            this.matched,
            element("span", { class: "spacer" }),
            folded,
            this.hasLibraries && element("span", { class: "switch" }, library, kind),
            inverted && element("span", { class: "switch" }, topDown, this.switches.inverted),
        );
        const picture = element("div", { class: "scroll" }, this.flame.element);
        const notes = pruned.filter((note) => note.includes("flame graph"));
        this.parts = [
            toolbar,
            element("div", { class: "card fill" }, this.breadcrumbs, picture, this.key),
            sentences("notes", notes),
        ];
    }

    /** @param {number} node */
    zoomTo(node) {
        const { layout } = this;
        const id = layout.tree.id[node];
        if (node === layout.root) navigate({ zoom: null });
        else if (layout.isTrunk(node)) navigate({ zoom: null, unfolded: true });
        else navigate(id < 0 ? { zoom: node } : { zoom: node, fn: id });
    }

    /** @param {number} node */
    nameOf(node) {
        const { tree, root, trunk } = this.layout;
        /** @param {number} row */
        const name = (row) => printable(this.profile.nameOf(tree.id[row]));
        if (node === root) return "All";
        if (!this.layout.isTrunk(node)) return name(node);
        return `${shorten(name(0), 40)} › … › ${shorten(name(trunk - 1), 60)} · ${trunk} calls folded`;
    }

    /**
     * @param {number} node
     * @returns {Child[]}
     */
    describe(node) {
        const { profile, layout } = this;
        const { id, total, self } = layout.tree;
        const cost = node === layout.root ? profile.data.total : total[node];
        const plain = node !== layout.root && !layout.isTrunk(node);
        const library = plain && profile.rowOf(id[node])?.module;
        return [
            element("strong", {}, elide(this.nameOf(node), LONGEST_TOOLTIP)),
            element("div", {}, `Total ${profile.withShare(cost)}`),
            plain &&
                self[node] !== null &&
                element("div", {}, `Self ${profile.withShare(self[node])}`),
            library && element("div", { class: "hint" }, printable(library)),
        ];
    }

    /** @param {number} top */
    showBreadcrumbs(top) {
        const path = this.layout.pathTo(top);
        const skipped = path.splice(1, Math.max(0, path.length - MOST_BREADCRUMBS));
        const crumbs = path.map((node) => {
            const name = this.nameOf(node);
            const label = this.layout.isTrunk(node) ? "trunk" : shorten(name, 32);
            const zoom = node === this.layout.root ? null : node;
            return button(label, () => navigate({ zoom }), { title: elide(name, LONGEST_TOOLTIP) });
        });
        const zoom = skipped[skipped.length - 1];
        if (skipped.length)
            crumbs.splice(
                1,
                0,
                button("…", () => navigate({ zoom })),
            );
        const cost =
            top === this.layout.root ? this.profile.data.total : this.layout.tree.total[top];
        const words = `${this.profile.withShare(cost)} · ${this.profile.measure()}`;
        setChildren(this.breadcrumbs, [...crumbs, element("span", { class: "hint" }, words)]);
    }

    /**
     * Shows the share that the search matches, and gives the functions that do.
     * @param {string} query
     */
    showMatches(query) {
        const matches = matcherOf(query);
        const { functions, all_functions: whole } = this.profile.data;
        const rows = query ? functions.filter((row) => matches(row.name)) : [];
        const ids = new Set(rows.map((row) => (row.id < 0 ? OUTSIDE_ID : row.id)));
        // The inverted tree is pruned, so the share is always that of the top-down one.
        const match = query ? matchedCostWithHidden(this.tree, rows, ids, whole ?? true) : null;
        const share = match && this.profile.shareOf(match.cost);
        // Extremes over ranks do not add up.
        const adds = !["min", "max"].includes(this.profile.data.stat ?? "");
        const found = `${inCount(ids.size)} ${ids.size === 1 ? "name" : "names"}`;
        this.search.value = query;
        this.matched.hidden = !query;
        const bound = match?.exact ? "" : "At least ";
        const where = match?.hidden ? "; “other” hides some" : "";
        const words = adds ? `${bound}${inPercent(share)} matched, in ${found}${where}` : found;
        const nothing = whole ? "Nothing matches" : "None of the page's functions matches";
        this.matched.textContent = ids.size ? words : nothing;
        setAttributes(this.matched, { "data-value": adds ? share : null });
        return ids;
    }

    /** @param {PageState} state */
    showSwitches({ inverted, colour, unfolded }) {
        const kind = colour === "kind";
        /** @type {Record<string, boolean>} */
        const pressed = { topDown: !inverted, inverted, library: !kind, kind, folded: !unfolded };
        for (const [name, control] of Object.entries(this.switches)) {
            control.setAttribute("aria-pressed", String(pressed[name]));
        }
        this.switches.folded.hidden = inverted || !this.trunk;
    }

    /** @param {PageState} state */
    update(state) {
        const tree = (state.inverted && this.profile.data.inverted) || this.tree;
        const zoom = state.zoom ?? 0;
        const unfolded = state.unfolded || (zoom > 0 && zoom < this.trunk);
        const trunk = tree === this.tree && !unfolded ? this.trunk : 0;
        if (tree !== this.layout.tree || trunk !== this.layout.trunk) {
            this.layout = new FlameLayout(tree, trunk);
        }
        const { layout } = this;
        const top = layout.has(state.zoom) ? Number(state.zoom) : layout.root;
        const by = state.colour === "kind" || !this.hasLibraries ? "kind" : "library";
        const colouring = colouringOf(this.profile, by);
        const matched = this.showMatches(state.q);
        /** @param {number} node */
        const idsOf = (node) => tree.id.slice(node, layout.isTrunk(node) ? layout.trunk : node + 1);
        /** @param {number} node */
        const colourOf = (node) => {
            if (state.q)
                return idsOf(node).some((id) => matched.has(id)) ? MATCH_COLOUR : REST_COLOUR;
            return layout.isTrunk(node) ? REST_COLOUR : colouring.colourOf(tree.id[node]);
        };
        this.showSwitches({ ...state, unfolded });
        this.showBreadcrumbs(top);
        setChildren(this.key, [legend(state.q ? [["match", MATCH_COLOUR]] : colouring.entries)]);
        this.flame.draw({
            layout,
            top,
            colourOf,
            nameOf: (node) => this.nameOf(node),
            describe: (node) => this.describe(node),
            isSelected: (node) => idsOf(node).some((id) => id === state.fn),
        });
    }
}

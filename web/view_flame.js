// The flame graph with its controls.

const MATCH_COLOUR = "#ffc933";

class FlameView {
    /**
     * @param {Profile} profile
     * @param {Tree} tree
     */
    constructor(profile, tree) {
        const { inverted, functions, pruned } = profile.data;
        this.profile = profile;
        this.tree = tree;
        this.layout = new FlameLayout(tree, tree.trunk);
        /** @type {Set<number>} the functions that the search matches */
        this.matched = new Set();
        this.places = new Map(functions.map((row, place) => [row.id, place]));
        this.direction = switchBetween(["Top-down", "Inverted"], (inverted) => ({
            inverted,
            zoom: null,
        }));
        this.colouring = switchBetween(["By library", "By kind"], (kind) => ({
            colour: kind ? "kind" : "",
        }));
        this.folded = button("Fold trunk", () =>
            navigate({ unfolded: this.layout.trunk > 0, zoom: null }),
        );
        const controls = [
            this.folded,
            functions.some((row) => row.module) && this.colouring.element,
            inverted && this.direction.element,
        ];
        this.frame = new FlameFrame((node) => this.zoomTo(node), controls);
        this.notes = ["the flame graph", "the inverted flame graph"].map((graph) =>
            sentences("notes", pruned.filter((note) => note.includes(graph))),
        );
        this.parts = [...this.frame.parts, ...this.notes];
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
        const name = (row) => printable(this.profile.labelOf(tree.id[row]));
        if (node === root) return "All";
        if (!this.layout.isTrunk(node)) return name(node);
        const found = tree.id.slice(1, trunk - 1).findIndex((id) => this.matched.has(id)) + 1;
        const middle = found ? `… › ${shorten(name(found), 60)} › …` : "…";
        const between = trunk > 2 ? [middle] : [];
        const calls = [shorten(name(0), 40), ...between, shorten(name(trunk - 1), 60)];
        return `${calls.join(" › ")} · ${trunk} calls folded`;
    }

    /** @param {number} node */
    costOf(node) {
        const { root, tree } = this.layout;
        return this.profile.withShare(node === root ? this.profile.data.total : tree.total[node]);
    }

    /**
     * @param {number} node
     * @returns {Child[]}
     */
    describe(node) {
        const { profile, layout } = this;
        const { id, self } = layout.tree;
        const plain = node !== layout.root && !layout.isTrunk(node);
        const library = plain && profile.rowOf(id[node])?.module;
        return [
            element("div", {}, `Total ${this.costOf(node)}`),
            plain &&
                self[node] !== null &&
                element("div", {}, `Self ${profile.withShare(self[node])}`),
            library && element("div", { class: "hint" }, printable(library)),
        ];
    }

    /**
     * Shows the share that the search matches, and gives the functions that do.
     * @param {string} query
     */
    showMatches(query) {
        if (!query) {
            this.frame.showMatches("", null);
            return new Set();
        }
        const matches = matcherOf(query);
        const { functions, all_functions: whole, stat } = this.profile.data;
        const rows = functions.filter((row) => matches(row.name));
        const ids = new Set(rows.map((row) => (row.id < 0 ? OUTSIDE_ID : row.id)));
        // The inverted tree is pruned, so the share is always that of the top-down one.
        const room = matchedCost(this.tree, new Set([...ids, GATHERED_ID]));
        const match = costWithHidden(matchedCost(this.tree, ids), room, rows, whole ?? true);
        const share = this.profile.shareOf(match.cost);
        const adds = stat !== "min" && stat !== "max"; // extremes over ranks do not add up
        const found = `${inCount(ids.size)} ${ids.size === 1 ? "name" : "names"}`;
        const bound = match.exact ? "" : "At least ";
        const where = match.hidden ? "; “other” hides some" : "";
        const words = adds ? `${bound}${inPercent(share)} matched, in ${found}${where}` : found;
        const nothing = whole ? "Nothing matches" : "None of the page's functions matches";
        this.frame.showMatches(ids.size ? words : nothing, adds ? share : null);
        return ids;
    }

    /** @param {PageState} state */
    update(state) {
        const { data } = this.profile;
        const tree = (state.inverted && data.inverted) || this.tree;
        const zoom = state.zoom ?? 0;
        const trunk = state.unfolded || (zoom > 0 && zoom < tree.trunk) ? 0 : tree.trunk;
        if (tree !== this.layout.tree || trunk !== this.layout.trunk) {
            this.layout = new FlameLayout(tree, trunk);
        }
        const { layout } = this;
        const top = layout.has(state.zoom) ? Number(state.zoom) : layout.root;
        const byKind = state.colour === "kind";
        const { swatches, of_function: swatchOf } = byKind ? data.by_kind : data.by_library;
        this.matched = this.showMatches(state.q);
        /** @param {number} node */
        const idsOf = (node) => tree.id.slice(node, layout.isTrunk(node) ? layout.trunk : node + 1);
        /** @param {number} node */
        const isFound = (node) => idsOf(node).some((id) => this.matched.has(id));
        /** @param {number} node */
        const colourOf = (node) => {
            if (state.q) return isFound(node) ? MATCH_COLOUR : DIM_COLOUR;
            const place = layout.isTrunk(node) ? undefined : this.places.get(tree.id[node]);
            return swatches[place === undefined ? swatches.length - 1 : swatchOf[place]].colour;
        };
        this.notes.forEach((notes, inverted) => {
            if (notes) notes.hidden = Boolean(inverted) !== (tree === data.inverted);
        });
        this.direction.press(state.inverted);
        this.colouring.press(byKind);
        this.folded.setAttribute("aria-pressed", String(trunk > 0));
        this.folded.hidden = !tree.trunk;
        this.frame.draw(
            {
                layout,
                top,
                colourOf,
                isFound,
                nameOf: (node) => this.nameOf(node),
                describe: (node) => this.describe(node),
                isSelected: (node) => idsOf(node).some((id) => id === state.fn),
            },
            `${this.costOf(top)} · ${this.profile.measure()}`,
            legend(state.q ? [["match", MATCH_COLOUR]] : swatches.map((s) => [s.family, s.colour])),
        );
    }
}

// What stands around a flame graph: the search, switches, the way back out, and the key.

const MOST_BREADCRUMBS = 6;

class FlameFrame {
    /**
     * @param {(node: number) => void} zoomTo
     * @param {Child[]} controls
     */
    constructor(zoomTo, controls) {
        this.canvas = new FlameCanvas(zoomTo);
        this.matched = element("span", { class: "matched", role: "status" });
        this.breadcrumbs = element("div", { class: "breadcrumbs" });
        this.key = element("div");
        const box = searchBox("Search", () => this.canvas.focusMatch());
        const search = [box, this.matched, element("span", { class: "spacer" })];
        const picture = element("div", { class: "scroll" }, this.canvas.element);
        this.parts = [
            element("div", { class: "toolbar" }, ...search, ...controls),
            element("div", { class: "card fill" }, this.breadcrumbs, picture, this.key),
        ];
    }

    /**
     * @param {string} words what the search found; none if there is no search
     * @param {Figure} value
     */
    showMatches(words, value) {
        this.matched.hidden = !words;
        this.matched.textContent = words;
        setAttributes(this.matched, { "data-value": value });
    }

    /**
     * @param {FlameScene} scene
     * @param {string} words on the node that fills the width
     * @param {Child} key
     */
    draw(scene, words, key) {
        const { layout, top, nameOf } = scene;
        const path = layout.pathTo(top);
        const skips = path.splice(1, Math.max(0, path.length - 1 - MOST_BREADCRUMBS)).length > 0;
        const crumbs = path.map((node, i) => {
            const name = nameOf(node);
            const short = layout.isTrunk(node) ? "trunk" : shorten(name, 32);
            const label = skips && i === 1 ? "…" : short;
            const zoom = node === layout.root ? null : node;
            return button(label, () => navigate({ zoom }), { title: elide(name, LONGEST_TOOLTIP) });
        });
        setChildren(this.breadcrumbs, [...crumbs, element("span", { class: "hint" }, words)]);
        setChildren(this.key, [key]);
        this.canvas.draw(scene);
    }
}

/**
 * Two buttons, of which one is pressed.
 * @param {[string, string]} texts
 * @param {(second: boolean) => Partial<PageState>} changes
 */
function switchBetween(texts, changes) {
    const buttons = texts.map((text, i) => button(text, () => navigate(changes(i === 1))));
    /** @param {boolean} second */
    const press = (second) =>
        buttons.forEach((each, i) => each.setAttribute("aria-pressed", String(i === +second)));
    return { element: element("span", { class: "switch" }, ...buttons), press };
}

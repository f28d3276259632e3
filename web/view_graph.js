// The call graph, which Graphviz has laid out.

/** @param {SVGSVGElement} svg */
function graphKey(svg) {
    const shades = legend([
        ["self cost", "linear-gradient(90deg, #f6f5f2, #ffa65c)"],
    ]);
    const words = svg.querySelector("desc")?.textContent ?? "";
    const flows = " An arrow's figure is its share of the whole.";
    const explanation = element("span", { class: "hint" }, words, svg.querySelector(".edge") && flows);
    return element("div", { class: "graph-key" }, shades, explanation);
}

/**
 * @param {Profile} profile
 * @param {string} query
 * @param {string[]} drawn the names that match in the graph
 */
function matchesLeftOut(profile, query, drawn) {
    const matches = matcherOf(query);
    const rows = profile.data.functions.filter(({ id, name }) => id >= 0 && matches(name));
    const count = rows.filter(({ name }) => !drawn.includes(printable(name))).length;
    const link = fragmentOf({ view: "functions", q: query });
    return count > 0 && element("a", { href: link }, `${inCount(count)} left out of the graph\u00a0→`);
}

/**
 * @param {Profile} profile
 * @param {string} text
 * @returns {View}
 */
function graphView(profile, text) {
    const svg = svgElement(text);
    const frame = element("div", { class: "graph", tabindex: 0, "aria-label": "Call graph" }, svg);
    const camera = new PanZoom(frame, svg);
    frame.addEventListener("keydown", (event) => camera.onKey(event));
    const nodes = [...svg.querySelectorAll("g.node[data-function]")];
    for (const node of nodes) {
        const select = () => selectFunction(Number(node.getAttribute("data-function")));
        node.addEventListener("click", select);
        node.addEventListener("keydown", (event) => {
            if (event instanceof KeyboardEvent && event.key === "Enter") select();
        });
    }
    frame.addEventListener("keyup", ({ key, target }) => {
        if (key === "Tab" && target instanceof SVGElement) camera.reveal(target);
    });
    /** @type {SVGElement | undefined} */
    let hottestFound;
    const toResults = () => {
        if (hottestFound) camera.reveal(hottestFound);
        focusOn(hottestFound?.hasAttribute("tabindex") ? hottestFound : frame);
    };
    const matched = element("span", { class: "matched", role: "status" });
    const toolbar = element(
        "div",
        { class: "toolbar" },
        searchBox("Search", toResults),
        matched,
        element("span", { class: "spacer" }),
        element("span", { class: "hint" }, "Drag to pan, scroll to zoom, click to select."),
        button("−", () => camera.zoom(1 / ZOOM_STEP), { "aria-label": "Zoom out" }),
        button("+", () => camera.zoom(ZOOM_STEP), { "aria-label": "Zoom in" }),
        button("Fit", () => camera.fit()),
    );
    return {
        parts: [toolbar, frame, graphKey(svg)],
        update({ fn, q }) {
            if (camera.scale) camera.apply();
            else camera.fit();
            const { found, names, words } = searchGraph(svg, q);
            [hottestFound] = found;
            setChildren(matched, q ? [words, " ", matchesLeftOut(profile, q, names)] : []);
            for (const node of nodes) {
                // During a search, Tab goes from match to match.
                node.setAttribute("tabindex", node.matches(".missed") ? "-1" : "0");
                const selected = node.getAttribute("data-function") === String(fn);
                node.setAttribute("aria-selected", String(selected));
                if (selected) camera.reveal(node);
            }
            if (hottestFound && !frame.contains(document.activeElement)) camera.reveal(hottestFound);
        },
    };
}

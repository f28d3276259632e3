// The call graph, which Graphviz has laid out.

/**
 * @param {string} text
 * @returns {View}
 */
function graphView(text) {
    const svg = svgElement(text);
    const frame = element("div", { class: "graph", tabindex: 0, "aria-label": "Call graph" }, svg);
    const camera = new PanZoom(frame, svg);
    frame.addEventListener("keydown", (event) => camera.onKey(event));
    const nodes = [...svg.querySelectorAll("g.node[data-function]")];
    for (const node of nodes) {
        const select = () => selectFunction(Number(node.getAttribute("data-function")));
        node.setAttribute("tabindex", "0");
        node.addEventListener("click", select);
        node.addEventListener("keydown", (event) => {
            if (event instanceof KeyboardEvent && event.key === "Enter") select();
        });
    }
    const toolbar = element(
        "div",
        { class: "toolbar" },
        element("span", { class: "hint" }, "Drag to pan, scroll to zoom, click to select."),
        element("span", { class: "spacer" }),
        button("−", () => camera.zoom(1 / ZOOM_STEP), { "aria-label": "Zoom out" }),
        button("+", () => camera.zoom(ZOOM_STEP), { "aria-label": "Zoom in" }),
        button("Fit", () => camera.fit()),
    );
    return {
        parts: [toolbar, frame],
        update({ fn }) {
            if (camera.scale) camera.apply();
            else camera.fit();
            for (const node of nodes) {
                const selected = node.getAttribute("data-function") === String(fn);
                node.setAttribute("aria-selected", String(selected));
                if (selected) camera.reveal(node);
            }
        },
    };
}

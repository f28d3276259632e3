// Searching a call graph, in the page and in its SVG file.

const TRUNK_LINE = /^Trunk: (.*) ›$/m;

/**
 * A node's tooltip has its whole name, and those of the calls that are folded into it.
 * @param {Element} node
 */
function namesInNode(node) {
    const tooltip = node.querySelector("title")?.textContent ?? "";
    return { own: tooltip.split("\n")[0], folded: tooltip.match(TRUNK_LINE)?.[1].split(" › ") ?? [] };
}

/**
 * Gives each node the class `found` or `missed`; neither, without a query.
 * @param {Element} svg
 * @param {string} query
 * @returns {{found: SVGElement[], names: string[], words: string}} the hottest first
 */
function searchGraph(svg, query) {
    const matches = query ? matcherOf(query) : () => false;
    const nodes = /** @type {SVGElement[]} */ ([...svg.querySelectorAll(".node")]);
    const hits = nodes.map((node) => {
        const { own, folded } = namesInNode(node);
        const hit = { node, own: [own].filter(matches), folded: folded.filter(matches) };
        const found = hit.own.length + hit.folded.length > 0;
        node.classList.toggle("found", found);
        node.classList.toggle("missed", !found && query !== "");
        return hit;
    });
    svg.classList.toggle("searched", query !== "");
    const [own, folded] = [hits.flatMap((hit) => hit.own), hits.flatMap((hit) => hit.folded)];
    const words = [
        own.length > 0 && `${own.length} ${own.length === 1 ? "node" : "nodes"}`,
        folded.length > 0 && `${folded.length} folded into the trunk`,
    ];
    /** @param {SVGElement} node */
    const heat = (node) => Number(node.dataset.self) || 0;
    return {
        found: nodes.filter((node) => node.matches(".found")).sort((a, b) => heat(b) - heat(a)),
        names: [...own, ...folded],
        words: words.filter(Boolean).join(", and ") || "No node matches",
    };
}

// Pan, zoom, search and highlighting for the call graph's SVG file.
/* global PanZoom, addControls, searchGraph */

(() => {
  const HINT = "Drag to pan, scroll to zoom, double-click to fit";
  const STYLE = `
    .found rect { fill: #ffc933; stroke: #1c2128; stroke-width: 2 }
    .visited rect { stroke-width: 5 }
    .missed, .searched .edge { opacity: 0.45 }`;
  const svg = /** @type {SVGSVGElement} */ (document.querySelector("svg"));
  const { group, field, status } = addControls(svg, STYLE, visitNext);
  const camera = new PanZoom(svg, svg, pinControls);
  const nodes = [...svg.querySelectorAll(".node")];
  const edges = /** @type {SVGGElement[]} */ ([...svg.querySelectorAll(".edge")]);

  /** @param {number} node the one whose edges stand out, or -1 for all */
  function highlight(node) {
    for (const edge of edges) {
      const ends = [Number(edge.dataset.caller), Number(edge.dataset.callee)];
      edge.style.opacity = node < 0 || ends.includes(node) ? "" : "0.2";
    }
  }

  function pinControls() {
    const { x, y, width } = svg.viewBox.baseVal;
    group.setAttribute("transform", `translate(${x + width} ${y}) scale(${1 / camera.scale})`);
  }

  function search() {
    const { words } = searchGraph(svg, field.value);
    svg.querySelector(".visited")?.classList.remove("visited");
    status.textContent = field.value ? words : HINT;
  }

  function visitNext() {
    const { found } = searchGraph(svg, field.value);
    const last = found.findIndex((node) => node.classList.contains("visited"));
    const next = found[(last + 1) % found.length];
    found[last]?.classList.remove("visited");
    next?.classList.add("visited");
    if (next) camera.reveal(next);
  }

  nodes.forEach((node, index) => {
    node.addEventListener("pointerenter", () => highlight(index));
    node.addEventListener("pointerleave", () => highlight(-1));
  });
  svg.addEventListener("dblclick", () => camera.fit());
  addEventListener("resize", () => camera.fit());
  addEventListener("keydown", (event) => {
    if (event.key !== "Escape") return camera.onKey(event);
    field.value = "";
    search();
    camera.fit();
  });
  field.addEventListener("input", search);
  search();
  camera.fit();
  Object.assign(svg.style, { cursor: "grab", userSelect: "none", touchAction: "none" });
})();

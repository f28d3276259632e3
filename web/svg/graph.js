// Pan, zoom and highlighting for the call graph's SVG file.
/* global PanZoom */

(() => {
  const svg = /** @type {SVGSVGElement} */ (document.querySelector("svg"));
  const camera = new PanZoom(svg, svg);
  const nodes = [...svg.querySelectorAll(".node")];
  const edges = /** @type {SVGGElement[]} */ ([...svg.querySelectorAll(".edge")]);

  /** @param {number} node the one whose edges stand out, or -1 for all */
  function highlight(node) {
    for (const edge of edges) {
      const ends = [Number(edge.dataset.caller), Number(edge.dataset.callee)];
      edge.style.opacity = node < 0 || ends.includes(node) ? "" : "0.2";
    }
  }

  nodes.forEach((node, index) => {
    node.addEventListener("pointerenter", () => highlight(index));
    node.addEventListener("pointerleave", () => highlight(-1));
  });
  svg.addEventListener("dblclick", () => camera.fit());
  addEventListener("resize", () => camera.fit());
  addEventListener("keydown", (event) =>
    event.key === "Escape" ? camera.fit() : camera.onKey(event),
  );
  camera.fit();

  const hint = document.createElementNS(svg.namespaceURI, "text");
  hint.textContent = "Drag to pan, scroll to zoom, double-click to fit";
  hint.setAttribute("transform", `translate(${camera.whole.width - 16} 49)`);
  hint.setAttribute("style", "font-size: 13px; fill: #59636e; text-anchor: end");
  svg.append(hint);
  Object.assign(svg.style, { cursor: "grab", userSelect: "none", touchAction: "none" });
})();

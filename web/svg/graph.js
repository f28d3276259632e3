// Pan and zoom for the call graph's SVG file, by moving its viewBox.
"use strict";

(() => {
  const svg = /** @type {SVGSVGElement} */ (document.querySelector("svg"));
  const view = svg.viewBox.baseVal;
  const whole = { x: view.x, y: view.y, width: view.width, height: view.height };
  const nodes = [...svg.querySelectorAll(".node")];
  const edges = /** @type {SVGGElement[]} */ ([...svg.querySelectorAll(".edge")]);

  /** @param {MouseEvent} event */
  function pointOf(event) {
    const onScreen = new DOMPoint(event.clientX, event.clientY);
    return onScreen.matrixTransform(svg.getScreenCTM()?.inverse());
  }

  /**
   * @param {number} factor above 1 to zoom out
   * @param {{x: number, y: number}} fixed the point that stays in place
   */
  function zoom(factor, fixed = { x: view.x + view.width / 2, y: view.y + view.height / 2 }) {
    const width = Math.min(Math.max(view.width * factor, 200), 2 * whole.width);
    const change = width / view.width;
    view.x = fixed.x - (fixed.x - view.x) * change;
    view.y = fixed.y - (fixed.y - view.y) * change;
    view.width = width;
    view.height *= change;
  }

  function fit() {
    Object.assign(view, whole);
  }

  /** @param {number} node the one whose edges stand out, or -1 for all */
  function highlight(node) {
    for (const edge of edges) {
      const ends = [Number(edge.dataset.caller), Number(edge.dataset.callee)];
      edge.style.opacity = node < 0 || ends.includes(node) ? "" : "0.2";
    }
  }

  /** @type {DOMPoint | null} */
  let held = null;
  svg.addEventListener("pointerdown", (event) => {
    held = event.button === 0 ? pointOf(event) : null;
  });
  svg.addEventListener("pointermove", (event) => {
    if (!held || !event.buttons) return;
    const point = pointOf(event);
    view.x += held.x - point.x;
    view.y += held.y - point.y;
  });
  svg.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
      zoom(Math.exp(pixels / 500), pointOf(event));
    },
    { passive: false },
  );
  svg.addEventListener("dblclick", fit);
  nodes.forEach((node, index) => {
    node.addEventListener("pointerenter", () => highlight(index));
    node.addEventListener("pointerleave", () => highlight(-1));
  });

  /** @type {Record<string, () => unknown>} */
  const keys = {
    "+": () => zoom(0.8),
    "=": () => zoom(0.8),
    "-": () => zoom(1.25),
    0: fit,
    Escape: fit,
    ArrowLeft: () => (view.x -= view.width / 10),
    ArrowRight: () => (view.x += view.width / 10),
    ArrowUp: () => (view.y -= view.height / 10),
    ArrowDown: () => (view.y += view.height / 10),
  };
  document.addEventListener("keydown", (event) => {
    if (!event.ctrlKey && !event.metaKey && !event.altKey) keys[event.key]?.();
  });

  const hint = document.createElementNS(svg.namespaceURI, "text");
  hint.textContent = "Drag to pan, scroll to zoom, double-click to fit";
  hint.setAttribute("transform", `translate(${whole.width - 16} 49)`);
  hint.setAttribute("style", "font-size: 13px; fill: #59636e; text-anchor: end");
  svg.append(hint);
  Object.assign(svg.style, { cursor: "grab", userSelect: "none", touchAction: "none" });
})();

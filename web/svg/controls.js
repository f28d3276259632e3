// The search field and the line of status that the SVG files add at their top right.
/* exported addControls */

const CONTROLS_STYLE = `
  input { box-sizing: border-box; width: 216px; margin: 2px; padding: 3px 8px; font: inherit;
          font-size: 13px; border: 1px solid #868d96; border-radius: 5px }
  .status { font-size: 13px; fill: #59636e; text-anchor: end; paint-order: stroke; stroke: #fff;
            stroke-width: 4px; stroke-linejoin: round }
  @media print { .control { display: none } }`;

/**
 * The caller moves the group's origin to the picture's top right corner.
 * @param {SVGSVGElement} svg
 * @param {string} rules the picture's own style
 * @param {() => void} toResults what Enter and Down do in the field
 */
function addControls(svg, rules, toResults) {
  /** @type {(tag: string, attributes?: Record<string, string | number>) => Element} */
  const part = (tag, attributes = {}) => {
    const made = document.createElementNS(svg.namespaceURI, tag);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
    return made;
  };
  const input = document.createElementNS("http://www.w3.org/1999/xhtml", "input");
  const field = /** @type {HTMLInputElement} */ (input);
  Object.assign(field, { type: "search", placeholder: "Search ( / )", ariaLabel: "Search" });
  const style = part("style");
  style.textContent = CONTROLS_STYLE + rules;
  const frame = part("foreignObject", { x: -234, y: 7, width: 220, height: 30 });
  const status = part("text", { class: "status", role: "status", x: -16, y: 51 });
  const group = part("g", { class: "control" });
  frame.append(field);
  group.append(frame, status);
  svg.append(style, group);

  // What is typed or selected in the field is not meant for the picture.
  for (const type of ["pointermove", "dblclick"]) {
    field.addEventListener(type, (event) => event.stopPropagation());
  }
  field.addEventListener("keydown", (event) => {
    if (event.key === "Escape") return field.blur();
    event.stopPropagation();
    if (event.isComposing || !["Enter", "ArrowDown"].includes(event.key)) return;
    event.preventDefault();
    toResults();
  });
  addEventListener("keydown", (event) => {
    if (event.key !== "/") return;
    event.preventDefault();
    field.focus();
  });
  return { group, field, status };
}

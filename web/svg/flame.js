// Zoom and search for the flame graph's SVG file. The URL's fragment holds both.
/* global NAME_FORMS, costWithHidden, fittedLabels, matcherOf */

(() => {
  /**
   * @typedef {object} Box
   * @property {SVGGElement} element
   * @property {Element} rect
   * @property {Element} text
   * @property {string} name
   * @property {string} label as the file has it, for the whole picture
   * @property {number} level
   * @property {number} left
   * @property {number} width
   */

  const PADDING = 3;
  const HINT = "Click a box to zoom";
  const svg = /** @type {SVGSVGElement} */ (document.querySelector("svg"));
  const holder = /** @type {SVGGElement} */ (svg.querySelector("#boxes"));
  const room = Number(holder.dataset.room);

  /** @type {Box[]} parent first */
  const boxes = [...holder.children].map((child) => {
    const element = /** @type {SVGGElement} */ (child);
    const [title, rect, text, forms] = element.children;
    const [level, left, width] = String(element.dataset.place).split(" ").map(Number);
    const name = String(title.textContent).split("\n")[0];
    if (forms) NAME_FORMS.set(name, String(forms.textContent));
    return { element, rect, text, name, label: String(text.textContent), level, left, width };
  });

  const ranking = svg.querySelector("#functions");
  const functions = [...(ranking?.children ?? [])].map((row) => {
    const [self, total] = String(row.getAttribute("data-shares")).split(" ").map(Number);
    return { name: String(row.textContent), self, total };
  });

  /** @param {string} tag */
  const html = (tag) => document.createElementNS("http://www.w3.org/1999/xhtml", tag);
  const canvas = /** @type {HTMLCanvasElement} */ (html("canvas"));
  const ruler = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  ruler.font = `${holder.getAttribute("font-size")}px ${svg.getAttribute("font-family")}`;
  const field = /** @type {HTMLInputElement} */ (html("input"));
  const status = document.createElementNS(svg.namespaceURI, "text");

  /** @param {Box | undefined} focus */
  function zoom(focus) {
    const { level, left, width } = focus ?? { level: 0, left: 0, width: room };
    const scale = room / width;
    /** @type {{name: string, room: number, text: Element}[][]} the boxes to label, by level */
    const levels = [];
    for (const box of boxes) {
      const above = box.level < level;
      const [inner, outer] = above ? [{ left, width }, box] : [box, { left, width }];
      const middle = inner.left + inner.width / 2;
      const shown = middle >= outer.left && middle <= outer.left + outer.width;
      box.element.style.display = shown ? "" : "none";
      box.element.classList.toggle("above", above);
      if (!shown) continue;
      const size = above ? room : box.width * scale;
      const x = above ? 0 : (box.left - left) * scale;
      box.rect.setAttribute("x", String(x));
      box.rect.setAttribute("width", String(size - Math.min(1, size / 4)));
      box.text.setAttribute("x", String(x + PADDING));
      if (!focus || box.element.classList.contains("trunk")) box.text.textContent = box.label;
      else (levels[box.level] ??= []).push({ ...box, room: size - 2 * PADDING });
    }
    levels.forEach((row) =>
      fittedLabels(ruler, row).forEach((label, i) => (row[i].text.textContent = label)),
    );
  }

  /**
   * Marks the boxes. A match inside another counts once, and more may hide in `unseen`.
   * @param {(name: string) => boolean} matches
   */
  function markBoxes(matches) {
    let [count, covered, unseen, inside] = [0, 0, 0, Infinity];
    for (const box of boxes) {
      const { classList } = box.element;
      const [gathered, trunk] = [classList.contains("gathered"), classList.contains("trunk")];
      const found = !gathered && (trunk ? box.name.split(" › ") : [box.name]).some(matches);
      classList.toggle("missed", !found && field.value !== "");
      if (box.level <= inside) inside = Infinity;
      count += Number(found);
      if (inside !== Infinity) continue;
      if (gathered || (found && trunk)) {
        unseen += box.width / room;
      } else if (found) {
        covered += box.width / room;
        inside = box.level;
      }
    }
    return { count, covered, unseen };
  }

  /**
   * @param {string} query
   * @returns {string} what was found
   */
  function search(query) {
    const matches = matcherOf(query);
    const { count, covered, unseen } = markBoxes(matches);
    const rows = functions.filter(({ name }) => matches(name));
    const whole = ranking?.getAttribute("data-whole") === "true";
    if (!count && !rows.length) return whole ? "Nothing matches" : "No box matches";
    const found = count > 1 ? `${count} boxes` : count ? "1 box" : "Inside “other”";
    if (holder.dataset.addsUp !== "true") return found;
    const { cost, exact } = costWithHidden(covered, Math.min(1, covered + unseen), rows, whole);
    const percent = (100 * cost).toFixed(cost < 0.001 ? 3 : 1);
    return `${found}, ${exact ? "" : "at least "}${percent}% of the total`;
  }

  const state = () => new URLSearchParams(location.hash.slice(1));

  function show() {
    const focus = boxes[Number(state().get("box") ?? NaN)];
    const query = state().get("search") ?? "";
    if (field.value !== query) field.value = query;
    zoom(focus);
    const found = search(query);
    status.textContent = query ? found : focus ? "Esc shows everything" : HINT;
  }

  /**
   * Zooming is a step that Back undoes; typing is not.
   * @param {"box" | "search"} key
   * @param {string} value
   */
  function change(key, value) {
    const next = state();
    if (value) next.set(key, value);
    else next.delete(key);
    if (key === "box") location.hash = String(next);
    else location.replace(`#${next}`);
  }

  function addControls() {
    const right = svg.viewBox.baseVal.width - 16;
    const style = document.createElementNS(svg.namespaceURI, "style");
    style.textContent = `
      .box { cursor: pointer }
      .box:hover rect { stroke: #1c2128 }
      .above rect { opacity: 0.45 }
      .missed rect { fill: #f1f2f4 }
      .missed text { fill: #59636e }
      input { box-sizing: border-box; width: 216px; margin: 2px; padding: 3px 8px; font: inherit;
              font-size: 13px; border: 1px solid #868d96; border-radius: 5px }
      @media screen { :root { width: 100%; height: auto } }
      @media print { .control { display: none } }`;
    const frame = document.createElementNS(svg.namespaceURI, "foreignObject");
    const attributes = { class: "control", x: right - 218, y: 7, width: 220, height: 30 };
    for (const [name, value] of Object.entries(attributes)) frame.setAttribute(name, String(value));
    Object.assign(field, { type: "search", placeholder: "Search ( / )", ariaLabel: "Search" });
    frame.append(field);
    status.setAttribute("class", "control status");
    status.setAttribute("transform", `translate(${right} 51)`);
    status.setAttribute("style", "font-size: 13px; fill: #59636e; text-anchor: end");
    svg.append(style, frame, status);
  }

  addControls();
  boxes.forEach((box, index) =>
    box.element.addEventListener("click", () => {
      const again = state().get("box") === String(index);
      change("box", again || box.element.classList.contains("trunk") ? "" : String(index));
    }),
  );
  field.addEventListener("input", () => change("search", field.value));
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape") location.hash = "";
    if (event.key !== "/" || event.target === field) return;
    event.preventDefault();
    field.focus();
  });
  addEventListener("hashchange", show);
  show();
})();

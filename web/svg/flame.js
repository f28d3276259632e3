// Zoom and search for the flame graph's SVG file. The URL's fragment holds both.
"use strict";

(() => {
  /**
   * @typedef {object} Box
   * @property {SVGGElement} element
   * @property {SVGRectElement} rect
   * @property {SVGTextElement} text
   * @property {string} name
   * @property {string} label as the file has it, for the whole picture
   * @property {number} level
   * @property {number} left
   * @property {number} width
   */

  const PADDING = 3;
  const FEWEST_LETTERS = 4;
  const FEWEST_FOR_BOTH = 14;
  const HINT = "Click a box to zoom";
  const svg = /** @type {SVGSVGElement} */ (document.querySelector("svg"));
  const holder = /** @type {SVGGElement} */ (svg.querySelector("#boxes"));
  const room = Number(holder.dataset.room);

  /** @type {Box[]} parent first */
  const boxes = [...holder.children].map((child) => {
    const element = /** @type {SVGGElement} */ (child);
    const [title, rect, text] = /** @type {[Element, SVGRectElement, SVGTextElement]} */ ([
      ...element.children,
    ]);
    const [level, left, width] = String(element.dataset.place).split(" ").map(Number);
    const name = String(title.textContent).split("\n")[0];
    return { element, rect, text, name, label: String(text.textContent), level, left, width };
  });

  /** @param {string} tag */
  const html = (tag) => document.createElementNS("http://www.w3.org/1999/xhtml", tag);
  const canvas = /** @type {HTMLCanvasElement} */ (html("canvas"));
  const ruler = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  ruler.font = `${holder.getAttribute("font-size")}px ${svg.getAttribute("font-family")}`;
  const field = /** @type {HTMLInputElement} */ (html("input"));
  const status = document.createElementNS(svg.namespaceURI, "text");

  /**
   * @param {string} text
   * @param {number} count
   */
  function elide(text, count) {
    const letters = [...text];
    if (letters.length <= count) return text;
    const tail = Math.floor(((count - 1) * 2) / 5);
    const head = letters.slice(0, count - 1 - tail).join("");
    return `${head}…${letters.slice(letters.length - tail).join("")}`;
  }

  /**
   * @param {string} text
   * @param {number} count
   */
  function startOf(text, count) {
    const letters = [...text];
    return letters.length <= count ? text : `${letters.slice(0, count - 1).join("")}…`;
  }

  /**
   * Keeps something of both class and method, where there is room.
   * @param {string} name
   * @param {number} count
   */
  function shorten(name, count) {
    const parts = name.replace(/<.*>/, "").split("::");
    if (count < FEWEST_FOR_BOTH) return startOf(parts[parts.length - 1], count);
    if (parts.length < 2) return elide(name, count);
    const [scope, method] = parts.slice(-2);
    const forScope = Math.min(scope.length, Math.max(count - 2 - method.length, (count - 2) >> 1));
    return `${elide(scope, forScope)}::${elide(method, count - 2 - forScope)}`;
  }

  /**
   * @param {string} name
   * @param {number} width
   */
  function fit(name, width, cut = shorten) {
    let label = name;
    let count = Math.min(name.length, Math.floor(width / 5));
    for (; ruler.measureText(label).width > width - 2 * PADDING; count--) {
      if (count < FEWEST_LETTERS) return "";
      label = cut(name, count);
    }
    return label;
  }

  /**
   * @param {Box} box
   * @param {Box} other a neighbour that would have the same label
   * @param {number} scale
   */
  function labelByDifference(box, other, scale) {
    let same = 0;
    while (same < box.name.length - 1 && box.name[same] === other.name[same]) same++;
    const rest = (same ? "…" : "") + box.name.slice(same);
    box.text.textContent = fit(rest, box.width * scale, startOf);
  }

  /**
   * @param {Box} box
   * @param {number} left
   * @param {number} width
   * @param {string} label
   */
  function place(box, left, width, label) {
    box.rect.setAttribute("x", String(left));
    box.rect.setAttribute("width", String(width - Math.min(1, width / 4)));
    box.text.setAttribute("x", String(left + PADDING));
    box.text.textContent = label;
  }

  /** @param {Box | undefined} focus */
  function zoom(focus) {
    const { level, left, width } = focus ?? { level: 0, left: 0, width: room };
    const scale = room / width;
    /** @type {{box: Box, label: string}[]} the last labelled box of each level */
    const last = [];
    for (const box of boxes) {
      const above = box.level < level;
      const [inner, outer] = above ? [{ left, width }, box] : [box, { left, width }];
      const middle = inner.left + inner.width / 2;
      const shown = middle >= outer.left && middle <= outer.left + outer.width;
      box.element.style.display = shown ? "" : "none";
      box.element.classList.toggle("above", above);
      if (!shown) continue;
      const size = above ? room : box.width * scale;
      const keepsLabel = !focus || box.element.classList.contains("trunk");
      const label = keepsLabel ? box.label : fit(box.name, size);
      place(box, above ? 0 : (box.left - left) * scale, size, label);
      if (keepsLabel || !label) continue;
      const before = last[box.level];
      if (before?.label === label && before.box.name !== box.name) {
        labelByDifference(before.box, box, scale);
        labelByDifference(box, before.box, scale);
      }
      last[box.level] = { box, label };
    }
  }

  /** @param {string} query a regular expression, or else plain text */
  function matcherOf(query) {
    const plain = (/** @type {string} */ name) => name.includes(query);
    try {
      const pattern = new RegExp(query, "i");
      return (/** @type {string} */ name) => plain(name) || pattern.test(name);
    } catch {
      return plain;
    }
  }

  /**
   * A match inside another counts once. More may hide in gathered boxes.
   * @param {string} query
   * @returns {string} what was found
   */
  function search(query) {
    const matches = matcherOf(query);
    let [count, covered, inside, hidden, inTrunk] = [0, 0, Infinity, false, false];
    for (const box of boxes) {
      const gathered = box.element.classList.contains("gathered");
      const found = !gathered && matches(box.name);
      box.element.classList.toggle("missed", query !== "" && !found);
      if (box.level <= inside) inside = Infinity;
      count += Number(found);
      if (inside !== Infinity) continue;
      hidden ||= gathered;
      if (!found) continue;
      inTrunk ||= box.element.classList.contains("trunk");
      covered += box.width;
      inside = box.level;
    }
    if (!count) return "No box matches";
    const found = count === 1 ? "1 box" : `${count} boxes`;
    if (holder.dataset.addsUp !== "true") return found;
    const bound = inTrunk ? "about " : hidden ? "at least " : "";
    return `${found}, ${bound}${((100 * covered) / room).toFixed(1)}% of the total`;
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
      .missed text { fill: #6e7781 }
      input { box-sizing: border-box; width: 216px; margin: 2px; padding: 3px 8px; font: inherit;
              font-size: 13px; border: 1px solid #b9bcc0; border-radius: 5px }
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

// Zoom and search for the flame graph's SVG file. The URL's fragment holds both.
/* global matcherOf */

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
  const ROUNDING = 1.0001;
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
   * The ranking knows what the functions in gathered boxes cost, but not how they overlap.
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
    /** @param {"self" | "total"} key */
    const sum = (key) => rows.reduce((all, row) => all + row[key], 0);
    const least = Math.max(covered, sum("self"), ...rows.map((row) => row.total));
    const share = Math.min(covered + unseen, least);
    const most = Math.min(1, covered + unseen, whole ? sum("total") : 1);
    const percent = (100 * share).toFixed(share < 0.001 ? 3 : 1);
    return `${found}, ${most > share * ROUNDING ? "at least " : ""}${percent}% of the total`;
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

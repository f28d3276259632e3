// Zoom and search for the flame graph's SVG file. The URL's fragment holds both.
/* global FlameCursor, NAME_FORMS, addControls, costWithHidden, fittedLabels, matcherOf, shorten */

(() => {
  const PADDING = 3;
  const HINT = "Click a box to zoom, or use the arrows and Enter";
  const STYLE = `
    .box { cursor: pointer }
    .box:hover rect { stroke: #1c2128 }
    .cursor rect { stroke: #1c2128; stroke-width: 2 }
    .above rect { opacity: 0.45 }
    .missed rect { fill: #f1f2f4 }
    .missed text { fill: #59636e }
    @media screen { :root { width: 100%; height: auto } }`;
  const svg = /** @type {SVGSVGElement} */ (document.querySelector("svg"));
  const holder = /** @type {SVGGElement} */ (svg.querySelector("#boxes"));
  const room = Number(holder.dataset.room);

  /** @type {FlameBox[]} parent first */
  const boxes = [...holder.children].map((child) => {
    const element = /** @type {SVGGElement} */ (child);
    const [title, rect, text, forms] = element.children;
    const [level, left, width] = String(element.dataset.place).split(" ").map(Number);
    const [name, figures] = String(title.textContent).split("\n");
    if (forms) NAME_FORMS.set(name, String(forms.textContent));
    const label = String(text.textContent);
    return { element, rect, text, name, figures, label, level, left, width };
  });

  const ranking = svg.querySelector("#functions");
  const functions = [...(ranking?.children ?? [])].map((row) => {
    const [self, total] = String(row.getAttribute("data-shares")).split(" ").map(Number);
    return { name: String(row.textContent), self, total };
  });

  const blank = document.createElementNS("http://www.w3.org/1999/xhtml", "canvas");
  const canvas = /** @type {HTMLCanvasElement} */ (blank);
  const ruler = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  ruler.font = `${holder.getAttribute("font-size")}px ${svg.getAttribute("font-family")}`;
  const { group, field, status } = addControls(svg, STYLE, toResults);
  const cursor = new FlameCursor(boxes);

  /** @param {FlameBox | undefined} focus */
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
    let [count, folded, covered, unseen, inside] = [0, false, 0, 0, Infinity];
    for (const box of boxes) {
      const { classList } = box.element;
      const [gathered, trunk] = [classList.contains("gathered"), classList.contains("trunk")];
      const found = !gathered && (trunk ? box.name.split(" › ") : [box.name]).some(matches);
      classList.toggle("missed", !found && field.value !== "");
      if (box.level <= inside) inside = Infinity;
      count += Number(found);
      folded ||= found && trunk;
      if (inside !== Infinity) continue;
      if (gathered || (found && trunk)) {
        unseen += box.width / room;
      } else if (found) {
        covered += box.width / room;
        inside = box.level;
      }
    }
    return { count, folded, covered, unseen };
  }

  /**
   * @param {string} query
   * @returns {string} what was found
   */
  function search(query) {
    const matches = matcherOf(query);
    const { count, folded, covered, unseen } = markBoxes(matches);
    const rows = functions.filter(({ name }) => matches(name));
    const whole = ranking?.getAttribute("data-whole") === "true";
    if (!count && !rows.length) return whole ? "Nothing matches" : "No box matches";
    const single = folded ? "Folded into the trunk" : "1 box";
    const found = count > 1 ? `${count} boxes` : count ? single : "Inside “other”";
    if (holder.dataset.addsUp !== "true") return found;
    const { cost, exact } = costWithHidden(covered, Math.min(1, covered + unseen), rows, whole);
    const percent = (100 * cost).toFixed(cost < 0.001 ? 3 : 1);
    return `${found}, ${exact ? "" : "at least "}${percent}% of the total`;
  }

  const state = () => new URLSearchParams(location.hash.slice(1));
  const zoomed = () => boxes[Number(state().get("box") ?? NaN)];

  function show() {
    const focus = zoomed();
    const query = state().get("search") ?? "";
    if (field.value !== query) field.value = query;
    zoom(focus);
    const found = search(query);
    status.textContent = query ? found : focus ? "Backspace zooms out, Esc shows everything" : HINT;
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

  /** @param {FlameBox | undefined} box */
  function zoomTo(box) {
    const whole = !box || box.element.classList.contains("trunk");
    change("box", whole ? "" : String(boxes.indexOf(box)));
  }

  function describeCursor() {
    if (cursor.box) status.textContent = `${shorten(cursor.box.name, 40)}: ${cursor.box.figures}`;
  }

  function toResults() {
    show();
    const found = cursor.shownBoxes().filter(({ element }) => !element.matches(".missed"));
    if (!found.length) return;
    field.blur();
    cursor.moveTo(found.sort((a, b) => b.width - a.width)[0]);
  }

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    const { key } = event;
    const focus = zoomed();
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (key.startsWith("Arrow")) {
      cursor.step(key, focus);
      describeCursor();
    } else if (key === "Enter" && cursor.box) zoomTo(cursor.box);
    else if (key === "Backspace" && focus) zoomTo(cursor.parentOf(focus));
    else if (key === "Escape") {
      cursor.moveTo(undefined);
      location.hash = "";
      show();
    } else return;
    event.preventDefault();
  }

  group.setAttribute("transform", `translate(${svg.viewBox.baseVal.width} 0)`);
  for (const box of boxes) {
    box.element.addEventListener("click", () => zoomTo(box === zoomed() ? undefined : box));
  }
  field.addEventListener("input", () => change("search", field.value));
  addEventListener("keydown", onKey);
  addEventListener("hashchange", show);
  show();
})();

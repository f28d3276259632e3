// The box that the keyboard is on, in the flame graph's SVG file.
/* exported FlameCursor */

/**
 * @typedef {object} FlameBox
 * @property {SVGGElement} element
 * @property {Element} rect
 * @property {Element} text
 * @property {string} name
 * @property {string} figures in words
 * @property {string} label as the file has it, for the whole picture
 * @property {number} level
 * @property {number} left
 * @property {number} width
 */

class FlameCursor {
  /** @param {FlameBox[]} boxes parent first */
  constructor(boxes) {
    this.boxes = boxes;
    /** @type {FlameBox | undefined} */
    this.box = undefined;
  }

  /** Those that the zoom has not hidden. */
  shownBoxes() {
    return this.boxes.filter((box) => box.element.style.display !== "none");
  }

  /** @param {FlameBox} box */
  parentOf(box) {
    const before = this.boxes.slice(0, this.boxes.indexOf(box));
    return before.reverse().find(({ level }) => level < box.level);
  }

  /** @param {FlameBox | undefined} box */
  moveTo(box) {
    this.box?.element.classList.remove("cursor");
    this.box = box;
    box?.element.classList.add("cursor");
    box?.rect.scrollIntoView({ block: "nearest" });
  }

  /**
   * The first arrow only shows the cursor.
   * @param {string} arrow the key's name
   * @param {FlameBox | undefined} start where it appears, if not on the first box
   */
  step(arrow, start) {
    const { box } = this;
    const shown = this.shownBoxes();
    if (!box || !shown.includes(box)) return this.moveTo(start ?? shown[0]);
    const beside = shown.filter(({ level }) => level === box.level);
    const next = shown[shown.indexOf(box) + 1];
    /** @type {Record<string, FlameBox | undefined>} */
    const moves = {
      ArrowLeft: beside[beside.indexOf(box) - 1],
      ArrowRight: beside[beside.indexOf(box) + 1],
      ArrowUp: this.parentOf(box),
      ArrowDown: next?.level > box.level ? next : undefined,
    };
    this.moveTo(moves[arrow] ?? box);
  }
}

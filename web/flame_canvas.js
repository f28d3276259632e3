// Painting a flame graph, and pointing at its boxes with the mouse or the keyboard.

const LEVEL_HEIGHT = 22;
const MOST_LEVELS = 160; // browsers limit the height of a canvas
const LABEL_MARGIN = 4;
const LABEL_COLOUR = "#14181f";
const DIM_COLOUR = "#cfd3d9";

/**
 * @typedef {object} FlameScene
 * @property {FlameLayout} layout
 * @property {number} top the node that fills the width
 * @property {(node: number) => string} nameOf
 * @property {(node: number) => string} colourOf
 * @property {(node: number) => boolean} isSelected
 * @property {(node: number) => boolean} isFound by the search
 * @property {(node: number) => Child[]} describe
 */

class FlameCanvas {
    /** @param {(node: number) => void} zoomTo */
    constructor(zoomTo) {
        this.zoomTo = zoomTo;
        /** @type {FlameScene | null} */
        this.scene = null;
        /** @type {Box[][]} */
        this.levels = [];
        /** @type {Box | undefined} */
        this.pointed = undefined;
        this.canvas = element("canvas", {
            tabindex: 0,
            role: "application",
            "aria-label": "Flame graph. Arrows move, Enter zooms in, Backspace zooms out.",
        });
        this.cursor = element("div", { class: "cursor", hidden: "" });
        this.tooltip = element("div", { class: "tooltip", role: "status", hidden: "" });
        this.deeper = element("p", { class: "empty" }, "The stacks go deeper: zoom in to follow.");
        const parts = [this.canvas, this.cursor, this.tooltip, this.deeper];
        this.element = element("div", { class: "flame" }, ...parts);
        this.canvas.addEventListener("mousemove", (event) => this.point(this.boxAt(event), event));
        this.canvas.addEventListener("mouseleave", () => this.point(undefined));
        this.canvas.addEventListener("blur", () => this.point(undefined));
        this.canvas.addEventListener("keydown", (event) => this.onKey(event));
        this.canvas.addEventListener("click", (event) => {
            const box = this.boxAt(event);
            if (box) zoomTo(box.node);
        });
    }

    /** @param {FlameScene} scene */
    draw(scene) {
        const width = this.element.clientWidth;
        const { levels, cut } = scene.layout.levels(scene.top, width, MOST_LEVELS);
        this.scene = scene;
        this.levels = levels;
        this.deeper.hidden = !cut;
        this.point(undefined);
        const height = levels.length * LEVEL_HEIGHT;
        this.canvas.width = Math.round(width * devicePixelRatio);
        this.canvas.height = Math.round(height * devicePixelRatio);
        this.canvas.style.height = `${height}px`;
        const context = this.canvas.getContext("2d");
        if (!context) return;
        context.scale(devicePixelRatio, devicePixelRatio);
        context.font = `12px ${getComputedStyle(this.canvas).fontFamily}`;
        context.textBaseline = "middle";
        for (const boxes of levels) paintLevel(context, scene, boxes);
        const boxes = levels.flat().filter(({ node }) => node !== NO_NODE);
        outline(
            context,
            boxes.filter(({ node }) => scene.isSelected(node)),
        );
    }

    /** Takes the keyboard, on the widest box that the search found. */
    focusMatch() {
        const boxes = this.levels.flat().filter(({ node }) => node !== NO_NODE);
        const found = boxes.filter(({ node }) => this.scene?.isFound(node));
        this.canvas.focus({ preventScroll: found.length > 0 });
        this.point(found.sort((a, b) => b.width - a.width)[0]);
    }

    /** @param {MouseEvent} event */
    boxAt({ offsetX, offsetY }) {
        return this.levels[Math.floor(offsetY / LEVEL_HEIGHT)]?.find(
            ({ node, x, width }) => node !== NO_NODE && offsetX >= x && offsetX < x + width,
        );
    }

    /**
     * @param {Box | undefined} box
     * @param {MouseEvent} [mouse]
     */
    point(box, mouse) {
        this.pointed = box;
        this.cursor.hidden = this.tooltip.hidden = !box;
        if (!box || !this.scene) return;
        Object.assign(this.cursor.style, {
            left: `${box.x}px`,
            top: `${box.level * LEVEL_HEIGHT}px`,
            width: `${Math.max(2, box.width - 1)}px`,
            height: `${LEVEL_HEIGHT - 1}px`,
        });
        if (!mouse) this.cursor.scrollIntoView({ block: "nearest" });
        const name = element("strong", {}, shorten(this.scene.nameOf(box.node), LONGEST_TOOLTIP));
        setChildren(this.tooltip, [name, ...this.scene.describe(box.node)]);
        const { left, top, bottom } = this.cursor.getBoundingClientRect();
        const { offsetWidth: width, offsetHeight: height } = this.tooltip;
        const below = bottom + height + 16 < innerHeight;
        this.tooltip.style.left = `${clamp(mouse?.clientX ?? left, 8, innerWidth - width - 24)}px`;
        this.tooltip.style.top = `${below ? bottom + 8 : top - height - 8}px`;
    }

    /** @param {KeyboardEvent} event */
    onKey(event) {
        if (!this.scene || event.altKey || event.ctrlKey || event.metaKey) return;
        const { layout, top } = this.scene;
        const from = this.pointed ?? this.levels[0][0];
        /** @param {number} level */
        const boxesOn = (level) => (this.levels[level] ?? []).filter((box) => box.node !== NO_NODE);
        const beside = boxesOn(from.level);
        /** @type {Record<string, Box | undefined>} */
        const moves = {
            ArrowLeft: beside[beside.indexOf(from) - 1],
            ArrowRight: beside[beside.indexOf(from) + 1],
            ArrowUp: boxesOn(from.level - 1).find((box) => box.node === layout.parent[from.node]),
            ArrowDown: boxesOn(from.level + 1).find((box) => layout.parent[box.node] === from.node),
        };
        if (event.key in moves) this.point(moves[event.key] ?? from);
        else if (event.key === "Enter") this.zoomTo(from.node);
        else if (event.key === "Backspace" && top !== layout.root) this.zoomTo(layout.parent[top]);
        else return;
        event.preventDefault();
    }
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {FlameScene} scene
 * @param {Box[]} boxes
 */
function paintLevel(context, scene, boxes) {
    const y = boxes[0].level * LEVEL_HEIGHT;
    const places = boxes.map(({ node, x, width }) => {
        const left = Math.round(x);
        const inner = Math.max(Math.min(1, width), Math.round(x + width) - left - 1);
        context.fillStyle = node === NO_NODE ? `${DIM_COLOUR}80` : scene.colourOf(node);
        context.fillRect(left, y, inner, LEVEL_HEIGHT - 1);
        const name = node === NO_NODE ? "" : scene.nameOf(node);
        return { name, left: left + LABEL_MARGIN, room: inner - 2 * LABEL_MARGIN };
    });
    context.fillStyle = LABEL_COLOUR;
    fittedLabels(context, places).forEach((label, i) =>
        context.fillText(label, places[i].left, y + LEVEL_HEIGHT / 2),
    );
}

/**
 * Boxes are pale in both themes, so a dark and a light line together show against all around them.
 * @param {CanvasRenderingContext2D} context
 * @param {Box[]} boxes
 */
function outline(context, boxes) {
    context.lineWidth = 2;
    for (const [inset, colour] of /** @type {const} */ ([
        [2, "--card"],
        [0, "--text"],
    ])) {
        context.strokeStyle = getComputedStyle(document.body).getPropertyValue(colour);
        for (const { level, x, width } of boxes) {
            const inner = Math.round(x + width) - Math.round(x) - 1 - 2 * inset;
            const [left, top] = [Math.round(x) + inset, level * LEVEL_HEIGHT + inset];
            if (inner >= 0) context.strokeRect(left, top, inner, LEVEL_HEIGHT - 1 - 2 * inset);
        }
    }
}

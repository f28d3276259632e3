// Panning and zooming an SVG through its view box, by mouse, wheel and keyboard. It serves the page
// and the call graph's SVG file.

const ZOOM_STEP = 1.3;
const DRAG_THRESHOLD = 4; // in pixels; a shorter move is a click

class PanZoom {
    /**
     * @param {GlobalEventHandlers & Element} frame
     * @param {SVGSVGElement} svg
     * @param {() => void} [moved] called once the view box has changed
     */
    constructor(frame, svg, moved) {
        const { x, y, width, height } = svg.viewBox.baseVal;
        this.frame = frame;
        this.svg = svg;
        this.moved = moved;
        this.whole = { x, y, width: width || 1, height: height || 1 };
        this.centre = { x: 0, y: 0 };
        this.scale = 0; // pixels per unit; 0 until first fitted
        this.dragged = 0;
        frame.addEventListener("pointerdown", () => (this.dragged = 0));
        frame.addEventListener("pointermove", (event) => this.onMove(event));
        frame.addEventListener("wheel", (event) => this.onWheel(event), { passive: false });
    }

    fittingScale() {
        const { clientWidth, clientHeight } = this.frame;
        return Math.min(1.3, clientWidth / this.whole.width, clientHeight / this.whole.height);
    }

    fit() {
        const { x, y, width, height } = this.whole;
        this.centre = { x: x + width / 2, y: y + height / 2 };
        this.scale = this.fittingScale();
        this.apply();
    }

    apply() {
        const width = this.frame.clientWidth / this.scale;
        const height = this.frame.clientHeight / this.scale;
        const box = [this.centre.x - width / 2, this.centre.y - height / 2, width, height];
        if (box.every(Number.isFinite)) this.svg.setAttribute("viewBox", box.join(" "));
        this.moved?.();
    }

    /**
     * Moves the picture by so many pixels.
     * @param {number} right
     * @param {number} down
     */
    pan(right, down) {
        this.centre.x -= right / this.scale;
        this.centre.y -= down / this.scale;
        this.apply();
    }

    /** @param {number} factor */
    zoom(factor) {
        this.scale = Math.min(Math.max(this.scale * factor, this.fittingScale() / 2), 8);
        this.apply();
    }

    /**
     * How far a point of the window lies from the middle of the frame.
     * @param {number} x
     * @param {number} y
     */
    offsetOf(x, y) {
        const { left, top, width, height } = this.frame.getBoundingClientRect();
        return [x - left - width / 2, y - top - height / 2];
    }

    /**
     * Centres the element if it is out of sight.
     * @param {Element} target
     */
    reveal(target) {
        const { left, top, width, height } = target.getBoundingClientRect();
        const [right, down] = this.offsetOf(left + width / 2, top + height / 2);
        const { clientWidth, clientHeight } = this.frame;
        if (2 * Math.abs(right) > clientWidth || 2 * Math.abs(down) > clientHeight) {
            this.pan(-right, -down);
        }
    }

    /** @param {PointerEvent} event */
    onMove(event) {
        if (!event.buttons) return;
        this.dragged += Math.hypot(event.movementX, event.movementY);
        if (this.dragged > DRAG_THRESHOLD) this.frame.setPointerCapture(event.pointerId);
        this.pan(event.movementX, event.movementY);
    }

    /** @param {WheelEvent} event */
    onWheel(event) {
        event.preventDefault();
        const [right, down] = this.offsetOf(event.clientX, event.clientY);
        const notches = event.deltaMode ? Math.sign(event.deltaY) : event.deltaY / 100;
        this.pan(-right, -down);
        this.zoom(ZOOM_STEP ** -notches);
        this.pan(right, down);
    }

    /** @param {KeyboardEvent} event */
    onKey(event) {
        /** @type {Record<string, (() => void) | undefined>} */
        const actions = {
            ArrowLeft: () => this.pan(60, 0),
            ArrowRight: () => this.pan(-60, 0),
            ArrowUp: () => this.pan(0, 60),
            ArrowDown: () => this.pan(0, -60),
            "+": () => this.zoom(ZOOM_STEP),
            "=": () => this.zoom(ZOOM_STEP),
            "-": () => this.zoom(1 / ZOOM_STEP),
            0: () => this.fit(),
        };
        const action = actions[event.key];
        if (!action || event.altKey || event.ctrlKey || event.metaKey) return;
        event.preventDefault();
        action();
    }
}

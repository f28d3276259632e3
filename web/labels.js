// Fitting names to a width, in the page and in the flame graph's SVG file. What a name can give up
// is decided in C (name_forms); lettering.c picks among the same forms for pictures without script.

const FEWEST_LETTERS = 4;
const FEWEST_FOR_BOTH = 14; // with fewer, scraps of class and method say less than the method
const NARROW_LETTER = 4.8; // in pixels

/** @type {Map<string, string>} by printable name; filled at the start */
const NAME_FORMS = new Map();

/** @param {string} name */
function formsOf(name) {
    const lines = NAME_FORMS.get(name)?.split("\n") ?? [];
    const [own = name, scope = "", method = name, ...shorter] = lines;
    return { own, scope, method, shorter };
}

/**
 * Cuts the middle, as families of names tend to share one end.
 * @param {string} text
 * @param {number} count of letters
 */
function elide(text, count, tail = Math.floor(((count - 1) * 2) / 5)) {
    const letters = [...text];
    if (letters.length <= count) return text;
    const head = letters.slice(0, count - 1 - tail).join("");
    return `${head}…${letters.slice(letters.length - tail).join("")}`;
}

/**
 * @param {string} name
 * @param {number} count of letters
 */
function shorten(name, count) {
    const { own, scope, method, shorter } = formsOf(name);
    if (count < FEWEST_FOR_BOTH) return elide(own, count, 0);
    const whole = [name, ...shorter].find((form) => form.length <= count);
    if (whole || !scope) return whole ?? elide(method, count);
    const room = count - "::".length;
    const forScope = Math.min(scope.length, Math.max(room - method.length, room >> 1));
    return `${elide(scope, forScope)}::${elide(method, room - forScope)}`;
}

/**
 * @param {CanvasRenderingContext2D} ruler
 * @param {string} name
 * @param {number} room in pixels
 */
function fittedLabel(ruler, name, room, cut = shorten) {
    if (room < NARROW_LETTER) return "";
    let label = name;
    let count = Math.min(name.length, Math.floor(room / NARROW_LETTER));
    for (; ruler.measureText(label).width > room; count--) {
        label = count > 0 ? cut(name, count) : "…";
        if (label.length < FEWEST_LETTERS && label.endsWith("…")) return "";
    }
    return label;
}

/**
 * The labels of a level's boxes. Neighbours that would read the same start where they differ.
 * @param {CanvasRenderingContext2D} ruler
 * @param {{name: string, room: number}[]} boxes
 */
function fittedLabels(ruler, boxes) {
    const labels = boxes.map(({ name, room }) => fittedLabel(ruler, name, room));
    const labelled = labels.flatMap((label, i) => (label ? [{ ...boxes[i], label, i }] : []));
    labelled.slice(1).forEach((box, place) => {
        const before = labelled[place];
        if (before.label !== box.label || before.name === box.name) return;
        for (const { name, room, i } of [before, box]) {
            let same = 0;
            while (same < name.length - 1 && before.name[same] === box.name[same]) same++;
            const rest = (same ? "…" : "") + name.slice(same);
            labels[i] = fittedLabel(ruler, rest, room, (text, count) => elide(text, count, 0));
        }
    });
    return labels;
}

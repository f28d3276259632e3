// Building elements. Text only ever becomes text nodes and attribute values.

const LONGEST_TOOLTIP = 600;
const LONGEST_IN_KEY = 36;
const SHORTEST_PARAMETERS = 5; // letters; fewer take no more room than their ellipsis

/** @typedef {Node | string | null | undefined | false} Child */
/** @typedef {Record<string, string | number | null | undefined>} Attributes */

/**
 * Sets the attributes, and removes those that are null.
 * @param {Element} target
 * @param {Attributes} attributes
 */
function setAttributes(target, attributes) {
    for (const [name, value] of Object.entries(attributes)) {
        if (value === null || value === undefined) target.removeAttribute(name);
        else target.setAttribute(name, String(value));
    }
}

/**
 * @param {Element} target
 * @param {Child[]} children
 */
function setChildren(target, children) {
    target.replaceChildren(.../** @type {(Node | string)[]} */ (children.filter(Boolean)));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} [attributes]
 * @param {...Child} children
 */
function element(tag, attributes = {}, ...children) {
    const made = document.createElement(tag);
    setAttributes(made, attributes);
    setChildren(made, children);
    return made;
}

/**
 * @param {string} text
 * @param {() => void} action
 * @param {Attributes} [attributes]
 */
function button(text, action, attributes = {}) {
    const made = element("button", { type: "button", ...attributes }, text);
    made.addEventListener("click", (event) => {
        event.stopPropagation();
        action();
    });
    return made;
}

/**
 * @param {string} title
 * @param {string} caption
 * @param {...Child} children
 */
function card(title, caption, ...children) {
    const heading = element("h2", {}, title, caption && element("small", {}, caption));
    return element("div", { class: "card" }, heading, ...children);
}

/** @param {string[]} findings */
function findingsCard(findings) {
    return findings.length > 0 && card("Findings", "", sentences("findings", findings));
}

/** @param {string} text */
function svgElement(text) {
    const parsed = new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
    return document.importNode(/** @type {SVGSVGElement} */ (/** @type {Node} */ (parsed)), true);
}

/**
 * Headline figures. Those that are unknown are left out.
 * @param {[string, string][]} figures label and text
 */
function tiles(figures) {
    const known = figures.filter(([, text]) => text !== UNKNOWN);
    const items = known.map(([label, text]) =>
        element("div", {}, element("dt", {}, label), element("dd", {}, text)),
    );
    return known.length > 0 && element("dl", { class: "tiles" }, ...items);
}

/**
 * A sentence, with what it quotes in backticks set as code.
 * @param {string} text
 */
function withCode(text) {
    const pieces = printable(text).split(/`([^`]+)`/);
    return pieces.map((piece, i) => (i % 2 ? element("code", {}, piece) : piece));
}

/**
 * @param {string} kind
 * @param {string[]} texts
 */
function sentences(kind, texts) {
    const items = texts.map((text) => element("li", {}, ...withCode(text)));
    return texts.length > 0 && element("ul", { class: `sentences ${kind}` }, ...items);
}

/** @param {...[Figure, string]} segments each a fraction of the width, and its class */
function bar(...segments) {
    const parts = segments.map(([fraction, kind]) => {
        const part = element("i", { class: kind });
        part.style.width = `${100 * clamp(fraction ?? 0, 0, 1)}%`;
        return part;
    });
    return element("span", { class: "bar", "aria-hidden": "true" }, ...parts);
}

/** @param {[string, string][]} entries label and CSS colour */
function legend(entries) {
    const items = entries.map(([label, colour]) => {
        const swatch = element("i");
        swatch.style.background = colour;
        const text = printable(label);
        const shown = NAME_FORMS.has(text) ? shorten(text, LONGEST_IN_KEY) : text;
        return element("li", {}, swatch, element("span", {}, shown));
    });
    return element("ul", { class: "legend" }, ...items);
}

/**
 * The parts of what stands before a method. Those of its last template give way before the class.
 * @param {string} scope
 */
function scopeElements(scope) {
    /** @type {(text: string, kind: string) => HTMLElement} */
    const part = (text, kind) => element("span", { class: kind }, element("bdi", {}, text));
    const close = scope.lastIndexOf(">::");
    let open = close;
    for (let depth = 1; depth && --open > 0; ) {
        depth += Number(scope[open] === ">") - Number(scope[open] === "<");
    }
    if (open <= 0 || close - open < SHORTEST_PARAMETERS) return [part(scope, "scope")];
    return [
        part(scope.slice(0, open), "scope"),
        part(scope.slice(open, close), "parameters"),
        part(scope.slice(close), "scope inner"),
    ];
}

/**
 * A name that, short of room, gives up its arguments, then its namespace and class, then its method.
 * @param {string} name
 */
function nameElement(name) {
    const text = printable(name);
    const { own, method } = formsOf(text);
    const cut = text.endsWith(own) ? text.length - own.length : 0;
    const end = text.startsWith(method, cut) ? cut + method.length : text.length;
    return element(
        "span",
        { class: "name", title: text.slice(0, LONGEST_TOOLTIP) },
        ...(cut > 0 ? scopeElements(text.slice(0, cut)) : []),
        element("span", { class: "method" }, text.slice(cut, end)),
        end < text.length && element("span", { class: "arguments" }, text.slice(end)),
    );
}

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 */
function clamp(value, low, high) {
    return Math.max(low, Math.min(high, value));
}

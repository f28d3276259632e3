// The state of the page, which lives in the URL fragment so that Back and links work.

/**
 * @typedef {object} PageState
 * @property {string} view
 * @property {number | null} fn the selected function
 * @property {number | null} rank whose functions are shown; null for all
 * @property {string} metric by which they are shown, unless it is the page's own
 * @property {number | null} why the finding that led to the view
 * @property {string} q the search
 * @property {number | null} zoom a row of the flame graph's tree
 * @property {boolean} inverted
 * @property {boolean} unfolded whether the flame graph shows each call of its trunk
 * @property {string} colour
 * @property {string} side whose widths a differential flame graph has
 * @property {string} stretch of the timeline: its lane, first bin and end
 * @property {string} sort
 * @property {boolean} reverse
 * @property {boolean} wide whether the functions have all their columns, though these do not fit
 */

/**
 * @param {string} [fragment]
 * @returns {PageState}
 */
function readState(fragment = location.hash) {
    const fields = new URLSearchParams(fragment.slice(1));
    /** @param {string} name */
    const text = (name) => fields.get(name) ?? "";
    /** @param {string} name */
    const index = (name) => (/^\d+$/.test(text(name)) ? Number(text(name)) : null);
    return {
        view: text("view"),
        fn: index("fn"),
        rank: index("rank"),
        metric: text("metric"),
        why: index("why"),
        q: text("q"),
        zoom: index("zoom"),
        inverted: text("inverted") === "1",
        unfolded: text("unfolded") === "1",
        colour: text("colour"),
        side: text("side"),
        stretch: text("stretch"),
        sort: text("sort"),
        reverse: text("reverse") === "1",
        wide: text("wide") === "1",
    };
}

/** @param {Partial<PageState>} state */
function fragmentOf(state) {
    const fields = new URLSearchParams();
    for (const [name, value] of Object.entries(state)) {
        if (value || value === 0) fields.set(name, value === true ? "1" : String(value));
    }
    return `#${fields}`;
}

/**
 * @param {Partial<PageState>} changes
 * @param {boolean} [replace] true for a step too small for Back, such as a letter typed
 */
function navigate(changes, replace = false) {
    const fragment = fragmentOf({ ...readState(), ...changes });
    if (fragment === fragmentOf(readState())) return;
    if (replace) history.replaceState(null, "", fragment);
    else history.pushState(null, "", fragment);
    window.dispatchEvent(new Event("hashchange"));
}

/**
 * Of the state, only the selection and the choice carry over to another view.
 * @param {string} view
 * @param {number | null} fn
 */
function stateOfView(view, fn) {
    const { rank, metric } = readState();
    return { ...readState(""), view, fn, rank, metric };
}

/**
 * @param {string} view
 * @param {number | null} fn
 */
function openView(view, fn) {
    navigate(stateOfView(view, fn));
}

/** @param {number} id */
function selectFunction(id) {
    if (id >= 0) navigate({ fn: id });
}

// The search box of a view.

/** @param {string} purpose */
function searchBox(purpose) {
    const input = element("input", {
        type: "search",
        placeholder: `${purpose} by name or regex   /`,
        "aria-label": purpose,
        spellcheck: "false",
    });
    input.addEventListener("input", () => navigate({ q: input.value }, readState().q !== ""));
    return input;
}

/**
 * Ignores case. A pasted name matches itself, whatever it means as a regular expression.
 * @param {string} query
 * @returns {(name: string) => boolean}
 */
function matcherOf(query) {
    const text = query.toLowerCase();
    /** @param {string} name */
    const contains = (name) => name.toLowerCase().includes(text);
    try {
        const pattern = new RegExp(query, "i");
        return (name) => contains(name) || pattern.test(name);
    } catch {
        return contains;
    }
}

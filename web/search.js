// The search box of a view.

/**
 * @param {string} purpose
 * @param {() => void} [toResults] gives the keyboard to what was found; by default, to the first
 *     row of the table after the box's toolbar
 */
function searchBox(purpose, toResults) {
    const input = element("input", {
        type: "search",
        placeholder: `${purpose} by name or regex   /`,
        "aria-label": purpose,
        spellcheck: "false",
    });
    input.addEventListener("input", () => navigate({ q: input.value }, readState().q !== ""));
    input.addEventListener("keydown", (event) => {
        if (event.isComposing || !["Enter", "ArrowDown"].includes(event.key)) return;
        event.preventDefault();
        const results = input.closest(".toolbar")?.nextElementSibling;
        if (toResults) toResults();
        else focusOn(results?.querySelector(".fill tbody tr") ?? null);
    });
    return input;
}

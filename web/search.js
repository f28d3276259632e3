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

// Where the wall time goes, as one bar with its key.

const SMALLEST_PART = 0.005; // of the wall time, to be in the key
const SMALLEST_LABELLED_PART = 0.12;

/** @param {string} part */
function partSwatch(part) {
    return element("i", { class: `swatch part-${part}` });
}

/**
 * @param {Budget} budget
 * @param {Figure} ranks
 */
function budgetCard({ wall, threads, parts }, ranks) {
    const sorted = parts.filter(({ seconds }) => seconds > 0).sort((a, b) => b.seconds - a.seconds);
    const segments = sorted.map(({ name, words, seconds }) => {
        const title = `${words} ${inPercent(seconds / wall)}`;
        const label = seconds >= SMALLEST_LABELLED_PART * wall && words;
        const segment = element("span", { class: `part-${name}`, title }, label);
        segment.style.width = `${(100 * seconds) / wall}%`;
        return segment;
    });
    const key = sorted
        .filter(({ seconds }) => seconds >= SMALLEST_PART * wall)
        .map(({ name, words, seconds }) =>
            element(
                "li",
                { "data-part": name },
                partSwatch(name),
                words,
                element("b", {}, inPercent(seconds / wall)),
                element("span", { class: "hint" }, inSeconds(seconds)),
            ),
        );
    const over = [(ranks ?? 1) > 1 && "ranks", threads > 1 && "working threads"].filter(Boolean);
    return card(
        "Where the wall time goes",
        over.length > 0 ? `mean over ${over.join(" and ")}` : "",
        element("div", { class: "budget", "aria-hidden": "true" }, ...segments),
        element("ul", { class: "budget-key" }, ...key),
    );
}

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
 * @param {(part: string) => Destination | null} [leadsTo]
 */
function budgetCard({ wall, threads, parts }, ranks, leadsTo) {
    /** @param {string} part */
    const hrefOf = (part) => {
        const destination = leadsTo?.(part);
        return destination && fragmentOf(destination);
    };
    const sorted = parts.filter(({ seconds }) => seconds > 0).sort((a, b) => b.seconds - a.seconds);
    const segments = sorted.map(({ name, words, seconds }) => {
        const title = `${words} ${inPercent(seconds / wall)}`;
        const label = seconds >= SMALLEST_LABELLED_PART * wall && words;
        // The keyboard has the links of the key.
        const href = hrefOf(name);
        const attributes = { class: `part-${name}`, title, href, tabindex: href && -1 };
        const segment = element("a", attributes, label);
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
                element("a", { href: hrefOf(name) }, words),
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

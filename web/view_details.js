// What is known of the run, what to distrust, and the page's keys.

const KEYS = [
    { name: "1 to 9", value: "Open a view" },
    { name: "/", value: "Search. Enter or Down then leads to what was found" },
    { name: "Arrows", value: "Move between rows and boxes, open and close timers, pan the graph" },
    { name: "Enter", value: "Select, and in the flame graph zoom in" },
    { name: "Backspace", value: "Zoom out of the flame graph by one call" },
    { name: "+, -, 0", value: "Zoom the call graph, or fit it" },
    { name: "Escape", value: "Clear the search, then the zoom, then the selection" },
];

/** @param {{name: string, value: string}[]} facts */
function factList(facts) {
    const items = facts.flatMap(({ name, value }) => [
        element("dt", {}, printable(name)),
        element("dd", {}, printable(value)),
    ]);
    return element("dl", { class: "facts" }, ...items);
}

/**
 * @param {ProfileData} data
 * @returns {View}
 */
function detailsView(data) {
    const { details, warnings } = data;
    const pruned = [...data.pruned, ...choicesLeftOut(data)];
    return {
        parts: [
            sentences("warnings", warnings),
            card("The run", "", factList(details)),
            pruned.length > 0 && card("Left out of this page", "", sentences("findings", pruned)),
            card("Keys", "", factList(KEYS)),
        ],
        update() {},
    };
}

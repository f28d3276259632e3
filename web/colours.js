// Colours of the flame graph, after Paul Tol's schemes for colour-blind readers.

const GROUP_COLOURS = [
    "#88b6e4",
    "#eedd88",
    "#66c7aa",
    "#ffaabb",
    "#bbe8ff",
    "#bbcc33",
    "#c4aee0",
    "#ccddaa",
];
const MPI_COLOUR = "#ee8866";
const REST_COLOUR = "#cfd3d9";
const MATCH_COLOUR = "#ffc933";
const LABEL_COLOUR = "#14181f";

/**
 * @param {Row} row
 * @param {string} by "library" or "kind"
 */
function groupOf(row, by) {
    if (row.kind === "mpi" || /^P?MPI_/.test(row.name)) return "MPI";
    if (by === "library" && row.module) return row.module;
    if (row.kind === "other" || row.name.startsWith("[")) return null;
    return by === "kind" || row.kind !== "function" ? row.kind : null;
}

/**
 * Gives the groups that cover most of the picture a colour each.
 * @param {Profile} profile
 * @param {string} by
 */
function colouringOf(profile, by) {
    /** @type {Map<string | null, number>} */
    const costs = new Map();
    for (const row of profile.data.functions) {
        const group = groupOf(row, by);
        costs.set(group, (costs.get(group) ?? 0) + (row.total ?? 0));
    }
    const groups = [...costs].sort((a, b) => b[1] - a[1]).map(([group]) => group);
    const spare = [...GROUP_COLOURS];
    /** @type {Map<string, string>} */
    const colours = new Map();
    for (const group of groups) {
        const colour = group && (group === "MPI" ? MPI_COLOUR : spare.shift());
        if (group && colour) colours.set(group, colour);
    }
    const entries = [...colours];
    if (colours.size < groups.length) entries.push(["other", REST_COLOUR]);
    /** @param {number} id */
    const colourOf = (id) => {
        const row = profile.rowOf(id);
        return (row && colours.get(groupOf(row, by) ?? "")) ?? REST_COLOUR;
    };
    return { entries, colourOf };
}

/** @param {string} name a variable of the style sheet */
function themeColour(name) {
    return getComputedStyle(document.body).getPropertyValue(name);
}

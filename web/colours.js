// Colours of the flame graph, from Paul Tol's light scheme, made for colour-blind readers.

const GROUP_COLOURS = ["#77aadd", "#eedd88", "#44bb99", "#ffaabb", "#99ddff", "#bbcc33"];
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
 * Gives the groups that cost most a colour each.
 * @param {Profile} profile
 * @param {string} by
 */
function colouringOf(profile, by) {
    /** @type {Map<string | null, number>} */
    const costs = new Map();
    for (const row of profile.data.functions) {
        const group = groupOf(row, by);
        costs.set(group, (costs.get(group) ?? 0) + (row.self ?? 0));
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

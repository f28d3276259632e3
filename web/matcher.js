// What a search matches, in the page and in the flame graph's SVG file.

const ROUNDING = 1.0001; // the figures have few digits
const ALTERNATIVE = /(?:\((?:[^()]|\([^()]*\))*\)|\[[^\]]*\]|\\.|[^|])+/g;
const OPERATOR_NAME = /operator(?:\(\)|\[\]|\+\+?|\*)/g;
// As in "[outside timers]". A set of characters has no reason to name a letter twice.
const BRACKETED_NAME = /^\^?\[(?=.*([a-z]).*\1)[^[\]^]*\]\$?$/;

/**
 * Escapes the signs that nobody means as those of a regular expression.
 * @param {string} alternative
 */
function escapePastedNames(alternative) {
    /** @param {string} text */
    const escaped = (text) => text.replace(/[[\]()+*]/g, "\\$&");
    if (BRACKETED_NAME.test(alternative)) return escaped(alternative);
    return alternative.replace(OPERATOR_NAME, escaped);
}

/**
 * Ignores case. Each alternative also matches as plain text, so that names may be pasted, and
 * a whole signature matches its function.
 * @param {string} query
 * @returns {(name: string) => boolean}
 */
function matcherOf(query) {
    const isNamed = signatureMatcher(query);
    const alternatives = isNamed ? [] : [...(query.match(ALTERNATIVE) ?? [])];
    const texts = [query, ...alternatives].map((text) => text.toLowerCase());
    const template = query.includes("<") && squeezed(query);
    /** @param {string} name */
    const contains = (name) =>
        texts.some((text) => name.toLowerCase().includes(text)) ||
        (template !== false && squeezed(name).includes(template));
    if (isNamed) return (name) => contains(name) || isNamed(name);
    try {
        const pattern = new RegExp(alternatives.map(escapePastedNames).join("|"), "i");
        return (name) => contains(name) || pattern.test(name);
    } catch {
        return contains;
    }
}

/**
 * The cost of matches in a tree that may be pruned, where the ranking still knows each function.
 * Only an overlap of matches inside gathered branches is unknown; then the cost is a lower bound.
 * @param {number} drawn the cost of the stacks with a box that matches
 * @param {number} room the same, with the gathered branches
 * @param {{self: number | null, total: number | null}[]} rows the matches in the ranking
 * @param {boolean} allRows whether the ranking is whole
 */
function costWithHidden(drawn, room, rows, allRows) {
    /** @param {"self" | "total"} key */
    const sum = (key) => rows.reduce((all, row) => all + (row[key] ?? 0), 0);
    const known = rows.reduce((most, row) => Math.max(most, row.total ?? 0), sum("self"));
    const cost = Math.min(room, Math.max(drawn, known));
    const most = allRows ? Math.min(room, sum("total")) : room;
    return { cost, exact: most <= cost * ROUNDING, hidden: cost > drawn * ROUNDING };
}

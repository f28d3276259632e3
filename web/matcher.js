// What a search matches, in the page and in the flame graph's SVG file.

const ALTERNATIVE = /(?:\((?:[^()]|\([^()]*\))*\)|\[[^\]]*\]|\\.|[^|])+/g;
const OPERATOR_NAME = /operator(?:\(\)|\[\]|\+\+?)/g;
// As in "[outside timers]". A set of characters has no reason to name a letter twice.
const BRACKETED_NAME = /^\^?\[(?=.*([a-z]).*\1)[^[\]^]*\]\$?$/;

/**
 * Escapes the signs that nobody means as those of a regular expression.
 * @param {string} alternative
 */
function escapePastedNames(alternative) {
    /** @param {string} text */
    const escaped = (text) => text.replace(/[[\]()+]/g, "\\$&");
    if (BRACKETED_NAME.test(alternative)) return escaped(alternative);
    return alternative.replace(OPERATOR_NAME, escaped);
}

/**
 * Ignores case. Each alternative also matches as plain text, so that names may be pasted.
 * @param {string} query
 * @returns {(name: string) => boolean}
 */
function matcherOf(query) {
    const alternatives = [...(query.match(ALTERNATIVE) ?? [])];
    const texts = [query, ...alternatives].map((text) => text.toLowerCase());
    /** @param {string} name */
    const contains = (name) => texts.some((text) => name.toLowerCase().includes(text));
    try {
        const pattern = new RegExp(alternatives.map(escapePastedNames).join("|"), "i");
        return (name) => contains(name) || pattern.test(name);
    } catch {
        return contains;
    }
}

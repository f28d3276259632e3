// Shortening names so that something is left of both class and method.

const LONGEST_TOOLTIP = 600;
const SHORTEST_LABEL = 3;

/**
 * Where the last part of a qualified name starts; 0 if it has one part.
 * @param {string} name
 */
function methodStart(name) {
    let start = 0;
    let nesting = 0;
    for (let i = 0; i < name.length; i++) {
        if ("<({".includes(name[i])) nesting++;
        else if (">)}".includes(name[i])) nesting = Math.max(0, nesting - 1);
        else if (nesting === 0 && name.startsWith("::", i)) start = i + 2;
    }
    return start;
}

/**
 * Without template and call arguments, unless they are all there is or are never closed.
 * @param {string} name
 */
function withoutArguments(name) {
    const operator = name.search(/\boperator\b/);
    const end = operator < 0 ? name.length : operator;
    let kept = "";
    let nesting = 0;
    for (const character of name.slice(0, end)) {
        if ("<(".includes(character)) nesting++;
        else if (nesting === 0) kept += character;
        else if (">)".includes(character)) nesting--;
    }
    return (nesting === 0 && (kept + name.slice(end)).replace(/^::/, "")) || name;
}

/**
 * Cuts the middle, as families of names tend to share one end.
 * @param {string} text
 * @param {number} room in characters
 */
function elide(text, room) {
    if (text.length <= room) return text;
    const tail = room < 9 ? 0 : Math.floor((room - 1) * 0.4);
    return `${text.slice(0, room - 1 - tail)}…${text.slice(text.length - tail)}`;
}

/**
 * @param {string} name
 * @param {number} room in characters
 */
function shorten(name, room) {
    if (name.length <= room) return name;
    if (room < SHORTEST_LABEL) return "";
    const bare = withoutArguments(name);
    if (bare.length <= room) return bare;
    const [method, owner] = bare.split("::").reverse();
    if (!owner || room < 8) return elide(method, room);
    const both = room - "::".length;
    const forOwner = Math.min(owner.length, Math.max(Math.ceil(both / 2), both - method.length));
    return `${elide(owner, forOwner)}::${elide(method, both - forOwner)}`;
}

/**
 * Like `shorten`, but where a neighbour would read the same, starts at the word that differs.
 * @param {string} name
 * @param {number} room
 * @param {string[]} neighbours
 */
function distinctLabel(name, room, neighbours) {
    const label = shorten(name, room);
    const twin = neighbours.find((other) => other !== name && shorten(other, room) === label);
    if (!label || twin === undefined) return label;
    let differs = 0;
    while (differs < name.length && name[differs] === twin[differs]) differs++;
    const word = name.slice(0, differs + 1).search(/[A-Z]?[a-z0-9]*$/);
    const start = Math.max(word, differs - Math.max(0, room - 4));
    if (start === 0 || start >= name.length) return label;
    const rest = name.slice(start);
    return `…${rest.length < room ? rest : `${rest.slice(0, room - 2)}…`}`;
}

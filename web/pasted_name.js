// The function that a pasted signature names, be it from `top --full-names` or a debugger's stack.

const SIGNATURE_TOKEN = new RegExp(
    [
        String.raw`\(anonymous namespace\)`,
        String.raw`\boperator(?: ?\(\)|\[\]|<=>|<<=?|>>=?|->\*?|[<>]=?|[-+*/%^&|~!=,]+| [^(<]+)`,
        String.raw`\w+|->|.`,
    ].join("|"),
    "g",
);
const HAS_VALUES = /^\w+=/; // a debugger's arguments, as in "(i=3)"
const HOLDS_LOCAL_NAME = /^(?: const| volatile| &&?)*(?=::)/;
const KEPT_SUFFIX = /^(?: const| volatile| &&?)*(@plt| \[omp[^\]]*\])/;

/**
 * Tools differ in blanks, and in how they write the numbers of a template.
 * @param {string} name
 */
function squeezed(name) {
    return name
        .replace(/\b(\d+)u?l{0,2}\b/g, "$1")
        .replace(/\s+/g, "")
        .toLowerCase();
}

/**
 * Leaves out what stands before the name, such as a return type or a frame's number and address,
 * and the arguments with all after them.
 * @param {string} text
 * @returns {{name: string, args: string} | null} null if no name is followed by arguments
 */
function signatureOf(text) {
    const plain = text.replace(/\[abi:\w+\]/g, "").replace(/\{lambda\(.*?\)#/g, "{lambda#");
    const tokens = [...(plain.match(SIGNATURE_TOKEN) ?? [])];
    let [name, depth] = ["", 0];
    for (let i = 0; i < tokens.length; i++) {
        const token = tokens[i];
        if (depth === 0 && token === "(" && name && name.trim() !== "decltype") {
            const first = i;
            for (let open = 1; open && ++i < tokens.length; ) {
                open += Number(tokens[i] === "(") - Number(tokens[i] === ")");
            }
            const rest = tokens.slice(i + 1).join("");
            const args = tokens.slice(first + 1, i).join("");
            const qualifiers = rest.match(HOLDS_LOCAL_NAME)?.[0];
            // Only a debugger leaves a blank here. "Setup (phase 2)" is a timer's name.
            if (name.endsWith(" ") && args && !HAS_VALUES.test(args)) return null;
            if (qualifiers === undefined)
                return { name: squeezed(name + (rest.match(KEPT_SUFFIX)?.[1] ?? "")), args };
            i += qualifiers.match(SIGNATURE_TOKEN)?.length ?? 0;
        } else if (depth === 0 && " `".includes(token) && !"(<".includes(tokens[i + 1] ?? "(")) {
            name = "";
        } else {
            depth += Number("<([{".includes(token)) - Number(">)]}".includes(token));
            name += token;
        }
    }
    return null;
}

/**
 * Matches the function of that name in any scope, and all its overloads where names lack arguments.
 * @param {string} query
 * @returns {((name: string) => boolean) | null} null unless the query reads as a signature
 */
function signatureMatcher(query) {
    const pasted = signatureOf(query.trim());
    if (!pasted) return null;
    const debugged = HAS_VALUES.test(pasted.args);
    const asPattern = /[|^\\?]|\.[*+]|\$$/.test(query.replace(/operator(?:\|+|\^)/g, ""));
    if (asPattern && !debugged) return null;
    return (name) => {
        const whole = name.includes("(") ? signatureOf(name) : null;
        if (whole && !debugged && squeezed(whole.args) !== squeezed(pasted.args)) return false;
        const own = whole?.name ?? squeezed(name);
        return own === pasted.name || own.endsWith(`::${pasted.name}`);
    };
}

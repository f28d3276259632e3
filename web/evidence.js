// Where a diagnosis or a part of the budget leads: a view, with what matters in it selected.

/** @typedef {Partial<PageState> & {view: string}} Destination */

// By the command that the program names for a finding: the views to try, the best first.
/** @type {Record<string, string[]>} */
const VIEWS_OF_EVIDENCE = {
    ranks: ["ranks", "waits", "functions"],
    messages: ["messages", "ranks", "waits", "functions"],
    threads: ["threads", "waits", "functions"],
    waits: ["waits", "functions"],
    io: ["io", "waits", "functions"],
    memory: ["memory"],
    timeline: ["timeline", "functions"],
    stacks: ["stacks"],
    top: ["functions"],
    info: ["details"],
};

/** @type {Record<string, string[]>} before Waits, which has every other part */
const VIEWS_OF_PARTS = {
    compute: ["functions"],
    mpi: ["messages", "ranks"],
    threads: ["threads"],
    lock: ["threads"],
    io: ["io"],
};

/**
 * The diagnoses and the remarks; the state's `why` is a place among them.
 * @param {ProfileData} data
 */
function allFindings({ diagnoses, remarks }) {
    return [...diagnoses, ...remarks];
}

/**
 * The lane and the bins of the change that a diagnosis tells of.
 * @param {Timeline} timeline
 * @param {Diagnosis} diagnosis
 */
function stretchOfEvidence({ changes, lanes, origin, width, bins }, { text, rank }) {
    const [change] = changes.filter((change) => text.startsWith(change.text));
    if (!change) return null;
    /** @type {(lane: Lane, i: number) => boolean} */
    const hasRank = ({ first, last }, i) => i > 0 && rank !== null && first <= rank && rank <= last;
    const first = clamp(Math.floor((change.time - origin) / width + 1e-6), 0, bins - 1);
    const end = clamp(Math.ceil((change.until - origin) / width - 1e-6), first + 1, bins);
    return [Math.max(0, lanes.findIndex(hasRank)), first, end].join("-");
}

/**
 * @param {Profile} profile
 * @param {Choice} choice
 * @param {string | null} name null for any
 */
function hasFunction(profile, choice, name) {
    const part = isChosen(choice) ? sliceOf(profile, choice) : profile.data;
    return part?.functions.some((row) => name === null || row.name === name) ?? false;
}

/**
 * The choice that shows a diagnosis best among the functions: its rank, and a metric that counts
 * what it tells of, as far as the page has them.
 * @param {Profile} profile
 * @param {Diagnosis} diagnosis
 * @returns {Choice}
 */
function choiceOfEvidence(profile, { view, rank, name }) {
    const ofTime = ["io", "waits"].includes(view) ? ["wall", ""] : ["", "wall"];
    const metrics = view === "memory" ? ["heap-peak", ""] : ofTime;
    const choices = metrics.map((metric) => validChoice(profile, { rank, metric }));
    const best = choices.find((choice) => hasFunction(profile, choice, name));
    return best ?? validChoice(profile, { rank, metric: "" });
}

/**
 * What to select in a view, or null if it has nothing on the diagnosis.
 * @param {Profile} profile
 * @param {Diagnosis} diagnosis
 * @param {string} view
 * @returns {Partial<PageState> | null}
 */
function evidenceIn(profile, diagnosis, view) {
    const { ranks, messages, thread_use: threads, waits, io, memory, timeline } = profile.data;
    const { name, rank } = diagnosis;
    const fn = profile.idOf(name);
    /** @param {{name: string | null}[]} [rows] */
    const among = (rows = []) =>
        name === null || rows.some((row) => row.name === name) ? { fn } : null;
    if (view === "ranks") return rank === null ? among(ranks?.causes) : { rank, fn };
    if (view === "threads") return among(threads && [...threads.rows, ...threads.locks]);
    if (view === "waits") return among(waits);
    if (view === "io") return among(io?.rows);
    if (view === "memory") return among(memory?.rows) && { fn: profile.idOfHolder(name) };
    if (view === "functions") {
        const choice = choiceOfEvidence(profile, diagnosis);
        return hasFunction(profile, choice, name) ? { fn, ...choice } : null;
    }
    if (view === "messages") {
        const all = messages?.waits ?? [];
        const wait = all.find((wait) => [wait.name, wait.doing].includes(name)) ?? all[0];
        return wait ? { fn: profile.idOf(wait.name) } : null;
    }
    if (view !== "timeline") return {};
    const stretch = timeline && stretchOfEvidence(timeline, diagnosis);
    return stretch ? { stretch, fn, colour: name === null ? "budget" : "" } : null;
}

/**
 * Every finding leads somewhere, since every page has its Details.
 * @param {Profile} profile
 * @param {Tab[]} tabs
 * @param {Diagnosis} diagnosis
 * @returns {Destination}
 */
function evidenceOf(profile, tabs, diagnosis) {
    const why = allFindings(profile.data).indexOf(diagnosis);
    const views = VIEWS_OF_EVIDENCE[diagnosis.view].filter((view) => hasTab(tabs, view));
    for (const view of views) {
        const selected = evidenceIn(profile, diagnosis, view);
        if (selected) return { view, ...selected, why };
    }
    return { view: views[0] ?? "details", why };
}

/**
 * @param {Profile} profile
 * @param {Tab[]} tabs
 * @param {string} part of the budget
 * @returns {Destination | null}
 */
function evidenceOfPart(profile, tabs, part) {
    const views = [...(VIEWS_OF_PARTS[part] ?? []), "waits", "timeline"];
    const view = views.find((view) => hasTab(tabs, view));
    if (view === "timeline") return { view, colour: "budget" };
    const longest = view === "waits" && profile.data.waits?.find((wait) => wait.part === part);
    return view ? { view, fn: longest ? profile.idOf(longest.name) : null } : null;
}

/**
 * @param {Tab[]} tabs
 * @param {string} view
 */
function hasTab(tabs, view) {
    return tabs.some(({ name }) => name === view);
}

/**
 * A link with the title of its view; none if the page lacks that.
 * @param {Tab[]} tabs
 * @param {Destination} destination
 * @param {string} [suffix] follows the title
 */
function linkTo(tabs, destination, suffix = "") {
    const tab = tabs.find(({ name }) => name === destination.view);
    const attributes = { class: "onward", href: fragmentOf(destination) };
    return tab && element("a", attributes, `${tab.title}${suffix}\u00a0→`);
}

/**
 * Links to the views that follow a choice, but for the open one.
 * @param {Tab[]} tabs
 * @param {Partial<PageState>} state
 * @param {string} [open]
 */
function linksToChoice(tabs, state, open) {
    const suffix = typeof state.rank === "number" ? ` of rank ${state.rank}` : "";
    const views = VIEWS_OF_CHOICE.filter((view) => view !== open);
    return views.map((view) => linkTo(tabs, { ...state, view }, suffix));
}

/**
 * Scrolls no further than to the first selected row or the stretch, wherever the view was left.
 * @param {HTMLElement} section
 */
function revealEvidence(section) {
    section.parentElement?.scrollTo(0, 0);
    for (const selected of ["tr[aria-selected=true]", ".stretch"])
        section.querySelector(selected)?.scrollIntoView({ block: "nearest" });
}

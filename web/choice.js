// The reader's choice of a rank and a metric, and the views that follow it.

const VIEWS_OF_CHOICE = ["functions", "flame"];

/**
 * The parts of a profile that differ with the choice. Its rank is null for all the page's ranks.
 * @typedef {{rank: number | null, rank_count: number, cautions: string[]}} SliceFacts
 * @typedef {SliceFacts & Pick<ProfileData, "metric" | "metric_words" | "unit" | "functions">} Slice
 */

/**
 * @typedef {object} Choices
 * @property {string | null} command makes the page again, given the options for the rest
 * @property {string} own_ranks the option that chose the page's ranks, after a blank; or nothing
 * @property {{rank: number, role: string | null}[]} ranks those offered
 * @property {{name: string, shell_word: string}[]} metrics the page's own first
 * @property {Slice[]} slices those that there was room for
 */

/** @typedef {Pick<PageState, "rank" | "metric">} Choice null and "" are the page's own */

/**
 * Passes over a rank or a metric that the profile lacks.
 * @param {Profile} profile
 * @param {Choice} wanted
 * @returns {Choice}
 */
function validChoice({ data: { choices, ranks } }, { rank, metric }) {
    const all = choices?.ranks.length ? (ranks?.ranks ?? choices.ranks) : [];
    return {
        rank: all.some((each) => each.rank === rank) ? rank : null,
        metric: choices?.metrics.slice(1).some(({ name }) => name === metric) ? metric : "",
    };
}

/** @param {Choice} choice */
function isChosen({ rank, metric }) {
    return rank !== null || metric !== "";
}

/**
 * @param {Profile} profile
 * @param {Choice} choice
 */
function sliceOf({ data }, { rank, metric }) {
    const name = metric || data.metric;
    return data.choices?.slices.find((slice) => slice.rank === rank && slice.metric === name);
}

/**
 * @param {Profile} profile
 * @param {string} metric
 */
function metricInWords({ data }, metric) {
    const slice = data.choices?.slices.find((slice) => slice.metric === metric);
    return printable((metric ? slice?.metric_words : data.metric_words) ?? metric);
}

/**
 * As in "rank 1 and wall time".
 * @param {Profile} profile
 * @param {Choice} choice
 */
function choiceInWords(profile, { rank, metric }) {
    const words = [rank !== null && `rank ${rank}`, metric && metricInWords(profile, metric)];
    return words.filter(Boolean).join(" and ");
}

/**
 * @param {Profile} profile
 * @param {Choice} choice
 * @returns {View}
 */
function leftOutView(profile, choice) {
    const { command, own_ranks: ownRanks, metrics } = /** @type {Choices} */ (profile.data.choices);
    const metric = metrics.find(({ name }) => name === choice.metric) ?? metrics[0];
    const ranks = choice.rank === null ? ownRanks : ` --rank ${choice.rank}`;
    const words = `${command ?? "nestprof html PROFILE"}${ranks} --metric ${metric.shell_word}`;
    const why = `To stay small, the page leaves out the choice of ${choiceInWords(profile, choice)}.`;
    const parts = [
        element("p", {}, `${why} This makes a page of it:`),
        element("code", { class: "command" }, printable(`${words} -o part.html`)),
    ];
    return { parts: [card("Not in this page", "", ...parts)], update() {} };
}

/**
 * @param {Profile} profile
 * @param {Choice} choice
 * @param {(profile: Profile) => View | null} build
 * @returns {View}
 */
function viewOfChoice(profile, choice, build) {
    const slice = sliceOf(profile, choice);
    if (isChosen(choice) && !slice) return leftOutView(profile, choice);
    const part = slice ? profile.sliced(slice) : profile;
    const cautions = slice?.cautions.filter((text) => !profile.data.warnings.includes(text)) ?? [];
    const view = (part.data.functions.length > 0 && build(part)) || {
        parts: [card("Nothing was measured", part.measure())],
        update() {},
    };
    return {
        parts: [sentences("warnings", cautions), ...view.parts],
        update: (state) => view.update(state),
    };
}

/**
 * A view that is built anew for each choice.
 * @param {Profile} profile
 * @param {(profile: Profile) => View | null} build
 * @returns {View}
 */
function followingChoice(profile, build) {
    const holder = element("div", { class: "of-choice" });
    /** @type {{key: string, view: View} | null} */
    let shown = null;
    return {
        parts: [holder],
        update(state) {
            const choice = validChoice(profile, state);
            const key = fragmentOf(choice);
            if (shown?.key !== key) {
                shown = { key, view: viewOfChoice(profile, choice, build) };
                setChildren(holder, shown.view.parts);
                for (const search of holder.querySelectorAll("input")) search.value = state.q;
            }
            shown.view.update(state);
        },
    };
}

/**
 * @param {string} label
 * @param {(value: string) => Partial<PageState>} changes
 */
function choiceMenu(label, changes) {
    const menu = element("select", { "aria-label": label });
    // A zoom is a row of one tree, and a diagnosis is of the choice that it led to.
    const change = () => navigate({ ...changes(menu.value), zoom: null, why: null });
    menu.addEventListener("change", change);
    // Digits pick a rank here, and no view.
    menu.addEventListener("keydown", (event) => event.stopPropagation());
    return menu;
}

/**
 * @param {HTMLSelectElement} menu
 * @param {[string, string][]} entries value and text
 * @param {string} chosen
 */
function fillMenu(menu, entries, chosen) {
    menu.hidden = entries.length < 2;
    entries.forEach(([value, text], i) => {
        const option = menu.options[i] ?? menu.appendChild(element("option"));
        Object.assign(option, { value, text });
    });
    menu.length = entries.length;
    menu.value = chosen;
}

class ChoiceMenus {
    /**
     * @param {Profile} profile
     * @param {Choices} choices
     */
    constructor(profile, choices) {
        this.profile = profile;
        this.choices = choices;
        this.ranks = choiceMenu("Rank", (value) => ({ rank: value ? Number(value) : null }));
        this.metrics = choiceMenu("Metric", (metric) => ({ metric }));
        this.element = element("div", { class: "choice" }, this.ranks, this.metrics);
    }

    /**
     * @param {Choice} choice
     * @param {string} text
     */
    entryText(choice, text) {
        return isChosen(choice) && !sliceOf(this.profile, choice) ? `${text} – left out` : text;
    }

    /**
     * Over a view that does not follow them, the menus only stay to undo a choice.
     * @param {Choice} choice
     * @param {string} view the open one
     */
    update({ rank, metric }, view) {
        const { profile, choices } = this;
        const wanted = VIEWS_OF_CHOICE.includes(view) || isChosen({ rank, metric });
        this.element.hidden = !wanted || (!choices.ranks.length && choices.metrics.length < 2);
        const roles = new Map(choices.ranks.map((each) => [each.rank, each.role]));
        if (rank !== null && !roles.has(rank)) roles.set(rank, null);
        const all = `${profile.data.stat} of ${inCount(profile.data.run.ranks)} ranks`;
        /** @type {[string, string][]} */
        const ranks = [...roles]
            .sort(([a], [b]) => a - b)
            .map(([rank, role]) => [
                String(rank),
                this.entryText({ rank, metric }, `rank ${rank}${role ? ` (${role})` : ""}`),
            ]);
        ranks.unshift(["", this.entryText({ rank: null, metric }, all)]);
        fillMenu(this.ranks, ranks, String(rank ?? ""));
        /** @type {[string, string][]} */
        const metrics = choices.metrics.map(({ name }, i) => {
            const metric = i ? name : "";
            return [metric, this.entryText({ rank, metric }, metricInWords(profile, metric))];
        });
        fillMenu(this.metrics, metrics, metric);
    }
}

/**
 * What Details says of the choices that the page lacks.
 * @param {ProfileData} data
 */
function choicesLeftOut({ choices, run }) {
    if (!choices) return [];
    const ranks = choices.ranks.length ? (run.ranks ?? 0) : 0;
    const possible = (ranks + 1) * choices.metrics.length;
    const held = choices.slices.length + 1;
    const words =
        `Of ${inCount(possible)} choices of a rank and a metric, the page has ${inCount(held)}. ` +
        "Choose another, in the menus or in Ranks, for the command that shows it.";
    return held < possible ? [words] : [];
}

// What stands over every view: the menus of the choice, the diagnosis that led here, and whether
// the view follows the choice.

class Context {
    /**
     * @param {Profile} profile
     * @param {Tab[]} tabs
     */
    constructor(profile, tabs) {
        const { choices } = profile.data;
        this.profile = profile;
        this.tabs = tabs;
        this.menus = choices && new ChoiceMenus(profile, choices);
        this.banner = element("div", { class: "context", role: "status" });
        this.shown = ""; // all that the banner depends on, so that its links keep the focus
    }

    /**
     * @param {PageState} state
     * @param {string} view the open one
     */
    update({ rank, metric, why, fn }, view) {
        const { profile, tabs } = this;
        const choice = validChoice(profile, { rank, metric });
        this.menus?.update(choice, view);
        const diagnosis = why === null ? undefined : allFindings(profile.data)[why];
        const key = fragmentOf({ ...choice, why, view, fn: diagnosis ? null : fn });
        if (key === this.shown) return;
        this.shown = key;
        const ignores = isChosen(choice) && !VIEWS_OF_CHOICE.includes(view);
        const caveat =
            view === "ranks" && !choice.metric
                ? `This view is of all ranks, with rank ${choice.rank} marked.`
                : `This view does not follow the choice of ${choiceInWords(profile, choice)}.`;
        const onward = diagnosis ? this.onwardFrom(diagnosis, why) : { ...choice, fn };
        const close = () => navigate({ why: null });
        this.banner.hidden = !diagnosis && !ignores;
        setChildren(this.banner, [
            diagnosis && element("p", { class: "why" }, ...withCode(diagnosis.text)),
            diagnosis && button("×", close, { "aria-label": "Close the diagnosis" }),
            element(
                "p",
                { class: "ways" },
                ignores && element("span", { class: "unfollowed" }, caveat),
                ...(onward ? linksToChoice(tabs, onward, view) : []),
            ),
        ]);
    }

    /**
     * @param {Diagnosis} diagnosis
     * @param {number | null} why
     */
    onwardFrom(diagnosis, why) {
        const { profile } = this;
        if (diagnosis.name === null && diagnosis.rank === null) return null;
        return { ...choiceOfEvidence(profile, diagnosis), fn: profile.idOf(diagnosis.name), why };
    }
}

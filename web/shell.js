// The frame of the page: title, tabs, the selection, and the keys that work everywhere.

/**
 * @param {[string, string, (() => View) | null][]} all name, title, and the view if there is one
 * @param {(name: string) => string} whyNot
 * @returns {{tabs: Tab[], missing: MissingView[]}}
 */
function tabsAmong(all, whyNot) {
    return {
        tabs: all.flatMap(([name, title, build]) => (build ? [{ name, title, build }] : [])),
        missing: all.flatMap(([name, title, build]) =>
            build ? [] : [{ name, title, why: whyNot(name) }],
        ),
    };
}

/**
 * The views that the profile supports.
 * @param {Profile} profile
 * @returns {Page}
 */
function profilePage(profile) {
    const { data } = profile;
    const { timers, tree, graph, ranks, functions, source, stacks } = data;
    const { budget, waits, io, memory, messages, timeline, thread_use: threads } = data;
    /** @param {Profile} part */
    const flame = (part) => (part.data.tree?.id.length ? new FlameView(part, part.data.tree) : null);
    /** @type {[string, string, (() => View) | null][]} */
    const all = [
        ["overview", "Overview", () => overviewView(profile, tabs)],
        ["timers", "Timers", timers?.rows.length ? () => new TimersView(profile, timers) : null],
        ["flame", "Flame graph", tree?.id.length ? () => followingChoice(profile, flame) : null],
        [
            "functions",
            "Functions",
            functions.length ? () => followingChoice(profile, functionsView) : null,
        ],
        ["source", "Source", source ? () => sourceView(profile, source) : null],
        ["graph", "Call graph", graph ? () => graphView(profile, graph) : null],
        ["ranks", "Ranks", ranks ? () => ranksView(profile, ranks, tabs) : null],
        [
            "timeline",
            "Timeline",
            timeline && budget ? () => new TimelineView(profile, timeline, budget) : null,
        ],
        ["messages", "Messages", messages ? () => messagesView(profile, messages) : null],
        ["waits", "Waits", budget && waits?.length ? () => waitsView(profile, budget, waits) : null],
        ["threads", "Threads", threads ? () => threadsView(profile, threads) : null],
        ["io", "Files", io ? () => filesView(profile, io) : null],
        ["memory", "Memory", memory ? () => memoryView(profile, memory) : null],
        ["stacks", "Stacks", stacks ? () => stacksView(stacks) : null],
        ["details", "Details", () => detailsView(data)],
    ];
    const { tabs, missing } = tabsAmong(all, (name) => whyMissing(data, name));
    const context = new Context(profile, tabs);
    const { title, warnings } = data;
    return { title, tabs, missing, warnings, names: profile.names, context };
}

/**
 * Elements forget their scroll once they leave the document.
 * @param {Element[]} parts
 * @returns {() => void} what restores it
 */
function scrollOf(parts) {
    const scrolled = parts.filter((part) => part.scrollTop || part.scrollLeft);
    const places = scrolled.map((part) => ({ left: part.scrollLeft, top: part.scrollTop }));
    return () => scrolled.forEach((part, i) => part.scrollTo(places[i]));
}

class Shell {
    /**
     * @param {Page} page
     * @param {string | null} part what of the run the page was made from, in words
     */
    constructor(page, part) {
        this.page = page;
        this.tabs = page.tabs;
        /** @type {Tab} stands in for any view that the page lacks */
        this.standIn = { name: "missing", title: "Missing", build: () => missingView(page.missing) };
        /** @type {Map<Tab, {view: View, section: HTMLElement}>} */
        this.built = new Map();
        /** @type {string | null} the name of the open view */
        this.open = null;
        /** @type {Map<Element, () => void>} by section, what scrolls it back to where it was left */
        this.scrolls = new Map();
        this.links = this.tabs.map((tab) => this.link(tab));
        this.selection = element("div", { class: "selection" });
        this.main = element("main");
        const title = printable(page.title);
        this.toMissing = element(
            "a",
            { class: "to-missing", hidden: page.missing.length ? null : "" },
            "Other views",
        );
        const links = [...this.links, this.toMissing];
        this.header = element(
            "header",
            {},
            element("span", { class: "brand" }, "nestprof"),
            element("h1", { title: title.slice(0, LONGEST_TOOLTIP) }, title),
            this.selection,
            page.context?.menus?.element,
            themeButton(() => this.render()),
            part && element("p", { class: "part-of-run" }, `Selection: ${part}`),
            element("nav", { "aria-label": "Views" }, ...links),
        );
    }

    /** @param {Tab} tab */
    link({ name, title }) {
        const warnings = name === "details" ? this.page.warnings.length : 0;
        const badge = warnings > 0 && element("mark", { title: "Warnings" }, String(warnings));
        return element("a", { "data-view": name }, title, badge);
    }

    render() {
        const state = readState();
        const fn = state.fn !== null && this.page.names.has(state.fn) ? state.fn : null;
        const shown = this.tabs.find(({ name }) => !state.view || name === state.view) ?? this.standIn;
        [...this.tabs, this.standIn].forEach((tab, i) =>
            setAttributes(this.links[i] ?? this.toMissing, {
                href: fragmentOf(stateOfView(tab.name, fn)),
                "aria-current": tab === shown ? "page" : null,
            }),
        );
        this.showSelection(fn);
        this.page.context?.update({ ...state, fn }, shown.name);
        const { view, section } = this.viewOf(shown);
        const hadFocus = this.main.contains(document.activeElement);
        if (!section.isConnected) this.replaceSection(section);
        const search = section.querySelector("input");
        if (search) search.value = state.q;
        view.update({ ...state, fn });
        if (state.why !== null && this.open !== shown.name) revealEvidence(section);
        const lostFocus = hadFocus && document.activeElement === document.body;
        // A page that is opened without a link leaves the keyboard at its top.
        if (this.open === null && state.view) section.focus({ preventScroll: true });
        else if (lostFocus || (this.open !== null && this.open !== shown.name)) this.enter(section);
        this.open = shown.name;
    }

    /** @param {HTMLElement} section */
    replaceSection(section) {
        const left = this.main.firstElementChild;
        if (left) this.scrolls.set(left, scrollOf([this.main, ...left.querySelectorAll("*")]));
        this.main.replaceChildren(section);
        this.main.scrollTo(0, 0);
        this.scrolls.get(section)?.();
    }

    /**
     * Gives the keyboard to the view's main table or picture; or, where the view is one to scroll
     * through, to the whole.
     * @param {HTMLElement} section
     */
    enter(section) {
        const scrolls = this.main.scrollHeight > this.main.clientHeight;
        const first = section.querySelector(':is(.fill, .split) [tabindex="0"], .graph');
        const target = !scrolls && first instanceof HTMLElement ? first : section;
        target.focus({ preventScroll: true });
    }

    /** @param {Tab} tab */
    viewOf(tab) {
        let built = this.built.get(tab);
        if (!built) {
            const view = tab.build();
            const attributes = { id: `view-${tab.name}`, "aria-label": tab.title, tabindex: -1 };
            built = { view, section: element("section", attributes, ...view.parts) };
            this.built.set(tab, built);
        }
        return built;
    }

    /** @param {number | null} fn */
    showSelection(fn) {
        this.selection.hidden = fn === null;
        if (fn === null) return;
        setChildren(this.selection, [
            nameElement(this.page.names.get(fn) ?? ""),
            button("×", () => navigate({ fn: null }), { "aria-label": "Clear the selection" }),
        ]);
    }

    /** @param {KeyboardEvent} event */
    onKey(event) {
        if (event.altKey || event.ctrlKey || event.metaKey) return;
        const { q, zoom, fn } = readState();
        const tab = this.tabs[Number(event.key) - 1];
        if (event.key === "Escape") {
            if (q) navigate({ q: "" });
            else if (event.target instanceof HTMLInputElement) event.target.blur();
            else navigate(zoom === null ? { fn: null } : { zoom: null });
        } else if (event.target instanceof HTMLInputElement) return;
        else if (event.key === "/") focusOn(this.main.querySelector("input[type=search]"));
        else if (tab) openView(tab.name, fn);
        else return;
        event.preventDefault();
    }
}

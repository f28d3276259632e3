// The frame of the page: title, tabs, the selection, and the keys that work everywhere.

/**
 * @param {[string, string, (() => View) | null][]} all name, title, and the view if there is one
 * @returns {Tab[]}
 */
function tabsAmong(all) {
    return all.flatMap(([name, title, build]) => (build ? [{ name, title, build }] : []));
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
    /** @type {Tab[]} */
    const tabs = tabsAmong([
        ["overview", "Overview", () => overviewView(profile, tabs)],
        ["timers", "Timers", timers?.rows.length ? () => new TimersView(profile, timers) : null],
        ["flame", "Flame graph", tree?.id.length ? () => new FlameView(profile, tree) : null],
        ["functions", "Functions", functions.length ? () => functionsView(profile) : null],
        ["source", "Source", source ? () => sourceView(profile, source) : null],
        ["graph", "Call graph", graph ? () => graphView(graph) : null],
        [
            "ranks",
            "Ranks",
            ranks ? () => ranksView(ranks, printable(data.metric_words ?? "")) : null,
        ],
        [
            "timeline",
            "Timeline",
            timeline && budget ? () => new TimelineView(profile, timeline, budget) : null,
        ],
        ["messages", "Messages", messages ? () => messagesView(messages) : null],
        ["waits", "Waits", budget && waits?.length ? () => waitsView(profile, budget, waits) : null],
        ["threads", "Threads", threads ? () => threadsView(profile, threads) : null],
        ["io", "Files", io ? () => filesView(io) : null],
        ["memory", "Memory", memory ? () => memoryView(profile, memory) : null],
        ["stacks", "Stacks", stacks ? () => stacksView(stacks) : null],
        ["details", "Details", () => detailsView(data)],
    ]);
    const holders = new Map(memory?.at_peak?.functions.map((row) => [row.id, row.name]));
    const names = new Map([...holders, ...profile.names]);
    return { title: data.title, tabs, warnings: data.warnings, names };
}

class Shell {
    /**
     * @param {Page} page
     * @param {string | null} part what of the run the page was made from, in words
     */
    constructor(page, part) {
        this.page = page;
        this.tabs = page.tabs;
        /** @type {Map<Tab, {view: View, section: HTMLElement}>} */
        this.built = new Map();
        this.links = this.tabs.map((tab) => this.link(tab));
        this.selection = element("div", { class: "selection" });
        this.main = element("main");
        const title = printable(page.title);
        const switchTheme = () => this.setTheme(document.documentElement.dataset.theme !== "dark");
        this.header = element(
            "header",
            {},
            element("span", { class: "brand" }, "nestprof"),
            element("h1", { title: title.slice(0, LONGEST_TOOLTIP) }, title),
            button("", switchTheme, { class: "theme", "aria-label": "Switch light and dark" }),
            part && element("p", { class: "part-of-run" }, `Selection: ${part}`),
            element("nav", { "aria-label": "Views" }, ...this.links, this.selection),
        );
    }

    /** @param {Tab} tab */
    link({ name, title }) {
        const warnings = name === "details" ? this.page.warnings.length : 0;
        const badge = warnings > 0 && element("mark", { title: "Warnings" }, String(warnings));
        return element("a", { "data-view": name }, title, badge);
    }

    /** @param {boolean} dark */
    setTheme(dark) {
        document.documentElement.dataset.theme = dark ? "dark" : "light";
        this.render();
    }

    render() {
        const state = readState();
        const fn = state.fn !== null && this.page.names.has(state.fn) ? state.fn : null;
        const shown = this.tabs.find(({ name }) => name === state.view) ?? this.tabs[0];
        this.tabs.forEach((tab, i) =>
            setAttributes(this.links[i], {
                href: fragmentOf({ view: tab.name, fn }),
                "aria-current": tab === shown ? "page" : null,
            }),
        );
        this.showSelection(fn);
        const { view, section } = this.viewOf(shown);
        if (!section.isConnected) this.main.replaceChildren(section);
        const search = section.querySelector("input");
        if (search) search.value = state.q;
        view.update({ ...state, fn });
    }

    /** @param {Tab} tab */
    viewOf(tab) {
        let built = this.built.get(tab);
        if (!built) {
            const view = tab.build();
            const attributes = { id: `view-${tab.name}`, "aria-label": tab.title };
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

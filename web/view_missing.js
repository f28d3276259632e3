// The views that a page lacks, and why.

/** @typedef {{name: string, title: string, why: string}} MissingView */

const OWN_FORMATS = ["nprof", "run-directory"];

/**
 * Why a view of a run is absent where `nestprof run` made the profile.
 * @param {ProfileData} data
 * @param {string} view
 */
function whyNotRecorded({ run, budget }, view) {
    if (view === "stacks")
        return "Stacks are shown for a job that still runs or was killed, with sampled threads.";
    if (view === "messages" && run.run_ranks === 1) return "The run had one rank, so no messages.";
    if (view === "messages")
        return "No messages between MPI ranks were recorded. Profiles of release 1.0.0 have none.";
    if (view === "timeline")
        return "Only a whole, single run has a timeline, sampled by a release after 1.0.0.";
    if (view === "memory") return "The profile has no record of memory.";
    if (!budget)
        return "The profile does not say where threads waited. `nestprof run` now records that.";
    if (view === "threads")
        return `Only one thread worked${(run.ranks ?? 1) > 1 ? " in each rank" : ""}.`;
    return view === "io" ? "No use of files was recorded." : "No waiting was recorded.";
}

/**
 * @param {ProfileData} data
 * @param {string} view
 */
function whyMissing(data, view) {
    const { run, calls, tree } = data;
    const recorded = OWN_FORMATS.includes(run.format);
    const imported = `This file was imported (${run.format})`;
    /** @param {string | null | undefined} reason in the program's words */
    const said = (reason) => `${capitalised(reason ?? "the profile has nothing for it")}.`;
    const flat = "This file is a flat table: it does not say what calls what.";
    switch (view) {
        case "functions":
            return "Nothing in the profile, or in the chosen part of it, has a cost.";
        case "flame":
            if (tree) return "No call path has a cost.";
            return calls ? "This file has the cost of each call, but no whole call paths." : flat;
        case "graph":
            return calls ? `${said(data.why_no_graph)} Make the page where Graphviz works.` : flat;
        case "source":
            if (data.why_no_source) return said(data.why_no_source);
            return "The page was made without `--source`, which adds the hottest functions' code.";
        case "timers":
            if (!recorded) return `${imported}, and has no nested timers.`;
            return "The profile has no timers. They come from nestprof.h, MPI, PETSc, Kokkos or NVTX.";
        case "ranks":
            if ((run.run_ranks ?? 1) < 2) return "The profile has one rank, so none to compare.";
            if (run.ranks === 1) return "One rank is chosen, so there is none to compare it with.";
            return "This file has figures over all its ranks, and not each rank's own.";
        default:
            if (recorded) return whyNotRecorded(data, view);
            return `${imported}. Only \`nestprof run\` records what this view shows.`;
    }
}

/**
 * A link to a view that is not there leads here, with that view first.
 * @param {MissingView[]} missing
 * @returns {View}
 */
function missingView(missing) {
    const cards = element("div", { class: "missing" });
    /** @param {MissingView[]} views */
    const reasons = (views) =>
        views.flatMap(({ title, why }) => [
            element("dt", {}, title),
            element("dd", {}, ...withCode(why)),
        ]);
    return {
        parts: [cards],
        update({ view }) {
            const asked = missing.find(({ name }) => name === view);
            const others = missing.filter((each) => each !== asked);
            const why = asked?.why ?? "The link may be meant for another page.";
            const title = asked?.title ?? `“${elide(printable(view), 40)}”`;
            setChildren(cards, [
                view !== "missing" &&
                    card(`This page has no ${title} view`, "", sentences("why", [why])),
                others.length > 0 &&
                    card(
                        asked ? "Also not in this page" : "Not in this page",
                        "",
                        element("dl", { class: "facts" }, ...reasons(others)),
                    ),
            ]);
        },
    };
}

// Ranks: useful against MPI time, why one is late, and a heat map of the hottest functions.

const MOST_LABELLED_BINS = 10;
const RANKS_IN_SIGHT = 12;

/** @typedef {Heat["rows"][number]} HeatRow */

/** @param {Ranks} balance */
function rankTitles({ is_time: isTime, unit }) {
    return isTime
        ? { outside: "Useful", inside: "MPI", whole: unit === "seconds" ? "Wall" : "Total" }
        : { outside: "Outside MPI", inside: "In MPI", whole: "Total" };
}

/** @param {Ranks} balance */
function rankTable(balance) {
    const { ranks, unit, late_rank: late } = balance;
    const { outside, inside, whole } = rankTitles(balance);
    const format = formatterOf(unit);
    const longest = largest(ranks.map(({ useful, mpi }) => (useful ?? 0) + (mpi ?? 0)));
    /** @type {Column<Rank>[]} */
    const columns = [
        {
            key: "rank",
            title: "Rank",
            kind: "rank",
            value: (row) => row.rank,
            cell: (row) => [String(row.rank), row.rank === late && element("mark", {}, "late")],
        },
        {
            key: "split",
            title: balance.is_time ? "Useful and MPI" : "Outside and in MPI",
            kind: "stack",
            value: (row) => row.useful,
            cell: (row) => [
                bar([ratio(row.useful, longest), "cost"], [ratio(row.mpi, longest), "mpi"]),
            ],
        },
        figureColumn("useful", outside, (row) => row.useful, format),
        figureColumn("mpi", inside, (row) => row.mpi, format),
        figureColumn("wall", whole, (row) => row.wall, format),
        figureColumn("cpu", "CPU", (row) => row.cpu, inSeconds),
        textColumn("host", "Host", (row) => row.host),
    ];
    return new Table(knownColumns(ranks, columns), {
        sortedBy: "",
        idOf: (row) => row.rank,
        choose: (rank) => navigate({ ...stateOfView("functions", readState().fn), rank }),
        attributesOf: (row) => ({ "data-rank": row.rank }),
    });
}

/**
 * All ranks side by side, for jobs whose table is too long to take in.
 * @param {Rank[]} ranks
 */
function rankSkyline(ranks) {
    const namespace = "http://www.w3.org/2000/svg";
    const useful = ranks.map((rank) => rank.useful ?? 0);
    const whole = ranks.map((rank, i) => useful[i] + (rank.mpi ?? 0));
    const top = largest(whole) || 1;
    /** @type {(heights: number[], kind: string) => Element} */
    const area = (heights, kind) => {
        const path = document.createElementNS(namespace, "path");
        const steps = heights.map((height) => `V${1 - height / top}h1`).join("");
        setAttributes(path, { class: kind, d: `M0 1${steps}V1Z` });
        return path;
    };
    const svg = document.createElementNS(namespace, "svg");
    setAttributes(svg, { viewBox: `0 0 ${ranks.length} 1`, preserveAspectRatio: "none" });
    svg.append(area(whole, "mpi"), area(useful, "cost"));
    const ends = [ranks[0], ranks[ranks.length - 1]].map(({ rank }) =>
        element("span", {}, `rank ${rank}`),
    );
    return element("div", { class: "skyline" }, svg, ...ends);
}

/**
 * @param {Profile} profile
 * @param {Ranks} balance
 */
function causeTable(profile, { causes, unit }) {
    const format = formatterOf(unit);
    /** @type {Column<Cause>[]} */
    const columns = [
        nameColumn("Name"),
        textColumn("kind", "Kind", (row) => row.kind),
        figureColumn("rank", "On rank", (row) => row.rank, inCount),
        figureColumn("total", "Without MPI", (row) => row.total, format),
        figureColumn("mean", "Mean", (row) => row.mean, format),
        figureColumn("excess", "Excess", (row) => row.excess, format),
    ];
    return new Table(knownColumns(causes, columns), { idOf: (row) => profile.idOf(row.name) ?? -1 });
}

/**
 * @param {Heat} heat
 * @param {string} metric in words
 */
function heatTable({ bins, rows, unit }, metric) {
    const format = formatterOf(unit);
    const hottest = largest(rows.map((row) => largest(row.values)));
    const labelled = bins.length <= MOST_LABELLED_BINS;
    const labelEvery = Math.ceil(bins.length / MOST_LABELLED_BINS);
    /** @type {Column<HeatRow>[]} */
    const columns = bins.map(({ first, last }, bin) => {
        const place = first === last ? `Rank ${first}` : `Ranks ${first}–${last}`;
        const tick = bin % labelEvery ? "" : String(first);
        /** @param {HeatRow} row */
        const cell = (row) => {
            const text = format(row.values[bin]);
            const patch = element("div", { title: `${place}: ${text}` }, labelled && text);
            patch.style.setProperty("--heat", String(ratio(row.values[bin], hottest) ?? 0));
            return [patch];
        };
        const kind = labelled ? "heat" : "heat narrow";
        const title = labelled ? place : tick;
        return { key: `bin:${bin}`, title, kind, value: (row) => row.values[bin], cell };
    });
    columns.unshift(nameColumn("Name"));
    const table = new Table(columns, { idOf: (row) => row.id });
    const binned = bins.some(({ first, last }) => first !== last);
    const caption = `self ${metric}${binned ? ", mean of each group of ranks" : ""}; full colour is ${format(hottest)}`;
    table.element.classList.add("heat-map");
    return { table, rows, card: card("Hot spots by rank", caption, table.element) };
}

/**
 * @param {Profile} profile
 * @param {Ranks} balance
 * @param {Tab[]} tabs
 * @returns {View}
 */
function ranksView(profile, balance, tabs) {
    const { ranks, causes, findings, late_rank: late } = balance;
    const metric = metricInWords(profile, "");
    const table = rankTable(balance);
    const extra = causeTable(profile, balance);
    const verdict = findingsCard(findings);
    const ways = element("p", { class: "ways" });
    const heat = balance.heat?.rows.length ? heatTable(balance.heat, metric) : null;
    /** @type {[string, string][]} */
    const threads =
        (balance.thread_efficiency ?? 1) < 1
            ? [["Thread efficiency", inPercent(balance.thread_efficiency)]]
            : [];
    const headline = tiles([
        ["Load balance", inPercent(balance.load_balance)],
        ["Communication efficiency", inPercent(balance.communication_efficiency)],
        ...threads,
        ["Parallel efficiency", inPercent(balance.parallel_efficiency)],
        ["Late rank", String(balance.late_rank ?? UNKNOWN)],
        ["Lost to imbalance", formatterOf(balance.unit)(balance.recoverable)],
    ]);
    const key = legend([
        [balance.is_time ? "useful" : "outside MPI", "var(--cost)"],
        ["in MPI", "var(--mpi)"],
    ]);
    const title = balance.is_time && balance.unit === "seconds" ? "Time of each rank" : "Each rank";
    const skyline = ranks.length > RANKS_IN_SIGHT && rankSkyline(ranks);
    table.element.classList.add("rank-list");
    return {
        parts: [
            headline,
            verdict,
            card(title, "click one for its functions", skyline, table.element, key, ways),
            causes.length > 0 &&
                card("Where the extra time goes", "against the mean rank", extra.element),
            heat?.card,
        ],
        update(state) {
            const { rank, metric, fn, why } = state;
            // The page's banner has both, after a diagnosis or with a choice.
            if (verdict) verdict.hidden = why !== null;
            ways.hidden = late === null || rank !== null;
            setChildren(ways, linksToChoice(tabs, { rank: late, metric, fn }));
            // Each table brings its selection into sight, and the last matters most.
            heat?.table.show(heat.rows, fn);
            extra.show(causes, fn);
            table.show([...ranks].sort(table.order(state)), rank);
        },
    };
}

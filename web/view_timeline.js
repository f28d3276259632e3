// Ranks against time. Dragging over a stretch, or moving it with the arrows, shows its functions.

const FUNCTION_COLOURS = ["#4a8bd4", "#e8a33d", "#44bb99", "#c58fd6", "#bbcc33", "#99ddff"];
const OTHER_WORK_COLOUR = "#8a93a3";
const TIME_TICKS = 8;
// What is no function's own work.
const WAITING_PARTS = ["mpi", "threads", "core", "other"];

/** @typedef {{lane: number, first: number, end: number}} Stretch in bins; `end` is past it */
/** @typedef {{label: string, colour: string, values: number[]}} Layer */
/** @typedef {{id: number, name: string, seconds: number, share: number, overall: number}} StretchRow */

/** @param {number} seconds */
function inMoment(seconds) {
    if (seconds < 600) return inSeconds(seconds);
    return seconds < 36000 ? withUnit(seconds / 60, " min") : withUnit(seconds / 3600, " h");
}

/**
 * Layers upon each other, as steps.
 * @param {Layer[]} layers
 * @param {Timeline} timeline
 * @param {(bin: number) => number} fullOf the value that fills a bin's height
 */
function stackedSteps(layers, { origin, width, end, bins }, fullOf) {
    const namespace = "http://www.w3.org/2000/svg";
    const svg = document.createElementNS(namespace, "svg");
    const viewBox = `${-origin / width} 0 ${end / width} 100`;
    setAttributes(svg, { viewBox, preserveAspectRatio: "none" });
    const tops = Array.from({ length: bins }, () => 100);
    for (const { colour, values } of layers.filter((layer) => layer.values.length > 0)) {
        values.forEach((value, bin) => (tops[bin] -= (100 * value) / fullOf(bin)));
        const path = document.createElementNS(namespace, "path");
        path.setAttribute("d", `M0 100${tops.map((top) => `V${top.toFixed(1)}h1`).join("")}V100Z`);
        path.style.fill = colour;
        svg.prepend(path);
    }
    return svg;
}

class TimelineView {
    /**
     * @param {Profile} profile
     * @param {Timeline} timeline
     * @param {Budget} budget
     */
    constructor(profile, timeline, budget) {
        this.profile = profile;
        this.timeline = timeline;
        this.budget = budget;
        /** @type {boolean | null} */
        this.byBudget = null;
        this.stretch = this.stretchOf("");
        /** @type {StretchRow[]} */
        this.rows = [];
        this.marker = element("div", { class: "stretch" });
        this.strips = timeline.lanes.map((_, lane) => this.strip(lane));
        this.key = element("div");
        this.caption = element("p", { class: "stretch-words", "aria-live": "polite" });
        this.modes = switchBetween(["Functions", "Budget"], (second) => ({
            colour: second ? "budget" : "",
        }));
        /** @type {Column<StretchRow>} */
        const share = figureColumn("share", "Share", (row) => row.share, inPercent);
        /** @type {Column<StretchRow>[]} */
        const columns = [
            nameColumn("Function"),
            figureColumn("seconds", "Wall time", (row) => row.seconds, inSeconds),
            withBars(share, 1),
            figureColumn("overall", "In the whole run", (row) => row.overall, inPercent),
        ];
        this.table = new Table(columns, { idOf: (row) => row.id, empty: "Nothing was seen." });
        const hint = `sampled, in bins of ${inSeconds(timeline.width)}; drag, or use the arrows and Shift`;
        const modes = element("div", { class: "toolbar" }, this.modes.element);
        this.parts = [
            findingsCard(timeline.changes.map(({ text }) => text)),
            card("Over time", hint, modes, this.chart(), this.key),
            card("Functions of the stretch", "", this.caption, this.table.element),
        ];
    }

    /** @param {number} lane */
    laneTitle(lane) {
        const { first, last } = this.timeline.lanes[lane];
        if (lane === 0) return first === last ? "Wall time" : "All ranks";
        return first === last ? `Rank ${first}` : `Ranks ${first}–${last}`;
    }

    /** @param {number} edge of a bin */
    timeAt(edge) {
        const { origin, width, bins, end } = this.timeline;
        return edge >= bins ? end : Math.max(origin + edge * width, 0);
    }

    /**
     * @param {HTMLElement} part
     * @param {number} start
     * @param {number} [end]
     */
    place(part, start, end) {
        part.style.left = `${(100 * start) / this.timeline.end}%`;
        if (end !== undefined) part.style.width = `${(100 * (end - start)) / this.timeline.end}%`;
        return part;
    }

    /** @param {number} lane */
    strip(lane) {
        const strip = element("div", { class: "strip", "data-lane": lane });
        const { bins, origin, width, end } = this.timeline;
        /** @param {PointerEvent} event */
        const binAt = (event) => {
            const box = strip.getBoundingClientRect();
            const time = ((event.clientX - box.left) / box.width) * end;
            return clamp(Math.floor((time - origin) / width), 0, bins - 1);
        };
        let anchor = 0;
        /** @param {PointerEvent} event */
        const dragged = (event) => {
            const bin = binAt(event);
            return { lane, first: Math.min(anchor, bin), end: Math.max(anchor, bin) + 1 };
        };
        strip.addEventListener("pointerdown", (event) => {
            anchor = binAt(event);
            strip.setPointerCapture(event.pointerId);
        });
        strip.addEventListener("pointermove", (event) => {
            if (strip.hasPointerCapture(event.pointerId)) this.show(dragged(event));
        });
        strip.addEventListener("pointerup", (event) => {
            if (strip.hasPointerCapture(event.pointerId)) this.choose(dragged(event), false);
        });
        return strip;
    }

    phaseStrip() {
        const { origin, width, bins } = this.timeline;
        const phases = this.timeline.phases.map(({ start, end, name }) => {
            const [first, last] = [start, end].map((time) => (time - origin) / width);
            const past = Math.min(Math.ceil(last - 1e-6), bins);
            const stretch = { lane: 0, first: Math.floor(first + 1e-6), end: past };
            const title = `Led by ${printable(name).slice(0, LONGEST_TOOLTIP)}`;
            const choose = () => this.choose(stretch, false);
            return this.place(button(printable(name), choose, { title }), start, end);
        });
        return element("div", { class: "phases" }, ...phases);
    }

    memoryStrip() {
        const { resident } = this.timeline;
        // Memory is looked at now and then, so a bin without a reading goes by the last.
        let last = 0;
        const values = resident.map((bytes) => (last = bytes ?? last));
        const layer = { label: "", colour: OTHER_WORK_COLOUR, values };
        const most = largest(resident);
        return element("div", { class: "memory" }, stackedSteps([layer], this.timeline, () => most));
    }

    axis() {
        const { end } = this.timeline;
        const unit = end < 600 ? 1 : end < 36000 ? 60 : 3600;
        const power = unit * 10 ** Math.floor(Math.log10(end / unit / TIME_TICKS));
        const step = power * ([1, 2, 5].find((n) => end / (n * power) <= TIME_TICKS) ?? 10);
        const suffix = unit === 1 ? "s" : unit === 60 ? "min" : "h";
        const ticks = Array.from({ length: Math.ceil((0.94 * end) / step) }, (_, i) => {
            const text = `${Number(((i * step) / unit).toPrecision(3))} ${suffix}`;
            return this.place(element("span", {}, text), i * step);
        });
        return element("div", { class: "ticks" }, ...ticks);
    }

    chart() {
        const { phases, resident, lanes } = this.timeline;
        /** @type {(title: string, strip: Element) => Element[]} */
        const line = (title, strip) => [element("span", {}, title), strip];
        const chart = element(
            "div",
            {
                class: lanes.length > RANKS_IN_SIGHT ? "timeline dense" : "timeline",
                tabindex: 0,
                role: "group",
                "aria-label": "Timeline. Arrows move the stretch, and with Shift resize it",
            },
            ...(phases.length > 1 ? line("Phases", this.phaseStrip()) : []),
            ...this.strips.flatMap((strip, lane) => line(this.laneTitle(lane), strip)),
            ...(largest(resident) > 0
                ? line(`Resident, up to ${inBytes(largest(resident))}`, this.memoryStrip())
                : []),
            ...line("", this.axis()),
        );
        chart.addEventListener("keydown", (event) => this.onKey(event));
        return chart;
    }

    /** @param {KeyboardEvent} event */
    onKey(event) {
        if (event.altKey || event.ctrlKey || event.metaKey) return;
        const { bins, lanes } = this.timeline;
        let { lane, first, end } = this.stretch;
        const across = Number(event.key === "ArrowRight") - Number(event.key === "ArrowLeft");
        const down = Number(event.key === "ArrowDown") - Number(event.key === "ArrowUp");
        const step = Math.ceil(bins / 32);
        if (down) lane = clamp(lane + down, 0, lanes.length - 1);
        else if (across && event.shiftKey) end = clamp(end + across * step, first + 1, bins);
        else if (across && end - first === bins) end = Math.min(4 * step, bins);
        else if (across) {
            const move = clamp(across * step, -first, bins - end);
            [first, end] = [first + move, end + move];
        } else if (event.key === "Escape" && readState().stretch) [lane, first, end] = [0, 0, bins];
        else return;
        event.preventDefault();
        event.stopPropagation();
        this.choose({ lane, first, end }, true);
    }

    /**
     * @param {Stretch} stretch
     * @param {boolean} replace as for `navigate`
     */
    choose({ lane, first, end }, replace) {
        const whole = lane === 0 && end - first === this.timeline.bins;
        navigate({ stretch: whole ? "" : [lane, first, end].join("-") }, replace);
    }

    /** @param {string} text from the address */
    stretchOf(text) {
        const { bins, lanes } = this.timeline;
        const [lane, first, end] = /^\d+-\d+-\d+$/.test(text) ? text.split("-").map(Number) : [];
        const valid = lane < lanes.length && first < end && end <= bins;
        return valid ? { lane, first, end } : { lane: 0, first: 0, end: bins };
    }

    /**
     * @param {Lane} lane
     * @param {number} count of the functions that are told apart
     * @returns {Layer[]}
     */
    functionLayers({ named, work }, count) {
        const layers = named.slice(0, count).map((values, i) => ({
            label: this.timeline.names[i],
            colour: FUNCTION_COLOURS[i],
            values,
        }));
        const rest = work.map((all, bin) =>
            Math.max(0, layers.reduce((left, { values }) => left - (values[bin] ?? 0), all)),
        );
        return [...layers, { label: "[other work]", colour: OTHER_WORK_COLOUR, values: rest }];
    }

    /**
     * @param {Lane} lane
     * @param {string[]} [wanted] the names of parts
     * @returns {Layer[]}
     */
    budgetLayers(lane, wanted) {
        return this.budget.parts.flatMap(({ name, words }, i) =>
            wanted && !wanted.includes(name)
                ? []
                : [{ label: words, colour: `var(--part-${name})`, values: lane.budget[i] }],
        );
    }

    draw() {
        const { lanes, steps, width } = this.timeline;
        /** @param {Lane} lane */
        const layersOf = (lane) =>
            this.byBudget
                ? this.budgetLayers(lane)
                : this.functionLayers(lane, FUNCTION_COLOURS.length);
        /** @param {number} bin */
        const fullOf = (bin) => (steps * (this.timeAt(bin + 1) - this.timeAt(bin))) / width;
        this.strips.forEach((strip, lane) =>
            strip.replaceChildren(stackedSteps(layersOf(lanes[lane]), this.timeline, fullOf)),
        );
        /** @type {[string, string][]} */
        const entries = layersOf(lanes[0])
            .filter(({ values }) => largest(values) > SMALLEST_PART * steps)
            .map(({ label, colour }) => [label, colour]);
        if (!this.byBudget) entries.push(["waiting, or not seen", "var(--track)"]);
        this.key.replaceChildren(legend(entries));
        this.modes.press(Boolean(this.byBudget));
    }

    /** @param {Stretch} stretch */
    rowsOf({ lane, first, end }) {
        const { lanes, names, width, steps } = this.timeline;
        /** @param {number[]} values */
        const secondsOf = (values) => (values.reduce((a, b) => a + b, 0) * width) / steps;
        const waits = this.budgetLayers(lanes[lane], WAITING_PARTS);
        const layers = [
            ...this.functionLayers(lanes[lane], names.length),
            ...waits.map((layer) => ({ ...layer, label: `[${layer.label}]` })),
        ];
        return layers
            .map(({ label, values }) => {
                const seconds = secondsOf(values.slice(first, end));
                return {
                    id: this.profile.idOf(label) ?? -1,
                    name: label,
                    seconds,
                    share: seconds / (this.timeAt(end) - this.timeAt(first)),
                    overall: secondsOf(values) / (this.timeline.end - this.timeAt(0)),
                };
            })
            .filter(({ share }) => share >= SMALLEST_PART)
            .sort((a, b) => b.seconds - a.seconds);
    }

    /** @param {Stretch} stretch */
    show(stretch) {
        const { lane, first, end } = stretch;
        const old = this.stretch;
        const moved = lane !== old.lane || first !== old.first || end !== old.end;
        if (moved || !this.rows.length) this.rows = this.rowsOf(stretch);
        this.stretch = stretch;
        const [from, until] = [this.timeAt(first), this.timeAt(end)];
        this.marker.hidden = lane === 0 && end - first === this.timeline.bins;
        this.strips[lane].append(this.place(this.marker, from, until));
        const when = `from ${inMoment(from)} to ${inMoment(until)}`;
        this.caption.textContent = `${this.laneTitle(lane)}, ${when}`;
        this.table.show(this.rows, readState().fn);
    }

    /** @param {PageState} state */
    update({ colour, stretch }) {
        if (this.byBudget !== (colour === "budget")) {
            this.byBudget = colour === "budget";
            this.draw();
        }
        this.show(this.stretchOf(stretch));
    }
}

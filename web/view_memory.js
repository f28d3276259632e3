// Who holds the memory: by function, and as a flame graph of the peak.

/**
 * @typedef {object} Holder
 * @property {string} name
 * @property {string | null} line with its file
 * @property {Figure} peak
 * @property {Figure} error of the peak
 * @property {Figure} at_end
 * @property {Figure} allocated
 * @property {string | null} fate in words
 */

/**
 * @typedef {object} Memory
 * @property {string | null} headline
 * @property {Figure} peak of the heap
 * @property {Figure} unexplained resident, beyond the heap
 * @property {boolean} running so that the end is now
 * @property {Holder[]} rows
 * @property {string[]} notes what was not seen; without rows, why there are none
 * @property {{tree: Tree, functions: Row[], by_library: Palette}} [at_peak] for its flame graph
 */

/** @typedef {Holder & {id: number}} HolderRow */

/** @param {ProfileData} data */
function jobMemoryInWords({ run, job_memory_at_least: atLeast }) {
    return (atLeast ? "≥ " : "") + inBytes(run.job_peak_memory);
}

/**
 * @param {Memory} memory
 * @param {Profile} profile
 * @returns {HolderRow[]}
 */
function holderRows({ rows, unexplained }, profile) {
    const holders = rows.map((row) => ({ ...row, id: profile.idOfHolder(row.name) ?? -1 }));
    if (!unexplained) return holders;
    const unknown = { id: -1, line: null, error: null, at_end: null, allocated: null, fate: null };
    return [...holders, { ...unknown, name: "[not on the heap]", peak: unexplained }];
}

/**
 * @param {Memory} memory
 * @param {HolderRow[]} rows
 */
function holderTable({ peak, unexplained, running }, rows) {
    const whole = (peak ?? 0) + (unexplained ?? 0);
    /** @type {Column<HolderRow>} */
    const held = figureColumn("peak", "At the peak", (row) => row.peak, inBytes);
    /** @param {Figure} error */
    const inError = (error) => (error === 0 ? "exact" : inBytes(error));
    /** @type {Column<HolderRow>[]} */
    const columns = [
        nameColumn("Function"),
        textColumn("line", "Line", (row) => row.line),
        textColumn("fate", "Its memory", (row) => row.fate),
        withBars(held, whole),
        figureColumn("error", "Error ±", (row) => row.error, inError),
        figureColumn("at_end", running ? "Now" : "At the end", (row) => row.at_end, inBytes),
        figureColumn("allocated", "Allocated in all", (row) => row.allocated, inBytes),
    ];
    return new Table(knownColumns(rows, columns), { sortedBy: "peak", idOf: (row) => row.id });
}

/**
 * Gives a library the colour that it has in the model, and the other libraries those that are left.
 * @param {Palette} palette
 * @param {Palette | undefined} model none where the page has no functions
 * @returns {Palette}
 */
function colouredLike(palette, model) {
    const known = new Map(model?.swatches.map(({ family, colour }) => [family, colour]));
    const taken = new Set(palette.swatches.map(({ family }) => known.get(family)));
    const displaced = palette.swatches.filter(({ family }) => known.has(family));
    const spare = displaced.map(({ colour }) => colour).filter((colour) => !taken.has(colour));
    const swatches = palette.swatches.map(({ family, colour }) => ({
        family,
        colour: known.get(family) ?? (taken.has(colour) ? (spare.pop() ?? colour) : colour),
    }));
    return { ...palette, swatches };
}

/**
 * @param {ProfileData} data
 * @param {NonNullable<Memory["at_peak"]>} atPeak
 */
function heapFlame(data, atPeak) {
    const run = { ...data.run, ranks: 1 }; // the flame graph is of one process
    const byLibrary = colouredLike(atPeak.by_library, data.by_library);
    const heap = new Profile({ ...data, run, ...atPeak, by_library: byLibrary });
    return new FlameView(heap, atPeak.tree);
}

/**
 * @param {Profile} profile
 * @param {Memory} memory
 * @returns {View}
 */
function memoryView(profile, memory) {
    const { data } = profile;
    const { at_peak: atPeak, headline, notes } = memory;
    const flame = atPeak && heapFlame(data, atPeak);
    const rows = holderRows(memory, profile);
    const table = holderTable(memory, rows);
    const holders = card("Who holds it", printable(headline ?? ""), table.element);
    holders.classList.add("short");
    const figures = tiles([
        ["Peak of the heap", inBytes(memory.peak)],
        ["Resident, largest process", inBytes(data.run.peak_memory)],
        ["Resident, whole job", jobMemoryInWords(data)],
    ]);
    return {
        parts: headline
            ? [figures, holders, ...(flame?.parts ?? []), sentences("notes", notes)]
            : [figures, card("No heap to show", "", sentences("remarks", notes))],
        update(state) {
            table.show([...rows].sort(table.order(state)), state.fn);
            flame?.update(state);
        },
    };
}

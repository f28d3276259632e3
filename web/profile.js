// The embedded data, with look-ups by a function's number.

// The ids of a tree's remainders.
const GATHERED_ID = -1;
const OUTSIDE_ID = -2;

const FIRST_SPARE_ID = 2 ** 32; // past those of functions

/**
 * The names in the tables whose rows have no ids.
 * @param {ProfileData} data
 */
function namesWithoutIds({ waits, io, memory, messages, ranks, thread_use: threads, timeline }) {
    const tables = [waits, io?.rows, memory?.rows, messages?.waits, ranks?.causes];
    const rows = [...tables, threads?.rows, threads?.locks].flatMap((rows) =>
        (rows ?? []).map((row) => row.name),
    );
    return [...rows, ...(timeline?.names ?? [])].filter((name) => name !== null);
}

class Profile {
    /** @param {ProfileData} data */
    constructor(data) {
        this.data = data;
        this.format = formatterOf(data.unit);
        const timers = data.timers?.rows ?? [];
        const named = [
            ...data.functions,
            ...(data.choices?.slices.flatMap((slice) => slice.functions) ?? []),
            ...(data.memory?.at_peak?.functions ?? []),
            ...timers,
            ...data.outline,
            ...(data.ranks?.heat?.rows ?? []),
            // A function that only waits may be in no ranking, and can still be selected.
            ...namesWithoutIds(data).map((name, i) => ({ id: FIRST_SPARE_ID + i, name })),
        ].filter((row) => row.id >= 0);
        named.reverse(); // so that the first of them count
        this.names = new Map(named.map((row) => [row.id, row.name]));
        this.ids = new Map(named.map((row) => [row.name, row.id]));
        this.rows = new Map(data.functions.map((row) => [row.id, row]));
        this.rows.delete(-1);
        this.names.set(GATHERED_ID, "other");
        if (data.tree?.outside) this.names.set(OUTSIDE_ID, data.tree.outside);
    }

    /** @param {number | null} id */
    rowOf(id) {
        return id === null ? undefined : this.rows.get(id);
    }

    /** @param {string | null} name */
    idOf(name) {
        return name === null ? null : (this.ids.get(name) ?? null);
    }

    /**
     * Among functions of one name, that of the heap's flame graph.
     * @param {string | null} name
     */
    idOfHolder(name) {
        const functions = this.data.memory?.at_peak?.functions;
        return functions?.find((row) => row.name === name && row.id >= 0)?.id ?? this.idOf(name);
    }

    /** @param {Slice} slice */
    sliced(slice) {
        const run = { ...this.data.run, ranks: slice.rank_count };
        const none = { calls: undefined, tree: undefined, inverted: undefined, choices: undefined };
        return new Profile({ ...this.data, ...none, run, ...slice });
    }

    /** @param {number} id */
    nameOf(id) {
        return this.names.get(id) ?? "[a minor function]";
    }

    /**
     * The name as a table shows it.
     * @param {number} id
     */
    labelOf(id) {
        return toldApart({ name: this.nameOf(id), file: this.rowOf(id)?.file });
    }

    /** @param {Figure} value */
    shareOf(value) {
        return ratio(value, this.data.total);
    }

    /**
     * As in "1.20 s (47.4%)".
     * @param {Figure} value
     */
    withShare(value) {
        const share = this.shareOf(value);
        return this.format(value) + (share === null ? "" : ` (${inPercent(share)})`);
    }

    /** What the figures measure, as in "CPU time, mean over 4 ranks". */
    measure() {
        const { metric_words: words, stat, run, rank = null } = this.data;
        if (rank !== null) return `${printable(words ?? "")} of rank ${rank}`;
        const many = stat && (run.ranks ?? 1) > 1;
        return printable(words ?? "") + (many ? `, ${stat} over ${inCount(run.ranks)} ranks` : "");
    }
}

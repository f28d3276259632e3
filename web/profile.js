// The embedded data, with look-ups by a function's number.

// The ids of a tree's remainders.
const GATHERED_ID = -1;
const OUTSIDE_ID = -2;

class Profile {
    /** @param {ProfileData} data */
    constructor(data) {
        this.data = data;
        this.format = formatterOf(data.unit);
        const timers = data.timers?.rows ?? [];
        const named = [...(data.ranks?.heat?.rows ?? []), ...data.outline, ...timers];
        this.names = new Map([...named, ...data.functions].map((row) => [row.id, row.name]));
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
        return this.data.functions.find((row) => row.name === name && row.id >= 0)?.id ?? null;
    }

    /** @param {number} id */
    nameOf(id) {
        return this.names.get(id) ?? "[a minor function]";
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
        const { metric_words: words, stat, run } = this.data;
        const many = stat && (run.ranks ?? 1) > 1;
        return printable(words ?? "") + (many ? `, ${stat} over ${inCount(run.ranks)} ranks` : "");
    }
}

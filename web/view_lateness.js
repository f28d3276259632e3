// Who waits for whom: a part of the view of messages.

/**
 * @typedef {object} LateWait
 * @property {string} name
 * @property {string} call
 * @property {string | null} file
 * @property {number | null} line
 * @property {number} rank
 * @property {number | null} for_rank
 * @property {boolean} for_several
 * @property {number} seconds
 * @property {number | null} origin the rank at the start of the chain
 * @property {string | null} doing
 */

/**
 * @typedef {object} Lateness
 * @property {Record<"seconds" | "waiting" | "moving" | "unsplit", number | null>} mpi
 * @property {LateWait[]} waits the longest
 */

/** @param {LateWait} wait */
function peerInWords({ for_rank: peer, for_several: several }) {
    return several ? "others" : String(peer ?? "not named");
}

/** @param {LateWait} wait */
function doingInWords({ for_rank: peer, origin, doing }) {
    if (origin === null || origin === peer) return doing;
    return `a wait that leads to rank ${origin}${doing ? `: ${doing}` : ""}`;
}

/** @param {Profile} profile */
function lateWaitTable(profile) {
    /** @type {Column<LateWait>[]} */
    const columns = [
        nameColumn("Function"),
        textColumn("call", "In its call of", (row) => row.call),
        textColumn("line", "Line", (row) => row.file && `${row.file.split("/").pop()}:${row.line}`),
        figureColumn("rank", "Rank", (row) => row.rank, String),
        { ...textColumn("for", "Waits for", peerInWords), kind: "figure" },
        textColumn("doing", "Which was in", doingInWords),
        figureColumn("seconds", "Time", (row) => row.seconds, inSeconds),
    ];
    return new Table(columns, { idOf: (row) => profile.idOf(row.name) ?? -1 });
}

/**
 * @param {Lateness} lateness
 * @param {Table<LateWait>} table
 */
function latenessCard({ mpi, waits }, table) {
    if (!mpi.seconds) return false;
    const unsplit = (mpi.unsplit ?? 0) > mpi.seconds / 100 ? mpi.unsplit : null;
    const split = [
        `The mean rank spends ${inSeconds(mpi.seconds)} in MPI: ${inSeconds(mpi.waiting ?? 0)} ` +
            `waiting for a late rank, and ${inSeconds(mpi.moving ?? 0)} moving data.`,
        ...(unsplit ? [`The other ${inSeconds(unsplit)} could not be split.`] : []),
    ];
    const made = card(
        "Who waits for whom",
        "the longest waits, apart from start-up and shutdown",
        sentences("findings", split),
        waits.length > 0 && table.element,
    );
    made.classList.add("short");
    return made;
}

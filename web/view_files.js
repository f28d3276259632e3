// What files cost, by file and by the user's function.

/**
 * @typedef {object} FileRow
 * @property {string | null} path a * stands for the numbers of a series
 * @property {string | null} name
 * @property {Figure} seconds
 * @property {Figure} request_size
 * @property {Figure} calls
 * @property {Figure} bytes
 * @property {string | null} operation
 * @property {string | null} call
 * @property {Figure} files
 */

/**
 * @typedef {object} FileTotals
 * @property {Figure} read_calls
 * @property {Figure} read_bytes
 * @property {Figure} write_calls
 * @property {Figure} write_bytes
 */

/**
 * @typedef {object} FileCosts
 * @property {Figure} wall
 * @property {Figure} seconds
 * @property {FileRow[]} rows
 * @property {FileTotals} process
 * @property {FileTotals} mpi_io
 */

/** @param {FileRow} row */
function pathInWords({ path, files }) {
    return `${path ?? "[unknown]"}${(files ?? 0) > 1 ? ` (${inCount(files)} seen)` : ""}`;
}

/**
 * @param {Profile} profile
 * @param {FileCosts} costs
 */
function fileTable(profile, { rows, seconds }) {
    /** @type {Column<FileRow>} */
    const time = figureColumn("seconds", "Time", (row) => row.seconds, inSeconds);
    /** @type {Column<FileRow>[]} */
    const columns = [
        { ...textColumn("path", "File", pathInWords), kind: "label path" },
        { ...textColumn("name", "Function", (row) => row.name), kind: "text caller" },
        textColumn("call", "In its call of", (row) => row.call),
        textColumn("operation", "Mostly", (row) => row.operation),
        figureColumn("request_size", "Usual request", (row) => row.request_size, inBytes),
        figureColumn("calls", "Calls", (row) => row.calls, inCount),
        figureColumn("bytes", "Bytes", (row) => row.bytes, inBytes),
        withBars(time, seconds),
    ];
    const empty = "No time on files was seen.";
    return new Table(knownColumns(rows, columns), {
        idOf: (row) => profile.idOf(row.name) ?? -1,
        sortedBy: "seconds",
        empty,
    });
}

/** @param {FileCosts} costs */
function fileTotalsCard({ process, mpi_io }) {
    const rows = [
        { name: "All processes, with pipes and sockets", ...process },
        { name: "MPI-IO of all ranks", ...mpi_io },
    ].filter((row) => row.read_calls || row.write_calls);
    /** @type {Column<(typeof rows)[number]>[]} */
    const columns = [
        nameColumn("Made by"),
        figureColumn("read_calls", "Reads", (row) => row.read_calls, inCount),
        figureColumn("read_bytes", "Read", (row) => row.read_bytes, inBytes),
        figureColumn("write_calls", "Writes", (row) => row.write_calls, inCount),
        figureColumn("write_bytes", "Written", (row) => row.write_bytes, inBytes),
    ];
    return rows.length > 0 && card("Exact counts", "", new Table(columns).show(rows).element);
}

/**
 * @param {Profile} profile
 * @param {FileCosts} costs
 * @returns {View}
 */
function filesView(profile, costs) {
    const table = fileTable(profile, costs);
    const headline = tiles([
        ["Time on files", inSeconds(costs.seconds)],
        ["Wall time", inSeconds(costs.wall)],
    ]);
    const caption = "blocked on a file, in the kernel for it, or in MPI-IO";
    return {
        parts: [
            headline,
            fileTotalsCard(costs),
            card("By file and function", caption, table.element),
        ],
        update(state) {
            table.show([...costs.rows].sort(table.order(state)), state.fn);
        },
    };
}

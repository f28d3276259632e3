// Whether the threads pay off: regions, serial sections and contended locks.

/**
 * @typedef {object} Section
 * @property {string} kind "region", "serial" or "lock"
 * @property {string | null} name
 * @property {string | null} file
 * @property {Figure} line
 * @property {number} time
 * @property {number} lost
 * @property {Figure} most CPU time of the thread with the most work
 * @property {Figure} least
 * @property {string | null} call
 */

/**
 * @typedef {object} ThreadUse
 * @property {number} threads
 * @property {number} wall
 * @property {Figure} efficiency
 * @property {Figure} serial a share of the wall time
 * @property {Section[]} rows
 * @property {Section[]} locks
 */

/** @typedef {Omit<Section, "name"> & {name: string, id: number}} SectionRow */

/**
 * @param {Profile} profile
 * @param {Section[]} sections
 * @param {number} wall
 * @param {Column<SectionRow>[]} details the columns between the place and the loss
 */
function sectionTable(profile, sections, wall, details) {
    const rows = sections.map((section) => ({
        ...section,
        id: profile.idOf(section.name) ?? -1,
        name: section.name ?? "[no function]",
    }));
    /** @param {SectionRow} row */
    const place = ({ file, line }) => (file && line ? `${file.split("/").pop()}:${line}` : null);
    /** @type {Column<SectionRow>[]} */
    const columns = [
        nameColumn("Function"),
        textColumn("line", "Line", place),
        ...details,
        figureColumn("lost", "Lost", (row) => row.lost, inSeconds),
        figureColumn("share", "Lost, of the run", (row) => row.lost / wall, inPercent),
    ];
    return { rows, table: new Table(knownColumns(rows, columns), { idOf: (row) => row.id }) };
}

/**
 * @param {Profile} profile
 * @param {ThreadUse} use
 * @returns {View}
 */
function threadsView(profile, use) {
    const sections = sectionTable(profile, use.rows, use.wall, [
        textColumn("kind", "Kind", (row) => (row.kind === "serial" ? "Serial" : "Parallel region")),
        figureColumn("time", "Wall time", (row) => row.time, inSeconds),
        figureColumn("most", "Most work", (row) => row.most, inSeconds),
        figureColumn("least", "Least work", (row) => row.least, inSeconds),
    ]);
    const locks = sectionTable(profile, use.locks, use.wall, [
        textColumn("call", "In its call of", (row) => row.call),
        figureColumn("time", "Waited", (row) => row.time, inSeconds),
    ]);
    const headline = tiles([
        ["Working threads", String(use.threads)],
        ["Efficiency", inPercent(use.efficiency)],
        ["Serial", inPercent(use.serial)],
    ]);
    const saving = "“lost” is what even work on all threads would save";
    return {
        parts: [
            headline,
            use.rows.length > 0 && card("Regions and serial sections", saving, sections.table.element),
            use.locks.length > 0 &&
                card("Contended locks", "by where they are waited for", locks.table.element),
        ],
        update({ fn }) {
            for (const { table, rows } of [sections, locks]) table.show(rows, fn);
        },
    };
}

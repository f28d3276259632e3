// Figures in words, as the text views print them.

const UNKNOWN = "–";

/**
 * Three significant digits or more.
 * @param {number} value
 * @param {string} unit
 */
function withUnit(value, unit) {
    const size = Math.abs(value);
    if (size >= 1e15 || size < 0.1) return Number(value.toPrecision(3)) + unit;
    return value.toFixed(Number(size < 99.95) + Number(size < 9.995)) + unit;
}

/** @param {Figure} value */
function inSeconds(value) {
    if (value === null) return UNKNOWN;
    const size = Math.abs(value);
    if (size === 0) return "0";
    if (size >= 0.9995) return withUnit(value, " s");
    if (size >= 0.9995e-3) return withUnit(value * 1e3, " ms");
    return size >= 0.9995e-6 ? withUnit(value * 1e6, " µs") : withUnit(value * 1e9, " ns");
}

/** @param {Figure} value */
function inBytes(value) {
    if (value === null) return UNKNOWN;
    if (Math.abs(value) < 1024) return `${Number(value.toPrecision(4))} B`;
    const units = [" KiB", " MiB", " GiB", " TiB", " PiB"];
    const power = Math.min(units.length, Math.floor(Math.log2(Math.abs(value)) / 10));
    return withUnit(value / 1024 ** power, units[power - 1]);
}

/** @param {Figure} value */
function inCount(value) {
    if (value === null) return UNKNOWN;
    const size = Math.abs(value);
    if (size >= 1e15) return value.toExponential(2);
    if (size < 999.5 && !Number.isInteger(value)) return withUnit(value, "");
    return value.toFixed(0).replace(/\B(?=(\d{3})+$)/g, ",");
}

/** @param {Figure} value */
function inRatio(value) {
    return value?.toFixed(2) ?? UNKNOWN;
}

/** @param {Figure} fraction */
function inPercent(fraction) {
    if (fraction === null) return UNKNOWN;
    const percent = Math.abs(fraction) < 5e-5 ? 0 : 100 * fraction;
    return `${percent.toFixed(percent !== 0 && Math.abs(percent) < 0.095 ? 2 : 1)}%`;
}

/**
 * @param {string | null} unit
 * @returns {(value: Figure) => string}
 */
function formatterOf(unit) {
    if (unit === "seconds") return inSeconds;
    if (unit === "share") return inPercent;
    return unit === "bytes" ? inBytes : inCount;
}

/**
 * Unknown if either is, or if there is nothing to divide by.
 * @param {Figure} part
 * @param {Figure} whole
 */
function ratio(part, whole) {
    return part === null || !whole ? null : part / whole;
}

/** @param {Figure[]} values */
function largest(values) {
    return values.reduce((/** @type {number} */ most, value) => Math.max(most, value ?? 0), 0);
}

/** @param {string} text */
function capitalised(text) {
    return text.charAt(0).toUpperCase() + text.slice(1);
}

/**
 * Spells out control characters, and those that would reverse the text after them.
 * @param {string} text
 */
function printable(text) {
    return text.replace(/[\p{Cc}\p{Bidi_Control}]/gu, (character) => {
        const digits = character.charCodeAt(0).toString(16);
        return digits.length > 2
            ? `\\u${digits.padStart(4, "0")}`
            : `\\x${digits.padStart(2, "0")}`;
    });
}

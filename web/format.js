/* Numbers as people read them. */

const whole = new Intl.NumberFormat('en');

/** @param {number} number */
export const count = (number) => whole.format(number);

/**
 * Five digits, or as many as it takes to keep the hundredths.
 * @param {number} number
 */
export const brief = (number) =>
    String(Math.abs(number) < 1000 ? +number.toPrecision(5) : +number.toFixed(2));

/** @param {number} seconds */
export function duration(seconds) {
    const hundredths = Math.round(seconds * 100);
    const rest = ((hundredths % 6000) / 100).toFixed(2);
    return hundredths < 6000
        ? `${rest} s`
        : `${Math.floor(hundredths / 6000)}:${rest.padStart(5, '0')}`;
}

/**
 * How long something has lasted, in whole seconds.
 * @param {number} seconds
 */
export function span(seconds) {
    const all = Math.floor(seconds);
    return all < 60 ? `${all} s` : `${Math.floor(all / 60)} min ${all % 60} s`;
}

/**
 * @param {number} value
 * @param {number} least
 * @param {number} most
 */
export const clamp = (value, least, most) => Math.max(least, Math.min(most, value));

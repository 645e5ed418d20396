// Fills in the templates that views/templates.py sends, which are already translated.

/** A plural's `forms`, and for each count up to 199 a digit that picks one.
 * @typedef {string | {forms: string[], picks: string}} Template */

// The notation of Python's `{count:,}`, so that both painters write a number alike.
const NUMBERS = new Intl.NumberFormat("en", { maximumFractionDigits: 3 });

/** @param {number} n */
export const number = (n) => NUMBERS.format(n);

/** @param {Template} template @param {Record<string, string | number>} values */
export function fill(template, values) {
  const count = Number(values.count);
  const form =
    typeof template === "string"
      ? template
      : template.forms[Number(template.picks[count < 100 ? count : 100 + (count % 100)])];
  return form.replace(/\{(\w+)(?::(,)?(?:\.(\d)f)?)?\}/g, (blank, name, comma, decimals) => {
    const value = Object.hasOwn(values, name) ? values[name] : blank;
    if (typeof value === "string") return value;
    if (decimals) return value.toFixed(Number(decimals));
    return comma ? number(value) : number(value).replaceAll(",", "");
  });
}

/** Whole labels with commas between them. @param {string} pair @param {string[]} labels */
export const inARow = (pair, labels) =>
  labels.length ? labels.reduce((first, second) => fill(pair, { first, second })) : "";

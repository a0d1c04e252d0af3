/**
 * A saved notebook may hold any specification, and Vega would fetch its URLs and run its
 * expressions. So only what `evo_jupyter/charts/vega_lite.py` writes is drawn.
 */

type Check = (value: unknown) => boolean;

const isObject = (value: unknown): value is object =>
  typeof value === 'object' && value !== null && !Array.isArray(value);
const number: Check = value => typeof value === 'number';
const flag: Check = value => typeof value === 'boolean';
const text: Check = value => typeof value === 'string';
const nothing: Check = value => value === null;

const matching =
  (pattern: RegExp): Check =>
  value =>
    typeof value === 'string' && pattern.test(value);
const either =
  (...checks: Check[]): Check =>
  value =>
    checks.some(check => check(value));
const listOf =
  (check: Check): Check =>
  value =>
    Array.isArray(value) && value.every(check);
const only =
  (parts: Record<string, Check>): Check =>
  value =>
    isObject(value) &&
    Object.entries(value).every(
      ([name, part]) => Object.hasOwn(parts, name) && parts[name]!(part)
    );

// Vega-Lite pastes these three into expressions.
const field = matching(/^[\p{L}\p{N}_]+$/u);
const format = matching(/^[\w %,.:~-]+$/);
const time = matching(/^[\dT:-]+$/);

const colour = matching(/^#[0-9a-f]{6}$/);
const size: Check = value => typeof value === 'number' && value <= 2000;
const cell = either(text, number, nothing);
const row: Check = value => isObject(value) && Object.values(value).every(cell);

const channel = only({
  field,
  format,
  type: matching(/^(nominal|quantitative|temporal)$/),
  sort: nothing,
  scale: only({ zero: flag, domain: listOf(text), range: listOf(colour) }),
  legend: either(nothing, only({ title: text })),
  axis: only({
    title: text,
    format,
    values: listOf(time),
    tickCount: size,
    grid: flag,
    labelAngle: number,
    labelLimit: number,
    labelOverlap: flag
  })
});

export const isOurs = only({
  description: text,
  width: size,
  height: either(size, only({ step: size })),
  data: only({ values: listOf(row) }),
  mark: only({
    type: matching(/^(line|area|bar|arc|circle)$/),
    color: colour,
    opacity: number,
    size,
    strokeWidth: size,
    point: only({ size, color: colour })
  }),
  encoding: only({
    x: channel,
    y: channel,
    xOffset: channel,
    yOffset: channel,
    theta: channel,
    color: channel,
    order: channel,
    tooltip: listOf(channel)
  })
});

import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { decodeImage } from '../../src/image/decode';
import { loadModel } from '../../src/models/load';
import { locateModel } from '../../src/models/store';
import { MODEL, SAMPLE } from './cli.mjs';

export const NEVER = new AbortController().signal;

export function loadTestModel({ device = 'cpu', precision = 'fast' } = {}) {
  // The fp32 graphs are of no use to the person whose store this is.
  const location = { ...locateModel(MODEL), ...(precision === 'fp32' && { converted: resolve('out/fp32') }) };
  return loadModel(location, { device, precision });
}

export const samplePicture = () => decodeImage({ name: 'sample.png', bytes: readFileSync(SAMPLE) });

/** A prediction with its logits read, before the sequence moves on. */
export async function settled(appending) {
  const prediction = await appending;
  return { ...prediction, logits: await prediction.logits() };
}

export const largestDifference = (a, b) =>
  a.reduce((largest, value, i) => Math.max(largest, Math.abs(value - b[i])), 0);

export function klDivergence(referenceLogits, logits) {
  const logSoftmax = (values) => {
    const top = values.reduce((a, b) => Math.max(a, b));
    const logSum = top + Math.log(values.reduce((sum, value) => sum + Math.exp(value - top), 0));
    return Float64Array.from(values, (value) => value - logSum);
  };
  const [p, q] = [referenceLogits, logits].map(logSoftmax);
  return p.reduce((sum, logP, i) => sum + Math.exp(logP) * (logP - q[i]), 0);
}
